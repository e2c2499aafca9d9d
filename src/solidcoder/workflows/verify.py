"""`verify`: from programs to what may be claimed for each."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from solidcoder import readers
from solidcoder.core.errors import InputError
from solidcoder.core.events import Working
from solidcoder.core.problem import Harness, Problem
from solidcoder.core.program import Program, Source
from solidcoder.core.results import Verification
from solidcoder.core.usage import Usage
from solidcoder.models import ModelKeywords, ModelOptions, chosen_budget, chosen_models
from solidcoder.readers.harnesses import parse_harness
from solidcoder.search import groups, status
from solidcoder.search.candidates import Candidates
from solidcoder.search.context import Context
from solidcoder.search.engine import Effort
from solidcoder.search.suites.making import Suite
from solidcoder.workflows.request import (
    Given,
    Keywords,
    Request,
    as_text,
    read_problem,
    read_program,
    with_programs,
)
from solidcoder.workflows.subjects import subject_of
from solidcoder.workflows.workflow import Workflow

MOST_PROGRAMS = _MOST_TESTS = 1000
_MOST_CAUSES = 5


class VerifyKeywords(Keywords, total=False):
    harness: Given | None
    generator: Given | Source | None
    reference: Given | Source | None
    against: str | None
    seconds: float | None
    seed: int
    save_tests: int | None
    cluster: str | None


@dataclass(frozen=True, kw_only=True)
class VerifyRequest(Request):
    effort: Effort
    model: ModelOptions | None  # None: ask none
    save_tests: int | None = None


def verify_request(
    given: Given | Problem,
    programs: Sequence[Given | Source],
    /,
    **keywords: Unpack[VerifyKeywords],
) -> VerifyRequest:
    if len(programs) > MOST_PROGRAMS:
        raise InputError(f"verify takes at most {MOST_PROGRAMS:,} programs, not {len(programs):,}.")
    problem, language = (
        read_problem(given, keywords, keywords.get("against")),
        keywords.get("language"),
    )
    problem = replace(
        problem,
        generator=_helper(keywords.get("generator"), language, "generator") or problem.generator,
        reference=_helper(keywords.get("reference"), language, "reference") or problem.reference,
        harness=_harness(keywords.get("harness")) or problem.harness,
    )
    if keywords.get("cluster") is not None:
        subject_of(problem).check_cluster()
    request = VerifyRequest.of(
        given,
        problem,
        keywords,
        budget=chosen_budget(keywords),
        cluster=keywords.get("cluster"),
        effort=Effort(keywords.get("seed") or 0, keywords.get("seconds"), _MOST_CAUSES),
        model=_model_needed(problem, keywords),
        save_tests=keywords.get("save_tests"),
    )
    if not (problem.statement.strip() or problem.harness or problem.generator):
        if given == Problem(""):
            raise InputError("There is no problem: name one first, or give --generator.")
        raise InputError(f"{request.no_statement} Or give --generator or --harness.")
    if programs or request.save_tests is None:
        problem, sources = with_programs(problem, [read_program(p, language) for p in programs])
        request = replace(request, problem=problem, programs=sources)
    if request.save_tests is not None:
        _check_suite(request)
    return request


def _check_suite(request: VerifyRequest) -> None:
    """What can be told before a search, or a model's call."""
    problem, number = request.problem, request.save_tests
    subject_of(problem).check_suite()
    if type(number) is not int or not 1 <= number <= _MOST_TESTS:
        raise InputError(f"--save-tests takes a number from 1 to {_MOST_TESTS:,}, not {number!r}.")
    if not request.output:
        raise InputError("--save-tests needs a folder to save them in; add -o DIR.")
    if problem.rules.interactive:
        raise InputError("--save-tests is not for interactive problems; -o keeps what fails.")
    if problem.rules.wants_checker:
        raise InputError(
            "The problem allows several answers, so saved outputs would fail right programs; "
            "give --checker, or set several_answers = false in problem.toml."
        )
    has_own_harness = problem.harness and not problem.harness.by_model
    if problem.generator and not (problem.reference or has_own_harness):
        raise InputError("--save-tests needs the right outputs; give --reference.")
    for program in request.programs:
        if Program(program.code, program.language) == problem.reference:
            raise InputError(
                f"{program.path or 'A program'} is the reference too, and would be tested on its "
                "own outputs; --save-tests needs no program, so leave it out."
            )


def _helper(given: Given | Source | None, language: str | None, role: str) -> Program | None:
    source = None if given is None else read_program(given, language, role)
    return Program(source.code, source.language) if source else None


def _harness(given: Given | None) -> Harness | None:
    if isinstance(given, str):
        return parse_harness(as_text(given, "harness"))
    return None if given is None else readers.read_harness(Path(given))


def _model_needed(problem: Problem, keywords: ModelKeywords) -> ModelOptions | None:
    """To write a harness, or to settle a saved one's disputes, which a small one cannot."""
    if keywords.get("harness") is not None or problem.generator or not problem.statement.strip():
        return None
    named = keywords.get("model") or keywords.get("harness_model")
    main, for_harness = chosen_models({**keywords, "model": named})
    model, saved = for_harness or main, problem.harness
    if not model.name and subject_of(problem).has_own_cases:
        return None
    return None if saved and (model.embedded or not saved.by_model) else model


class Verify(Workflow[VerifyRequest, Verification]):
    _candidates: Candidates | None = None
    _suite = Suite()

    @property
    def renews_suite(self) -> bool:
        return bool(self.request.save_tests)

    async def work(self, context: Context, problem: Problem) -> None:
        request = self.request
        self._candidates = candidates = Candidates(context, problem, request.effort)
        named = {each.path or f"program {n}": each for n, each in enumerate(request.programs, 1)}
        self._programs = {k: candidates.enter(v.code, k, v.language) for k, v in named.items()}
        self._probed: groups.Probed = {}
        await context.within_budget(self._try_out(candidates))
        if (candidates.hopefuls or request.save_tests) and not context.stopped:
            async with context.asking(request.model) if request.model else nullcontext():
                await context.within_budget(self._examine(candidates))

    @property
    def fills_the_cores(self) -> bool:
        return bool(self.request.effort.seconds)

    @property
    def reached(self) -> set[int]:
        return self._candidates.engine.reached if self._candidates else set()

    async def _try_out(self, candidates: Candidates) -> None:
        distinct = {candidate.program: candidate for candidate in self._programs.values()}
        await asyncio.gather(*map(candidates.try_out, distinct.values()))
        secret = candidates.problem.secret
        await asyncio.gather(*(candidates.face(each, secret) for each in candidates.hopefuls))

    async def _examine(self, candidates: Candidates) -> None:
        await candidates.examine()
        self._probed = await groups.probe(candidates.examiner, candidates.contenders)
        if wanted := self.request.save_tests:
            self._emit(Working("choosing tests"))
            self._suite = await candidates.examiner.suite(wanted)

    def has_something(self) -> bool:
        if not self._candidates:
            return False
        has_harness = self._candidates.examiner.harness  # which may have been paid for
        return bool(has_harness) or any(each.judged for each in self._programs.values())

    def result(self) -> Verification:
        assert self._candidates
        context, examiner = self._candidates.context, self._candidates.examiner
        grouped, programs = groups.grouped(self._programs, self._probed), self._programs.items()
        return Verification(
            programs=tuple(replace(status.of_candidate(c), path=path) for path, c in programs),
            best=grouped[0].paths[0] if grouped else None,
            groups=grouped,
            harness=examiner.harness,
            kept_cases=examiner.kept_cases,
            notes=(*examiner.notes, *self._suite.notes),
            seed=self.request.effort.seed,
            usage=context.model.usage if context.model else Usage(),
            model=context.model.name if context.model else None,
            stopped=context.stopped,
            pytest_file=examiner.pytest_file,
            suite=self._suite.tests,
        )
