"""`test`: a program on all the tests that its problem came with. No model is asked."""

from dataclasses import replace
from typing import Unpack

from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Example, Problem
from solidcoder.core.program import Program, Source
from solidcoder.execution.sandbox.pool import Pool
from solidcoder.search.context import Context
from solidcoder.search.examiner import Examiner
from solidcoder.workflows.preparing import check_judge, check_languages
from solidcoder.workflows.request import (
    Given,
    ProblemKeywords,
    Request,
    read_problem,
    read_program,
    with_programs,
)
from solidcoder.workflows.subjects import subject_of


def replay_request(
    given: Given | Problem, program: Given | Source | None, /, **keywords: Unpack[ProblemKeywords]
) -> Request:
    problem = read_problem(given, keywords)
    problem, programs = with_programs(problem, [read_program(program, None)] if program else [])
    problem = replace(problem, language=programs[0].language)
    return Request.of(given, problem, {}, programs=programs)


async def replay(request: Request) -> list[Outcome]:
    problem, code = request.problem, request.programs[0].code
    check_languages(problem, [problem.language])
    check_judge(problem)
    with subject_of(problem).engines() as engine, Pool() as pool:
        examiner = Examiner(Context(pool, engine=engine), problem)
        judge = examiner.engine.judge
        await examiner.engine.check()
        outcomes = await judge.test(code, (*problem.examples, *problem.secret, *problem.attacks))
        outcomes += await judge.own_tests(code)
        program = Program(code, problem.language)
        for index, outcome in enumerate(outcomes if problem.rules.wants_checker else ()):
            if isinstance(outcome.test, Example) and outcome.verdict is Verdict.WRONG_ANSWER:
                outcomes[index] = await examiner.second_opinion(program, outcome) or outcome
        if problem.kept_cases:
            outcomes += await examiner.replay(program, problem.kept_cases)
    if not outcomes:
        where = request.source or "the problem"
        raise InputError(f"There is nothing to run: no example or saved test is in {where}.")
    return outcomes
