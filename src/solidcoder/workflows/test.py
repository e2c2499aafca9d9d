"""One run of `test`: a program on the tests that its problem came with."""

from dataclasses import replace

from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Problem
from solidcoder.core.program import Source
from solidcoder.execution.sandbox.pool import Pool
from solidcoder.project.workspace import as_module, own_program
from solidcoder.search.saved import run_saved_tests
from solidcoder.workflows.preparing import NO_PROGRAM, check_languages, check_problem


async def replay(problem: Problem, program: Source | None, source: str) -> list[Outcome]:
    """The problem is `prepared_for` the program. `source` names it in an error."""
    program = program or own_program(problem)
    if not program:
        raise InputError(NO_PROGRAM)
    problem = replace(problem, language=program.language)
    check_languages(problem, [program.language])
    code = as_module(program, problem).code
    with Pool() as pool:
        await check_problem(pool, problem)
        outcomes = await run_saved_tests(pool, problem, code)
    if not outcomes:
        raise InputError(f"There is nothing to run: no example or saved test is in {source}.")
    return outcomes
