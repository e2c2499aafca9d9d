"""Make a failing case smaller, without ever leaving the cases that the harness vouches for."""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from solidcoder.execution.sandbox.guest import values, wire
from solidcoder.search.fuzzing.audited import AuditedHarness, Case, Origin
from solidcoder.search.fuzzing.harness import HarnessProcess
from solidcoder.search.fuzzing.mutation import Mutator
from solidcoder.search.fuzzing.oracle import Failure, Judgement

_MOST_CALLS, _MOST_RUNS = 3000, 300
_MOST_PROPOSALS = 10_000
_MOST_SECONDS = 2.0
_SLOW_STARTS = 40  # runs that a language which is slow to start gets besides
_QUICK = 0.25  # seconds; a smaller case that is slower than this is no help
_LENGTHS = 6  # a generator picks its lengths first
_MUTATIONS = 400

Choices = list[float]


class _Spent(Exception):
    pass


@dataclass
class Shrinker:
    audited: AuditedHarness
    harness: HarnessProcess
    judge: Callable[[Case, float], Judgement | None]  # given a case and its seconds
    best: Failure
    _choices: Choices = field(default_factory=list)
    _size: int = 1
    _proposals: int = 0
    _fails: dict[str, Failure | None] = field(default_factory=dict)
    _deadline: float = 0.0

    def shrink(self) -> Failure:
        self._deadline = time.monotonic() + _MOST_SECONDS + _SLOW_STARTS * self.audited.start_up
        try:
            if self.audited.problem.generator:
                self._by_mutation()
                self._by_seeds()
            elif recipe := self.best.case.recipe:
                self._size = recipe[1]
                if self._accepts(self.harness.ask("record", *recipe), first=True):
                    self._through_the_generator()
            elif self.best.case.origin is Origin.MUTATED:
                self._by_mutation()
        except _Spent:
            pass
        return self.best

    def _through_the_generator(self) -> None:
        """Edit the generator's random choices, and let it build the case again from them."""
        before = None
        while before != self._choices:
            before = self._choices
            for index in range(_LENGTHS):
                self._lower(index)
            self._delete()
            for size in range(1, self._size):
                if self._try(self._choices, size):
                    break
            index = 0
            while index < len(self._choices):
                self._lower(index)
                self._lower(index, with_neighbours=True)
                index += 1

    def _delete(self) -> None:
        """Take a run of choices out, with or without taking one from a length that counts it."""
        start = len(self._choices) - 1
        while start >= 0:
            if not any(map(self._try, self._deletions(start))):
                start -= 1
            start = min(start, len(self._choices) - 1)

    def _deletions(self, start: int) -> Iterator[Choices]:
        choices = self._choices
        counters = [n for n in range(start) if type(choices[n]) is int and 0 < choices[n] <= 1000]
        counters = list(dict.fromkeys(counters[:_LENGTHS] + counters[-2:]))
        for width in (1, 2, 3, 4):
            shorter = choices[:start] + choices[start + width :]
            for index in counters:
                yield [*shorter[:index], shorter[index] - 1, *shorter[index + 1 :]]
            yield shorter

    def _lower(self, index: int, *, with_neighbours: bool = False) -> None:
        """Move a choice toward zero; `with_neighbours`, those equal or next to it move too."""
        if index >= len(self._choices) or not (value := self._choices[index]):
            return
        choices = self._choices
        moved = {index}
        if with_neighbours:
            moved = {n for n, other in enumerate(choices) if n >= index and abs(other - value) <= 1}
            if len(moved) == 1 or abs(value) < 3:
                return

        def fails_at(new: float) -> bool:
            return self._try([c - value + new if n in moved else c for n, c in enumerate(choices)])

        if isinstance(value, float):
            any(fails_at(new) for new in (0.0, round(value), round(value, 1)) if new != value)
            return
        sign = 1 if value > 0 else -1
        if any(fails_at(new) for new in (0, 1, sign, 2 * sign) if abs(new) < abs(value)):
            return
        low, high = 2, abs(value)
        while high - low > 1:
            middle = (low + high) // 2 if high < 8 * low else int((low * high) ** 0.5) + 1
            low, high = (low, middle) if fails_at(sign * middle) else (middle, high)

    def _by_seeds(self) -> None:
        """A generator program has no choices to edit, but may make a shorter case that fails."""
        for seed in range(_MOST_PROPOSALS):
            self._spend()
            text = self.harness.user_programs.generate(seed, _QUICK).get("case")
            is_shorter = text and len(text) < len(self.best.case.value)
            if is_shorter and self._accepts(self.harness.ask("vet", text, seconds=_QUICK)):
                self._by_mutation()

    def _by_mutation(self) -> None:
        if "valid" not in self.audited.parts:
            return
        mutator = Mutator(random.Random(0), self.audited.problem, [self.best.case.value])
        for _ in range(_MUTATIONS):
            smaller = mutator.mutate(value := self.best.case.value)
            if len(repr(smaller)) < len(repr(value)):
                self._accepts(self.harness.ask("vet", values.encode(smaller), seconds=_QUICK))

    def _try(self, choices: Choices, size: int | None = None) -> bool:
        reply = self.harness.ask("replay", choices, size or self._size, seconds=_QUICK)
        if accepted := self._accepts(reply):
            self._size = size or self._size
        return accepted

    def _spend(self) -> None:
        self._proposals += 1
        most_tries = _MOST_CALLS if self.audited.problem.function else _MOST_RUNS
        spent = self._proposals > _MOST_PROPOSALS or len(self._fails) > most_tries
        if spent or time.monotonic() > self._deadline:
            raise _Spent

    def _accepts(self, reply: wire.Message, *, first: bool = False) -> bool:
        """Take the reply's case as the best if it is simpler, and fails in the same way."""
        self._spend()
        choices = reply.get("choices", [])
        case = self.harness.case(reply, self.best.case.origin)
        if not case or not _are_choices(choices):
            return False
        if not first and _weight(case.data, choices) >= _weight(self.best.case.data, self._choices):
            return False
        if case.data not in self._fails:
            judgement = self.judge(case, _QUICK + self.audited.start_up)
            alike = isinstance(judgement, Failure) and judgement.shown.kind is self.best.shown.kind
            self._fails[case.data] = judgement if alike and isinstance(judgement, Failure) else None
        if not (failure := self._fails[case.data]):
            return False
        self.best, self._choices = failure, choices
        return True


def _are_choices(choices: object) -> bool:
    return isinstance(choices, list) and all(
        type(choice) in (int, float) and abs(choice) < 1e150 for choice in choices
    )


def _weight(data: str, choices: Choices) -> tuple[int, int, list[float]]:
    return len(data), len(choices), [abs(choice) for choice in choices]
