"""Make a failing case smaller, without ever leaving the cases that the harness vouches for."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from solidcoder.execution.sandbox.guest import values, wire
from solidcoder.search.fuzzing.audited import AuditedHarness, Case, Origin
from solidcoder.search.fuzzing.choices import Choices, Simplifier, are_choices
from solidcoder.search.fuzzing.harness import HarnessProcess
from solidcoder.search.fuzzing.mutation import Mutator
from solidcoder.search.fuzzing.oracle import Failure, Judgement

_MOST_CALLS, _MOST_RUNS = 3000, 300
_MOST_PROPOSALS = 10_000
_MOST_SECONDS = 2.0
_SLOW_STARTS = 40  # runs that a language which is slow to start gets besides
_QUICK = 0.25  # seconds; a smaller case that is slower than this is no help
_MUTATIONS = 400


class _Spent(Exception):
    pass


@dataclass
class Shrinker:
    audited: AuditedHarness
    harness: HarnessProcess
    judge: Callable[[Case, float], Judgement | None]  # given a case and its seconds
    best: Failure
    _choices: Choices = field(default_factory=list)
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
                if self._accepts(self.harness.ask("record", *recipe), first=True):
                    Simplifier(self._choices, recipe[1], self._attempt).simplify()
            elif self.best.case.origin is Origin.MUTATED:
                self._by_mutation()
        except _Spent:
            pass
        return self.best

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

    def _attempt(self, choices: Choices, size: int) -> Choices | None:
        reply = self.harness.ask("replay", choices, size, seconds=_QUICK)
        return self._choices if self._accepts(reply) else None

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
        if not case or not are_choices(choices):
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


def _weight(data: str, choices: Choices) -> tuple[int, int, list[float]]:
    return len(data), len(choices), [abs(choice) for choice in choices]
