"""Samples files, as human-eval, EvalPlus and LiveCodeBench write them."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, Field

from solidcoder.bench.fields import Fields, TaskId, checking, language_of
from solidcoder.bench.rows import Row, read_rows
from solidcoder.bench.task import Task, Unscored
from solidcoder.core import syntax
from solidcoder.core.program import PYTHON

_FENCE = re.compile(r"^[ \t]*```", re.MULTILINE)


@dataclass(frozen=True)
class Sample:
    task_id: str
    code: str
    is_whole: bool  # a `solution`; a `completion` follows the task's prompt
    fields: dict[str, Any]  # for its row of results
    language: str | Unscored = PYTHON

    @property
    def is_fenced(self) -> bool:
        """Does it hold a Markdown fence, other than in a string of a Python program?"""
        if "```" not in self.code or not _FENCE.search(self.code):
            return False
        return self.language != PYTHON or syntax.parse(textwrap.dedent(self.code)) is None

    def program(self, task: Task) -> str:
        code = self.code.removeprefix("\ufeff")
        return code if self.is_whole or self.language != PYTHON else task.complete(code)


class _Row(Fields):
    task_id: TaskId = Field(
        validation_alias=AliasChoices("task_id", "question_id", "problem_id", "src_uid")
    )
    solution: str | None = None
    completion: str | None = None
    code_list: list[str] | None = None


def read_samples(path: Path, language: str = PYTHON) -> Iterator[Sample]:
    """`language` is for the rows that name none."""
    for row in read_rows(path, "samples file"):
        yield from samples_in(row, language)


def samples_in(row: Row, language: str) -> list[Sample]:
    with checking(row):
        return _samples_in(row, language_of(row) or language)


def _samples_in(row: Row, language: str | Unscored) -> list[Sample]:
    given = _Row.model_validate(row.fields)
    if given.solution is not None:
        return [Sample(given.task_id, given.solution, True, row.fields, language)]
    if given.completion is not None:
        return [Sample(given.task_id, given.completion, False, row.fields, language)]
    if given.code_list is None:
        raise ValueError("a sample needs a `completion` or a `solution`, as a string")
    shared = {name: value for name, value in row.fields.items() if not name.endswith("_list")}
    return [
        Sample(given.task_id, code, True, shared | {"solution": code}, language)
        for code in given.code_list
    ]
