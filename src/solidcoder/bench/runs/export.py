"""A run's programs as a samples file."""

from pathlib import Path
from typing import Any

from solidcoder.bench.rows import read_rows
from solidcoder.bench.runs.records import Run
from solidcoder.core import syntax
from solidcoder.core.errors import InputError
from solidcoder.core.program import PYTHON

_FIELDS = ("task_id", "completion", "solution", "strategy")


def chosen_strategy(run: Run, name: str | None) -> str:
    strategies = list(dict.fromkeys(record.strategy for record in run.records))
    matching = [s for s in strategies if name is None or s.lower() == name.lower()]
    if len(matching) != 1:
        problem = "several strategies" if name is None else f"no strategy {name!r}"
        raise InputError(
            f"{run.name} has {problem}; give --strategy one of {', '.join(strategies)}."
        )
    return matching[0]


def sample(strategy: str, language: str, task: str, code: str, solution: str) -> dict[str, Any]:
    """human-eval reads `completion`, after the prompt. EvalPlus prefers `solution`."""
    if language != PYTHON:
        row = zip(_FIELDS, (task, code, solution, strategy), strict=True)
        return dict(row, language=language)
    must_be_first = any(map(syntax.is_future_import, syntax.statements(code)))
    completion = f"exec({code!r})\n" if must_be_first else code
    return dict(zip(_FIELDS, (task, f"\n{completion}", solution, strategy), strict=True))


def is_export(path: Path) -> bool:
    try:
        first = next(read_rows(path, "samples file"), None)
    except InputError:
        return False
    return first is not None and tuple(first.fields) in (_FIELDS, (*_FIELDS, "language"))
