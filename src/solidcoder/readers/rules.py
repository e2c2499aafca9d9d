"""The one validation of rule values, whether from a flag, problem.toml or a statement."""

import dataclasses
import re
import reprlib
from collections.abc import Callable
from pathlib import PurePath
from typing import Any, get_args

from solidcoder.core import languages
from solidcoder.core.errors import InputError
from solidcoder.core.problem import LetterCase, Numbers, Rules, Spacing

MAX_SECONDS = 3600
MAX_MEGABYTES = 2**20
_FILE_NAME = re.compile(r"\w[\w.+ -]{0,59}")


def make_rules(base: Rules, **overrides: object) -> Rules:
    """Return `base` with the given fields replaced. None leaves a field as it is.

    A value that cannot be used raises `InputError`.
    """
    changes = {key: _CHECKS[key](value) for key, value in overrides.items() if value is not None}
    if "tolerance" in changes:
        base = _open_to_tolerance(base)
    rules = dataclasses.replace(base, **changes)
    if rules.input_file and rules.input_file.lower() == (rules.output_file or "").lower():
        raise InputError(f"the input and the output cannot both be {rules.input_file}; rename one")
    return rules


def stated_where_usable(base: Rules, **stated: object) -> tuple[Rules, list[str]]:
    """For values that the user did not write: one that cannot be used only gets a note."""
    rules, notes = base, []
    for key, value in stated.items():
        try:
            rules = make_rules(rules, **{key: value})
        except InputError as error:
            notes.append(f"Ignored a stated limit: {error}.")
    return rules, notes


def one_of(choices: tuple[str, ...], value: Any) -> Any:
    if value not in choices:
        raise _bad("the value", f"one of {', '.join(choices)}", value)
    return value


def _open_to_tolerance(rules: Rules) -> Rules:
    """Without whatever would leave a new tolerance with no effect, short of a real checker."""
    return dataclasses.replace(
        rules,
        absolute_tolerance=None,
        relative_tolerance=None,
        numbers=None if rules.numbers == "text" else rules.numbers,
        checker=rules.checker if rules.checker and rules.checker.program else None,
    )


def _time_limit(value: Any) -> float:
    if not (_is_number(value) and 0 < value <= MAX_SECONDS):
        raise _bad("the time limit", f"above 0 and at most {MAX_SECONDS} (seconds)", value)
    return float(value)


def _memory_limit(value: Any) -> int:
    if not (_is_number(value) and 1 <= value <= MAX_MEGABYTES and value == int(value)):
        raise _bad("the memory limit", f"a whole number from 1 to {MAX_MEGABYTES} (MB)", value)
    return int(value)


def _tolerance(value: Any) -> float:
    if not (_is_number(value) and 0 <= value < 1):
        raise _bad("the tolerance", "at least 0 and below 1, such as 1e-6", value)
    return float(value)


def switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise _bad("the value", "true or false", value)
    return value


def _one_sided_tolerance(value: Any) -> float:
    if not (_is_number(value) and 0 <= value < 1e300):
        raise _bad("the tolerance", "a number from 0 up, such as 1e-6", value)
    return float(value)


def _file_name(value: Any) -> str:
    """It shares a folder with the program, and with what was built from that."""
    if isinstance(value, str) and _FILE_NAME.fullmatch(value):
        name = PurePath(value.lower())
        is_code = languages.of_suffix(name.suffix) or name.suffix == ".class"
        if not (is_code or name.name == "program" or name.name.startswith("solution.")):
            return value
    raise _bad("the file", "a plain name that no program has, such as input.txt", value)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _bad(subject: str, wanted: str, value: object) -> InputError:
    huge = isinstance(value, int) and value.bit_length() > 64  # repr refuses the longest
    shown = "a number of that size" if huge else reprlib.repr(value)
    return InputError(f"{subject} must be {wanted}, not {shown}")


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "time_limit": _time_limit,
    "memory_limit": _memory_limit,
    "tolerance": _tolerance,
    "exact": switch,
    "any_order": switch,
    "any_inner_order": switch,
    "several_answers": switch,
    "interactive": switch,
    "absolute_tolerance": _one_sided_tolerance,
    "relative_tolerance": _one_sided_tolerance,
    "letter_case": lambda value: one_of(get_args(LetterCase), value),
    "spacing": lambda value: one_of(get_args(Spacing), value),
    "numbers": lambda value: one_of(get_args(Numbers), value),
    "input_file": _file_name,
    "output_file": _file_name,
}
RULE_KEYS = tuple(_CHECKS)
