"""Grade a function against stored results."""

import ast

from solidcoder.bench.grade import Grade
from solidcoder.bench.judging.imports import prelude
from solidcoder.bench.judging.runs import graded, wrong_on
from solidcoder.bench.judging.stdin import grade_by_stdin
from solidcoder.bench.suites import CallSuite
from solidcoder.core import syntax
from solidcoder.execution.judge import batches
from solidcoder.execution.judge.failures import Cost
from solidcoder.execution.judge.functions import Target, load_function
from solidcoder.execution.sandbox.box import Sandbox


def grade_by_calls(sandbox: Sandbox, suite: CallSuite, code: str) -> Grade:
    if not suite.as_stdin:
        return _call(sandbox, suite, code)
    if f"def {suite.function}" not in code:
        return grade_by_stdin(sandbox, suite.as_stdin, code)
    called = _call(sandbox, suite, _with_errors_ignored(code))
    if called.passed:
        return called
    fed = grade_by_stdin(sandbox, suite.as_stdin, code)
    return fed if fed.passed else called


def _call(sandbox: Sandbox, suite: CallSuite, code: str) -> Grade:
    target = Target(suite.function, prelude(suite.imports, code), owner="Solution")
    cases = list(suite.cases)
    request = batches.request(case.input for case in cases)

    def run(cost: Cost) -> None:
        with load_function(sandbox, target, code, suite.limits, cost) as program:
            answers = batches.answers(program, request, [suite.limits.cpu_seconds] * len(cases))
            for number, (case, answer) in enumerate(zip(cases, answers, strict=True), 1):
                if not suite.match(case.expected, answer.value()):
                    raise wrong_on(number)

    return graded(run)


def _with_errors_ignored(code: str) -> str:
    """The program with each top-level statement in a `try`: one may read the absent stdin."""
    statements = syntax.statements(code)
    harmless = syntax.Definition | ast.Import | ast.ImportFrom
    if all(isinstance(statement, harmless) for statement in statements):
        return code
    ignore = ast.ExceptHandler(body=[ast.Pass()])
    guarded = [s if isinstance(s, harmless) else ast.Try([s], [ignore], [], []) for s in statements]
    try:
        return ast.unparse(ast.Module([*guarded], []))
    except (RecursionError, ValueError):
        return code
