"""Load a benchmark, by its name, or from a file, a problem's folder or memory."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from solidcoder.bench.fields import checking, language_of
from solidcoder.bench.formats import Format, formats, own
from solidcoder.bench.names import named
from solidcoder.bench.rows import Row, read_rows, rows_in
from solidcoder.bench.sources import Source, locate
from solidcoder.bench.suites import reads_stdin
from solidcoder.bench.task import Task, Unscored
from solidcoder.core.errors import InputError
from solidcoder.core.events import Listener
from solidcoder.core.problem import Problem
from solidcoder.core.program import PYTHON

_FOLDER = Format("problem folder", "", own.read, "the tests whose names begin with `sample`")
_IN_MEMORY = "the list of tasks"
_OF_SAMPLES = {"completion", "solution", "code_list"}
_OF_TASKS = {"statement", "question", "description", "problem"}


@dataclass
class Benchmark:
    name: str = ""
    digest: str = ""  # changes with the tasks or their tests
    format: str = ""
    examples_from: str = ""  # a phrase for reports: where the public examples come from
    ids: list[str] = field(default_factory=list)  # of every task, in the file's order
    tasks: dict[str, Task] = field(default_factory=dict)  # those that were wanted, by id
    repeated: list[str] = field(default_factory=list)  # an id for each row that was dropped
    notes: tuple[str, ...] = ()  # what its reader left out or assumed
    _by_spelling: dict[str, str] = field(default_factory=dict)

    def add(self, task: Task) -> None:
        """A task takes the place of any that has its id."""
        self.tasks[task.id] = task
        for spelling in _spellings(task):
            self._by_spelling.setdefault(spelling, task.id)

    def find(self, task_id: str) -> Task | None:
        return self.tasks.get(task_id) or self.tasks.get(self._by_spelling.get(task_id.lower(), ""))


def load_benchmark(
    source: str | Path,
    wanted: Set[str] | None = None,
    *,
    limit: int | None = None,
    listener: Listener = lambda _: None,
) -> Benchmark:
    """Every row is checked. Only the first `limit` tasks with `wanted` ids stay in memory."""
    if limit is not None and limit < 1:
        raise InputError(f"--limit takes a number from 1 up, not {limit}.")
    if not named(str(source)) and os.path.isdir(source):
        from solidcoder.bench.formats import folders  # it brings in the workflows

        row, task, notes = folders.read(Path(source))
        benchmark = _gathered(task.id, [(_FOLDER, row, task)], wanted)
        return replace(benchmark, notes=notes)
    located = locate(source, listener)
    return _gathered(located.name, _read_tasks(located), wanted, limit)


def benchmark_of(items: Iterable[Mapping[str, Any]]) -> Benchmark:
    """The items are as the rows of a file."""
    return _gathered(_IN_MEMORY, _tasks_in(rows_in(items), _IN_MEMORY, None))


def _gathered(
    name: str,
    tasks: Iterable[tuple[Format, Row, Task]],
    wanted: Set[str] | None = None,
    limit: int | None = None,
) -> Benchmark:
    benchmark, digest = Benchmark(name), hashlib.sha256()
    seen: set[str] = set()
    spellings = None if wanted is None else {task_id.lower() for task_id in wanted}
    for form, row, task in tasks:
        if not seen:
            benchmark.format, benchmark.examples_from = form.name, form.examples_from(row.fields)
        if task.id in seen:
            _check_repeat(benchmark.tasks.get(task.id, task), task, row)
            benchmark.repeated.append(task.id)
            continue
        seen.add(task.id)
        benchmark.ids.append(task.id)
        digest.update(row.content())
        if len(benchmark.tasks) != limit and (spellings is None or spellings & _spellings(task)):
            benchmark.add(task)
    benchmark.digest = digest.hexdigest()
    return benchmark


def load_problem(source: str | Path, task_id: str, listener: Listener = lambda _: None) -> Problem:
    """The public side of one task."""
    first = None
    for _, _, task in _read_tasks(locate(source, listener, with_tests=False)):
        if task_id.lower() in _spellings(task):
            return task.problem()
        first = first or task.id
    raise InputError(f"{source} has no task {task_id!r}; its first is {first!r}")


def _spellings(task: Task) -> set[str]:
    return {spelling.lower() for spelling in (task.id, *task.aliases)}


def _check_repeat(first: Task, again: Task, row: Row) -> None:
    if first.suite != again.suite:
        raise InputError(f"{row.place}: an earlier row has the id {again.id!r} and other tests")


def _read_tasks(source: Source) -> Iterator[tuple[Format, Row, Task]]:
    for path in source.files:
        for form, row, task in _tasks_in(read_rows(path, "benchmark"), str(path), source.tests):
            if source.only is None or task.id in source.only:
                yield form, row, task


def _tasks_in(
    rows: Iterable[Row], name: str, tests: Path | None
) -> Iterator[tuple[Format, Row, Task]]:
    form = None
    for row in rows:
        form = form or _recognise(name, row, formats(tests))
        with checking(row):
            if missing := [mark for mark in form.marks.split() if mark not in row.fields]:
                raise ValueError(f"`{missing[0]}` is missing")
            row = row._replace(fields=form.whole(row.fields))
            task = form.read(row.fields)
        yield form, row, _as_far_as_scorable(task, row)
    if form is None:
        subject = name if name == _IN_MEMORY else f"the benchmark {name!r}"
        raise InputError(f"{subject} is empty")


def _as_far_as_scorable(task: Task, row: Row) -> Task:
    """A function's tests are in the language that its row names. Stdin tests are in none."""
    language = language_of(row)
    if language in (None, PYTHON) or reads_stdin(task.suite):
        return task
    reason = language if isinstance(language, Unscored) else Unscored(f"the language is {language}")
    return replace(task, suite=reason)


def _recognise(name: str, row: Row, known: list[Format]) -> Format:
    for form in known:
        if row.fields.keys() >= set(form.marks.split()):
            return form
    if row.fields.keys() & _OF_SAMPLES and row.fields.keys().isdisjoint(_OF_TASKS):
        raise InputError(f"{name} holds samples; the benchmark comes first, and the samples second")
    names = ", ".join(map(str, list(row.fields)[:8])) or "none"
    raise InputError(
        f"{row.place}: no known benchmark has rows with these fields: {names}. {own.FIELDS_NEEDED}"
    )
