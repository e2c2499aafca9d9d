"""Search for scripts on which a change makes two trees differ, with no harness.

A difference is confirmed in new processes with another hash seed, and shrunk. An input that both
trees trip over is no finding.
"""

import ast
import contextlib
import errno
import random
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from solidcoder.core.reviews import Sort
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.project import scripts
from solidcoder.project.differences import Difference, has_returned, is_raised
from solidcoder.project.guest.looks import DIES, HANGS, RAISES
from solidcoder.project.guest.messages import Member, Seen
from solidcoder.project.pairing import EVERY, Pair
from solidcoder.project.process import Trouble
from solidcoder.project.reviewing import pinning, shortening
from solidcoder.project.reviewing.changes import Change
from solidcoder.project.reviewing.probes import Probed, Stage
from solidcoder.project.reviewing.tasks import Explored, Found, Reach, Task, Terms
from solidcoder.project.varying import Script, Varier

_BATCH, _CASES_AFTER_A_FINDING, _CASES_WITH_NO_CORPUS = 100, 2000, 800
_MOST_CORPUS, _A_SORT, _MOST_ASKED = 150, 6, 40
_MOST_FINDINGS, _TRIES_A_CAUSE, _MOST_HANGS = 4, 4, 12
_QUICK, _PROBES_OF_GARBAGE = 0.15, 30
_FEW_NEW, _MOST_IDLE = 12, 8  # scripts in a batch, and such batches in a row: they are running out
_MISFITS = ("TypeError", "AttributeError")
_MOST_SECONDS, _SECONDS_WITH_A_FINDING = 30.0, 8.0  # for one change, whose cases are slow


def explore(
    sandbox: Sandbox, stage: Stage, every: Sequence[Change], tasks: Sequence[Task], terms: Terms
) -> list[Explored]:
    """Whichever task has had the least time goes next. There are probes on `every` change."""
    old, new = stage.old(every), stage.new(every)
    with Pair(sandbox, old.work, new.work, terms.rules) as pair:
        # Its seconds count from here, or a slow start would use up every job's.
        for side in (pair.old, pair.new):
            with contextlib.suppress(ProgramFailed):  # each search will say so
                side.load()
        deadline = min(time.monotonic() + terms.seconds, terms.deadline)
        searches = [_Search(pair, stage, (old, new), task, terms) for task in tasks]
        spent = dict.fromkeys(searches, 0.0)
        while spent and time.monotonic() < deadline:
            search, began = min(spent, key=spent.__getitem__), time.monotonic()
            try:
                search.step(deadline)
            except ProgramFailed as failure:
                search.explored.trouble, search.is_done = failure.summary, True
            finally:
                search.make_room()
            spent[search] += time.monotonic() - began
            has_found = any(not each.pinned_by for each in search.explored.findings)
            if search.is_done or spent[search] > (
                _SECONDS_WITH_A_FINDING if has_found else _MOST_SECONDS
            ):
                del spent[search]
    return [replace(s.explored, is_cut_short=not s.is_done) for s in searches]


class _Search:
    def __init__(
        self, pair: Pair, stage: Stage, probed: tuple[Probed, Probed], task: Task, terms: Terms
    ) -> None:
        self._pair, self._stage, self._probed, self._task, self._terms = (
            pair,
            stage,
            probed,
            task,
            terms,
        )
        self._change, self.explored, self.is_done = (
            task.change,
            Explored(seeds=len(task.seeds)),
            False,
        )
        self._rng = random.Random(f"{terms.seed} {task.change.name}")
        self._varier = Varier(self._rng, (), task.change.constants)
        self._waiting = [Script(scripts.tidied(seed.script)) for seed in task.seeds]
        self._recorded = {script.text for script in self._waiting}
        self._waiting += [_with_a_name(script) for script in self._waiting[::4]]
        self._starts: list[Member] | None = None
        # By their paths, and by whether they end in a refusal, are wild, or are refused on the way.
        self._corpus: dict[tuple[Reach, bool, bool, bool], list[Script]] = {}
        self._aside: list[Script] = []  # that work, and do not reach the change
        self._seen: set[int] = set()
        self._asked: set[object] = set()
        self._suspects: dict[tuple[str, Reach], list[tuple[Script, Difference]]] = {}
        self._tries: Counter[str] = Counter()
        self._explained: dict[str, list[Reach]] = {}
        self._hangs = self._idle = 0
        self._last_case = terms.most_cases
        self._pinned: Pair | None = None  # the old tree, and the new with only its pinned edits

    def make_room(self) -> None:
        """A sandbox has room for three processes."""
        if self._pinned:
            self._pinned.new.end()

    def step(self, deadline: float) -> None:
        if self._starts is None:
            self._starts = self._begin()
        batch = {scripts.hoisted(s.text): s for s in self._next()}
        self._idle = 0 if len(batch) >= _FEW_NEW else self._idle + 1
        for text, old, new in self._pair.observe([*batch], _QUICK):
            self._count(batch[text], text, old, new)
            if time.monotonic() > deadline:
                break
        self._corner(deadline)
        last = self._last_case if self._corpus or self._aside else _CASES_WITH_NO_CORPUS
        is_full = len(self.explored.findings) >= _MOST_FINDINGS
        self.is_done = (
            self.explored.tried >= last
            or self._idle > _MOST_IDLE
            or self._hangs > _MOST_HANGS
            or is_full
        )

    def _begin(self) -> list[Member]:
        starts: list[Member] = []
        for entry in self._change.entries:
            file, name = entry.was
            self._varier.wanted.add(name.rpartition(".")[2])
            try:
                starts += self._pair.old.ask(
                    list[Member], "entry", self._stage.modules[file], name, seconds=30
                )
            except Trouble as trouble:
                self.explored.trouble = trouble.summary
        self._varier.know(starts)
        self._waiting += [Script(start.name) for start in starts if start.is_property]
        if self._change.is_value:
            self._compare_values()
        pins = [pin.script for pin in self._task.pins]
        if self._task.edits and (work := pinning.pinned_part(self._pair, self._task.edits, pins)):
            self._pinned = self._pair.beside(self._pair.old, work)
        for script in self._waiting:
            self._varier.learn(script.text)
        return starts

    def _compare_values(self) -> None:
        file, name = self._change.moved_from or (self._change.file, self._change.name)
        script = (
            f"import importlib\nit = importlib.import_module({self._stage.modules[file]!r}).{name}"
        )
        _, old, new = next(self._pair.observe([script]))
        self.explored.is_another_value = old.private != new.private or any(old.ends)

    def _next(self) -> list[Script]:
        found, self._waiting = self._waiting[:_BATCH], self._waiting[_BATCH:]
        sorts, rng = [*self._corpus.values()], self._rng
        weights = [0.3 ** sum(flaws) for _, *flaws in self._corpus]
        for _ in range(_BATCH - len(found) if self.explored.tried or not found else 0):
            way = rng.random()
            if self._starts and (way < 0.04 or not (sorts or (self._aside and way > 0.4))):
                found.append(self._first_script(rng.choice(self._starts)))
            elif self._aside and (way < 0.15 or not sorts):
                found.append(self._varier.mutated(rng.choice(self._aside)))
            elif sorts:
                kept = rng.choices(sorts, weights)[0]
                found.append(self._varier.mutated(rng.choice(kept)))
        fresh = {hash(s.text): s for s in found if hash(s.text) not in self._seen}
        self._seen.update(fresh)
        return [*fresh.values()]

    def _first_script(self, member: Member) -> Script:
        call = self._varier.first_call(member)
        has_members = any("." in entry.was[1] for entry in self._change.entries)
        is_kept = (
            has_members or member.name.rpartition(".")[2][:1].isupper() or self._rng.random() < 0.2
        )
        return _with_a_name(call) if is_kept else call

    def _reach(self, old: Seen, new: Seen) -> Reach:
        return Reach(self._probed[0].places(old.reached), self._probed[1].places(new.reached))

    def _difference(self, script: Script, text: str, old: Seen, new: Seen) -> Difference | None:
        found = self._pair.between(text, old, new, EVERY * (script.text in self._recorded))
        if found and is_raised(found.after) and found.after[1] in ("AttributeError", "ImportError"):
            said = found.detail.rpartition("\n")[2]
            is_gone = (
                any(f"'{name}'" in said for name in self._terms.gone) and "File" not in found.detail
            )
            return None if is_gone else found
        is_garbage = False
        if found and script.is_wild and is_raised(found.before):
            is_misfit = found.before[0] == RAISES and found.before[1] in _MISFITS
            is_garbage = is_misfit or is_raised(found.after)
        if found and not is_garbage and self._pinned and not self._pinned.compare(text, EVERY):
            return replace(found, cause=f"{found.cause} by an edit that nothing pins")
        return None if is_garbage else found

    def _count(self, script: Script, text: str, old: Seen, new: Seen) -> None:
        explored, reach, change = self.explored, self._reach(old, new), self._change
        explored.tried += 1
        self._hangs += any(end and end[0] in (HANGS, DIES) for end in (*old.ends, *new.ends))
        if denial := self._pair.old.denial(old.evidence) or self._pair.new.denial(new.evidence):
            explored.trouble = f"the sandbox denied it something ({denial})"
            if f"[Errno {errno.EMFILE}]" in denial:  # earlier cases left them open
                self._pair.end()
            return
        if found := self._difference(script, text, old, new):
            alike = [*self._suspects.get((found.cause, reach.of(change)), ()), (script, found)]
            alike.sort(key=lambda pair: (pair[0].is_wild, len(pair[0].text)))
            self._suspects[found.cause, reach.of(change)] = alike[:2]
        if not has_returned(old) or len(old.ends) < len(scripts.statements(text)):
            if not (found or self._corpus) and reach.touches(change) and len(self._aside) < _A_SORT:
                self._aside.append(script)  # it may be one argument short of working
                self._asks_about(script)
            return
        if reach.touches(change) and not found:
            explored.cases += 1
            explored.reach |= reach
            explored.needs.update(new.needs)
            explored.example = explored.example or script.text
            for entry in (e for e in change.entries if not e.starts or e.starts & reach.new):
                explored.by_entry[entry] = explored.by_entry.get(entry, 0) + 1
        self._keep(script, Reach(reach.old & change.old.whole, reach.new & change.new.whole), old)

    def _keep(self, script: Script, reach: Reach, old: Seen) -> None:
        if not (reach.old or reach.new) and (self._change.old.whole or self._change.new.whole):
            kept = self._aside
            room = _MOST_CORPUS // 5
        else:
            last = old.ends[-1] or ("", "")
            sort = (reach, last[0][:1] == "!", script.is_wild, any(map(is_raised, old.ends[:-1])))
            if sort not in self._corpus and len(self._corpus) >= _MOST_CORPUS:
                return
            kept, room = self._corpus.setdefault(sort, []), _A_SORT
        if self._asks_about(script) or len(kept) < room * (
            8 if script.text in self._recorded else 1
        ):
            kept.append(script)
            if not script.is_wild:
                self._varier.learn(script.text)
        elif self._rng.random() < 0.1:  # so that the search drifts, and its scripts stay short
            at = self._rng.randrange(len(kept) // 2, len(kept))
            kept[at] = script if len(script.text) < len(kept[0].text) * 1.2 + 60 else kept[at]

    def _asks_about(self, script: Script) -> bool:
        """If it is of a new shape: what its calls take, and what its objects offer."""
        if len(self._asked) >= _MOST_ASKED or (shape := _shape(script.text)) in self._asked:
            return False
        self._asked.add(shape)
        with contextlib.suppress(Trouble):
            self._varier.know(self._pair.old.ask(list[Member], "members", script.text))
        return True

    def _corner(self, deadline: float) -> None:
        suspects, self._suspects = self._suspects, {}

        def order(key: tuple[str, Reach]) -> tuple[bool, int, int]:
            script, found = suspects[key][0]
            return script.is_wild, found.sort.rank, len(key[1].new)

        for cause, reach in sorted(suspects, key=order):
            for script, found in suspects[cause, reach]:
                is_over = (
                    len(self.explored.findings) >= _MOST_FINDINGS or time.monotonic() > deadline
                )
                if (
                    is_over
                    or self._is_explained(cause, reach)
                    or self._tries[cause] >= _TRIES_A_CAUSE
                ):
                    break
                if not (script.is_wild and self._is_garbage(script)):
                    self._tries[cause] += 1
                    self._confirm(script, found, reach)

    def _is_explained(self, cause: str, reach: Reach) -> bool:
        return any(known.within(reach) for known in self._explained.get(cause, ()))

    def _observed(self, text: str) -> tuple[str, Seen, Seen]:
        return next(self._pair.observe([scripts.hoisted(text)], _QUICK))

    def _is_garbage(self, script: Script) -> bool:
        """The old code may take a wrong type only because this case never looks at it."""
        relatives = {
            self._varier.with_fuller_values(script.text) for _ in range(_PROBES_OF_GARBAGE)
        }
        seen = [old for _, old, _ in self._pair.observe(sorted(relatives), _QUICK)]
        misfits = sum(
            any(e and e[0] == RAISES and e[1] in _MISFITS for e in old.ends) for old in seen
        )
        return misfits > len(seen) / 5

    def _confirm(self, script: Script, found: Difference, reach: Reach) -> None:
        cause, findings = found.cause, self.explored.findings

        def again(text: str) -> Difference | None:
            now = self._difference(replace(script, text=text), *self._observed(text))
            return now if now and now.cause == cause else None

        if found.after[0] not in (HANGS, DIES):
            text = shortening.shortest(script.text, lambda smaller: bool(again(smaller)))
            found = again(text) or found
            # At its plainest, it may turn out to be one that is known.
            observed = self._observed(scripts.tidied(found.script))
            if plain := self._difference(script, *observed):
                found, own = plain, self._reach(*observed[1:]).of(self._change)
                if self._is_explained(found.cause, own):
                    self._explained.setdefault(cause, []).append(reach)
                    return
        modules = self._pair.old.ask(list[str], "imports", found.script)
        tops = {module.partition(".")[0] for module in self._stage.modules.values()}
        if not (reach.old or reach.new or tops & {*re.findall(r"\w+", found.script)}):
            return  # it is about the surroundings
        imports = [f"import {m}" for m in modules if all(map(str.isidentifier, m.split(".")))]
        self.make_room()
        confirmed = self._pair.confirm(replace(found, script="\n".join([*imports, found.script])))
        if isinstance(confirmed, bool):
            self.explored.unsteady += 1
            self.explored.varies = self.explored.varies or (found if confirmed else None)
            return
        old, new = self._probed
        whole = Reach(old.places(confirmed.old_reached), new.places(confirmed.reached))
        is_guess = script.is_wild and is_raised(found.after) and found.after[1] in _MISFITS
        findings.append(Found(confirmed, whole, self._pins(found, whole), is_guess))
        if whole.touches(self._change):
            for each in {cause, found.cause}:
                self._explained.setdefault(each, []).append(whole.of(self._change))
            if not (found.sort is Sort.REJECTED or findings[-1].pinned_by or is_guess):
                self._last_case = min(self._last_case, self.explored.tried + _CASES_AFTER_A_FINDING)

    def _pins(self, found: Difference, reach: Reach) -> tuple[str, ...]:
        """The changed tests whose own calls differ in the same way, on the same changed lines."""
        tests, together = [], Reach()
        for pin in self._task.pins:
            text, old, new = self._observed(pin.script)
            theirs = self._pair.between(text, old, new, EVERY)
            if (
                theirs
                and theirs.cause == found.cause
                and (own := self._reach(old, new)).touches(self._change)
            ):
                tests.append(pin.test)
                together |= own
        return tuple(dict.fromkeys(tests)) if reach.of(self._change).within(together) else ()


def _with_a_name(script: Script) -> Script:
    """For what its last line gives, since that may be what is to be called."""
    *before, last = ast.parse(script.text).body
    if not isinstance(last, ast.Expr):
        return script
    made = getattr(getattr(last.value, "func", None), "attr", "")
    taken = {*re.findall(r"(?<![\w.])\w+", script.text)}
    name = scripts.free_name(made if made[:1].isupper() else "made", taken)
    return replace(script, text=scripts.joined([*before, ast.Assign([ast.Name(name)], last.value)]))


def _shape(script: str) -> frozenset[str | None]:
    """Its variables, and what it calls by a dotted name of another's."""
    variables = {*map(scripts.variable_of, scripts.statements(script))}
    callees = re.findall(r"(?<![\w.])(\w+\.[\w.]+)\(", script)
    return frozenset(variables | {c for c in callees if c.partition(".")[0] not in variables})
