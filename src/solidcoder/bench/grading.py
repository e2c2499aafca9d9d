"""Grade a stream of samples on a pool."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple

from solidcoder.bench.benchmark import Benchmark
from solidcoder.bench.grade import Grade
from solidcoder.bench.judging.jobs import grade_program
from solidcoder.bench.judging.reference import run_reference
from solidcoder.bench.samples import Sample
from solidcoder.bench.suites import CallSuite, ReferenceSuite, StdinSuite, Suite
from solidcoder.bench.survey import UNKNOWN_TASK
from solidcoder.bench.task import Task, Unscored
from solidcoder.core.problem import Rules
from solidcoder.execution.sandbox.pool import Workers
from solidcoder.readers import make_rules

# Grades come in order, so the other workers need this much to do while one sample times out.
_WAITING_PER_WORKER = 512


class Graded(NamedTuple):
    sample: Sample
    task_id: str  # as the benchmark spells it
    grade: Grade | Unscored


def limit_time(benchmark: Benchmark, seconds: float | None) -> None:
    """None leaves each task its own limit."""
    if seconds is not None:
        make_rules(Rules(), time_limit=seconds)
        for task in list(benchmark.tasks.values()):
            benchmark.add(with_time_limit(task, seconds))


def with_time_limit(task: Task, seconds: float) -> Task:
    def limited(suite: Suite) -> Suite:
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
    pool: Workers, benchmark: Benchmark, samples: Iterable[Sample]
) -> Iterator[Graded]:
    """In the samples' order. A failure of the sandbox raises SandboxError, and is no grade."""
    waiting: deque[tuple[Sample, str, Future[Grade | Unscored]]] = deque()

    def oldest() -> Graded:
        sample, task_id, future = waiting.popleft()
        return Graded(sample, task_id, future.result())

    for sample in samples:
        task = benchmark.find(sample.task_id)
        waiting.append((sample, task.id if task else sample.task_id, start(pool, task, sample)))
        while waiting and (waiting[0][2].done() or len(waiting) > _WAITING_PER_WORKER * pool.size):
            yield oldest()
    while waiting:
        yield oldest()


def start(pool: Workers, task: Task | None, sample: Sample) -> Future[Grade | Unscored]:
    suite = task.suite_for(sample.language) if task else UNKNOWN_TASK
    if isinstance(suite, Unscored):
        settled: Future[Grade | Unscored] = Future()
        settled.set_result(suite)
        return settled
    assert task
    return pool.submit(grade_program, suite, sample.program(task))
