"""A problem kept as a folder: test pairs, a statement, and perhaps a stub and problem.toml."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from solidcoder.core import languages, syntax
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Checker, Example, Problem
from solidcoder.core.program import Program
from solidcoder.execution.judge.flags import rules_for
from solidcoder.readers import conditions, markup, pages, statement
from solidcoder.readers.checkers import read_checker, with_checker, with_interactor
from solidcoder.readers.files import naming, read_text
from solidcoder.readers.harnesses import read_harness
from solidcoder.readers.inference import write_stub
from solidcoder.readers.listing import Folder
from solidcoder.readers.programs import read_program
from solidcoder.readers.rules import make_rules
from solidcoder.readers.saved_tests import OWN_PLACES, PLACES, SECRET, read_attacks, read_cases
from solidcoder.readers.settings import Settings, read_settings
from solidcoder.readers.stub import Stub, parse_stub
from solidcoder.readers.unfinished import check_unfinished

INCOMPLETE = ".solidcoder.incomplete"  # there while `-o` has written only part of the problem
_PACKAGE_MARKS = ("problem.yaml", "problem.yml", "domjudge-problem.ini", "data/secret")
_STATEMENT_NAMES = ("statement", "problem", "readme")
_STATEMENT_SUFFIXES = (".md", ".markdown", ".txt")
_NOT_STATEMENT = re.compile(
    r"transcript|requirements|license|cmakelists|(?:in|input|out|output|ans|expected)[-_]?\d*"
)


def check_whole(root: Path) -> None:
    if (root / INCOMPLETE).exists():
        raise InputError(
            f"the folder {str(root)!r} was only partly saved, so tests may be missing; save it "
            "again from the problem that it came from"
        )


def read_folder(root: Path, *, interactive: bool = False) -> Problem:
    check_whole(root)
    folder = Folder(root)
    settings_file = folder.file("problem.toml")
    settings = read_settings(settings_file) if settings_file else Settings()
    if not settings.saved and any(map(folder.find, _PACKAGE_MARKS)):
        from solidcoder.readers.packages import read_package  # pydantic is slow to import

        problem, places = read_package(folder), OWN_PLACES
    else:
        problem, places = _read_statement(folder, settings), PLACES
    if not problem.function and (path := _helper_file(folder, "interactor")):
        program = read_checker(path, "interactor")
        problem = with_interactor(problem, Checker(program, settings.convention, settings.flags))
    if interactive or settings.rules.get("interactive"):
        problem = replace(problem, rules=replace(problem.rules, interactive=True))
    problem = _with_own_files(problem, folder, places)
    has_cases = problem.examples or problem.secret or problem.generator or problem.harness
    if not (problem.statement or has_cases or problem.rules.interactive):
        raise InputError(
            f"the folder {str(root)!r} has no statement.md, stub.py or pair of tests such as "
            "test/1.in and test/1.out; add one"
        )
    rules = make_rules(problem.rules, **settings.rules)
    problem = replace(problem, rules=rules, language=settings.language)
    if rules.interactive and problem.function:
        raise InputError(f"{root}: an interactive problem is for stdin, and this has a function")
    checker = None if rules.interactive and not settings.checker else _checker(folder, settings)
    return with_checker(problem, checker) if checker else problem


def _with_own_files(problem: Problem, folder: Folder, places: tuple[str, ...]) -> Problem:
    harness = folder.file("harness.py")
    generator, reference = (
        None if problem.function else _helper(folder, role) for role in ("generator", "reference")
    )
    has_harness = bool(harness or generator)
    pairs, kept, unpaired = read_cases(folder, problem, places, has_harness=has_harness)
    secret, _, unpaired_secret = read_cases(folder, problem, [SECRET], has_harness=False)
    if problem.function:
        with naming(folder.root):
            check_unfinished(problem.function, pairs)
    return replace(
        problem,
        examples=(*pairs, *_not_among(pairs, problem)) if pairs else problem.examples,
        secret=(*problem.secret, *(replace(t, name=f"{SECRET}/{t.name}") for t in secret)),
        attacks=tuple(read_attacks(folder)),
        harness=read_harness(harness) if harness else None,
        kept_cases=tuple(kept),
        notes=(*problem.notes, *unpaired, *unpaired_secret),
        generator=generator,
        reference=reference,
    )


def _helper(folder: Folder, role: str) -> Program | None:
    return read_program(path, role) if (path := _helper_file(folder, role)) else None


def _helper_file(folder: Folder, role: str) -> Path | None:
    entries = folder.entries(folder.root)
    paths = [p for p in entries if p.stem.lower() == role and languages.of_suffix(p.suffix)]
    if len(paths) > 1:
        raise InputError(f"{paths[0]} or {paths[1].name} could be the {role}; keep one")
    return folder.regular(paths[0]) if paths else None


def _read_statement(folder: Folder, settings: Settings) -> Problem:
    stub_file = folder.file("stub.py")
    path = _statement_file(folder)
    text = pages.read_statement(path, allow_empty=True) if path else ""
    if path is None or not text.strip():
        if stub_file is None:
            return Problem("")
        path, text = stub_file, read_text(stub_file, "problem")
    stub = _read_stub(stub_file, settings.function) if stub_file else None
    if settings.saved:
        if stub is None and settings.function:
            stub = write_stub(settings.function, "*args")
        rules = conditions.stated_comparison(text, function=bool(stub))
        return Problem(text, stub.function() if stub else None, rules=rules)
    with naming(path):
        if path == stub_file:
            return statement.parse_stub_file(text, settings.function)
        if stub:
            return statement.with_stub(text, stub)
        if settings.stdin:
            return statement.parse_stdin_statement(text)
        return statement.parse_statement(text, settings.function)


def _statement_file(folder: Folder) -> Path | None:
    entries = folder.entries(folder.root)
    texts = [
        path
        for path in entries
        if path.suffix.lower() in _STATEMENT_SUFFIXES
        and not _NOT_STATEMENT.fullmatch(path.stem.lower())
    ]
    saved = [path for path in entries if path.suffix.lower() in pages.SUFFIXES]
    texts = texts or [path for path in saved if path.stem.lower() in _STATEMENT_NAMES]
    for name in _STATEMENT_NAMES:
        if named := [path for path in texts if path.stem.lower() == name]:
            return folder.regular(named[0])
    if len(texts) > 1:
        raise InputError(
            f"{texts[0].name!r} or {texts[1].name!r} could be the statement in "
            f"{str(folder.root)!r}; name one statement.md"
        )
    return folder.regular(texts[0]) if texts else None


def _read_stub(path: Path, wanted: str | None) -> Stub:
    source = markup.clean(read_text(path, "stub"))
    with naming(path):
        if stub := parse_stub(source, wanted):
            return stub
        raise statement.no_function(source, wanted)


def _checker(folder: Folder, settings: Settings) -> Checker | None:
    if settings.checker is None:
        if settings.convention != "kattis":
            return None
        with naming("problem.toml: checker_flags"):
            rules_for(settings.flags)
        return Checker(None, "kattis", settings.flags)
    path = folder.file(settings.checker)  # `..` and `/` are no folder's entries
    if path is None:
        raise InputError(
            f"problem.toml: checker: {settings.checker!r} is not a file inside {folder.root}"
        )
    return Checker(read_checker(path), settings.convention, settings.flags)


def _not_among(pairs: list[Example], problem: Problem) -> Iterator[Example]:
    """The statement's examples whose inputs no pair has, under names that no pair has."""
    if not problem.examples:
        return
    inputs = {_spelling(pair.input, problem) for pair in pairs}
    taken = {pair.name.lower() for pair in pairs}
    names = (name for number in count(1) if (name := f"sample-{number}") not in taken)
    for example in problem.examples:
        if _spelling(example.input, problem) not in inputs:
            yield replace(example, name=next(names))


def _spelling(given: str, problem: Problem) -> str:
    """An input without the spacing that makes no difference to it."""
    tree = syntax.parse_printable(given) if problem.function else None
    return ast.unparse(tree) if tree else given.replace(" \n", "\n").strip()
