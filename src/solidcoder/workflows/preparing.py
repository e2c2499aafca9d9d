"""Refuse, before a token is spent or a program is blamed, what could not be run."""

from collections.abc import Iterable

from solidcoder.core.errors import InputError
from solidcoder.core.languages import LANGUAGES
from solidcoder.core.problem import Problem
from solidcoder.core.program import PYTHON
from solidcoder.execution.judge import checker
from solidcoder.execution.judge.service import Judge
from solidcoder.execution.sandbox import toolchains
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.project.preflight import check_project


def check_languages(problem: Problem, languages: Iterable[str]) -> None:
    helpers = [program for program in (problem.generator, problem.reference) if program]
    if problem.function and helpers:
        raise InputError(
            "A generator and a reference program are for stdin problems; use --harness."
        )
    for name in {*languages, *(program.language for program in helpers)} - {PYTHON}:
        if problem.function:
            title = LANGUAGES[name].title
            raise InputError(f"The problem asks for a Python function; {title} is for stdin.")
        toolchains.require(name)


async def check_problem(pool: Jobs, problem: Problem) -> None:
    """The sandbox holds, the checker compiles and the project imports."""
    await pool.run(checker.prepare, problem.rules.checker)
    if project := problem.project:
        await check_project(Judge(pool, problem), project)
