"""Grade a program that reads stdin: a new process for each test, up to the first failure."""

from dataclasses import replace
from functools import partial

from solidcoder.bench.grade import Grade
from solidcoder.bench.judging.imports import prelude
from solidcoder.bench.judging.runs import graded_twice_if_close, wrong_on
from solidcoder.bench.suites import HiddenTest, StdinSuite
from solidcoder.core.outcomes import Verdict
from solidcoder.execution.judge.failures import Cost
from solidcoder.execution.judge.stdin import StdinProgram
from solidcoder.execution.sandbox.box import Sandbox


def grade_by_stdin(sandbox: Sandbox, suite: StdinSuite, code: str) -> Grade:
    imports = prelude(suite.imports, code)

    def run(number: int, case: HiddenTest, cost: Cost) -> None:
        program = StdinProgram(sandbox, code, suite.limits, cost, imports, language=suite.language)
        if not suite.match(case.expected, program.run(case.input)):
            raise wrong_on(number)

    so_far = Grade(Verdict.PASSED)
    for number, case in enumerate(suite.cases, 1):
        grade = graded_twice_if_close(partial(run, number, case), suite.limits)
        so_far = replace(
            grade,
            cpu_seconds=so_far.cpu_seconds + grade.cpu_seconds,
            memory_mb=max(so_far.memory_mb, grade.memory_mb),
        )
        if not grade.passed:
            break
    return so_far
