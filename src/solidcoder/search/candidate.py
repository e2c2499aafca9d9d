"""A program, the tests that it has faced, and how it ranks."""

from dataclasses import dataclass, field

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Attack, Example, Test
from solidcoder.core.program import Program
from solidcoder.core.results import Counterexample, Finding, Kind, Status
from solidcoder.execution.judge.failures import denial

_PENALTY = {Status.FAILED: -2, Status.SUSPECT: -1}


@dataclass
class Candidate:
    number: int
    name: str
    code: str
    language: str
    outcomes: list[Outcome] = field(default_factory=list)
    judged: bool = False  # False: the attempt was stopped while its examples ran
    examination: Finding | None = None
    may_differ: bool = False  # from the examples, as the problem has several answers
    is_withdrawn: bool = False  # it was meant to be faster, and is not, or is not the same
    second_opinions: set[Test] = field(default_factory=set)  # examples that `check` has judged

    @property
    def program(self) -> Program:
        return Program(self.code, self.language)

    @property
    def tests(self) -> list[Outcome]:
        return [*self.outcomes, *(self.examination.outcomes if self.examination else ())]

    def outcomes_on(self, kind: type[Example | Attack]) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if isinstance(outcome.test, kind)]

    def outcome_of(self, test: Example | Attack) -> Outcome | None:
        return next((outcome for outcome in self.outcomes if outcome.test == test), None)

    @property
    def compiles(self) -> bool:
        return all(outcome.verdict is not Verdict.COMPILE_ERROR for outcome in self.outcomes)

    @property
    def passes_examples(self) -> bool:
        return self.judged and all(outcome.passed for outcome in self.outcomes_on(Example))

    @property
    def differences(self) -> list[Outcome]:
        """The examples that it fails, if on each it may only have given another right answer."""
        failed = [outcome for outcome in self.outcomes_on(Example) if outcome.failed]
        is_open = all(
            outcome.verdict is Verdict.WRONG_ANSWER
            and outcome.actual.strip()
            and outcome.test not in self.second_opinions
            for outcome in failed
        )
        return failed if self.may_differ and is_open else []

    def take(self, second_opinion: Outcome) -> None:
        self.second_opinions.add(test := second_opinion.test)
        self.outcomes = [second_opinion if o.test == test else o for o in self.outcomes]

    @property
    def failure(self) -> Outcome | None:
        """The failure to mend first: an example's, then the harness's, then an attack's."""
        found = self.examination
        if self.passes_examples and found and found.counterexample:
            return found.outcomes[0]
        failures = [outcome for outcome in self.outcomes if outcome.failed]
        failures = [o for o in failures if o.verdict is not Verdict.DENIED] or failures
        return min(failures, key=lambda o: (isinstance(o.test, Attack), len(o.input)), default=None)

    @property
    def denial(self) -> str:
        """What the sandbox denied it, unless something else stands against it."""
        if not (failure := self.failure):
            return self.examination.reason if self.examination and self.examination.denied else ""
        return denial(failure.name, failure.detail) if failure.verdict is Verdict.DENIED else ""

    @property
    def counterexample(self) -> Counterexample | None:
        if not (failure := self.failure) or self.denial:
            return None
        if self.examination and self.examination.counterexample:
            return self.examination.counterexample
        kind, given = Kind.EXAMPLE, failure.input
        if isinstance(failure.test, Attack):
            kinds = {Verdict.WRONG_ANSWER: Kind.PROPERTY, Verdict.TIME_LIMIT: Kind.TOO_SLOW}
            kind = kinds.get(failure.verdict, Kind.CRASH)
        else:
            given = failure.test.input
        texts = (given, failure.expected, failure.actual, failure.detail)
        return Counterexample(kind, failure.verdict, *texts)

    @property
    def checked_cases(self) -> int:
        # Attacks may share inputs, so a sum could count one twice.
        return max((outcome.checked_cases for outcome in self.outcomes), default=0)

    def merit(self) -> tuple[float, ...]:
        """Higher is better. The examples outrank every generated test."""
        found = self.examination or Finding(Status.EXAMPLES_ONLY, "")
        return (
            self.judged,
            self.passes_examples,
            bool(self.differences),
            self.compiles,
            sum(outcome.passed for outcome in self.outcomes_on(Example)),
            _PENALTY.get(found.status, 0),
            -sum(outcome.failed for outcome in self.outcomes_on(Attack)),
            self.checked_cases > 0 or found.status is Status.CHECKED,
            not self.is_withdrawn,
            not found.slow,
            not found.is_outpaced,
            -found.failure_rate,
        )

    def rank(self) -> tuple[float, ...]:
        # A revision that still fails has earned no preference over what it revised.
        return (*self.merit(), -self.number if self.failure else self.number)
