"""Make every attempt that a run file still lacks, many at a time."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from solidcoder.bench.runs.database import RunFileError
from solidcoder.bench.runs.journal import Journal, ReplayedJobs, ReplayedModel
from solidcoder.bench.runs.plan import Plan
from solidcoder.bench.runs.records import Record, State
from solidcoder.bench.runs.scoring import Scorer
from solidcoder.bench.runs.store import Store
from solidcoder.bench.task import Task, Unscored
from solidcoder.core.errors import BudgetSpent, InputError, ProviderError, SolidcoderError
from solidcoder.core.events import Listener
from solidcoder.core.problem import Problem
from solidcoder.execution.judge import checker
from solidcoder.search import status
from solidcoder.search.context import Context, open_context
from solidcoder.search.engine import Effort
from solidcoder.strategies.attempt import Attempt

_ERRORS_IN_A_ROW = 10  # then the fault is not in the tasks


async def run(
    plan: Plan, store: Store, listener: Listener, on_end: Callable[[Record], None]
) -> str | None:
    """Returns why the budget stopped it, if it did. Raises where no attempt could succeed."""
    records = store.read().records
    # Errors come last: those that last must not keep new work from starting.
    todo = [r for state in (State.UNFINISHED, State.ERROR) for r in records if r.state is state]
    if not todo:
        return None
    needs_harness = any(method.needs_harness for method in plan.methods.values())
    wanted = filter(None, [plan.model, plan.harness_model if needs_harness else None])
    with open_context(listener, plan.budget, plan.cluster) as context:
        await context.pool.run(checker.prepare, None)  # refuse before a token is spent
        async with context.asking(*(replace(m, calls_at_once=plan.jobs) for m in wanted)) as model:
            store.add_setting("model", model.name)
            model.client.ledger.resume(store.charged(), store.set_abandoned)
            runner = _Runner(plan, store, context, Scorer(context.pool, plan.language), on_end)
            try:
                async with asyncio.timeout(plan.budget.max_time):
                    await runner.work_through(deque(todo))
            except TimeoutError:
                return f"The {plan.budget.max_time:g} s of --max-time ran out."
    if runner.fatal:
        raise runner.fatal
    return runner.stopped


@dataclass
class _Runner:
    plan: Plan
    store: Store
    context: Context
    scorer: Scorer
    on_end: Callable[[Record], None]
    stopped: str | None = None
    fatal: SolidcoderError | None = None
    _errors_in_a_row: int = 0

    async def work_through(self, todo: deque[Record]) -> None:
        """A stop begins no more attempts. Those under way end, so that no paid reply is lost."""
        running: set[asyncio.Task[None]] = set()
        try:
            while True:
                # The last few start early, or they would make a round of their own with slots idle.
                while todo and not (self.stopped or self.fatal):
                    if len(running) >= self.plan.jobs and len(todo) >= self.plan.jobs:
                        break
                    running.add(asyncio.create_task(self._attempt(todo.popleft())))
                if not running:
                    return
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                if errors := [error for task in done if (error := task.exception())]:
                    raise errors[0]
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def _attempt(self, record: Record) -> None:
        journal = Journal(self.store, record.id, self.context.listener)
        task = self.plan.benchmark.tasks[record.task]
        code = None
        try:
            problem = replace(task.problem(), language=self.plan.language)
            self.store.add_statement(record.task, problem.statement)
            attempt = await self._try(record, problem, journal)
            if attempt.last:
                journal.steps.append(("last", {"program": attempt.last.name}))
            code = attempt.best.code if attempt.best else None
            record = await self._scored(record, task, attempt)
            self._errors_in_a_row = 0
        except RunFileError:
            raise
        except InputError as error:
            record = replace(record, state=State.SKIPPED, note=str(error))
        except BudgetSpent as spent:
            self.stopped = self.stopped or str(spent)
            record = replace(record, state=State.UNFINISHED, note=str(spent))
        except Exception as error:  # a fault of ours on one odd reply must not end the night's run
            is_the_tasks = isinstance(error, ProviderError) and error.affects_one_prompt
            self._errors_in_a_row += record.state is not State.ERROR and not is_the_tasks
            record = replace(record, state=State.ERROR, note=self._failed(error))
        whole = code and task.complete(code, self.plan.language)
        self.store.end(record, journal.steps, code, whole)
        self.on_end(record)

    async def _try(self, record: Record, problem: Problem, journal: Journal) -> Attempt:
        """The strategy gets the problem, and nothing that leads back to the task."""
        model, harness_model = (
            each and ReplayedModel(each, journal, record.repeat)
            for each in (self.context.model, self.context.harness_model)
        )
        jobs = ReplayedJobs(self.context.pool, journal)
        context = Context(jobs, journal, self.context.budget, model, harness_model)
        attempt = Attempt(context, problem, Effort(record.repeat - 1))
        await self.plan.methods[record.strategy].run(attempt)
        if context.stopped:
            raise BudgetSpent(context.stopped)
        return attempt

    async def _scored(self, record: Record, task: Task, attempt: Attempt) -> Record:
        best, last = attempt.best, attempt.last
        grade = last_grade = await self.scorer.grade(task, best.code if best else None)
        if last and last is not best:
            last_grade = await self.scorer.grade(task, last.code)
        if isinstance(grade, Unscored):
            return replace(record, state=State.SKIPPED, note=grade.reason)
        found = status.of_candidate(best) if best else status.no_program("the model wrote none")
        return replace(
            record,
            state=State.FINISHED,
            note=found.reason,
            status=found.status,
            passed=grade.passed,
            last_passed=not isinstance(last_grade, Unscored) and last_grade.passed,
            verdict=": ".join(filter(None, (grade.verdict, grade.reason))),
        )

    def _failed(self, error: Exception) -> str:
        is_ours = not isinstance(error, SolidcoderError)
        message = f"A fault in solidcoder: {error!r:.300}" if is_ours else str(error)
        if isinstance(error, ProviderError) and error.affects_every_call:
            self.fatal = self.fatal or error
        elif self._errors_in_a_row >= _ERRORS_IN_A_ROW + self.plan.jobs:
            self.fatal = self.fatal or SolidcoderError(f"Every attempt fails: {message}")
        return message
