"""Is this result of a function the expected one? Unless more is stated, rounding may differ."""

import itertools
from collections import deque
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from solidcoder.core.problem import Rules
from solidcoder.execution.judge.excerpts import show, side_by_side
from solidcoder.execution.sandbox.guest.sameness import same

ROUNDING = 1e-12  # relative: some thousands of operations on doubles
_ROUNDED_DECIMALS, _ROUNDED_DIGITS = 5, 3
_CHARACTERS_SEEN = 200


def values_match(expected: Any, actual: Any, rules: Rules, noise: float = 0.0) -> bool:
    """Python's `==`, but floats may differ by rounding, or by `noise` where they are near zero."""
    try:
        if rules.any_order and isinstance(expected, list) and isinstance(actual, list):
            if rules.any_inner_order and not _differ_by_order(expected):
                expected, actual = list(map(_sorted, expected)), list(map(_sorted, actual))
            expected, actual = _sorted(expected), _sorted(actual)
        return expected == actual or same(actual, expected, *allowance(rules, noise))
    except (ArithmeticError, ValueError, RecursionError):
        return False  # a signalling NaN, or a value too long or too deep to sort


def first_difference(expected: Any, actual: Any, rules: Rules, noise: float = 0.0) -> str:
    """Where two results that do not match part, if that is hard to see."""
    if len(show(expected)) <= _CHARACTERS_SEEN or rules.any_order:
        return ""
    place = "result"
    while type(expected) is type(actual) and isinstance(expected, list | tuple | dict):
        keys = range(min(len(expected), len(actual)))
        shared = (key for key in expected if key in actual) if isinstance(actual, dict) else keys
        wrong = (k for k in shared if not values_match(expected[k], actual[k], rules, noise))
        if not (found := list(itertools.islice(wrong, 1))):
            break
        place += f"[{show(found[0])[:40]}]"
        expected, actual = expected[found[0]], actual[found[0]]
    return f"{place} is the first to differ: {side_by_side(show(expected), show(actual))}"


def allowance(rules: Rules, noise: float) -> tuple[float | None, float]:
    """The relative error that passes, if one is stated, and the absolute one."""
    relative, absolute = (0, 0) if rules.exact else rules.tolerances(-1, noise)
    return None if relative < 0 else relative, absolute


def noise_in_example(expected: Any) -> float:
    """A person writes 0.333333 for a third, and 0.0 for what cancels."""
    return max(map(_noise_in_written, floats_in(expected)), default=0.0)


def _noise_in_written(number: float) -> float:
    _, digits, exponent = Decimal(repr(number)).as_tuple()
    is_long = isinstance(exponent, int) and -exponent >= _ROUNDED_DECIMALS
    if is_long and len(digits) >= _ROUNDED_DIGITS:
        return 10.0 ** int(exponent)
    return 0.0 if number else ROUNDING


def floats_in(value: Any) -> Iterator[float]:
    return (number for number in _numbers_in(value) if isinstance(number, float))


def magnitudes(value: Any) -> Iterator[float]:
    return (abs(number) for number in _numbers_in(value) if 0 < abs(number) < 1e300)


def _numbers_in(value: Any) -> Iterator[float]:
    if isinstance(value, int | float):
        yield value
    elif isinstance(value, complex):
        yield from (value.real, value.imag)
    elif isinstance(value, list | tuple | set | frozenset | deque | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _numbers_in(item)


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
