"""What a user asks for, read and checked. The command line, the API and MCP all come this way."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypedDict

from solidcoder import readers
from solidcoder.core import languages, reach
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Checker, Problem
from solidcoder.core.program import PYTHON, Source
from solidcoder.models import Budget, ModelKeywords
from solidcoder.project import workspace
from solidcoder.project.changes import Changes
from solidcoder.project.reading import ProjectOptions, names_a_function, read_function
from solidcoder.readers.checkers import read_checker, with_checker
from solidcoder.readers.files import check_text
from solidcoder.readers.programs import check_alone
from solidcoder.readers.signatures import with_signature_of
from solidcoder.workflows.output.function_folder import POINTER, read_saved

PathName = str | os.PathLike[str]
Given = str | os.PathLike[str]  # a string is the text itself, and never names a file


class ProblemKeywords(TypedDict, total=False):
    tests: Iterable[PathName] | None
    python: PathName | None
    time_limit: float | None
    memory_limit: int | None
    tolerance: float | None
    checker: PathName | None


class Keywords(ProblemKeywords, ModelKeywords, total=False):
    output: PathName | None
    language: str | None
    write: bool


@dataclass(frozen=True, kw_only=True)
class Request:
    problem: Problem
    programs: tuple[Source, ...] = ()  # the user's
    source: Path | None = None  # where the problem was read from
    output: Path | None = None
    changes: Changes | None = None  # for a function in a project
    write: bool = False  # the changes
    budget: Budget = field(default_factory=Budget)
    cluster: str | None = None
    uses_harness: bool = True

    @classmethod
    def of(cls, given: Given | Problem, problem: Problem, keywords: Keywords, **own: Any) -> Self:
        source = Path(given) if isinstance(given, os.PathLike) and os.path.exists(given) else None
        write, output = bool(keywords.get("write")), _path(keywords.get("output"))
        changes = workspace.changes_for(problem, write=write)
        return cls(
            problem=problem, source=source, output=output, changes=changes, write=write, **own
        )

    @property
    def no_statement(self) -> str:
        is_folder = self.source and self.source.is_dir()
        place = f"{self.source}/statement.md" if is_folder else "a folder's statement.md"
        return f"The problem has no statement; paste it into {place}, and run this again."


def read_problem(
    given: Given | Problem, keywords: ProblemKeywords, against: str | None = None
) -> Problem:
    """With the user's rules in place of its own."""
    tests, checker = keywords.get("tests") or (), _path(keywords.get("checker"))
    paths = [os.fspath(t) for t in ([tests] if isinstance(tests, str | os.PathLike) else tests)]
    problem = _load(given, ProjectOptions(_path(keywords.get("python")), paths, against))
    rules = readers.make_rules(
        problem.rules,
        time_limit=keywords.get("time_limit"),
        memory_limit=keywords.get("memory_limit"),
        tolerance=keywords.get("tolerance"),
    )
    problem = replace(problem, rules=rules)
    return with_checker(problem, Checker(read_checker(checker))) if checker else problem


def _load(given: Given | Problem, options: ProjectOptions) -> Problem:
    if isinstance(given, os.PathLike):
        if names_a_function(str(path := Path(given))):
            return read_function(str(path), options)
        reach.check(path)
        if os.path.isfile(path / POINTER):
            return read_saved(path, options)
    if flags := [name for name, value in vars(options).items() if value]:
        raise InputError(f"--{flags[0]} is for a problem of the form module.py::function; drop it.")
    if isinstance(given, str):
        return readers.parse_problem(as_text(given, "statement"))
    return given if isinstance(given, Problem) else readers.read_problem(Path(given))


def read_program(
    given: Given | Source, language: str | None, what: str = "program", *, with_headers: bool = True
) -> Source:
    """`language` is that of a text."""
    if isinstance(given, str):
        return Source(as_text(given, what), None, languages.named(language or PYTHON).name)
    if isinstance(given, os.PathLike):
        read = readers.read_program(Path(given), what, with_headers=with_headers)
        return Source(read.code, str(Path(given)), read.language)
    if not isinstance(given, Source):
        kind = type(given).__name__
        raise InputError(f"A {what} is a string or a Path, each its own argument, not a {kind}.")
    return given


def with_programs(problem: Problem, programs: list[Source]) -> tuple[Problem, tuple[Source, ...]]:
    """Each as it stands for the other. A project's function is its own program by default."""
    if not (programs := programs or [*filter(None, [workspace.own_program(problem)])]):
        raise InputError("There is no program to run: name one after the problem.")
    if problem.project:
        return problem, tuple(workspace.as_module(program, problem) for program in programs)
    for program in programs:
        check_alone(program)
    return with_signature_of(programs, problem), tuple(programs)


def as_text(text: str, what: str, remedy: str | None = None) -> str:
    if len(text.split()) == 1 and (what == "statement" or languages.of_suffix(Path(text).suffix)):
        remedy = remedy or f"pass Path({text!r})"
        raise InputError(f"A string is the {what} itself; for a file, {remedy}.")
    check_text(text, f"the {what}")
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _path(name: PathName | None) -> Path | None:
    return None if name is None else Path(name)
