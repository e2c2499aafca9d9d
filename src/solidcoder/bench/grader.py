"""The public `Grader`: `grade` for many batches, with its workers kept warm."""

import logging
import os
import threading
from collections.abc import Iterable, Mapping
from typing import Any, Self

from solidcoder.bench.benchmark import benchmark_of, load_benchmark
from solidcoder.bench.dealing import Manner
from solidcoder.bench.grade import Grade
from solidcoder.bench.grading import check_jobs, grade_batch, limit_time, with_references
from solidcoder.bench.rows import Row
from solidcoder.bench.samples import Sample, samples_in
from solidcoder.bench.task import Task, Unscored
from solidcoder.core import languages
from solidcoder.core.errors import InputError
from solidcoder.core.events import Event, Notice
from solidcoder.core.program import PYTHON
from solidcoder.core.wording import keywords_in_errors
from solidcoder.execution.pools import open_pool


class Grader:
    """Grades programs on one benchmark's hidden tests. Threads may share it.

    `benchmark` is a name, a file, a problem's folder, or the rows of a file as dictionaries. The
    other arguments are the flags of `solidcoder grade`. Raises InputError or SandboxError. Close
    it, or use it in a `with` block.
    """

    @keywords_in_errors(("language", "time_limit", "jobs", "cluster"))
    def __init__(
        self,
        benchmark: str | os.PathLike[str] | Iterable[Mapping[str, Any]],
        *,
        language: str = PYTHON,
        time_limit: float | None = None,
        jobs: int | None = None,
        cluster: str | None = None,
        unwrap: bool = False,
        all_tests: bool = False,
    ) -> None:
        check_jobs(jobs)
        self._language = languages.named(language).name
        self._manner = Manner(unwrap, all_tests)
        if isinstance(benchmark, str | os.PathLike):
            self._benchmark = load_benchmark(os.fspath(benchmark))
        else:
            self._benchmark = benchmark_of(benchmark)
        for note in self._benchmark.notes:
            _log(Notice(note))
        limit_time(self._benchmark, time_limit)
        self._answered: set[str] = set()
        self._answering = threading.Lock()
        self._owner = os.getpid()
        self._pool = open_pool(cluster, _log, jobs, pinned=True)

    @property
    def task_ids(self) -> list[str]:
        """Of the tasks that can be graded in its language, in the benchmark's order."""
        tasks = self._benchmark.tasks.values()
        return [t.id for t in tasks if not isinstance(t.suite_for(self._language), Unscored)]

    def statement(self, task_id: str | int) -> str:
        """What a model may be shown of a task. It never holds a hidden test."""
        return self._task(str(task_id)).problem().statement

    def grade(self, samples: Iterable[Mapping[str, Any]]) -> list[Grade]:
        """A grade for each sample, in order. A sample is a row of a samples file.

        One that cannot be graded raises InputError: it is never given a failing grade.
        """
        if os.getpid() != self._owner:
            raise InputError("A forked process needs a Grader of its own.")
        read = [self._sample(number, row) for number, row in enumerate(samples)]
        self._answer({self._task(sample.task_id).id for sample in read})
        batch = [(self._task(sample.task_id), sample) for sample in read]
        return grade_batch(self._pool, batch, self._manner)

    def close(self) -> None:
        """End its workers."""
        if os.getpid() == self._owner:
            self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _sample(self, number: int, row: Mapping[str, Any]) -> Sample:
        if not isinstance(row, Mapping) or "code_list" in row:
            raise InputError(
                f"sample {number}: give a dict with task_id, and completion or solution"
            )
        return samples_in(Row(f"sample {number}", dict(row)), self._language)[0]

    def _task(self, task_id: str) -> Task:
        if not (task := self._benchmark.find(task_id)):
            raise InputError(f"{self._benchmark.name} has no task {task_id!r}; see `task_ids`.")
        return task

    def _answer(self, task_ids: set[str]) -> None:
        """Run, once, the canonical solutions that give these tasks' expected outputs."""
        with self._answering:
            tasks = map(self._task, sorted(task_ids - self._answered))
            for task in with_references(self._pool, tasks):
                self._benchmark.add(task)
                self._answered.add(task.id)


def _log(event: Event) -> None:
    if isinstance(event, Notice):
        level = logging.INFO if event.text.startswith("Cluster:") else logging.WARNING
        logging.getLogger("solidcoder").log(level, event.text)
