"""Deal samples out to workers. One task's quick samples go together.

A worker starts a process for each script, and a job costs a tenth of what a quick sample does.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from itertools import groupby, islice
from typing import NamedTuple

from solidcoder.bench.grade import Grade
from solidcoder.bench.judging.jobs import grade_some
from solidcoder.bench.samples import Sample
from solidcoder.bench.suites import ScriptSuite, Suite
from solidcoder.bench.survey import UNKNOWN_TASK
from solidcoder.bench.task import Reply, Task, Unscored
from solidcoder.core.errors import SandboxError
from solidcoder.execution.sandbox.pool import Workers

Grading = Future[Grade | Unscored]
_MOST_TOGETHER = 10


class Manner(NamedTuple):
    unwrap: bool = False  # a sample is a model's whole reply
    all_tests: bool = False  # go on after a failure, and count


def deal(
    pool: Workers, samples: Iterable[tuple[Task | None, Sample]], manner: Manner
) -> Iterator[tuple[Task | None, Sample, Grading]]:
    """In order. A grading that is cancelled before its turn is not run."""
    for _, alike in groupby(samples, lambda pair: (id(pair[0]), pair[1].language)):
        for task, first in alike:
            suite = task.suite_for(first.language) if task else UNKNOWN_TASK
            more = islice(alike, (_MOST_TOGETHER - 1) * isinstance(suite, ScriptSuite))  # noqa: B031
            together = [first, *(sample for _, sample in more)]
            gradings: list[Grading] = [Future() for _ in together]
            if isinstance(suite, Unscored):
                gradings[0].set_result(suite)
            else:
                assert task
                programs = [_program(task, sample, manner) for sample in together]
                _submit(pool, suite, programs, manner, gradings)
            yield from ((task, *pair) for pair in zip(together, gradings, strict=True))


def _program(task: Task, sample: Sample, manner: Manner) -> str | Reply:
    assert isinstance(sample.language, str)
    return task.reply(sample.code, sample.language) if manner.unwrap else sample.program(task)


def _submit(
    pool: Workers,
    suite: Suite,
    programs: Sequence[str | Reply],
    manner: Manner,
    gradings: Sequence[Grading],
) -> None:
    def settle(job: Future[list[Grade | Unscored]]) -> None:
        done = 0
        try:
            if job.cancelled():
                raise SandboxError("the sandbox pool is closed")
            for grading, grade in zip(gradings, job.result(), strict=False):
                done += 1
                if grading.set_running_or_notify_cancel():
                    grading.set_result(grade)
            for grading, program in [*zip(gradings, programs, strict=True)][done:]:
                if not grading.cancelled():  # they were slow, so each may as well have a worker
                    _submit(pool, suite, [program], manner, [grading])
                done += 1
        except Exception as error:
            for grading in gradings[done:]:
                if grading.set_running_or_notify_cancel():
                    grading.set_exception(error)

    job = pool.submit(grade_some, suite, programs, manner.all_tests)
    job.add_done_callback(settle)
    gradings[0].add_done_callback(lambda first: first.cancelled() and job.cancel())
