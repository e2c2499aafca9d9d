"""Whether two values are the same. A pytest file gets a copy of this function."""

import dataclasses
import math
from collections import deque
from typing import Any


def same(actual: Any, expected: Any, relative: float | None, absolute: float) -> bool:
    """As `==`, but floats may differ a little, and an object with no `==` goes by its state.

    With no `relative` error given, they may differ by rounding.
    """
    if hasattr(expected, "axes") and hasattr(expected, "to_numpy"):  # a series or a data frame
        if type(actual) is not type(expected):
            return False
        labels = [[axis.tolist() for axis in each.axes] for each in (actual, expected)]
        cells = [each.to_numpy().tolist() for each in (actual, expected)]
        return bool(expected.equals(actual)) or (
            labels[0] == labels[1] and same(cells[0], cells[1], relative, absolute)
        )
    if hasattr(expected, "tolist") and hasattr(actual, "tolist"):
        actual, expected = actual.tolist(), expected.tolist()
    if isinstance(expected, float | complex) and isinstance(actual, int | float | complex):
        if not math.isfinite(abs(expected)):
            return bool(actual == expected or (actual != actual and expected != expected))
        size = abs(expected)
        if relative is not None:
            allowed = max(absolute, relative * size)
        elif size < 2**45 and size % 0.5 == abs(actual) % 0.5 == 0:
            allowed = absolute  # rounding does not lead from one round number to another
        else:
            allowed = max(absolute, min(1e-9 * size, 1e-6), 1e-12 * size)
        return abs(actual - expected) <= allowed + 2 * math.ulp(size) * bool(allowed)
    for kind in (list, tuple, deque):
        if isinstance(expected, kind) and isinstance(actual, kind):
            alike = (same(a, b, relative, absolute) for a, b in zip(actual, expected, strict=True))
            return len(actual) == len(expected) and all(alike)
    if type(expected) is dict and isinstance(actual, dict):
        alike = (same(actual[key], expected[key], relative, absolute) for key in expected)
        return actual.keys() == expected.keys() and all(alike)
    if actual == expected:
        return True
    if type(actual) is not type(expected) or callable(expected):
        return False
    if isinstance(expected, set | frozenset):  # the items that both have are the same
        ours, theirs = list(actual - expected), list(expected - actual)
        is_floats = all(isinstance(item, float) for item in ours + theirs)
        return is_floats and same(sorted(ours), sorted(theirs), relative, absolute)
    has_own = any("__eq__" in vars(base) for base in type(expected).__mro__[:-1])
    if has_own and not dataclasses.is_dataclass(expected):
        return False
    return same(actual.__reduce_ex__(2)[1:3], expected.__reduce_ex__(2)[1:3], relative, absolute)
