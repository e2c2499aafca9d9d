"""Grade a stream of samples on a pool."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple, TypeVar

from solidcoder.bench.benchmark import Benchmark
from solidcoder.bench.dealing import Manner, deal
from solidcoder.bench.grade import Grade
from solidcoder.bench.judging.reference import run_reference
from solidcoder.bench.samples import Sample
from solidcoder.bench.suites import CallSuite, ProblemSuite, ReferenceSuite, StdinSuite, Suite
from solidcoder.bench.task import Task, Unscored
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Rules
from solidcoder.execution.sandbox.pool import Workers
from solidcoder.readers import make_rules

T = TypeVar("T")

# Grades come in order, so the other workers need this much to do while one sample times out.
_WAITING_PER_WORKER = 512


_AS_IT_IS = Manner()


class Graded(NamedTuple):
    sample: Sample
    task_id: str  # as the benchmark spells it
    grade: Grade | Unscored


def check_jobs(jobs: object) -> None:
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise InputError(f"--jobs takes a number from 1 up, not {jobs!r}.")


def limit_time(benchmark: Benchmark, seconds: float | None) -> None:
    """None leaves each task its own limit."""
    if seconds is not None:
        make_rules(Rules(), time_limit=seconds)
        for task in list(benchmark.tasks.values()):
            benchmark.add(with_time_limit(task, seconds))


def with_time_limit(task: Task, seconds: float) -> Task:
    def limited(suite: Suite) -> Suite:
        if isinstance(suite, ProblemSuite):
            rules = replace(suite.problem.rules, time_limit=seconds)
            return replace(suite, problem=replace(suite.problem, rules=rules))
        limits = replace(suite.limits, cpu_seconds=seconds)
        if isinstance(suite, CallSuite) and suite.as_stdin:
            suite = replace(suite, as_stdin=replace(suite.as_stdin, limits=limits))
        if isinstance(suite, StdinSuite):
            suite = replace(suite, other_limits={})
        return replace(suite, limits=limits)

    return task if isinstance(task.suite, Unscored) else replace(task, suite=limited(task.suite))


def needs_reference(task: Task) -> bool:
    return isinstance(task.suite, ReferenceSuite)


def with_references(pool: Workers, tasks: Iterable[Task]) -> Iterator[Task]:
    """Those tasks whose outputs come from a canonical solution, now with the outputs."""
    runs = [(t, pool.submit(run_reference, t.suite)) for t in tasks if needs_reference(t)]
    for task, run in runs:
        yield replace(task, suite=run.result())


def grade_samples(
    pool: Workers, benchmark: Benchmark, samples: Iterable[Sample], manner: Manner = _AS_IT_IS
) -> Iterator[Graded]:
    """In the samples' order. A failure of the sandbox raises SandboxError, and is no grade."""
    waiting: deque[tuple[Sample, str, Future[Grade | Unscored]]] = deque()

    def oldest() -> Graded:
        sample, task_id, future = waiting.popleft()
        return Graded(sample, task_id, future.result())

    with_tasks = ((benchmark.find(sample.task_id), sample) for sample in samples)
    for task, sample, future in deal(pool, with_tasks, manner):
        waiting.append((sample, task.id if task else sample.task_id, future))
        while waiting and (waiting[0][2].done() or len(waiting) > _WAITING_PER_WORKER * pool.size):
            yield oldest()
    while waiting:
        yield oldest()


def grade_batch(pool: Workers, batch: Sequence[tuple[Task, Sample]], manner: Manner) -> list[Grade]:
    """A sample that cannot be graded raises InputError: it is never given a failing grade."""
    for task, sample in batch:
        _scored(task, task.suite_for(sample.language))
    running: list[Future[Grade | Unscored]] = []
    try:
        running += (grading for _, _, grading in deal(pool, batch, manner))
        return [_scored(task, run.result()) for (task, _), run in zip(batch, running, strict=True)]
    finally:
        for run in running:
            run.cancel()


def _scored(task: Task, value: T | Unscored) -> T:
    if isinstance(value, Unscored):
        raise InputError(f"{task.id} cannot be graded: {value.reason}.")
    return value
