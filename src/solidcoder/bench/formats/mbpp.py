"""MBPP and the sets in its form: a sentence, and asserts that alone name the function."""

import ast
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import AliasChoices, Field

from solidcoder.bench.fields import Fields, TaskId
from solidcoder.bench.formats import problems, scripts
from solidcoder.bench.suites import ScriptSuite
from solidcoder.bench.task import NO_HIDDEN_TESTS, Task, Unscored
from solidcoder.core import syntax

_MODULES = ("import math", "import sys")  # some tests use what only the solution imports


class _Row(Fields):
    task_id: TaskId
    text: str = Field(validation_alias=AliasChoices("text", "prompt"))
    code: str = ""
    test_list: list[str]
    test: str | None = None  # a script with the tests that MBPP+ adds
    test_setup_code: str | None = None
    test_imports: list[str] | None = None


def read(fields: dict[str, Any]) -> Task:
    row = _Row.model_validate(fields)
    tests = syntax.statements("\n".join(row.test_list) or row.test or "")
    name = _function_tested(tests, row.code)
    # The first assert is the customary example: nothing else tells a model the function's name.
    prose = "\n".join([row.text, *row.test_list[:1]])
    return Task(
        row.task_id,
        partial(problems.from_signature, row.code, name or "solution", prose),
        _suite(row, name),
        aliases=(f"Mbpp/{row.task_id}",),
        solutions=(row.code,) if row.code else (),
    )


def _function_tested(tests: list[ast.stmt], solution: str) -> str | None:
    calls = [node for test in tests for node in ast.walk(test) if isinstance(node, ast.Call)]
    called = [call.func.id for call in calls if isinstance(call.func, ast.Name)]
    defined = {s.name for s in syntax.statements(solution) if isinstance(s, ast.FunctionDef)}
    likeliest = [name for name in called if name in defined]
    return next(iter(likeliest or [name for name in called if name not in syntax.BUILTINS]), None)


def _suite(row: _Row, name: str | None) -> ScriptSuite | Unscored:
    if not (row.test_list or row.test):
        return NO_HIDDEN_TESTS
    if name is None:
        return Unscored("the task's tests are not Python, or call no function")
    imports = "\n".join([*_MODULES, *(row.test_imports or ())])
    # Some of EvalPlus's scripts call the function `candidate`.
    added = [f"candidate = {name}", row.test] if row.test else []
    tests = "\n".join([row.test_setup_code or "", *row.test_list, *added])
    suite = scripts.suite(name, tests, scripts.UNSTATED_LIMITS, imports, row.code)
    if row.test or not (asserts := syntax.parse_printable("\n".join(row.test_list))):
        return suite
    setup = (row.test_setup_code or "").replace("\r\n", "\n")
    return replace(suite, quoted=ast.unparse(_CallsAsText(name, setup).visit(asserts)))


class _CallsAsText(ast.NodeTransformer):
    """`f(Pair(1, 2))` becomes `f("f(Pair(1, 2))")`, since only the program can make a Pair."""

    def __init__(self, name: str, setup: str) -> None:
        self._name, self._setup = name, setup

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "id", None) != self._name:
            return self.generic_visit(node)
        return ast.Call(node.func, [ast.Constant(f"{self._setup}\n{ast.unparse(node)}")], [])
