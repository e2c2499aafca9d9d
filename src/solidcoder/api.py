"""The public Python functions."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from solidcoder import readers
from solidcoder.core import languages
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Problem
from solidcoder.core.program import Program, Source
from solidcoder.core.results import Result, Verification
from solidcoder.models import Budget, model_options
from solidcoder.project.reading import ProjectOptions
from solidcoder.readers.files import check_text
from solidcoder.readers.harnesses import parse_harness
from solidcoder.readers.overrides import with_helpers, with_rules
from solidcoder.search.examiner import Effort
from solidcoder.strategies.method import Method
from solidcoder.workflows import loading
from solidcoder.workflows import solve as solving
from solidcoder.workflows import verify as verifying

Text = str | os.PathLike[str]  # the text itself, or the path of a file


def solve(
    problem: Text,
    *,
    output: str | os.PathLike[str] | None = None,
    strategy: str | None = None,
    start: Text | None = None,
    language: str | None = None,
    tests: Iterable[str | os.PathLike[str]] = (),
    python: str | os.PathLike[str] | None = None,
    write: bool = False,
    without: Iterable[str] = (),
    plans: int | None = None,
    repairs: int | None = None,
    attacks: int | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    tolerance: float | None = None,
    checker: str | os.PathLike[str] | None = None,
    model: str | None = None,
    base_url: str | None = None,
    harness_model: str | None = None,
    temperature: float | None = None,
    reasoning_effort: str | None = None,
    price: tuple[float, float] | None = None,
    max_cost: float | None = None,
    max_tokens: int | None = None,
    max_time: float | None = None,
) -> Result:
    """Write, run, attack and repair a program. It prints nothing, and works in a notebook.

    `problem` is a statement or a stub as a string, or a `Path` to a file or a folder. `start` is
    `--from`, likewise code or a `Path`. The other arguments are the flags of `solidcoder solve`.

    Raises InputError, ProviderError, SandboxError, or Interrupted for Ctrl-C. The exception's
    `result` holds the best program so far, if there is one. A spent budget raises nothing.
    """
    checker_path = None if checker is None else Path(checker)
    options = model_options(model, base_url, temperature, reasoning_effort, price)
    read = _read(problem, _project(python, tests, None))
    stated = with_rules(read, time_limit, memory_limit, tolerance, checker_path)
    draft = None if start is None else _program(start, language, with_headers=False)
    request = solving.Request(
        problem=solving.in_language(stated, language, draft),
        source=None if isinstance(problem, str) else loading.path_of(os.fspath(problem)),
        output=None if output is None else Path(output),
        method=Method(strategy, tuple(without), plans, repairs, attacks),
        model=options,
        budget=Budget(max_cost, max_tokens, max_time),
        harness_model=options.named(harness_model) if harness_model else None,
        start=draft,
        write=write,
    )
    return solving.solve(request, lambda event: None)


def verify(
    problem: Text,
    *programs: Text,
    output: str | os.PathLike[str] | None = None,
    harness: Text | None = None,
    generator: Text | None = None,
    reference: Text | None = None,
    language: str | None = None,
    against: str | None = None,
    tests: Iterable[str | os.PathLike[str]] = (),
    python: str | os.PathLike[str] | None = None,
    write: bool = False,
    seconds: float | None = None,
    seed: int = 0,
    cluster: str | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    tolerance: float | None = None,
    checker: str | os.PathLike[str] | None = None,
    model: str | None = None,
    base_url: str | None = None,
    temperature: float | None = None,
    reasoning_effort: str | None = None,
    price: tuple[float, float] | None = None,
    max_cost: float | None = None,
    max_tokens: int | None = None,
    max_time: float | None = None,
) -> Verification:
    """Search for the smallest input that breaks each program, and name the best.

    The problem, the programs and the harness are each a string, which is the text itself, or a
    `Path`. `language` is that of each program given as text, a generator and a reference too.
    The other arguments are the flags of `solidcoder verify`. It raises as `solve` does.
    """
    checker_path = None if checker is None else Path(checker)
    read = _read(problem, _project(python, tests, against))
    stated = with_rules(read, time_limit, memory_limit, tolerance, checker_path)
    stated = with_helpers(stated, _helper(generator, language), _helper(reference, language))
    options = None
    if harness is None and not stated.generator:
        options = model_options(model, base_url, temperature, reasoning_effort, price)
    elif isinstance(harness, str):
        stated = replace(stated, harness=parse_harness(_code(harness, "harness")))
    elif harness is not None:
        stated = replace(stated, harness=readers.read_harness(Path(harness)))
    request = verifying.Request(
        problem=stated,
        programs=tuple(_program(program, language) for program in programs),
        source=None if isinstance(problem, str) else loading.path_of(os.fspath(problem)),
        output=None if output is None else Path(output),
        effort=Effort(seed, seconds),
        model=options,
        budget=Budget(max_cost, max_tokens, max_time),
        write=write,
        cluster=cluster,
    )
    return verifying.verify(request, lambda event: None)


def _program(program: Text, language: str | None, *, with_headers: bool = True) -> Source:
    if isinstance(program, str):
        return Source(_code(program, "program"), None, languages.named(language or "python").name)
    if not isinstance(program, os.PathLike):
        kind = type(program).__name__
        raise InputError(f"A program is a string or a Path, each its own argument, not a {kind}.")
    return readers.read_source(Path(program), with_headers=with_headers)


def _helper(program: Text | None, language: str | None) -> Program | None:
    source = None if program is None else _program(program, language)
    return Program(source.code, source.language) if source else None


def _code(text: str, what: str) -> str:
    if len(text.split()) == 1 and languages.of_suffix(Path(text).suffix):
        raise InputError(f"A string is the {what} itself; for a file, pass Path({text!r}).")
    check_text(text, f"the {what}")
    return text.removeprefix("\ufeff")


def _project(python: Text | None, tests: Iterable[Text], against: str | None) -> ProjectOptions:
    paths = [tests] if isinstance(tests, str | os.PathLike) else tests
    return ProjectOptions(
        Path(python) if python else None, [os.fspath(path) for path in paths], against
    )


def _read(problem: Text, options: ProjectOptions) -> Problem:
    if not isinstance(problem, str):
        return loading.load_path(Path(problem), options)
    loading.refuse_options(options)
    # Text never names a file to read: it may come from someone who should not see that file.
    if len(problem.split()) == 1:
        raise InputError(f"A string is the statement itself; for a file, pass Path({problem!r}).")
    return readers.parse_problem(problem)
