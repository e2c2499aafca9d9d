"""Inputs and outputs, cut to a size that a person or a prompt can take."""

_LONGEST, _MARK = 2000, 50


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
