"""Grade a program as `solidcoder test` would judge it."""

from solidcoder.bench.grade import FailedTest, Grade
from solidcoder.bench.judging.counting import as_one_test, in_turn
from solidcoder.bench.judging.runs import wrong_on
from solidcoder.bench.suites import ProblemSuite
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Example
from solidcoder.execution.judge.examples import judge_example
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox


def grade_by_examples(sandbox: Sandbox, suite: ProblemSuite, code: str, all_tests: bool) -> Grade:
    def test(_: int, case: Example) -> Grade:
        outcome = judge_example(sandbox, suite.problem, code, case)
        is_wrong = outcome.verdict is Verdict.WRONG_ANSWER
        failure = (
            wrong_on(case.name) if is_wrong else ProgramFailed(outcome.verdict, outcome.detail)
        )
        grade = Grade(outcome.verdict, failure.summary, outcome.cpu_seconds, outcome.memory_mb)
        if not all_tests:
            return grade
        shown = FailedTest(1, excerpt(case.input), excerpt(case.output), outcome.actual)
        return as_one_test(grade, shown)

    return in_turn(suite.cases, test, all_tests)
