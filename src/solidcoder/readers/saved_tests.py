"""The test pairs, attacks and counterexamples in a problem's folder."""

import ast
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from solidcoder.core import syntax
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Attack, Example, Function, KeptCase, Problem
from solidcoder.core.wording import brief
from solidcoder.readers.checkers import check_flags
from solidcoder.readers.files import MB, naming, read_text
from solidcoder.readers.listing import Folder

SECRET = "secret"  # the folder of those tests, and the start of their names
OWN_PLACES: tuple[str, ...] = ("test", "tests", ".")
PLACES = ("test", "tests", "data/sample", ".")
_STDIN_LIMIT = 64 * MB
_CODE_LIMIT = 2 * MB  # parsing takes hundreds of bytes of memory for each one of these
_TOTAL_LIMIT = 512 * MB
_MISNAMED = re.compile(r"\d++\.a|.+\.in\.\w++|in(?:put)?[-_]?\d++\.txt", re.IGNORECASE)
_RAISES = re.compile(r"raises [^\W\d][\w.]*")


def read_cases(
    folder: Folder, problem: Problem, places: Iterable[str] = PLACES, *, has_harness: bool
) -> tuple[list[Example], list[KeptCase], list[str]]:
    """The examples, the counterexamples, and a note for each other file that has no partner."""
    pairs: list[tuple[Path, Path | None, tuple[str, ...] | None]] = []
    kept, notes, function = [], [], problem.function
    for directory in _directories(folder, places):
        files = folder.entries(directory)
        inputs, flags = by_stem(files, ".in"), by_stem(files, ".flags")
        notes += strays(folder, files) + _inner_folders(folder, directory, files)
        outputs = by_stem(files, ".ans") | by_stem(files, ".out")
        for stem, path in (outputs | inputs).items():
            if has_harness and stem not in outputs and stem.startswith("counterexample"):
                kept.append(folder.regular(path))
            elif stem not in inputs or not (stem in outputs or problem.rules.interactive):
                missing = ".out" if stem in inputs else ".in"
                notes.append(left_out(folder, path, f"it has no {missing} file beside it"))
        pairs += [
            (
                given,
                folder.regular(outputs[stem]) if stem in outputs else None,
                _flags(folder, flags.get(stem)),
            )
            for stem, path in inputs.items()
            if stem in outputs or problem.rules.interactive
            if (given := folder.regular(path)) not in kept
        ]
    check_total(folder, [*kept, *(path for pair in pairs for path in pair[:2] if path)])
    taken: set[str] = set()
    examples = [
        Example(
            unique(i.stem, taken), _input(i, function), _output(o, function) if o else "", own_flags
        )
        for i, o, own_flags in pairs
    ]
    return examples, [KeptCase(unique(p.stem, taken), _input(p, function)) for p in kept], notes


def left_out(folder: Folder, path: Path, reason: str) -> str:
    return f"Left out {brief(str(path.relative_to(folder.root)))}: {reason}."


def strays(folder: Folder, entries: list[Path]) -> list[str]:
    """A note for each entry that may be a test, or lead to some, and is not read."""
    notes = []
    for path in entries:
        if not os.path.exists(path):
            notes.append(left_out(folder, path, "it is a link that leads nowhere"))
        elif _MISNAMED.fullmatch(path.name) and not os.path.isdir(path):
            notes.append(left_out(folder, path, "a test's files are named NAME.in and NAME.ans"))
    return notes


def _inner_folders(folder: Folder, directory: Path, entries: list[Path]) -> list[str]:
    if directory == folder.root:
        return []
    return [
        left_out(folder, path, "tests in an inner folder are not read; move them up")
        for path in entries
        if any(name.lower().endswith(".in") for _, _, names in os.walk(path) for name in names)
    ]


def read_attacks(folder: Folder) -> list[Attack]:
    paths = [
        folder.regular(path)
        for directory in _directories(folder, PLACES)
        for path in folder.entries(directory)
        if path.name.lower().startswith("attack-") and path.suffix.lower() == ".py"
    ]
    check_total(folder, paths)
    taken: set[str] = set()
    return [Attack(unique(path.stem, taken), _python(path, "attack")[0]) for path in paths]


def unique(name: str, taken: set[str]) -> str:
    """Claim `name`, or `name-2` and so on if it is taken."""
    candidate, number = name, 1
    while candidate.lower() in taken:
        number += 1
        candidate = f"{name}-{number}"
    taken.add(candidate.lower())
    return candidate


def _directories(folder: Folder, places: Iterable[str]) -> Iterator[Path]:
    return filter(None, map(folder.find, places))


def by_stem(files: list[Path], suffix: str) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in files:
        if path.suffix.lower() == suffix and found.setdefault(path.stem.lower(), path) != path:
            raise InputError(
                f"{str(path)!r} differs from another file only in letter case; rename one"
            )
    return found


def check_total(folder: Folder, paths: Iterable[Path]) -> None:
    if sum(path.stat().st_size for path in paths) > _TOTAL_LIMIT:
        limit = _TOTAL_LIMIT // MB
        raise InputError(
            f"the tests in {folder.root} are too large: the limit is {limit} MB in all"
        )


def _flags(folder: Folder, path: Path | None) -> tuple[str, ...] | None:
    if path is None:
        return None
    text = read_text(folder.regular(path), "flags file", limit=8 * 1024, allow_empty=True)
    with naming(path):
        try:
            return check_flags(shlex.split(text))
        except ValueError as error:
            raise InputError(str(error).lower()) from None


def _input(path: Path, function: Function | None) -> str:
    return _call(path, function) if function else read_test(path)


def _output(path: Path, function: Function | None) -> str:
    return _result(path) if function else read_test(path)


def read_test(path: Path) -> str:
    return read_text(path, "test", limit=_STDIN_LIMIT, allow_empty=True)


def _call(path: Path, function: Function) -> str:
    text, tree = _python(path, "test")
    ends_in_value = tree.body and isinstance(tree.body[-1], ast.Expr)
    if not ends_in_value or not (function.name in text or "run" in syntax.names_read(tree)):
        raise InputError(
            f"the test {str(path)!r} must call {function.name} and end in an expression, "
            f"such as {function.name}(...)"
        )
    return text.strip()


def _result(path: Path) -> str:
    text = read_text(path, "test", limit=_CODE_LIMIT, allow_empty=True).strip()
    node = syntax.expression(text)
    if not (_RAISES.fullmatch(text) or (node and syntax.is_literal(node))):
        raise InputError(
            f"the test {str(path)!r} must hold a Python literal (strings in quotes) or "
            f"`raises SomeError`, not `{brief(text)}`"
        )
    return text


def _python(path: Path, what: str) -> tuple[str, ast.Module]:
    text = read_text(path, what, limit=_CODE_LIMIT)
    try:
        return text, syntax.parse_or_raise(text.lstrip(" \t"))
    except SyntaxError as error:
        reason = syntax.describe(error)
        raise InputError(f"the {what} {str(path)!r} is not valid Python: {reason}") from None
