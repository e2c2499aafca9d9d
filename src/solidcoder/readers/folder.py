"""A problem kept as a folder: a statement, test pairs, and perhaps a stub and problem.toml."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from solidcoder import languages, syntax
from solidcoder.errors import InputError
from solidcoder.problem import Example, Problem, Program, Rules
from solidcoder.readers import markup, statement
from solidcoder.readers.conditions import SEVERAL_ANSWERS
from solidcoder.readers.files import read_text
from solidcoder.readers.harnesses import read_harness
from solidcoder.readers.inference import write_stub
from solidcoder.readers.listing import Folder
from solidcoder.readers.programs import read_program
from solidcoder.readers.rules import make_rules
from solidcoder.readers.saved_tests import read_attacks, read_cases
from solidcoder.readers.settings import Settings, read_settings
from solidcoder.readers.stub import Stub, parse_stub
from solidcoder.readers.unfinished import check_unfinished

_STATEMENT_NAMES = ("statement", "problem", "readme")
_STATEMENT_SUFFIXES = (".md", ".markdown", ".txt")
_NOT_STATEMENTS = ("transcript", "requirements", "license", "input", "output")


def read_folder(root: Path) -> Problem:
    folder = Folder(root)
    settings_file = folder.file("problem.toml")
    settings = read_settings(settings_file) if settings_file else Settings()
    problem = _read_statement(folder, settings)
    harness = folder.file("harness.py")
    generator, reference = (
        None if problem.function else _helper(folder, role) for role in ("generator", "reference")
    )
    has_harness = bool(harness or generator)
    pairs, kept, unpaired = read_cases(folder, problem.function, has_harness=has_harness)
    if problem.function:
        with _naming(root):
            check_unfinished(problem.function, pairs)
    rules = _with_checker(make_rules(problem.rules, **settings.rules), folder, settings.checker)
    notes = [note for note in problem.notes if not (rules.checker and note == SEVERAL_ANSWERS)]
    return replace(
        problem,
        examples=(*pairs, *_not_among(pairs, problem)),
        attacks=tuple(read_attacks(folder)),
        harness=read_harness(harness) if harness else None,
        kept_cases=tuple(kept),
        rules=rules,
        notes=(*notes, *unpaired),
        language=settings.language,
        generator=generator,
        reference=reference,
    )


def _helper(folder: Folder, role: str) -> Program | None:
    entries = folder.entries(folder.root)
    paths = [p for p in entries if p.stem.lower() == role and languages.of_suffix(p.suffix)]
    if len(paths) > 1:
        raise InputError(f"{paths[0]} or {paths[1].name} could be the {role}; keep one")
    return read_program(folder.regular(paths[0]), role) if paths else None


def _read_statement(folder: Folder, settings: Settings) -> Problem:
    stub_file = folder.file("stub.py")
    path = _statement_file(folder) or stub_file
    if path is None:
        raise InputError(f"the folder {str(folder.root)!r} has no statement.md or stub.py; add one")
    text = read_text(path, "problem")
    stub = _read_stub(stub_file, settings.function) if stub_file else None
    if settings.saved:
        if stub is None and settings.function:
            stub = write_stub(settings.function, "*args")
        return Problem(text, stub.function() if stub else None)
    with _naming(path):
        if path == stub_file:
            return statement.parse_stub_file(text, settings.function)
        if stub:
            return statement.with_stub(text, stub)
        return statement.parse_statement(text, settings.function)


def _statement_file(folder: Folder) -> Path | None:
    texts = [
        path
        for path in folder.entries(folder.root)
        if path.suffix.lower() in _STATEMENT_SUFFIXES and path.stem.lower() not in _NOT_STATEMENTS
    ]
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
    with _naming(path):
        if stub := parse_stub(source, wanted):
            return stub
        raise statement.no_function(source, wanted)


def _with_checker(rules: Rules, folder: Folder, name: str | None) -> Rules:
    if name is None:
        return rules
    path = folder.file(name)  # `..` and `/` are no folder's entries, so they find nothing
    if path is None:
        raise InputError(f"problem.toml: checker: {name!r} is not a file inside {folder.root}")
    source = read_text(path, "checker")
    with _naming(path):
        return make_rules(rules, checker=source)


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


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
