"""LiveCodeBench's code generation."""

import json
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator

from solidcoder.bench import rules
from solidcoder.bench.fields import NESTED_JSON, Fields, TaskId
from solidcoder.bench.formats import problems
from solidcoder.bench.packed import PackedCases
from solidcoder.bench.suites import MEMORY_MB, CallSuite, StdinSuite, Suite
from solidcoder.bench.task import NO_HIDDEN_TESTS, Task
from solidcoder.execution.sandbox.limits import Limits

_LIMITS = Limits(6, MEMORY_MB)
_MODULES = (
    *("string", "re", "datetime", "collections", "heapq", "bisect", "copy", "math", "random"),
    *("statistics", "itertools", "functools", "operator", "io", "sys", "json"),
)
IMPORTS = (
    *(f"from {module} import *" for module in (*_MODULES, "builtins", "typing")),
    *(f"import {module}" for module in _MODULES),
    "__import__('sys').setrecursionlimit(50_000)",
)
_Packed = Annotated[
    str, BeforeValidator(lambda v: v if isinstance(v, str) else json.dumps(v or []))
]


class _Metadata(Fields):
    func_name: str | None = None


class _Row(Fields):
    question_id: TaskId
    question_content: str
    starter_code: str | None = None
    metadata: Annotated[_Metadata | None, NESTED_JSON] = None
    public_test_cases: _Packed
    private_test_cases: _Packed = ""


def read(fields: dict[str, Any]) -> Task:
    row = _Row.model_validate(fields)
    name, starter = row.metadata and row.metadata.func_name, (row.starter_code or "").strip()
    public = list(PackedCases((row.public_test_cases,), bool(name)))
    has_hidden = any(PackedCases((row.private_test_cases,), bool(name)))
    cases = PackedCases((row.public_test_cases, row.private_test_cases), bool(name))
    suite: Suite
    if name:
        suite = CallSuite(name, cases, rules.livecodebench_value, _LIMITS, IMPORTS)
        problem = partial(problems.from_calls, starter, name, row.question_content, public)
    else:
        suite = StdinSuite(cases, rules.livecodebench_text, _LIMITS, IMPORTS)
        problem = partial(problems.from_stdin, row.question_content, public)
    return Task(
        row.question_id,
        problem,
        suite if has_hidden else NO_HIDDEN_TESTS,
        before_body=starter and f"{starter}\n",
    )
