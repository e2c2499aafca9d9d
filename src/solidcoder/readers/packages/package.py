"""From a package to a problem. Its files say everything: nothing is read from the statement."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from solidcoder.core.problem import Checker, Example, Problem, Rules
from solidcoder.execution.judge.flags import rules_for
from solidcoder.readers.conditions import UNSUPPORTED, WANTS_CHECKER, stated_rules, unsupported
from solidcoder.readers.files import check_text, naming, read_text
from solidcoder.readers.listing import Folder
from solidcoder.readers.packages.groups import Groups
from solidcoder.readers.packages.metadata import Metadata, read_metadata, time_limit
from solidcoder.readers.packages.validators import Missing, Unusable, read_validator, stand_in
from solidcoder.readers.rules import make_rules

_STATEMENT = re.compile(r"problem(?:\.(?P<language>[a-z-]+))?\.(?:tex|md)")
_INTEGERS = re.compile(r"\s*+(?:-?\d++ *+(?:\n\s*+|\Z))++")
_MOST_LEFT_OUT_SHOWN = 5


def read_package(folder: Folder) -> Problem:
    metadata = read_metadata(folder)
    with naming(folder.root):
        if kind := next((kind for kind in UNSUPPORTED if kind in metadata.kinds), None):
            raise unsupported(kind)
    groups = Groups(folder, metadata)
    samples, secret = groups.read("sample"), groups.read("secret")
    groups.note_loose_tests()
    statement = _statement(folder, metadata)
    flags = Counter(test.flags or () for test in (*secret, *samples))
    usual = max(flags, key=flags.__getitem__, default=tuple(metadata.validator_flags))
    is_plain = _has_plain_answers(statement, [*samples, *secret])
    each = [usual, *(f for f in flags if f != usual)]
    if metadata.is_interactive:
        rules, notes = _interaction(folder, metadata, usual)
    else:
        rules, notes = _comparison(folder, metadata, each, is_plain=is_plain)
    seconds = time_limit(folder, metadata)
    with naming(folder.root):
        rules = make_rules(rules, time_limit=seconds, memory_limit=metadata.limits.memory)
    if seconds is None:
        notes.append("The package states no time limit; its judge derives one from its solutions.")
    if folder.find("include"):
        notes.append("Left out include/: a program that needs its files must hold their code.")
    notes += groups.notes[:_MOST_LEFT_OUT_SHOWN]
    if more := groups.notes[_MOST_LEFT_OUT_SHOWN:]:
        notes.append(f"Left out {len(more)} more.")

    def with_unusual_flags(tests: list[Example]) -> tuple[Example, ...]:
        has_flags = rules.checker or rules.interactor
        return tuple(t if has_flags and t.flags != usual else _unflagged(t) for t in tests)

    return Problem(
        statement,
        examples=with_unusual_flags(samples),
        secret=with_unusual_flags(secret),
        rules=rules,
        notes=tuple(notes),
    )


def _unflagged(test: Example) -> Example:
    return replace(test, flags=None)


def _interaction(
    folder: Folder, metadata: Metadata, flags: tuple[str, ...]
) -> tuple[Rules, list[str]]:
    try:
        interactor = Checker(read_validator(folder, metadata), "kattis", flags)
    except Unusable as reason:
        return Rules(interactive=True), [f"The package's interactor {reason}."]
    return Rules(interactive=True, interactor=interactor), []


def _comparison(
    folder: Folder, metadata: Metadata, flags: list[tuple[str, ...]], *, is_plain: bool
) -> tuple[Rules, list[str]]:
    """`flags` has each different set of them, the usual one first."""
    notes = []
    try:
        validator = read_validator(folder, metadata)
    except Unusable as reason:
        opening = f"The package's output validator {reason}, so"
        if isinstance(reason, Missing) and is_plain and not any(flags):
            note = f"{opening} outputs are compared as the integers that all its answers are."
            return rules_for(["case_sensitive"]), [note]
        validator = stand_in(reason)
        notes = [f"{opening} only the answer itself can be judged, though {WANTS_CHECKER}"]
    if validator:
        # A search skips the checker where an output matches the reference's, so that is strict.
        checker = Checker(validator, "kattis", flags[0])
        return replace(rules_for(["case_sensitive"]), checker=checker), notes
    with naming(folder.root):
        usual, *others = map(rules_for, flags)
    return replace(usual, checker=Checker(None, "kattis", flags[0]) if others else None), []


def _has_plain_answers(statement: str, tests: list[Example]) -> bool:
    """Whether each line of each answer is one integer, and the statement allows no other."""
    _, notes = stated_rules(statement, Rules(), function=False)
    return bool(statement) and not notes and all(_INTEGERS.fullmatch(t.output) for t in tests)


def _statement(folder: Folder, metadata: Metadata) -> str:
    """The user's statement.md comes first: a package may have only a PDF."""
    if not (path := folder.file("statement.md") or _own_statement(folder)):
        return ""
    text = metadata.with_constants(read_text(path, "problem", allow_empty=True))
    check_text(text, f"the problem {str(path)!r}", allow_empty=True)
    return text if text.strip() else ""


def _own_statement(folder: Folder) -> Path | None:
    homes = filter(None, map(folder.find, ("statement", "problem_statement", ".")))
    is_foreign = {
        path: not (name["language"] or "en").startswith("en")
        for home in homes
        for path in folder.entries(home)
        if (name := _STATEMENT.fullmatch(path.name.lower()))
    }
    return folder.regular(min(is_foreign, key=is_foreign.__getitem__)) if is_foreign else None
