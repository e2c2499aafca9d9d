"""HumanEval and the sets in its form: a prompt to complete, and a script that tests it."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import Field

from solidcoder.bench.fields import Fields, TaskId
from solidcoder.bench.formats import problems, scripts
from solidcoder.bench.suites import MEMORY_MB, Suite
from solidcoder.bench.task import NO_HIDDEN_TESTS, Task, Unscored
from solidcoder.core import syntax
from solidcoder.execution.sandbox.limits import Limits

_LIMITS = Limits(3, MEMORY_MB)


class Prompted(Fields):
    task_id: TaskId
    prompt: str
    entry_point: str = Field(pattern=r"^\w+$")
    canonical_solution: str | None = None
    sample_io: list[str] | None = None  # the papers' examples

    def as_module(self) -> str:
        """The prompt, made valid where it stops at the function's colon."""
        if syntax.parse(self.prompt):
            return self.prompt if self.prompt.endswith("\n") else self.prompt + "\n"
        return self.prompt.rstrip() + "\n    ...\n"

    def solution(self) -> str:
        return self.prompt + self.canonical_solution if self.canonical_solution else ""

    def task(self, suite: Suite | Unscored) -> Task:
        return Task(
            self.task_id,
            partial(problems.from_stub, self.prompt, self.entry_point, asserts=self.sample_io),
            suite,
            aliases=tuple(re.findall(r"^[A-Za-z]+[/_](\d+)", self.task_id)),
            solutions=(self.solution(),) if self.canonical_solution else (),
            before_body=self.prompt,
            before_program=self.as_module(),
        )

    def scripted(self, tests: str, limits: Limits, imports: tuple[str, ...] = ()) -> Task:
        if not tests.strip():
            return self.task(NO_HIDDEN_TESTS)
        suite = scripts.suite(self.entry_point, tests, limits, self.as_module(), self.solution())
        return self.task(replace(suite, imports=imports))


class _Checked(Prompted):
    test: str | None = None


class _Extended(Prompted):
    test_case_list: list[str]


def read(fields: dict[str, Any]) -> Task:
    row = _Checked.model_validate(fields)
    return row.scripted(row.test or "", _LIMITS)


def read_extended(fields: dict[str, Any]) -> Task:
    row = _Extended.model_validate(fields)
    return row.scripted("\n".join(row.test_case_list), scripts.UNSTATED_LIMITS)


def read_typed_mbpp(fields: dict[str, Any]) -> Task:
    """MultiPL-E's rows, as the papers use them. The script calls `check` itself."""
    name = re.sub(r"^[A-Za-z]+_\d+_", "", str(fields["name"]))
    row = _Checked.model_validate({"task_id": fields["name"], "entry_point": name} | fields)
    return row.scripted(row.test or "", _LIMITS, imports=("from typing import *",))
