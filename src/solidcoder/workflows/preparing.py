"""Refuse, before a token is spent or a program is blamed, what could not be run."""

from collections.abc import Iterable

from solidcoder.core.errors import InputError
from solidcoder.core.languages import LANGUAGES
from solidcoder.core.problem import Problem
from solidcoder.core.program import PYTHON
from solidcoder.execution.sandbox import toolchains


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
