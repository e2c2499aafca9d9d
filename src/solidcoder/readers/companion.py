"""The JSON that Competitive Companion sends: tests and limits, and no statement."""

import math
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, FiniteFloat

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Example, Problem, Rules
from solidcoder.core.wording import brief
from solidcoder.readers.conditions import as_interactive
from solidcoder.readers.fields import parse_json
from solidcoder.readers.files import MB, naming, read_text
from solidcoder.readers.findings import MAX_FINDINGS
from solidcoder.readers.rules import stated_where_usable

SIZE_LIMIT = 16 * MB


class _Test(BaseModel):
    input: str
    output: str


class _Stream(BaseModel):
    type: str = ""
    file_name: str | None = Field(None, alias="fileName")


class _Task(BaseModel):
    name: str
    tests: list[_Test] = Field(max_length=MAX_FINDINGS, fail_fast=True)
    url: str | None = None
    interactive: bool | None = None
    milliseconds: FiniteFloat | None = Field(None, alias="timeLimit")
    megabytes: FiniteFloat | None = Field(None, alias="memoryLimit")
    input: _Stream | None = None
    output: _Stream | None = None


@dataclass(frozen=True)
class Posted:
    name: str
    url: str
    problem: Problem


def read_companion(path: Path) -> Problem:
    text = read_text(path, "problem", limit=SIZE_LIMIT)
    with naming(path):
        return parse_companion(text).problem


def parse_companion(text: str | bytes) -> Posted:
    with naming("not a problem from Competitive Companion"):
        task = parse_json(text, _Task)
    with naming(brief(task.name)):
        examples = tuple(
            Example(f"sample-{number}", _text(test.input), _text(test.output))
            for number, test in enumerate(task.tests, 1)
        )
    rules, notes = stated_where_usable(
        Rules(),
        time_limit=task.milliseconds / 1000 if task.milliseconds else None,
        memory_limit=math.ceil(task.megabytes) if task.megabytes else None,
        input_file=_file(task.input),
        output_file=_file(task.output),
    )
    if task.input and task.input.type == "regex":
        notes.append("The real judge gives its input as a file to download; here it is on stdin.")
    problem = Problem("", None, examples, (), rules, tuple(notes))
    return Posted(
        task.name, task.url or "", as_interactive(problem) if task.interactive else problem
    )


def _text(test: str) -> str:
    if "\0" in test:
        raise InputError("a test is binary, not text")
    return test.replace("\r\n", "\n")


def _file(stream: _Stream | None) -> str | None:
    return stream.file_name if stream and stream.type == "file" else None
