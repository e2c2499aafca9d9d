"""Grade a function against stored results."""

import ast
from typing import Any

from solidcoder.bench.grade import Grade
from solidcoder.bench.judging.imports import prelude
from solidcoder.bench.judging.series import Series
from solidcoder.bench.judging.stdin import grade_by_stdin
from solidcoder.bench.suites import AnyOf, CallSuite
from solidcoder.core import syntax
from solidcoder.execution.judge import batches
from solidcoder.execution.judge.functions import Target
from solidcoder.execution.sandbox.box import Sandbox


def grade_by_calls(sandbox: Sandbox, suite: CallSuite, code: str, all_tests: bool) -> Grade:
    if not suite.as_stdin:
        return _call(sandbox, suite, code, all_tests)
    if f"def {suite.function}" not in code:
        return grade_by_stdin(sandbox, suite.as_stdin, code, all_tests)
    called = _call(sandbox, suite, _with_errors_ignored(code), all_tests)
    if called.passed:
        return called
    fed = grade_by_stdin(sandbox, suite.as_stdin, code, all_tests)
    return fed if fed.passed else called


def _call(sandbox: Sandbox, suite: CallSuite, code: str, all_tests: bool) -> Grade:
    cases = list(suite.cases)
    series = Series(
        Target(suite.function, prelude(suite.imports, code), "Solution", shapes=suite.shapes),
        suite.limits,
        batches.request(case.input for case in cases),
        [suite.limits.cpu_seconds] * len(cases),
        lambda index, answer: suite.match(cases[index].expected, answer.value()),
        lambda index: _stated(cases[index].expected),
    )
    return series.grade(sandbox, code, all_tests)


def _stated(expected: Any) -> Any:
    return expected[0] if isinstance(expected, AnyOf) else expected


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
