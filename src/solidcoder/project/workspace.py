"""What a run of `solve` or `verify` does besides, for a function in a project."""

from dataclasses import replace
from pathlib import Path

from solidcoder.agents.revisions import fitted
from solidcoder.core import stubs
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Problem
from solidcoder.core.program import PYTHON, Source
from solidcoder.project.changes import Changes
from solidcoder.project.reading import is_written


def changes_for(problem: Problem, *, write: bool) -> Changes | None:
    if project := problem.project:
        return Changes(project)
    if write:
        raise InputError("--write is for a PROBLEM of the form module.py::function; use -o.")
    return None


def own_program(problem: Problem) -> Source | None:
    """The module as it is, unless the function has no body yet."""
    project = problem.project
    if not (project and problem.function and is_written(problem.function)):
        return None
    file, here = Path(project.file), Path.cwd().resolve()
    return Source(
        project.source, str(file.relative_to(here) if file.is_relative_to(here) else file)
    )


def as_module(program: Source, problem: Problem) -> Source:
    """A program may hold only the function, which then takes its place in the module."""
    project, function = problem.project, problem.function
    if not (project and function) or program.code == project.source or program.language != PYTHON:
        return program
    if not stubs.signature(replace(function, stub=program.code)):
        name = program.path or "The program"
        raise InputError(f"{name} does not define {project.qualified}; give one that does.")
    return replace(program, code=fitted(program.code, project.source))
