"""`verify` of a module, a class or a package: each public definition in turn, on one budget."""

import asyncio
import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from solidcoder.core.errors import InputError
from solidcoder.core.events import CallFinished, Event, Listener, Notice, Searching
from solidcoder.core.problem import Problem
from solidcoder.core.program import Source
from solidcoder.core.results import Finding, Status, Verification
from solidcoder.core.usage import Usage
from solidcoder.core.wording import count
from solidcoder.models import Budget
from solidcoder.project import regressions, surveying
from solidcoder.project.reading import NewSince, names_a_definition
from solidcoder.project.surveying import Target
from solidcoder.search import status
from solidcoder.search.context import Context, open_context
from solidcoder.search.together import all_of
from solidcoder.workflows.output.function_folder import POINTER
from solidcoder.workflows.problemless import sorted_out
from solidcoder.workflows.request import Given, project_options, with_rules
from solidcoder.workflows.subjects import project_engines, subject_of
from solidcoder.workflows.verify import Verify, VerifyKeywords, VerifyRequest, verify_request
from solidcoder.workflows.workflow import Workflow

_AT_ONCE = 4  # definitions; most of their time is a model's
_ORDER = (Status.FAILED, Status.SUSPECT, Status.UNCHECKED, Status.EXAMPLES_ONLY, Status.CHECKED)


@dataclass(frozen=True, kw_only=True)
class SurveyRequest(VerifyRequest):
    """Its problem is that of the first target."""

    targets: Sequence[Target]
    keywords: VerifyKeywords
    notes: Sequence[str] = ()
    is_class: bool = False  # then the output folder is the class's own


def request_for(
    given: Given | Problem | None,
    programs: Sequence[Given | Source],
    /,
    **keywords: Unpack[VerifyKeywords],
) -> VerifyRequest:
    given, programs = sorted_out(given, programs, keywords)
    is_alone = not programs and keywords.get("save_tests") is None
    path = Path(given) if isinstance(given, os.PathLike) and is_alone else None
    is_saved = path and any(os.path.isfile(path / name) for name in (POINTER, "problem.toml"))
    if path and not is_saved and surveying.names_modules(path):
        if keywords.get("harness") is not None:
            raise InputError(
                "A harness is for one subject: name module.py::function, or a PROGRAM."
            )
        options = project_options(keywords, keywords.get("against"))
        targets, notes = surveying.public_definitions(path, options)
        first = replace(targets[0], project=replace(targets[0].project, earlier=None)).problem()
        rest = keywords | {"tests": None, "python": None, "env": None, "against": None}
        request = verify_request(first, (), **rest)
        if options.against and request.model and not request.model.name:
            request = replace(request, model=None)
        return SurveyRequest(**vars(request), targets=targets, keywords=keywords, notes=notes)
    request = verify_request(given, programs, **keywords)
    if path and names_a_definition(str(path)) and request.model:
        target = surveying.target_for(request.problem)
        if target.unreached_methods(set()):
            return SurveyRequest(
                **vars(request), targets=[target], keywords=keywords, is_class=True
            )
    return request


def workflow_for(
    request: VerifyRequest, listener: Listener = lambda event: None
) -> Workflow[Any, Verification]:
    if isinstance(request, SurveyRequest):
        return Survey(replace(request, changes=None), listener)
    return Verify(request, listener)


class Survey(Workflow[SurveyRequest, Verification]):
    def __init__(self, request: SurveyRequest, listener: Listener) -> None:
        super().__init__(request, listener)
        self._targets, self._notes = [*request.targets], [*request.notes]
        self._parts: dict[str, Verify] = {}
        self._skipped: dict[str, str] = {}  # why
        self._context: Context | None = None

    def _reserved(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()  # each definition reserves a folder of its own

    async def _work(self) -> None:
        request, project = self.request, self.request.targets[0].project
        if not request.is_class:
            self._emit(Notice(f"{count(len(request.targets), 'public definition')} to verify."))
        with (
            project_engines(
                request.targets[0].module.tree, project.earlier, is_survey=True
            ) as engine,
            open_context(self._emit, request.budget, None, engine) as context,
        ):
            self._context = context
            await self.work(context, request.problem)

    async def work(self, context: Context, problem: Problem) -> None:
        turns = asyncio.Semaphore(_AT_ONCE)

        async def take(target: Target) -> None:
            async with turns:
                more = [] if context.stopped else await self._verify(context, target)
            self._targets += more
            await take_all(more)

        async def take_all(targets: Sequence[Target]) -> None:
            await all_of(map(take, targets))

        model = self.request.model
        if len({target.module.file for target in self._targets}) == 1:  # before a model is fetched
            await context.engine(context.pool, problem).check()
        async with context.asking(model) if model else contextlib.nullcontext():
            await context.within_budget(take_all(self.request.targets))

    async def _verify(self, context: Context, target: Target) -> list[Target]:
        """Returns the methods that are still to be verified."""
        try:
            problem = with_rules(target.problem(), self.request.keywords)
            self._notes += await context.engine(context.pool, problem).check()
        except InputError as error:
            self._skipped[target.path] = (
                "it is new" if isinstance(error, NewSince) else str(error).rstrip(".")
            )
            return []
        part = self._parts[target.path] = Verify(self._request_for(target, problem), self._relay)
        own = replace(context, budget=Budget())  # the time is the whole run's to keep
        found = (await part.finish_within(own)).programs[0]
        context.stopped = context.stopped or own.stopped
        self._emit(Notice(f"  {target.path}: {found.status}"))
        return (
            target.unreached_methods(part.reached)
            if found.search or not found.counterexample
            else []
        )

    def _request_for(self, target: Target, problem: Problem) -> VerifyRequest:
        request, subject, output = self.request, subject_of(problem), self.request.output
        if output and not (request.is_class and target in request.targets):
            output /= f"{target.module.name}.{target.qualified}"
        return VerifyRequest(
            problem=problem,
            programs=tuple(filter(None, [subject.own_program()])),
            output=output,
            changes=subject.changes(write=request.write),
            write=request.write,
            effort=request.effort,
            model=None,
        )

    def _relay(self, event: Event) -> None:
        is_written = isinstance(event, Notice) and re.match(r"Wrote (?!nothing)", event.text)
        if is_written or isinstance(event, Searching):
            self._listener(event)

    def _emit(self, event: Event) -> None:
        self._listener(event)
        for part in self._parts.values() if isinstance(event, CallFinished) else ():
            if part.request.problem.statement.partition("\n")[0] in event.prompt[:500]:  # type: ignore[union-attr]
                part.events.append(event)

    def _save(self, result: Verification) -> None:
        if self.request.output and self._parts:
            self._listener(Notice(f"Saved in {self.request.output}."))

    def has_something(self) -> bool:
        return any(part.has_something() for part in self._parts.values())

    def result(self) -> Verification:
        assert self._context
        context, findings = self._context, []
        results = {
            path: part.result() for path, part in self._parts.items() if part.has_something()
        }
        for target in self._targets:
            found = status.not_examined(
                self._skipped.get(target.path, "the run ended before its turn")
            )
            if result := results.get(target.path):
                found = replace(
                    result.programs[0], notes=(*result.programs[0].notes, *result.notes)
                )
            findings.append(replace(found, path=target.path))
        findings.sort(key=_place)
        files = [
            text for f in findings if f.path in results and (text := results[f.path].pytest_file)
        ]
        whole = results.get(self._targets[0].path) if self.request.is_class else None
        return Verification(
            programs=tuple(findings),
            best=findings[-1].path,
            groups=(),
            harness=whole.harness if whole else None,
            kept_cases=tuple(case for result in results.values() for case in result.kept_cases),
            notes=tuple(dict.fromkeys(self._notes)),
            seed=self.request.effort.seed,
            usage=context.model.usage if context.model else Usage(),
            model=context.model.name if context.model else None,
            stopped=context.stopped,
            pytest_file=regressions.merged("Inputs on which this code once went wrong.", files),
        )


def _place(found: Finding) -> tuple[int, ...]:
    rank = found.counterexample.rank if found.counterexample else ()
    return _ORDER.index(found.status), *(-each for each in rank)
