"""Each benchmark's own way to compare outputs. They are kept, faults and all, so scores compare."""

import ast
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest
from math import isnan
from typing import Any

from solidcoder.bench.text import PIECE, lines, set_digest, tokens
from solidcoder.core import syntax
from solidcoder.core.problem import Rules
from solidcoder.execution.judge.excerpts import show
from solidcoder.execution.judge.results import values_match

_ANY_CASE = ("yes", "no", "true", "false")
_MOST_PADDING = 20  # times its length, in a value that is printed with indentation
_UNREADABLE = (ValueError, TypeError, ArithmeticError, RecursionError)


def evalplus(expected: Any, actual: Any, *, atol: float) -> bool:
    if actual == expected:
        return True
    atol = atol or (1e-6 if _is_floats(expected) else 0)
    return bool(atol) and type(actual) is type(expected) and _close(expected, actual, 1e-7, atol)


def _is_floats(value: Any) -> bool:
    items = value if isinstance(value, list | tuple) and value else [value]
    return all(isinstance(item, float) for item in items)


def _close(expected: Any, actual: Any, rtol: float, atol: float) -> bool:
    """NumPy's `allclose`, without broadcasting."""
    if isinstance(expected, list | tuple):
        return (
            isinstance(actual, list | tuple)
            and len(expected) == len(actual)
            and all(_close(a, b, rtol, atol) for a, b in zip(expected, actual, strict=True))
        )
    try:
        return bool(actual == expected or abs(actual - expected) - rtol * abs(expected) <= atol)
    except _UNREADABLE:
        return False


def apps_value(expected: Any, actual: Any) -> bool:
    """Most expected values come wrapped in a list, and nothing tells which."""
    actual = _listed(actual)
    if actual == expected:
        return True
    if not (isinstance(expected, list) and expected):
        return False
    if isinstance(actual, list) and actual and isinstance(actual[0], tuple):
        actual = [_listed(item) for item in actual]
    return bool(actual == expected[0])


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def apps_printed_value(expected: Any, actual: str) -> bool:
    """A function's result, printed as text, as Python or as JSON."""
    text = actual.strip()
    if any(isinstance(answer, str) and answer.strip() == text for answer in expected):
        return True
    if len(text) > PIECE + _MOST_PADDING * len(repr(expected)):  # parsing it could take gigabytes
        return False
    for read in (json.loads, _python_literal):
        try:
            return apps_value(expected, read(text))
        except _UNREADABLE:
            continue
    return False


def _python_literal(text: str) -> Any:
    match syntax.statements(text):
        case [ast.Expr(value)]:
            return ast.literal_eval(value)
    raise ValueError("not one expression")


def apps_text(expected: str, actual: str) -> bool:
    """Its last two tries ignore the order of lines and of tokens, and their repeats."""

    def close(a: str, b: str) -> bool:
        return _close(float(a), float(b), 1e-5, 1e-8)

    if expected == actual or _pairwise(_filled_lines(expected), _filled_lines(actual), str.__eq__):
        return True
    if _token_sets(expected, str) == _token_sets(actual, str):
        return True
    try:
        if _token_sets(expected, _rounded) == _token_sets(actual, _rounded):
            return True
        return _pairwise(_filled_lines(expected), _filled_lines(actual), close)
    except ValueError:
        return False


def _filled_lines(text: str) -> Iterator[str]:
    return filter(None, lines(text))


def _token_sets(text: str, read: Callable[[str], str]) -> int:
    """Stands for the set of each line's set of tokens."""
    return set_digest(hex(set_digest(map(read, tokens(line)))) for line in _filled_lines(text))


def _rounded(token: str) -> str:
    if isnan(number := float(token)):
        raise ValueError("equals nothing")
    return (round(number, 3) + 0.0).hex()  # the sum turns -0.0 into 0.0


def codecontests(expected: str, actual: str) -> bool:
    def alike(a: str, b: str) -> bool:
        return a == b or a.lower() == b.lower() or _distance(a, b) < Decimal("1e-5")

    return expected == actual or _pairwise(tokens(expected), tokens(actual), alike)


def xcodeeval(answers: Sequence[str], actual: str) -> bool:
    def alike(a: str, b: str) -> bool:
        if a == b:
            return True
        if a.lower() in _ANY_CASE:
            return a.lower() == b.lower()
        return _distance(a, b) <= Decimal("1e-12")

    return actual in answers or any(_pairwise(tokens(a), tokens(actual), alike) for a in answers)


def livecodebench_text(expected: str, actual: str) -> bool:
    def alike(a: str, b: str) -> bool:
        try:
            return a == b or _pairwise(tokens(a), tokens(b), lambda x, y: Decimal(x) == Decimal(y))
        except ArithmeticError:
            return False

    return expected == actual or _pairwise(lines(expected), lines(actual), alike)


def livecodebench_value(expected: Any, actual: Any) -> bool:
    return bool(_listed(actual) == expected)


def as_json_has_it(answers: Sequence[Any], actual: Any, *, rules: Rules) -> bool:
    """Our own comparison, but JSON has no tuples, and only strings as keys."""

    def is_among(value: Any) -> bool:
        return any(values_match(answer, value, rules) for answer in answers)

    try:
        return is_among(actual) or is_among(_json_form(actual))
    except RecursionError:
        return False


def _json_form(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_json_form, value))
    if not isinstance(value, dict):
        return value
    keyed = {show(k) if type(k) is int else k: _json_form(item) for k, item in value.items()}
    return keyed if len(keyed) == len(value) else value


def _pairwise(
    wanted: Iterable[str], given: Iterable[str], alike: Callable[[str, str], bool]
) -> bool:
    pairs = zip_longest(wanted, given)
    return all(a is not None and b is not None and alike(a, b) for a, b in pairs)


def _distance(a: str, b: str) -> Decimal:
    """Between two numbers; infinite where either token is something else."""
    try:
        distance = abs(Decimal(a) - Decimal(b))
    except ArithmeticError:
        return Decimal("inf")
    return Decimal("inf") if distance.is_nan() else distance
