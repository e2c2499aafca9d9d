"""Inputs and outputs, cut to a size that a person or a prompt can take."""

import reprlib

_LONGEST, _MARK = 2000, 50
_LONGEST_LINE = 300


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


def first_difference(expected: str, actual: str) -> str:
    """Where two outputs part, for when they are too long to compare by eye."""
    wanted, given = expected.splitlines(), actual.splitlines()
    if len(wanted) <= 10 and len(expected) <= _LONGEST:
        return ""
    for number, (a, b) in enumerate(zip(wanted, given, strict=False), 1):
        if a.split() != b.split():
            return f"line {number} is the first to differ: {reprlib.repr(b)} for {reprlib.repr(a)}"
    return f"expected {len(wanted)} lines, got {len(given)}"


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:_LONGEST_LINE]
