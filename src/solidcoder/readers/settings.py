"""problem.toml."""

import difflib
import keyword
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from solidcoder.core import languages
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Convention, Rules
from solidcoder.core.program import PYTHON
from solidcoder.core.wording import brief
from solidcoder.readers.checkers import check_flags
from solidcoder.readers.files import naming, read_toml
from solidcoder.readers.rules import RULE_KEYS, make_rules, one_of, switch

FORMAT = 1
_SIZE_LIMIT = 8 * 1024
_CHECKER_KEYS = ("checker", "checker_convention", "checker_flags")
_KEYS = ("format", "function", "stdin", "language", *RULE_KEYS, "compare", *_CHECKER_KEYS)
_OJ_MODES = (
    "exact-match",
    "crlf-insensitive-exact-match",
    "ignore-spaces",
    "ignore-spaces-and-newlines",
)


@dataclass(frozen=True)
class Settings:
    saved: bool = False  # `format` is given: the files say everything, and the statement nothing
    function: str | None = None
    stdin: bool = False  # whatever the statement looks like, it asks for no function
    rules: dict[str, object] = field(default_factory=dict)
    language: str = PYTHON
    checker: str | None = None  # a file name
    convention: Convention = "testlib"
    flags: tuple[str, ...] = ()


def read_settings(path: Path) -> Settings:
    table = read_toml(path, "settings file", limit=_SIZE_LIMIT)
    # A newer format is the reason for any unknown key, so it is reported first.
    for key in sorted(table, key=lambda key: key != "format"):
        with naming(f"{path}: {brief(key)}"):
            _check(key, table[key])
    with naming(path):
        _check_together(table)
    return Settings(
        saved="format" in table,
        function=table.get("function"),
        stdin=table.get("stdin", False),
        rules=_rules(table),
        language=languages.named(table.get("language", PYTHON)).name,
        checker=table.get("checker"),
        convention=table.get("checker_convention", "testlib"),
        flags=tuple(table.get("checker_flags", ())),
    )


def _rules(table: dict[str, Any]) -> dict[str, object]:
    """`compare` names a mode of online-judge-tools, which stands for several rules."""
    rules = {key: table[key] for key in RULE_KEYS if key in table}
    if not (mode := table.get("compare")):
        return rules
    has_tolerance = any(key.endswith("tolerance") for key in rules)
    return {
        "exact": mode.endswith("exact-match") and not has_tolerance,
        "letter_case": "exact",
        "spacing": "any" if mode.endswith("newlines") else "lines",
        "numbers": "all" if has_tolerance else "text",
    } | rules


def _check_together(table: dict[str, Any]) -> None:
    make_rules(Rules(), **_rules(table))
    if table.get("stdin") and "function" in table:
        raise InputError("give stdin or function, not both")
    if table.get("checker_convention") != "kattis":
        if "checker_flags" in table:
            raise InputError('checker_flags needs checker_convention = "kattis"')
        if "checker_convention" in table and not ("checker" in table or table.get("interactive")):
            raise InputError("checker_convention needs a checker")


def _check(key: str, value: object) -> None:
    if key in RULE_KEYS:
        make_rules(Rules(), **{key: value})
    elif key == "stdin":
        switch(value)
    elif key == "compare":
        one_of(_OJ_MODES, value)
    elif key == "checker_convention":
        one_of(get_args(Convention), value)
    elif key == "checker_flags":
        check_flags(value)
    elif key == "format":
        if type(value) is not int or value < 1:
            raise InputError(f"must be {FORMAT}")
        if value > FORMAT:
            raise InputError(f"this version reads only format {FORMAT}; upgrade solidcoder")
    elif key == "function":
        if not _is_function_name(value):
            raise InputError('must be "name" or "Solution.name"')
    elif key == "language":
        if not isinstance(value, str) or not languages.find(value):
            raise InputError(f"must be one of {', '.join(languages.LANGUAGES)}")
    elif key == "checker":
        if not isinstance(value, str) or not value or not value.isprintable():
            raise InputError('must name a file in the folder, such as "checker.py"')
    elif close := difflib.get_close_matches(key.lower(), _KEYS, n=1):
        raise InputError(f"unknown key; did you mean {close[0]}?")
    else:
        raise InputError(f"unknown key; the keys are {', '.join(_KEYS)}")


def _is_function_name(value: object) -> bool:
    parts = value.split(".") if isinstance(value, str) else []
    return len(parts) in (1, 2) and all(
        p.isidentifier() and not keyword.iskeyword(p) for p in parts
    )
