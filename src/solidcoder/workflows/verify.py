"""One run of `verify`, from programs to what may be claimed for each."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from solidcoder.core.errors import InputError, no_statement
from solidcoder.core.events import Listener, ProblemRead
from solidcoder.core.problem import Problem
from solidcoder.core.program import Source
from solidcoder.core.results import Finding, Verification
from solidcoder.core.usage import Usage
from solidcoder.execution.judge.service import Judge
from solidcoder.execution.pools import open_pool
from solidcoder.models import Budget, ModelOptions, open_model
from solidcoder.project import workspace
from solidcoder.project.regressions import pytest_file
from solidcoder.search import groups
from solidcoder.search.candidate import Candidate
from solidcoder.search.candidates import Candidates
from solidcoder.search.examiner import Effort, Examiner
from solidcoder.workflows.output.folder import OutputFolder
from solidcoder.workflows.output.function_folder import FunctionFolder
from solidcoder.workflows.preparing import NO_PROGRAM, check_languages, check_problem, prepared_for
from solidcoder.workflows.workflow import Workflow

MOST_PROGRAMS = 1000


@dataclass(frozen=True)
class Request:
    problem: Problem
    programs: tuple[Source, ...]
    source: Path | None  # where the problem was read from
    output: Path | None
    effort: Effort
    model: ModelOptions | None  # None: ask none
    budget: Budget
    write: bool = False  # the counterexamples into the user's project
    cluster: str | None = None


def verify(request: Request, listener: Listener) -> Verification:
    return Verifying(request, listener).finish()


class Verifying(Workflow[Verification]):
    def __init__(self, request: Request, listener: Listener) -> None:
        self._changes = workspace.changes_for(request.problem, write=request.write)
        problem, own = request.problem, workspace.own_program(request.problem)
        programs = request.programs or ((own,) if own else ())
        if not programs:
            raise InputError(NO_PROGRAM)
        if len(programs) > MOST_PROGRAMS:
            raise InputError(f"verify takes at most {MOST_PROGRAMS:,} programs.")
        check_languages(problem, [program.language for program in programs])
        if request.cluster is not None and problem.project:
            raise InputError("A project's files are on this machine, so --cluster cannot be used.")
        if not (problem.statement.strip() or problem.harness or problem.generator):
            raise InputError(f"{no_statement(request.source)} Or give --generator or --harness.")
        programs = tuple(workspace.as_module(program, problem) for program in programs)
        problem = prepared_for(programs, problem)
        self._request = request = replace(request, problem=problem, programs=programs)
        self._programs: dict[str, Candidate] = {}
        self._probed: groups.Probed = {}
        self._candidates: Candidates | None = None
        folder = None
        if request.output:
            paths = [Path(program.path) for program in request.programs if program.path]
            kind = FunctionFolder if problem.project else OutputFolder
            folder = kind(request.output, problem, request.source, paths)
            folder.reserve(program=False, harness=True)
            self._request = replace(request, problem=folder.with_earlier_cases())
        super().__init__(folder, listener)

    async def work(self) -> None:
        request, problem = self._request, self._request.problem
        self.emit(ProblemRead(problem))
        async with AsyncExitStack() as stack:
            pool = stack.enter_context(open_pool(request.cluster, self.emit))
            await check_problem(pool, problem)
            examiner = Examiner(pool, problem, None, request.effort, self.emit)
            self._candidates = candidates = Candidates(
                problem, Judge(pool, problem), examiner, self.emit
            )
            for number, program in enumerate(request.programs, 1):
                path = program.path or f"program {number}"
                self._programs[path] = candidates.enter(program.code, path, program.language)
            await self.within_budget(self._try_out(candidates), request.budget.max_time)
            if self.stopped or not candidates.hopefuls:
                return
            if options := self._model_needed():
                opening = open_model(options, request.budget, self.emit)
                examiner.writer.model = await stack.enter_async_context(opening)
            await self.within_budget(self._examine(candidates), request.budget.max_time)

    def _model_needed(self) -> ModelOptions | None:
        """To write a harness, or to settle a saved one's disputes, which a small one cannot."""
        harness, options = self._request.problem.harness, self._request.model
        if self._request.problem.generator or not self._request.problem.statement.strip():
            return None
        if not options or (harness and (not harness.by_model or options.embedded)):
            return None
        return options

    async def _try_out(self, candidates: Candidates) -> None:
        distinct = {candidate.program: candidate for candidate in self._programs.values()}
        await asyncio.gather(*map(candidates.try_out, distinct.values()))
        secret = self._request.problem.secret
        await asyncio.gather(*(candidates.face(each, secret) for each in candidates.hopefuls))

    async def _examine(self, candidates: Candidates) -> None:
        await candidates.examine()
        self._probed = await groups.probe(candidates.examiner, candidates.contenders)

    def apply(self, result: Verification) -> None:
        if self._request.write and self._changes:
            self._changes.write(result, self._listener)

    def has_something(self) -> bool:
        return any(candidate.judged for candidate in self._programs.values())

    def result(self) -> Verification:
        assert self._candidates
        examiner = self._candidates.examiner
        model = examiner.writer.model
        grouped = groups.grouped(self._programs, self._probed)
        return Verification(
            programs=tuple(_finding(path, c) for path, c in self._programs.items()),
            best=grouped[0].paths[0],
            groups=grouped,
            harness=examiner.writer.harness,
            kept_cases=examiner.kept_cases,
            notes=examiner.writer.notes,
            seed=self._request.effort.seed,
            usage=model.usage if model else Usage(),
            model=model.name if model else None,
            stopped=self.stopped or examiner.stopped,
            pytest_file=pytest_file(examiner),
        )


def _finding(path: str, candidate: Candidate) -> Finding:
    found = candidate.examination
    search, notes = (found.search, found.notes) if found else (None, ())
    denied = bool(candidate.denial)
    return Finding(path, *candidate.status(), candidate.counterexample, search, notes, denied)
