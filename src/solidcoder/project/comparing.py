"""Search for a harness's case on which a definition differs from an earlier revision's."""

import random
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from solidcoder.core.reviews import Sort
from solidcoder.core.wording import count
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.project import drawing, scripts
from solidcoder.project.differences import Difference, difference, differs, has_returned
from solidcoder.project.guest import telling
from solidcoder.project.guest.looks import DIES, HANGS
from solidcoder.project.guest.messages import Look, Member, Recipe, Seen, Told
from solidcoder.project.hunting import Haul, Slice
from solidcoder.project.pairing import EVERY, Confirmed, Pair
from solidcoder.project.process import Work
from solidcoder.project.varying import Varier
from solidcoder.search.fuzzing.audited import AuditedHarness

_BATCH, _KEPT_A_CAUSE, _MOST_HANGS = 100, 4, 2
_MOST_FOLLOWED, _FOLLOW_UPS, _FOLLOWING_SECONDS = 40, 40, 5.0
_MOST_COLD = 4
_DEARER = 3  # a case that is first written as a script, than one that is only run
NEEDS = {
    "database": "What it leaves in the database was not compared.",
    "room": "Some values are so large that only a part of each was compared.",
}


@dataclass
class Compared(Haul):
    confirmed: list[Confirmed] = field(default_factory=list)
    unrepeatable: list[Difference] = field(default_factory=list)
    denial: str = ""


def compare(
    sandbox: Sandbox, old: Work, new: Work, audited: AuditedHarness, part: Slice, most: int
) -> Compared:
    with Pair(sandbox, old, new, audited.problem.rules) as pair:
        comparer = _Comparer(pair, audited)
        try:
            comparer.search(part)
            comparer.conclude(most)
        except ProgramFailed as failure:
            comparer.haul.broke.add(0)
            comparer.haul.broke_on = failure.summary
    return comparer.haul


class _Comparer:
    def __init__(self, pair: Pair, audited: AuditedHarness) -> None:
        self._pair, self._audited, self.haul = pair, audited, Compared()
        self._found: dict[str, list[tuple[Recipe, Difference]]] = {}
        self._unalike: list[str] = []  # scripts after which only private state differs
        self._longest: list[str] = []
        self._hangs = 0

    def search(self, part: Slice) -> None:
        for side in (self._pair.old, self._pair.new):
            side.ask(type(None), "load_harness")
        self._pair.new.ask(type(None), "watch_state")
        began = time.monotonic()
        for number, amount in part.waves:
            recipes = drawing.recipes(self._audited, part.seed, number, amount // _DEARER)
            for told in self._told(recipes):
                for script, old, new in self._pair.observe([*told]):
                    self._count(told[script], script, old, new)
                    if self._hangs >= _MOST_HANGS:
                        return
                self.haul.seconds = time.monotonic() - began
                if self.haul.seconds > part.seconds:
                    return
            self.haul.waves_done += 1

    def _told(self, recipes: list[Recipe]) -> Iterator[dict[str, Recipe]]:
        while recipes:
            written = self._pair.old.ask(list[str], "tell_all", recipes[:_BATCH], seconds=20) or [
                ""
            ]
            told = zip(written, recipes, strict=False)
            yield {s: recipe for s, recipe in told if s and _key(s) not in self.haul.ran}
            recipes = recipes[len(written) :]

    def _count(self, recipe: Recipe, script: str, old: Seen, new: Seen) -> None:
        haul, pair = self.haul, self._pair
        haul.ran.add(key := _key(script))
        haul.reached.update(new.reached)
        haul.notes.update(NEEDS[need] for need in new.needs if need in NEEDS)
        self._hangs += any(end and end[0] in (HANGS, DIES) for end in new.ends + old.ends)
        if denial := pair.old.denial(old.evidence) or pair.new.denial(new.evidence):
            haul.denial = haul.denial or denial
        elif found := difference(script, old, new, pair.rules, EVERY):
            haul.failures += 1
            alike = [*self._found.get(found.cause, ()), (recipe, found)]
            self._found[found.cause] = sorted(alike, key=_size)[:_KEPT_A_CAUSE]
        elif has_returned(old) and (new.reached or not pair.new.work.probes[0][1]):
            haul.checked.add(key)
            self._longest = sorted([*self._longest, script], key=len)[-_MOST_COLD:]
            if old.private != new.private and len(self._unalike) < 10 * _MOST_FOLLOWED:
                self._unalike.append(script)

    def conclude(self, most: int) -> None:
        haul = self.haul
        if not self._found and self._pair.new.ask(bool, "keeps_state"):
            for script in self._longest:  # an earlier case may have done its work
                self._pair.end()
                for _, old, new in self._pair.observe([script]):
                    self._count(["written", script], script, old, new)
        for alike in sorted(self._found.values(), key=lambda alike: alike[0][1].sort.rank):
            for recipe, found in alike if len(haul.confirmed) < most else ():
                if self._confirm(self._shrunk(recipe, found)) or self._confirm(found):
                    break
        if self._unalike and not haul.confirmed:
            self._follow_up()
        if haul.failures and not (haul.confirmed or haul.unrepeatable):
            haul.notes.add(
                f"On {count(haul.failures, 'case')} the old code's own answer changes from run "
                "to run, so they were not compared."
            )

    def _confirm(self, found: Difference) -> bool:
        confirmed = self._pair.confirm(found)
        if isinstance(confirmed, bool):
            self.haul.unrepeatable += [found] * confirmed
            return False
        if all(c.difference.script != confirmed.difference.script for c in self.haul.confirmed):
            self.haul.confirmed.append(confirmed)
        return True

    def _shrunk(self, recipe: Recipe, found: Difference) -> Difference:
        def differing(recipe: Recipe, is_brief: bool = False) -> Difference | None:
            told = self._pair.old.ask(Told, "tell", recipe, telling.LEAST, is_brief, seconds=20)
            again = self._pair.compare(told.script, EVERY) if told.script else None
            return again if again and again.cause == found.cause else None

        def weigh(recipe: Recipe) -> int | None:
            return len(again.script) if (again := differing(recipe)) else None

        if found.after[0] in (HANGS, DIES):
            return found
        return differing(drawing.shrunk(self._pair.old, recipe, weigh), is_brief=True) or found

    def _follow_up(self) -> None:
        """Private state is judged by what it later does."""
        pair, rng, deadline = self._pair, random.Random(0), time.monotonic() + _FOLLOWING_SECONDS
        chosen = rng.sample(self._unalike, min(len(self._unalike), _MOST_FOLLOWED))
        varier, tried = Varier(rng, chosen), 0
        for script in sorted(chosen, key=len):
            varier.know(pair.old.ask(list[Member], "members", script))
            longer = dict.fromkeys(varier.with_more_calls(script) for _ in range(_FOLLOW_UPS))
            sure = len(scripts.statements(script))
            for each, old, new in [*pair.observe([*longer])]:
                tried += 1
                if (found := pair.between(each, old, new, sure)) and self._is_its_doing(each, sure):
                    found = pair.shortened(found, lambda fewer: bool(pair.shows(fewer)), sure)
                    if self._confirm(found):
                        return
            if time.monotonic() > deadline:
                break
        later = f"{count(tried, 'sequence')} of later calls showed no effect of that"
        self.haul.notes.add(f"What the two hold in private differs; {later}.")

    def _is_its_doing(self, script: str, sure: int) -> bool:
        """And not that of another method which has changed."""
        lines = scripts.statements(script)
        return not self._pair.compare("\n".join(lines[: sure - 1] + lines[sure:]), sure - 1)


def _key(script: str) -> int:
    return zlib.crc32(script.encode(errors="replace")) << 16 | len(script) % 65_536


def _size(pair: tuple[Recipe, Difference]) -> tuple[bool, int]:
    return pair[0][0] != "drawn" and len(pair[1].script) > 60, len(pair[1].script)


def replay(
    sandbox: Sandbox, old: Work, new: Work, audited: AuditedHarness, script: str
) -> tuple[Confirmed, bool] | str:
    """A kept script's last line on both trees, and whether they differ; or why it cannot be run."""
    with Pair(sandbox, old, new, audited.problem.rules) as pair:
        try:
            script = scripts.normalized(script)
            if not (seen := pair.last_line(script, new.limits.cpu_seconds)):
                return f"it cannot be run at {old.tree.name}"
            nothing: Look = ("", "", {})
            found = pair.described(Difference(script, nothing, nothing, Sort.RESULT, ""), *seen)
            return found, differs(found.difference.before, found.difference.after, pair.rules)
        except ProgramFailed as failure:
            return failure.detail
