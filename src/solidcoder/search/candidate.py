"""A program, the tests that it has faced, and what they allow us to say."""

from dataclasses import dataclass, field

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Attack, Example, Test
from solidcoder.core.program import Program
from solidcoder.core.results import Counterexample, Examination, Kind, Status
from solidcoder.core.wording import count
from solidcoder.execution.judge.failures import denial

_STANDING = {Status.FAILED: -2, Status.SUSPECT: -1}
_SEVERAL = "differs from {}; several answers may be right, and {}"


@dataclass
class Candidate:
    number: int
    name: str
    code: str
    language: str
    outcomes: list[Outcome] = field(default_factory=list)
    judged: bool = False  # False: the attempt was stopped while its examples ran
    examination: Examination | None = None
    may_differ: bool = False  # from the examples, as the problem has several answers
    second_opinions: set[Test] = field(default_factory=set)  # examples that `check` has judged

    @property
    def program(self) -> Program:
        return Program(self.code, self.language)

    @property
    def tests(self) -> list[Outcome]:
        return [*self.outcomes, *(self.examination.outcomes if self.examination else ())]

    def _of(self, kind: type[Example | Attack]) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if isinstance(outcome.test, kind)]

    def outcome_of(self, test: Example | Attack) -> Outcome | None:
        return next((outcome for outcome in self.outcomes if outcome.test == test), None)

    @property
    def _compiles(self) -> bool:
        return all(outcome.verdict is not Verdict.COMPILE_ERROR for outcome in self.outcomes)

    @property
    def passes_examples(self) -> bool:
        return self.judged and all(outcome.passed for outcome in self._of(Example))

    @property
    def differences(self) -> list[Outcome]:
        """The examples that it fails, if on each it may only have given another right answer."""
        failed = [outcome for outcome in self._of(Example) if outcome.failed]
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
            return self.examination.denial if self.examination else ""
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
        found = self.examination or Examination(Status.EXAMPLES_ONLY, "")
        return (
            self.judged,
            self.passes_examples,
            bool(self.differences),
            self._compiles,
            sum(outcome.passed for outcome in self._of(Example)),
            _STANDING.get(found.status, 0),
            -sum(outcome.failed for outcome in self._of(Attack)),
            self.checked_cases > 0 or found.status is Status.CHECKED,
            not found.is_slow,
            -found.failure_rate,
        )

    def rank(self) -> tuple[float, ...]:
        # A revision that still fails has earned no preference over what it revised.
        return (*self.merit(), -self.number if self.failure else self.number)

    def status(self) -> tuple[Status, str]:
        """The status and its reason."""
        examples, attacks = self._of(Example), self._of(Attack)
        if not self.judged:
            return Status.UNCHECKED, "the run was stopped before this program was tested"
        if not self._compiles:
            return Status.FAILED, "compile error"
        if self.denial:
            return Status.UNCHECKED, self.denial
        if differing := self.differences:
            return Status.SUSPECT, _SEVERAL.format(differing[0].test.name, "nothing judged it")
        if failed := [o for o in examples if o.failed and o.verdict is not Verdict.DENIED]:
            others = f", and {len(failed) - 1} more" if len(failed) > 1 else ""
            return Status.FAILED, f"{failed[0].verdict} on {failed[0].test.name}{others}"

        passed = f"passed {count(len(examples), 'example')}" if examples else "had no examples"
        if crashes := [o for o in attacks if o.verdict is Verdict.RUNTIME_ERROR]:
            return Status.FAILED, f"{passed}; crashed on an input of {crashes[0].test.name}"
        found = self.examination
        if found and found.counterexample:
            return found.status, f"{passed}; {found.reason}"
        if failure := self.failure:
            doubt = "a model-written test that may itself be wrong"
            return Status.SUSPECT, f"{passed}; {failure.verdict} on {failure.test.name}, {doubt}"
        excused = [o.test.name for o in examples if o.test in self.second_opinions]
        if excused and not (found and found.is_check_proven):
            return Status.SUSPECT, _SEVERAL.format(excused[0], "`check` is too lax to judge it")
        if found and found.status is Status.CHECKED:
            return found.status, f"{passed}; {found.reason}"
        if cases := self.checked_cases:
            inputs = count(cases, "further input" if examples else "input")
            return Status.CHECKED, f"{passed}; model-written assertions held on {inputs}"

        if found:
            why = found.reason
        elif any(outcome.passed for outcome in attacks):
            why = "the attacks that it survived would not have noticed a wrong answer"
        else:
            why = "the attacks on it were faulty" if attacks else "no other test was run on it"
        return Status.EXAMPLES_ONLY if examples else Status.UNCHECKED, f"{passed}; {why}"
