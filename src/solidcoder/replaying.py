"""One run of `test`: a program on the tests that its problem came with."""

from dataclasses import replace

from solidcoder.errors import InputError
from solidcoder.investigation.saved import run_saved_tests
from solidcoder.problem import Problem, Program
from solidcoder.program import Outcome
from solidcoder.running import check_languages
from solidcoder.sandbox.pool import Pool


async def replay(problem: Problem, program: Program, source: str) -> list[Outcome]:
    """`source` names the problem in an error."""
    problem = replace(problem, language=program.language)
    check_languages(problem, [program.language])
    with Pool() as pool:
        outcomes = await run_saved_tests(pool, problem, program.code)
    if not outcomes:
        raise InputError(f"There is nothing to run: no example or saved test is in {source}.")
    return outcomes
