"""Whether two of a project's values are the same. A pytest file gets a copy of this function."""

import dataclasses
import math
from typing import Any


def same(actual: Any, expected: Any, tolerance: float) -> bool:
    """As `==`, but floats may differ a little, and an object with no `==` goes by its state."""
    if hasattr(expected, "tolist") and hasattr(actual, "tolist"):
        actual, expected = actual.tolist(), expected.tolist()
    if isinstance(expected, float) and isinstance(actual, int | float):
        is_close = math.isclose(actual, expected, rel_tol=tolerance, abs_tol=tolerance)
        return is_close or (math.isnan(actual) and math.isnan(expected))
    for kind in (list, tuple):
        if isinstance(expected, kind) and isinstance(actual, kind):
            pairs = zip(actual, expected, strict=False)
            return len(actual) == len(expected) and all(same(*p, tolerance) for p in pairs)
    if type(expected) is dict and isinstance(actual, dict):
        pairs_agree = (same(actual[key], expected[key], tolerance) for key in expected)
        return actual.keys() == expected.keys() and all(pairs_agree)
    if hasattr(expected, "equals"):  # a data frame's `==` gives another
        return bool(expected.equals(actual))
    if actual == expected:
        return True
    has_own = any("__eq__" in vars(base) for base in type(expected).__mro__[:-1])
    goes_by_state = not has_own or dataclasses.is_dataclass(expected)
    if type(actual) is not type(expected) or not goes_by_state or callable(expected):
        return False
    return same(actual.__reduce_ex__(2)[1:3], expected.__reduce_ex__(2)[1:3], tolerance)
