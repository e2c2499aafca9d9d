"""Grade a function against a reference solution, as EvalPlus does."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from solidcoder.bench import rules
from solidcoder.bench.grade import Grade
from solidcoder.bench.judging.counting import summed
from solidcoder.bench.judging.runs import wrong_on
from solidcoder.bench.judging.series import Series
from solidcoder.bench.suites import InputSet, ReferenceSuite
from solidcoder.bench.task import Unscored
from solidcoder.core.errors import SandboxError
from solidcoder.core.outcomes import Verdict
from solidcoder.execution.judge import batches
from solidcoder.execution.judge.failures import Cost, ProgramFailed
from solidcoder.execution.judge.functions import Answer, Target, load_function
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.limits import Limits

_TIMES_THE_REFERENCE = 4
_SET_SECONDS = 60
_REFERENCE_SECONDS = 60


def run_reference(sandbox: Sandbox, suite: ReferenceSuite) -> ReferenceSuite | Unscored:
    """The suite with its expected outputs."""
    try:
        return replace(suite, sets=tuple(_answered(sandbox, suite, s) for s in suite.sets))
    except ProgramFailed as failure:
        return Unscored(f"the task's canonical solution fails: {failure.summary}")


def _answered(sandbox: Sandbox, suite: ReferenceSuite, inputs: InputSet) -> InputSet:
    limits = Limits(_REFERENCE_SECONDS, suite.limits.memory_mb)
    replies = []
    with load_function(sandbox, Target(suite.function), suite.reference, limits, Cost()) as program:
        for answer in batches.answers(program, inputs.request, [limits.cpu_seconds] * inputs.size):
            if answer.raised:
                raise ProgramFailed.by_raising(answer.raised)
            replies.append(answer.payload)
        return replace(inputs, replies=replies, seconds=batches.timings(program))


def grade_by_reference(
    sandbox: Sandbox, suite: ReferenceSuite, code: str, all_tests: bool
) -> Grade:
    """Each set of inputs meets a new process, and has a verdict of its own."""
    grades = {s.name: _grade_set(sandbox, suite, s, code, all_tests) for s in suite.sets}
    failed = next((name for name, grade in grades.items() if not grade.passed), None)
    return replace(
        summed(list(grades.values())),
        reason=f"{failed}: {grades[failed].reason}" if failed else "",
        parts={name: grade.verdict for name, grade in grades.items()},
    )


def _grade_set(
    sandbox: Sandbox, suite: ReferenceSuite, inputs: InputSet, code: str, all_tests: bool
) -> Grade:
    assert len(inputs.replies) == inputs.size, "run_reference comes first"
    comparison = _Comparison(sandbox, suite, inputs, code)
    limits = [max(suite.limits.cpu_seconds, _TIMES_THE_REFERENCE * s) for s in inputs.seconds]
    judging = comparison.accepts, comparison.expected
    series = Series(Target(suite.function), suite.limits, inputs.request, limits, *judging, True)
    grade = series.grade(sandbox, code, all_tests)
    in_all = max(_SET_SECONDS, *limits, _TIMES_THE_REFERENCE * sum(inputs.seconds))
    if grade.passed and grade.cpu_seconds > in_all:
        reason = "the inputs together took too much CPU time"
        passed = 0 if all_tests else None
        return replace(grade, verdict=Verdict.TIME_LIMIT, reason=reason, tests_passed=passed)
    return grade


@dataclass
class _Comparison:
    sandbox: Sandbox
    suite: ReferenceSuite
    inputs: InputSet
    code: str

    def accepts(self, index: int, answer: Answer) -> bool:
        if answer.payload == self.inputs.replies[index]:
            return True
        actual, expected = self._value(index, answer, self.code), self.expected(index)
        try:
            if oracle := self.suite.oracle:
                return oracle(self._calls[index], expected, actual)
            return rules.evalplus(expected, actual, atol=self.suite.atol)
        except (TypeError, ValueError, ArithmeticError):  # a result of quite another kind
            return False

    @cached_property
    def _calls(self) -> list[list[Any]]:
        return batches.calls_in(self.inputs.request)

    def expected(self, index: int) -> Any:
        reply = self.inputs.replies[index]
        try:
            return self._value(index, Answer(reply), self.suite.reference)
        except ProgramFailed as failure:
            if failure.verdict is Verdict.OUTPUT_LIMIT:  # too long to compare but by fingerprint
                raise wrong_on(index + 1) from None
            cause = failure.summary
            raise SandboxError(f"a canonical solution failed on a second run: {cause}") from None

    def _value(self, index: int, answer: Answer, code: str) -> Any:
        """Where only a fingerprint came, the call is made again for the whole result."""
        if not batches.is_fingerprint(answer):
            return answer.value()
        target = Target(self.suite.function)
        limits = Limits(_REFERENCE_SECONDS, self.suite.limits.memory_mb)
        with load_function(self.sandbox, target, code, limits, Cost()) as program:
            return program.ask(batches.request([self._calls[index]])).value()
