"""Run the same scripts on two trees, and make sure of each difference."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from solidcoder.core.problem import Rules
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.project import scripts
from solidcoder.project.differences import Difference, difference, differs
from solidcoder.project.guest.looks import DIES, HANGS, ROOT
from solidcoder.project.guest.messages import Look, Seen
from solidcoder.project.process import SPARE_SECONDS, Process, Unloadable, Work

QUICK = 0.5  # seconds for a statement, until a hang is to be confirmed
EVERY = 10_000  # statement of a script
_BATCH, _OTHER_HASH_SEEDS = 50, range(2, 7)
_HAD_ADDRESS = re.compile(r"<function |<[\w.]+ object>")  # which no test can repeat
_A_YEAR = 366 * 86_400 + 4321


@dataclass(frozen=True)
class Confirmed:
    difference: Difference
    test: str  # empty where none could repeat it
    needs_database: bool = False
    reached: frozenset[int] = frozenset()  # on the new tree
    old_reached: frozenset[int] = frozenset()


class Pair:
    def __init__(self, sandbox: Sandbox, old: Work, new: Work, rules: Rules) -> None:
        self._sandbox, self.rules = sandbox, rules
        self.old, self.new = Process(sandbox, old), Process(sandbox, new)

    def __enter__(self) -> Self:
        self.old.start()
        self.new.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def end(self) -> None:
        self.old.end()
        self.new.end()

    def beside(self, own: Process, other: Work) -> "Pair":
        """One of its two processes, as the old side of a third. End that before a confirmation."""
        pair = Pair(self._sandbox, own.work, other, self.rules)
        pair.old = own
        return pair

    def observe(
        self, written: Sequence[str], seconds: float = QUICK
    ) -> Iterator[tuple[str, Seen, Seen]]:
        """Objects are looked at closely only where what they hold differs. Raises Unloadable."""
        for start in range(0, len(written), _BATCH):
            seen = [*self._observe(written[start : start + _BATCH], seconds, False, True)]
            unlike = [script for script, *sides in seen if _needs_a_closer_look(*sides)]
            closer = {each[0]: each for each in self._observe(unlike, seconds, False, False)}
            yield from (closer.get(each[0], each) for each in seen)

    def _observe(
        self, written: Sequence[str], seconds: float, is_quiet: bool, is_brief: bool
    ) -> Iterator[tuple[str, Seen, Seen]]:
        done, doubtful = 0, 0
        while done < len(written):
            batch = written[done : done + (1 if done < doubtful else _BATCH)]
            for side in (self.old, self.new):
                side.start()
            for side in (self.old, self.new):
                side.load()
            for side in (self.old, self.new):
                side.send("observe", batch, seconds, is_quiet, is_brief)
            old, new = (_reports(side, batch, seconds) for side in (self.old, self.new))
            doubtful = doubtful if old and new else done + len(batch)
            done += min(len(old), len(new))
            yield from zip(batch, old, new, strict=False)

    def compare(self, script: str, sure: int, seconds: float = QUICK) -> Difference | None:
        for _, old, new in self.observe([script], seconds):
            return self.between(script, old, new, sure)
        return None

    def between(self, script: str, old: Seen, new: Seen, sure: int) -> Difference | None:
        if self.old.denial(old.evidence) or self.new.denial(new.evidence):
            return None
        return difference(script, old, new, self.rules, sure)

    def last_line(self, script: str, seconds: float = QUICK) -> tuple[Seen, Seen] | None:
        """As a test would run it. None unless the old tree gets as far as that line."""
        _, old, new = next(self._observe([script], seconds, True, False))
        return _whole(script, old, new)

    def shows(self, script: str, seconds: float = QUICK) -> tuple[Seen, Seen] | None:
        seen = self.last_line(script, seconds)
        return seen if seen and differs(seen[0].ends[-1], _ending(seen[1]), self.rules) else None

    def shortened(
        self, found: Difference, fails: Callable[[str], bool], first: int = 0
    ) -> Difference:
        """Without those statements, from the `first`, that it does not need."""
        lines = scripts.statements(found.script)
        for index in reversed(range(first, len(lines) - 1)):
            fewer = lines[:index] + lines[index + 1 :]
            lines = fewer if fails("\n".join(fewer)) else lines
        return replace(found, script="\n".join(lines))

    def confirm(self, found: Difference) -> Confirmed | bool:
        """In new processes, with another hash seed. True: only the new tree's answer varies."""
        is_slow = found.after[0] in (HANGS, DIES)
        tidy = scripts.tidied(found.script)
        script = tidy if is_slow or self.shows(tidy) else found.script
        if not (warm := self.shows(script)):
            return False
        cold = _whole(script, *(self._alone(side.work, script) for side in (self.old, self.new)))
        if not cold or differs(warm[0].ends[-1], cold[0].ends[-1], self.rules):
            return False
        old, new = cold
        if not differs(old.ends[-1], _ending(new), self.rules):
            return not is_slow
        if sorted(repr(old.ends[-1])) == sorted(repr(_ending(new))):  # as a set's order may be
            again = (self._alone(self.old.work, script, seed) for seed in _OTHER_HASH_SEEDS)
            if any(differs(old.ends[-1], _ending(seen), self.rules) for seen in again):
                return False
        return self.described(replace(found, script=script), old, new)

    def described(self, found: Difference, old: Seen, new: Seen) -> Confirmed:
        """`old` and `new` are reports on its last line."""
        nothing: Look = ("=NoneType", "None", {})
        found = replace(found, before=old.ends[-1] or nothing, after=_ending(new) or nothing)
        found = replace(found, detail=new.traceback if found.after[0].startswith("!") else "")
        if "dice" in old.needs + new.needs and "random.seed(0)" not in found.script:
            found = replace(found, script=f"import random\nrandom.seed(0)\n{found.script}")
        is_steady = "clock" not in old.needs or self._is_timeless(found)
        test = (
            found.test
            if is_steady
            and ROOT not in found.before[1]
            and not (found.before[0] == "=str" and _HAD_ADDRESS.search(found.before[1]))
            else ""
        )
        return Confirmed(
            found, test, "database" in old.needs, frozenset(new.reached), frozenset(old.reached)
        )

    def _is_timeless(self, found: Difference) -> bool:
        later = replace(self.old.work, clock=self.old.work.clock + _A_YEAR)
        return not differs(found.before, _ending(self._alone(later, found.script)), self.rules)

    def _alone(self, work: Work, script: str, hash_seed: int = 1) -> Seen:
        with Process(self._sandbox, replace(work, hash_seed=hash_seed)) as process:
            process.send("observe", [script], work.limits.cpu_seconds, True)
            return _reports(process, [script], work.limits.cpu_seconds)[0]


def _needs_a_closer_look(old: Seen, new: Seen) -> bool:
    sides = (old.ends, old.after), (new.ends, new.after)
    return sides[0] != sides[1] and "'digest'" in repr(sides)


def _whole(script: str, old: Seen, new: Seen) -> tuple[Seen, Seen] | None:
    has_got_there = len(old.ends) == len(scripts.statements(script)) and not any(old.ends[:-1])
    return (old, new) if has_got_there else None


def _ending(seen: Seen) -> Look | None:
    """An earlier line may have raised."""
    return next(filter(None, seen.ends), None)


def _reports(side: Process, batch: Sequence[str], seconds: float) -> list[Seen]:
    """Empty if one of several scripts ended the process."""
    try:
        return side.receive(list[Seen], seconds + SPARE_SECONDS) or [Seen()]
    except Unloadable:
        raise
    except ProgramFailed as failure:
        side.end()
        return [Seen([(DIES, "", {})], traceback=failure.detail)] * (len(batch) == 1)
