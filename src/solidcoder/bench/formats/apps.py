"""APPS: as its makers publish it, and as the papers flattened it."""

import ast
import re
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from pydantic import AliasChoices, Field

from solidcoder.bench import rules
from solidcoder.bench.exceptions import treatment
from solidcoder.bench.fields import NESTED_JSON, Fields, TaskId
from solidcoder.bench.formats import problems
from solidcoder.bench.suites import MEMORY_MB, CallSuite, HiddenTest, StdinSuite, Suite
from solidcoder.bench.task import NO_HIDDEN_TESTS, Task
from solidcoder.core import syntax
from solidcoder.core.problem import Problem
from solidcoder.execution.sandbox.limits import Limits

_LIMITS = Limits(4, MEMORY_MB)
_MODULES = ("sys", "time", "itertools", "collections", "math", "fractions", "random", "heapq")
_IMPORTS = (
    *(f"import {module}" for module in _MODULES),
    "import numpy as np",
    "from sys import stdin, stdout",
    "from itertools import accumulate, product, permutations, combinations",
    "from collections import Counter, OrderedDict, deque, defaultdict, ChainMap",
    "from functools import lru_cache",
    "from math import sqrt, sin, cos, tan, ceil, fabs, floor, gcd, exp, log, log2",
    "from typing import List, Tuple",
    "from heapq import *",
)
_SIGNATURE = re.compile(r"def (\w+)\s*\((.*)\)")


class _Tests(Fields):
    inputs: list[Any] = Field(default_factory=list)
    outputs: list[Any] = Field(default_factory=list)
    fn_name: str | None = None


class _Common(Fields):
    id: TaskId = Field(validation_alias=AliasChoices("problem_id", "id", "task_id"))
    statement: str = Field(validation_alias=AliasChoices("question", "description"))
    starter_code: str | None = None
    solutions: Annotated[list[str] | None, NESTED_JSON] = None

    def task(self, problem: Callable[[], Problem], suite: Suite | None) -> Task:
        starter = (self.starter_code or "").strip()
        return Task(
            self.id,
            problem,
            suite or NO_HIDDEN_TESTS,
            aliases=(f"APPS/{self.id}",),
            solutions=tuple(self.solutions or ()),
            before_body=starter and f"{starter}\n",
        )


class _Row(_Common):
    input_output: Annotated[_Tests | None, NESTED_JSON]


class _FlatTest(Fields):
    input: str
    output: list[Any] = Field(min_length=1)


class _FlatRow(_Common):
    sample_io: list[_FlatTest] = Field(default_factory=list)
    test_list: list[_FlatTest]


def read(fields: dict[str, Any]) -> Task:
    row = _Row.model_validate(fields)
    tests, row.input_output = row.input_output or _Tests(), None
    pairs = list(zip(tests.inputs, tests.outputs, strict=False))
    suite: Suite
    if name := tests.fn_name:
        cases = [HiddenTest(arguments_in(given), _with_int_keys(wanted)) for given, wanted in pairs]
        suite = CallSuite(name, cases, rules.apps_value, _LIMITS, _IMPORTS)
        stub = row.starter_code or f"def {name}(*args):"
        problem = partial(problems.from_stub, stub, name, row.statement)
    else:
        cases = [HiddenTest(_text(given), _text(wanted)) for given, wanted in pairs]
        suite = StdinSuite(cases, rules.apps_text, _LIMITS, _IMPORTS)
        problem = partial(problems.from_statement, row.statement)
    return row.task(problem, suite if cases else None)


def _text(value: Any) -> str:
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value)


def arguments_in(given: Any) -> list[Any]:
    return list(map(_int_keyed, given)) if isinstance(given, list) else [given]


def _with_int_keys(expected: Any) -> Any:
    if isinstance(expected, list) and len(expected) == 1:
        return [_int_keyed(expected[0])]
    return _int_keyed(expected)


def _int_keyed(value: Any) -> Any:
    """JSON has only strings as keys."""
    try:
        return {int(key): item for key, item in value.items()} if isinstance(value, dict) else value
    except ValueError:
        return value


def read_flattened(fields: dict[str, Any]) -> Task:
    row = _FlatRow.model_validate(fields)
    if signature := _SIGNATURE.search(row.starter_code or ""):
        return _flattened_calls(row, signature[1], signature[2].count(",") + 1)

    def cases(tests: list[_FlatTest]) -> list[HiddenTest]:
        return [HiddenTest(test.input, _text(test.output[0])) for test in tests]

    suite = StdinSuite(cases(row.test_list), rules.apps_text, _LIMITS, _IMPORTS)
    problem = partial(problems.from_stdin, row.statement, cases(row.sample_io))
    return row.task(problem, suite if row.test_list else None)


def _flattened_calls(row: _FlatRow, name: str, parameters: int) -> Task:
    """Each argument is a line of `str(argument)`. A program may take them either way."""
    lines = [test.input.rsplit("\n", parameters - 1) for test in row.test_list]
    # A parameter takes strings unless every test gives it something that reads as Python.
    textual = {n for texts in lines for n, text in enumerate(texts) if _literal(text) is text}
    restore = treatment(f"APPS/{row.id}").restore

    def arguments(test: _FlatTest) -> Any:
        texts = test.input.rsplit("\n", parameters - 1)
        return restore([text if n in textual else _literal(text) for n, text in enumerate(texts)])

    printed = [HiddenTest(test.input, test.output) for test in row.test_list]
    as_stdin = StdinSuite(printed, rules.apps_printed_value, _LIMITS, _IMPORTS)
    cases = [HiddenTest(arguments(test), _with_int_keys(test.output)) for test in row.test_list]
    suite = CallSuite(name, cases, rules.apps_value, _LIMITS, _IMPORTS, as_stdin)
    examples = [HiddenTest(arguments(test), test.output[0]) for test in row.sample_io]
    problem = partial(problems.from_calls, row.starter_code or "", name, row.statement, examples)
    return row.task(problem, suite if cases else None)


def _literal(text: str) -> Any:
    match syntax.statements(text):
        case [ast.Expr(value)]:
            try:
                return ast.literal_eval(value)
            except (ValueError, TypeError):
                pass
    return text
