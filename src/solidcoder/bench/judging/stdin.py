"""Grade a program that reads stdin, with a new process for each test."""

from solidcoder.bench.grade import FailedTest, Grade
from solidcoder.bench.judging.counting import as_one_test, in_turn
from solidcoder.bench.judging.imports import prelude
from solidcoder.bench.judging.runs import graded_twice_if_close, wrong_on
from solidcoder.bench.suites import HiddenTest, StdinSuite
from solidcoder.execution.judge.excerpts import excerpt, show
from solidcoder.execution.judge.failures import Cost
from solidcoder.execution.judge.stdin import StdinProgram
from solidcoder.execution.sandbox.box import Sandbox


def grade_by_stdin(sandbox: Sandbox, suite: StdinSuite, code: str, all_tests: bool) -> Grade:
    imports, limits = prelude(suite.imports, code), suite.limits

    def test(number: int, case: HiddenTest) -> Grade:
        actual = ""

        def run(cost: Cost) -> None:
            nonlocal actual
            program = StdinProgram(sandbox, code, limits, cost, imports, language=suite.language)
            if not suite.match(case.expected, actual := program.run(case.input)):
                raise wrong_on(number)

        grade = graded_twice_if_close(run, limits)
        if not all_tests:
            return grade
        expected = case.expected if isinstance(case.expected, str) else show(case.expected)
        return as_one_test(grade, FailedTest(1, *map(excerpt, (case.input, expected, actual))))

    return in_turn(suite.cases, test, all_tests)
