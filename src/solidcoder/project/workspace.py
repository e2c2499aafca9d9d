"""What a run of `solve` or `verify` does besides, for a function in a project."""

from dataclasses import replace
from pathlib import Path

from solidcoder.agents.revisions import fitted
from solidcoder.core import stubs
from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Source
from solidcoder.core.problem import Problem
from solidcoder.project.changes import Changes
from solidcoder.project.reading import is_written


def changes_for(problem: Problem, *, write: bool) -> Changes | None:
    if home := problem.home:
        return Changes(home)
    if write:
        raise InputError("--write is for a PROBLEM of the form module.py::function; use -o.")
    return None


def own_program(problem: Problem) -> Source | None:
    """The module as it is, unless the function has no body yet."""
    home = problem.home
    if not (home and problem.function and is_written(problem.function)):
        return None
    file, here = Path(home.file), Path.cwd().resolve()
    return Source(home.source, str(file.relative_to(here) if file.is_relative_to(here) else file))


def as_module(program: Source, problem: Problem) -> Source:
    """A program may hold only the function, which then takes its place in the module."""
    if not (home := problem.home) or program.code == home.source:
        return program
    assert problem.function
    if not stubs.signature(replace(problem.function, stub=program.code)):
        raise InputError(f"{program.path or 'The program'} does not define {home.qualified}.")
    return replace(program, code=fitted(program.code, home.source))
