"""Inputs and outputs, cut to a size that a person or a prompt can take."""

import itertools
import operator

_LONGEST, _MARK, _AROUND = 2000, 50, 20


def excerpt(text: str) -> str:
    if len(text) <= _LONGEST + _MARK:  # so an excerpt is its own excerpt
        return text
    head, tail = _LONGEST * 3 // 4, _LONGEST // 4
    return f"{text[:head]} [... {len(text) - head - tail:,} characters ...] {text[-tail:]}"


def show(value: object) -> str:
    try:
        return repr(value)
    except ValueError:  # an integer too long for Python to print
        return f"<{type(value).__name__} with thousands of digits>"


def side_by_side(expected: str, actual: str) -> str:
    """Both texts, cut to the place where they part."""
    shared = sum(itertools.takewhile(bool, map(operator.eq, expected, actual)))
    start = max(0, shared - _AROUND)
    end = start + 3 * _AROUND
    cuts = ("..." * (start > 0) + t[start:end] + "..." * (len(t) > end) for t in (actual, expected))
    return " for ".join(map(repr, cuts))
