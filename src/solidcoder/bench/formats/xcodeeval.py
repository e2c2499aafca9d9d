"""xCodeEval's program synthesis: descriptions in one file, tests in another or in the row."""

import re
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, Field

from solidcoder.bench import rules
from solidcoder.bench.fields import NESTED_JSON, Fields, TaskId
from solidcoder.bench.formats import problems
from solidcoder.bench.rows import read_json
from solidcoder.bench.suites import HiddenTest, StdinSuite
from solidcoder.bench.task import Task, Unscored
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Rules
from solidcoder.execution.sandbox.limits import Limits

TESTS_FILE = "unittest_db.json"
_NO_TESTS = Unscored(f"the task has no hidden tests in its row or in a {TESTS_FILE} beside it")
# ExecEval, the official judge, never reads a problem's own limits.
_LIMITS = Limits(6, 2048)
_OTHER_LIMITS = dict.fromkeys(("c", "cpp", "rust", "go"), Limits(2, 2048))
_OTHER_LIMITS["pypy"] = Limits(4, 2048)


class Tests:
    """The file of tests, read once if any row needs it."""

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def joined(self, fields: dict[str, Any]) -> dict[str, Any]:
        row = _Row.model_validate(fields)
        if row.unittests:
            return fields
        return fields | {"hidden_unit_tests": self._by_task.get(row.src_uid)}

    @cached_property
    def _by_task(self) -> dict[str, Any]:
        tests = read_json(self._path, "tests") if self._path and self._path.exists() else {}
        if not isinstance(tests, dict):
            raise InputError(f"{self._path} must be an object that maps each src_uid to its tests")
        return tests


class _Test(Fields):
    input: str
    output: list[str] | str


class _Row(Fields):
    src_uid: TaskId
    description: str
    input_spec: str | None = None
    output_spec: str | None = None
    notes: str | None = None
    sample_inputs: Annotated[list[str] | None, NESTED_JSON] = None
    sample_outputs: Annotated[list[str] | None, NESTED_JSON] = None
    time_limit: str | float | None = None
    memory_limit: str | float | None = None
    unittests: Annotated[list[_Test] | None, NESTED_JSON] = Field(
        None, validation_alias=AliasChoices("hidden_unit_tests", "unittests", "test_list")
    )


def read(fields: dict[str, Any]) -> Task:
    row = _Row.model_validate(fields)
    cases = [
        HiddenTest(test.input, [test.output] if isinstance(test.output, str) else test.output)
        for test in row.unittests or ()
    ]
    stated = Rules(_amount(row.time_limit), int(_amount(row.memory_limit) or 0) or None)
    examples = list(map(HiddenTest, row.sample_inputs or (), row.sample_outputs or ()))
    suite = StdinSuite(cases, rules.xcodeeval, _LIMITS, other_limits=_OTHER_LIMITS)
    return Task(
        row.src_uid,
        partial(problems.from_stdin, _statement(row), examples, stated),
        suite if cases else _NO_TESTS,
    )


def _amount(limit: str | float | None) -> float | None:
    number = re.match(r"\d+(?:\.\d+)?", str(limit))
    return float(number[0]) if number else None


def _statement(row: _Row) -> str:
    sections = {"Input": row.input_spec, "Output": row.output_spec, "Notes": row.notes}
    titled = [f"## {title}\n\n{text}" for title, text in sections.items() if text]
    return "\n\n".join([row.description, *titled])
