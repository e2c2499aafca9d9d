"""Grade a function against a reference solution, as EvalPlus does."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from solidcoder.bench import rules
from solidcoder.bench.grade import Grade
from solidcoder.bench.judging.runs import graded, wrong_on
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


def grade_by_reference(sandbox: Sandbox, suite: ReferenceSuite, code: str) -> Grade:
    """Each set of inputs meets a new process, and has a verdict of its own."""
    grades = {s.name: graded(partial(_run, sandbox, suite, s, code)) for s in suite.sets}
    failed = next((name for name, grade in grades.items() if not grade.passed), None)
    return Grade(
        grades[failed].verdict if failed else Verdict.PASSED,
        f"{failed}: {grades[failed].reason}" if failed else "",
        sum(grade.cpu_seconds for grade in grades.values()),
        max(grade.memory_mb for grade in grades.values()),
        {name: grade.verdict for name, grade in grades.items()},
    )


def _run(sandbox: Sandbox, suite: ReferenceSuite, inputs: InputSet, code: str, cost: Cost) -> None:
    assert len(inputs.replies) == inputs.size, "run_reference comes first"
    comparison = _Comparison(sandbox, suite, inputs, code)
    limits = [max(suite.limits.cpu_seconds, _TIMES_THE_REFERENCE * s) for s in inputs.seconds]
    with load_function(sandbox, Target(suite.function), code, suite.limits, cost) as program:
        for index, answer in enumerate(batches.answers(program, inputs.request, limits)):
            if not comparison.accepts(index, answer):
                raise wrong_on(index + 1)
    if cost.cpu_seconds > max(_SET_SECONDS, *limits, _TIMES_THE_REFERENCE * sum(inputs.seconds)):
        raise ProgramFailed(Verdict.TIME_LIMIT, "the inputs together took too much CPU time")


@dataclass
class _Comparison:
    sandbox: Sandbox
    suite: ReferenceSuite
    inputs: InputSet
    code: str

    def accepts(self, index: int, answer: Answer) -> bool:
        if answer.payload == self.inputs.replies[index]:
            return True
        actual, expected = self._value(index, answer, self.code), self._expected(index)
        try:
            if oracle := self.suite.oracle:
                return oracle(self._calls[index], expected, actual)
            return rules.evalplus(expected, actual, atol=self.suite.atol)
        except (TypeError, ValueError, ArithmeticError):  # a result of quite another kind
            return False

    @cached_property
    def _calls(self) -> list[list[Any]]:
        return batches.calls_in(self.inputs.request)

    def _expected(self, index: int) -> Any:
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
