"""problem.toml."""

import difflib
import keyword
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from solidcoder import languages
from solidcoder.errors import InputError
from solidcoder.problem import Rules
from solidcoder.readers.files import read_text
from solidcoder.readers.findings import excerpt
from solidcoder.readers.rules import make_rules

FORMAT = 1
_SIZE_LIMIT = 8 * 1024
_RULE_KEYS = ("time_limit", "memory_limit", "tolerance", "exact", "any_order", "any_inner_order")
_KEYS = ("format", "function", "language", *_RULE_KEYS, "checker")


@dataclass(frozen=True)
class Settings:
    saved: bool = False  # `format` is given: the files say everything, and the statement nothing
    function: str | None = None
    checker: str | None = None  # a file name
    rules: dict[str, object] = field(default_factory=dict)
    language: str = languages.PYTHON


def read_settings(path: Path) -> Settings:
    text = read_text(path, "settings file", limit=_SIZE_LIMIT, allow_empty=True)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {excerpt(str(error), 120)}") from None
    # A newer format is the reason for any unknown key, so it is reported first.
    for key in sorted(table, key=lambda key: key != "format"):
        try:
            _check(key, table[key])
        except InputError as error:
            raise InputError(f"{path}: {excerpt(key)}: {error}") from None
    rules = {key: table[key] for key in _RULE_KEYS if key in table}
    language = languages.named(table.get("language", languages.PYTHON)).name
    return Settings("format" in table, table.get("function"), table.get("checker"), rules, language)


def _check(key: str, value: object) -> None:
    if key in _RULE_KEYS:
        make_rules(Rules(), **{key: value})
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
