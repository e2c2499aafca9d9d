"""Refuse, before a token is spent or a program is blamed, what could not be run."""

from collections.abc import Iterable
from dataclasses import replace

from solidcoder.core.errors import InputError
from solidcoder.core.languages import LANGUAGES
from solidcoder.core.problem import Problem
from solidcoder.core.program import PYTHON
from solidcoder.execution.judge.interactors import NEEDED, interactor_of
from solidcoder.execution.sandbox import toolchains


def check_languages(problem: Problem, languages: Iterable[str]) -> None:
    helpers = [program for program in (problem.generator, problem.reference) if program]
    if problem.function and helpers:
        raise InputError(
            "A generator and a reference program are for stdin problems; use --harness."
        )
    if problem.rules.interactor and problem.rules.interactor.program:
        helpers.append(problem.rules.interactor.program)
    for name in {*languages, *(program.language for program in helpers)} - {PYTHON}:
        if problem.function:
            title = LANGUAGES[name].title
            raise InputError(f"The problem asks for a Python function; {title} is for stdin.")
        toolchains.require(name)


def with_what_can_be_judged(problem: Problem) -> Problem:
    """A judge that a model has yet to write would not know the form of the tests."""
    if not problem.rules.interactive or interactor_of(problem):
        return problem
    if problem.generator:
        raise InputError(NEEDED)
    notes = ("Its tests are not run, for want of an --interactor.",) * bool(
        problem.examples or problem.secret
    )
    return replace(problem, examples=(), secret=(), notes=problem.notes + notes)


def check_judge(problem: Problem) -> None:
    if problem.rules.interactive and not interactor_of(problem):
        raise InputError(NEEDED)
