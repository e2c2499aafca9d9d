"""`solve`: from a problem to the best program that a strategy finds."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Unpack

from solidcoder.core import languages
from solidcoder.core.diffs import diff
from solidcoder.core.errors import InputError
from solidcoder.core.events import CallFinished
from solidcoder.core.problem import Problem
from solidcoder.core.program import PYTHON, Source
from solidcoder.core.results import Kind, Result, Status
from solidcoder.models import ModelOptions, chosen_budget, chosen_models
from solidcoder.search import status
from solidcoder.search.context import Context
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.method import Method
from solidcoder.workflows.output.folder import program_name
from solidcoder.workflows.request import Given, Keywords, Request, read_problem, read_program
from solidcoder.workflows.subjects import subject_of
from solidcoder.workflows.views.terminal import one_line
from solidcoder.workflows.workflow import Workflow

SMALL_MODEL_SECONDS = 240.0  # with its conversion and loading, under five minutes


class SolveKeywords(Keywords, total=False):
    strategy: str | None
    start: Given | Source | None
    without: Iterable[str] | None
    plans: int | None
    repairs: int | None
    attacks: int | None


@dataclass(frozen=True, kw_only=True)
class SolveRequest(Request):
    """Its one program, if it has any, is to be repaired."""

    method: Method
    model: ModelOptions
    harness_model: ModelOptions | None


def solve_request(
    given: Given | Problem,
    defaults: SolveKeywords | None = None,
    /,
    **keywords: Unpack[SolveKeywords],
) -> SolveRequest:
    """The strategy and the language in `defaults` hold where nothing else settles them."""
    problem, defaults = read_problem(given, keywords), defaults or {}
    (model, harness_model), budget = chosen_models(keywords), chosen_budget(keywords)
    language, start = keywords.get("language"), None
    if (draft := keywords.get("start")) is not None:
        start = read_program(draft, language or problem.language, with_headers=False)
        if start.path and language and languages.named(language).name != start.language:
            raise InputError(
                f"{start.path} is {start.language}, and --language is {language}; drop it."
            )
        language = start.language
    elif not (problem.function or problem.language != PYTHON):
        language = language or defaults.get("language")
    problem = replace(problem, language=languages.named(language or problem.language).name)
    subject = subject_of(problem)
    method = _method(keywords, None if start else subject.strategy or defaults.get("strategy"))
    if subject.strategy not in (None, method.strategy):
        raise InputError(f"This problem needs the {subject.strategy} strategy; drop --strategy.")
    method.check(problem.language, interactive=problem.rules.interactive)
    if start and not method.needs_harness:
        raise InputError(f"--from needs the adaptive strategy; {method.strategy} starts afresh.")
    if model.embedded and budget.max_time is None and not method.counts:
        budget = replace(budget, max_time=SMALL_MODEL_SECONDS)
    start = start or subject.own_program()
    request = SolveRequest.of(
        given,
        problem,
        keywords,
        programs=(subject.as_whole(start),) if start else (),
        budget=budget,
        uses_harness=method.needs_harness,
        method=method,
        model=model,
        harness_model=harness_model if method.needs_harness else None,
    )
    if not problem.statement.strip():
        raise InputError(request.no_statement)
    return request


def _method(keywords: SolveKeywords, default: str | None) -> Method:
    without, attacks = tuple(keywords.get("without") or ()), keywords.get("attacks")
    name = keywords.get("strategy") or (None if without or attacks is not None else default)
    counts = keywords.get("plans"), keywords.get("repairs"), attacks
    return Method(name and name.lower(), without, *counts)


class Solve(Workflow[SolveRequest, Result]):
    writes_a_program = True
    _attempt: Attempt | None = None

    async def work(self, context: Context, problem: Problem) -> None:
        request, seconds = self.request, self.request.budget.max_time
        start = request.programs[0].code if request.programs else None
        async with context.asking(request.model, request.harness_model) as model:
            self._attempt = Attempt(context, problem, start=start)
            limit = f", for at most {seconds:g} s" if seconds else ""
            self._attempt.note(f"Strategy: {request.method.describe(small=model.small)}{limit}.")
            await context.within_budget(request.method.run(self._attempt))

    def why_not_write(self, result: Result) -> str | None:
        if result.status in (Status.FAILED, Status.SUSPECT) or result.denied:
            return f"the result is {result.status}"
        # It may rank first only for want of a test.
        return (
            "the run ended before it was examined" if result.stopped and not result.search else None
        )

    def has_something(self) -> bool:
        return bool(self._attempt and self._attempt.best)

    def result(self) -> Result:
        assert self._attempt
        best, model, examiner = self._attempt.best, self._attempt.model, self._attempt.examiner
        stopped, tests = self._attempt.context.stopped, examiner.pytest_file
        found = status.of_candidate(best) if best else status.no_program(self._why_none(stopped))
        notes = (*examiner.notes, *found.notes, *_doubts(self._attempt))
        return Result(
            **vars(replace(found, notes=notes)),
            code=best.code if best else None,
            tests=tuple(best.tests) if best else (),
            usage=model.usage,
            model=model.name,
            strategy=self.request.method.strategy,
            stopped=stopped,
            harness=examiner.harness,
            kept_cases=examiner.kept_cases,
            diff=self._diff(best.code, tests) if best else None,
            pytest_file=tests,
            language=self.request.problem.language,
        )

    def _diff(self, code: str, tests: str | None) -> str | None:
        if self.request.changes:
            return self.request.changes.diff(code, tests)
        for start in self.request.programs:
            return diff(start.code, code, start.path or program_name(start.language))
        return None

    def _why_none(self, stopped: str | None) -> str:
        calls = [event for event in self.events if isinstance(event, CallFinished)]
        if stopped:
            return "the budget ran out first"
        if calls and calls[-1].cut_off:
            return "the model's reply was cut off at its token limit"
        return "the model wrote none"


def _doubts(attempt: Attempt) -> list[str]:
    """Agreeing with a disputed reference, after being shown its answer, settles nothing."""
    best = attempt.best
    others = [status.of_candidate(each) for each in attempt.contenders if each is not best]
    doubted = [found.counterexample for found in others if found.status is Status.SUSPECT]
    return [
        f"It was changed to give {one_line(case.expected)} for {one_line(case.input)}, where "
        f"an earlier program gave {one_line(case.actual)}. Nothing settled which is right."
        for case in doubted[:1]
        if case and case.kind is Kind.REFERENCE and best and not best.failure
    ]
