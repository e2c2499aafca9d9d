"""Is this output the expected one?"""

import math
import re
import string
from typing import Any

from solidcoder.problem import Rules

_NUMBER = re.compile(r"[-+]?(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_TOKEN = re.compile(r"\S+")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def outputs_match(expected: str, actual: str, rules: Rules) -> bool:
    if rules.exact:
        return _lines(expected) == _lines(actual)
    if rules.letter_case == "any":
        expected, actual = expected.translate(_ASCII_LOWER), actual.translate(_ASCII_LOWER)
    wanted = expected.split()
    given = actual.split(maxsplit=len(wanted))
    same_tokens = wanted == given or (
        len(wanted) == len(given)
        and all(_tokens_match(a, b, rules) for a, b in zip(wanted, given, strict=True))
    )
    return same_tokens and _spacing_matches(expected, actual, rules)


def _lines(text: str) -> str:
    return text.replace("\r\n", "\n").rstrip("\n")


def _spacing_matches(expected: str, actual: str, rules: Rules) -> bool:
    if rules.spacing == "any":
        return True
    wanted, given = (_TOKEN.sub("x", text.replace("\r\n", "\n")) for text in (expected, actual))
    if rules.spacing == "lines":
        wanted, given = (re.sub(r"[^x\n]+", "", _lines(text)) for text in (wanted, given))
    return given in (wanted, wanted.removesuffix("\n") + "\n")  # an editor may drop the last one


def _tokens_match(expected: str, actual: str, rules: Rules) -> bool:
    if expected == actual:
        return True
    if rules.letter_case == "yes-no" and expected.lower() in ("yes", "no"):
        return expected.lower() == actual.lower()
    if rules.numbers == "text" or (rules.numbers == "decimals" and expected.lstrip("+-").isdigit()):
        return False
    if _NUMBER.fullmatch(expected) and _NUMBER.fullmatch(actual):
        return _close(float(expected), float(actual), rules)
    return False


def _close(expected: float, actual: float, rules: Rules) -> bool:
    if not math.isfinite(expected):
        return False
    absolute, relative = (
        rules.tolerance if tolerance is None else tolerance
        for tolerance in (rules.absolute_tolerance, rules.relative_tolerance)
    )
    allowed = 0 if rules.exact else max(absolute, relative * abs(expected))
    # The last term keeps an error of exactly the tolerance from failing by binary rounding.
    return abs(expected - actual) <= allowed + (2 * math.ulp(expected) if allowed else 0)


def values_match(expected: Any, actual: Any, rules: Rules) -> bool:
    """Python's `==`, but with a tolerance wherever a float is expected."""
    try:
        if rules.any_order and isinstance(expected, list) and isinstance(actual, list):
            if rules.any_inner_order and not _differ_by_order(expected):
                expected, actual = list(map(_sorted, expected)), list(map(_sorted, actual))
            expected, actual = _sorted(expected), _sorted(actual)
        return _equal(expected, actual, rules)
    except (ArithmeticError, ValueError, RecursionError):
        return False  # a signalling NaN, or a value too long or too deep to sort


def _differ_by_order(items: list[Any]) -> bool:
    """Whether only their order tells some inner lists apart, as with permutations."""
    return len({repr(_sorted(item)) for item in items}) < len(set(map(repr, items)))


def _sorted(value: Any) -> Any:
    return sorted(value, key=_sort_key) if isinstance(value, list) else value


def _sort_key(value: Any) -> tuple[Any, ...]:
    if isinstance(value, int | float):
        return (0, value)
    if isinstance(value, list | tuple):
        return (1, [_sort_key(item) for item in value])
    return (2, repr(value))


def _equal(expected: Any, actual: Any, rules: Rules) -> bool:
    if expected == actual:
        return True
    if isinstance(expected, float) and isinstance(actual, int | float):
        return abs(actual) < 1e308 and _close(expected, actual, rules)
    if type(expected) is not type(actual):
        return False
    if isinstance(expected, list | tuple):
        return len(expected) == len(actual) and all(
            _equal(a, b, rules) for a, b in zip(expected, actual, strict=True)
        )
    if isinstance(expected, dict):
        return expected.keys() == actual.keys() and all(
            _equal(value, actual[key], rules) for key, value in expected.items()
        )
    return False
