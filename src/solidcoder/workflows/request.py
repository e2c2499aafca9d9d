"""What a user asks for, read and checked. The command line, the API and MCP all come this way."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypedDict

from solidcoder import readers
from solidcoder.core import languages, reach
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Checker, Problem
from solidcoder.core.program import PYTHON, Source
from solidcoder.models import Budget, ModelKeywords
from solidcoder.project.changes import Changes
from solidcoder.project.reading import ProjectOptions, names_a_definition, read_definition
from solidcoder.readers.checkers import read_checker, with_checker, with_interactor
from solidcoder.readers.files import check_text
from solidcoder.workflows.output.function_folder import POINTER, read_saved
from solidcoder.workflows.subjects import subject_of

PathName = str | os.PathLike[str]
Given = str | os.PathLike[str]  # a string is the text itself, and never names a file


class ProblemKeywords(TypedDict, total=False):
    tests: Iterable[PathName] | None
    python: PathName | None
    env: Iterable[str] | None
    time_limit: float | None
    memory_limit: int | None
    tolerance: float | None
    checker: PathName | None
    interactor: PathName | None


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
        changes = subject_of(problem).changes(write=write)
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
    options, interactive = project_options(keywords, against), bool(keywords.get("interactor"))
    return with_rules(_load(given, options, interactive), keywords)


def project_options(keywords: Mapping[str, Any], against: str | None) -> ProjectOptions:
    def listed(given: Iterable[PathName] | None) -> list[str]:
        names = [given] if isinstance(given, str | os.PathLike) else given or ()
        return [os.fspath(name) for name in names]

    tests, env = listed(keywords.get("tests")), listed(keywords.get("env"))
    return ProjectOptions(_path(keywords.get("python")), tests, against, env)


def with_rules(problem: Problem, keywords: ProblemKeywords) -> Problem:
    """The user's, in place of its own."""
    checker = _path(keywords.get("checker"))
    rules = readers.make_rules(
        problem.rules,
        time_limit=keywords.get("time_limit"),
        memory_limit=keywords.get("memory_limit"),
        tolerance=keywords.get("tolerance"),
    )
    problem = replace(problem, rules=rules)
    if interactor := _path(keywords.get("interactor")):
        problem = with_interactor(problem, Checker(read_checker(interactor, "interactor")))
    return with_checker(problem, Checker(read_checker(checker))) if checker else problem


def _load(given: Given | Problem, options: ProjectOptions, interactive: bool) -> Problem:
    if isinstance(given, os.PathLike):
        if names_a_definition(str(path := Path(given))):
            return read_definition(str(path), options)
        reach.check(path)
        if os.path.isfile(path / POINTER):
            return read_saved(path, options)
    if flags := [name for name, value in vars(options).items() if value]:
        raise InputError(f"--{flags[0]} is for a problem of the form module.py::function; drop it.")
    if isinstance(given, str):
        return readers.parse_problem(as_text(given, "statement"))
    if isinstance(given, Problem):
        return given
    return readers.read_problem(Path(given), interactive=interactive)


def read_program(
    given: Given | Source, language: str | None, what: str = "program", *, with_headers: bool = True
) -> Source:
    """`language` is that of a text, or of a file whose suffix several share."""
    if isinstance(given, str):
        return Source(as_text(given, what), None, languages.named(language or PYTHON).name)
    if isinstance(given, os.PathLike):
        read = readers.read_program(
            Path(given), what, with_headers=with_headers, preferred=language
        )
        return Source(read.code, str(Path(given)), read.language)
    if not isinstance(given, Source):
        kind = type(given).__name__
        raise InputError(f"A {what} is a string or a Path, each its own argument, not a {kind}.")
    return given


def with_programs(problem: Problem, programs: list[Source]) -> tuple[Problem, tuple[Source, ...]]:
    """A subject may be its own program."""
    subject = subject_of(problem)
    if not (programs := programs or [*filter(None, [subject.own_program()])]):
        raise InputError("There is no program to run: name one after the problem.")
    problem, programs = subject.with_programs(problem, programs)
    return problem, tuple(programs)


def as_text(text: str, what: str, remedy: str | None = None) -> str:
    if len(text.split()) == 1 and (what == "statement" or languages.of_suffix(Path(text).suffix)):
        remedy = remedy or f"pass Path({text!r})"
        raise InputError(f"A string is the {what} itself; for a file, {remedy}.")
    check_text(text, f"the {what}")
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _path(name: PathName | None) -> Path | None:
    return None if name is None else Path(name)
