"""The one place where a run's programs meet hidden tests."""

import asyncio

from solidcoder.bench.grade import NO_PROGRAM, Grade
from solidcoder.bench.judging.jobs import grade_program
from solidcoder.bench.judging.reference import run_reference
from solidcoder.bench.suites import ReferenceSuite, Suite
from solidcoder.bench.task import Task, Unscored
from solidcoder.execution.sandbox.pool import Jobs

_REFERENCES_KEPT = 32  # attempts come task by task, and expected outputs can be large


class Scorer:
    def __init__(self, pool: Jobs, language: str) -> None:
        self._pool, self._language = pool, language
        self._answered: dict[str, asyncio.Future[ReferenceSuite | Unscored]] = {}

    async def grade(self, task: Task, code: str | None) -> Grade | Unscored:
        if isinstance(suite := await self._suite(task), Unscored):
            return suite
        if code is None:
            return NO_PROGRAM
        return await self._pool.run(grade_program, suite, task.complete(code, self._language))

    async def _suite(self, task: Task) -> Suite | Unscored:
        if not isinstance(task.suite, ReferenceSuite):
            return task.suite_for(self._language)
        if task.id not in self._answered:
            if len(self._answered) >= _REFERENCES_KEPT:
                del self._answered[next(iter(self._answered))]
            running = self._pool.run(run_reference, task.suite)
            self._answered[task.id] = asyncio.ensure_future(running)
        return await self._answered[task.id]
