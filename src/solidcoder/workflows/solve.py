"""One run of `solve`, from a problem to a result."""

from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from solidcoder.core import languages
from solidcoder.core.diffs import diff
from solidcoder.core.errors import InputError, no_statement
from solidcoder.core.events import CallFinished, Listener, Notice, ProblemRead
from solidcoder.core.problem import Problem
from solidcoder.core.program import Source
from solidcoder.core.results import Kind, Result, Status
from solidcoder.execution.judge.service import Judge
from solidcoder.execution.sandbox.pool import Pool
from solidcoder.models import Budget, ModelOptions, open_model
from solidcoder.project import workspace
from solidcoder.project.regressions import pytest_file
from solidcoder.search.examiner import Effort, Examiner
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.method import Method
from solidcoder.workflows.output.folder import OutputFolder, program_name
from solidcoder.workflows.output.function_folder import FunctionFolder
from solidcoder.workflows.preparing import check_languages, check_problem
from solidcoder.workflows.views.terminal import one_line
from solidcoder.workflows.workflow import Workflow

SMALL_MODEL_SECONDS = 240.0  # with its conversion and loading, under five minutes


@dataclass(frozen=True)
class Request:
    problem: Problem
    source: Path | None  # where the problem was read from
    output: Path | None
    method: Method
    model: ModelOptions
    budget: Budget
    harness_model: ModelOptions | None = None
    start: Source | None = None  # the user's program, to be repaired
    write: bool = False  # the result into the user's project


def in_language(problem: Problem, wanted: str | None, start: Source | None) -> Problem:
    """The language that was asked for, or else the start's, or else the problem's own."""
    name = languages.named(wanted).name if wanted else None
    if start and start.path and name not in (None, start.language):
        raise InputError(f"{start.path} is {start.language}, and --language is {name}; drop it.")
    if start and start.path:
        name = start.language
    return replace(problem, language=name or problem.language)


def solve(request: Request, listener: Listener) -> Result:
    return Solving(request, listener).finish()


class Solving(Workflow[Result]):
    def __init__(self, request: Request, listener: Listener) -> None:
        small, self._strategy = request.model.embedded, request.method.strategy
        if not request.problem.statement.strip():
            raise InputError(no_statement(request.source))
        self.changes = workspace.changes_for(request.problem, write=request.write)
        if self.changes:
            if not request.method.needs_harness or len(request.method.passes) > 1:
                raise InputError("A function in a project needs the adaptive strategy.")
            start = request.start or workspace.own_program(request.problem)
            request = replace(request, start=start and workspace.as_module(start, request.problem))
        self._request = request
        check_languages(request.problem, [request.problem.language])
        request.method.check_language(request.problem.language)
        self._description = request.method.describe(small=small)
        if request.start and not request.method.needs_harness:
            raise InputError(f"--from needs the adaptive strategy; {self._strategy} starts afresh.")
        self._seconds = request.budget.max_time
        if small and self._seconds is None and not request.method.counts:
            self._seconds = SMALL_MODEL_SECONDS
        self._attempt: Attempt | None = None
        folder = None
        if request.output:
            kind = FunctionFolder if self.changes else OutputFolder
            folder = kind(request.output, request.problem, request.source)
            folder.reserve(program=True, harness=request.method.needs_harness)
            if request.method.needs_harness:
                self._request = replace(request, problem=folder.with_earlier_cases())
        super().__init__(folder, listener)

    async def work(self) -> None:
        request, problem = self._request, replace(self._request.problem, secret=())
        self.emit(ProblemRead(problem))
        async with AsyncExitStack() as stack:
            pool = stack.enter_context(Pool())
            await check_problem(pool, problem)
            opening = open_model(request.model, request.budget, self.emit)
            tester = model = await stack.enter_async_context(opening)
            if request.harness_model and request.method.needs_harness:
                opening = open_model(request.harness_model, request.budget, self.emit, model)
                tester = await stack.enter_async_context(opening)
            examiner = Examiner(pool, problem, tester, Effort(), self.emit)
            judge, start = Judge(pool, problem), request.start.code if request.start else None
            self._attempt = Attempt(problem, model, judge, examiner, self.emit, start)
            limit = f", for at most {self._seconds:g} s" if self._seconds else ""
            self.emit(Notice(f"Strategy: {self._description}{limit}."))
            await self.within_budget(request.method.run(self._attempt), self._seconds)

    def apply(self, result: Result) -> None:
        if not (self._request.write and self.changes):
            return
        if result.status in (Status.FAILED, Status.SUSPECT) or result.denied:
            self._listener(Notice(f"Wrote nothing, because the result is {result.status}."))
        elif self.stopped and not result.search:  # it may rank first only for want of a test
            self._listener(Notice("Wrote nothing, because the run ended before it was examined."))
        else:
            self.changes.write(result, self._listener)

    def has_something(self) -> bool:
        return bool(self._attempt and self._attempt.best)

    def result(self) -> Result:
        assert self._attempt
        best, model = self._attempt.best, self._attempt.model
        examiner, found = self._attempt.examiner, best.examination if best else None
        status, reason = best.status() if best else (Status.FAILED, self._why_no_program())
        tests = pytest_file(examiner)
        return Result(
            status=status,
            code=best.code if best else None,
            reason=reason,
            tests=tuple(best.tests) if best else (),
            usage=model.usage,
            model=model.name,
            strategy=self._strategy,
            stopped=self.stopped or examiner.stopped,
            search=found.search if found else None,
            harness=examiner.writer.harness,
            kept_cases=examiner.kept_cases,
            notes=(*examiner.writer.notes, *(found.notes if found else ()), *self._doubts()),
            diff=self._diff(best.code, tests) if best else None,
            pytest_file=tests,
            language=self._request.problem.language,
            denied=bool(best and best.denial),
        )

    def _diff(self, code: str, tests: str | None) -> str | None:
        if self.changes:
            return self.changes.diff(code, tests)
        if not (start := self._request.start):
            return None
        return diff(start.code, code, start.path or program_name(self._request.problem.language))

    def _doubts(self) -> list[str]:
        """Agreeing with a disputed reference, after being shown its answer, settles nothing."""
        assert self._attempt
        others = [c for c in self._attempt.contenders if c is not self._attempt.best]
        doubted = [c.counterexample for c in others if c.status()[0] is Status.SUSPECT]
        best = self._attempt.best
        return [
            f"It was changed to give {one_line(case.expected)} for {one_line(case.input)}, where "
            f"an earlier program gave {one_line(case.actual)}. Nothing settled which is right."
            for case in doubted[:1]
            if case and case.kind is Kind.REFERENCE and best and not best.failure
        ]

    def _why_no_program(self) -> str:
        calls = [event for event in self.events if isinstance(event, CallFinished)]
        if self.stopped:
            return "there is no program: the budget ran out first"
        if calls and calls[-1].cut_off:
            return "there is no program: the model's reply was cut off at its token limit"
        return "there is no program: the model wrote none"
