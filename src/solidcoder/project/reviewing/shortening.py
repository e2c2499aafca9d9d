"""Make a script shorter and its values simpler, while it still shows the same difference."""

import ast
import contextlib
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

from solidcoder.project import scripts
from solidcoder.project.guest.looks import plain_text
from solidcoder.project.literals import ABSENT, value_of

_MOST_TRIES, _SECONDS = 500, 1.5


def shortest(script: str, still_differs: Callable[[str], bool]) -> str:
    deadline, tried, skip = time.monotonic() + _SECONDS, {script}, 0
    while len(tried) < _MOST_TRIES and time.monotonic() < deadline:
        for number, smaller in enumerate(_smaller(script)):
            if (
                number < skip
                or smaller in tried
                or (len(smaller), smaller) >= (len(script), script)
            ):
                continue
            tried.add(smaller)
            if still_differs(smaller):
                script, skip = smaller, number
                break
            if len(tried) >= _MOST_TRIES or time.monotonic() > deadline:
                return script
        else:
            if not skip:
                break
            skip = 0  # once more from the start
    return script


def _smaller(script: str) -> Iterator[str]:
    lines = scripts.statements(script)
    for index in reversed(range(len(lines) * (len(lines) > 1))):
        yield "\n".join(lines[:index] + lines[index + 1 :])
    tree = ast.parse(script)
    for node in [node for statement in tree.body for node in scripts.eager(statement)]:
        for field, items in ast.iter_fields(node):
            if field in ("keywords", "args", "elts") and isinstance(items, list):
                for fewer in _without_some(items):
                    yield from _with(tree, vars(node), field, fewer)
            if field == "func" and isinstance(items, ast.Subscript):  # as in `Stack[int]()`
                yield from _with(tree, vars(node), field, items.value)
            for holder, key in _places(node, field, items):
                value = value_of(holder[key])
                for simpler in _simpler(value) if value is not ABSENT else ():
                    yield from _with(tree, holder, key, ast.Name(plain_text(simpler) or "None"))


def _places(node: ast.AST, field: str, items: Any) -> list[tuple[Any, Any]]:
    if isinstance(items, list):
        return [(items, index) for index, item in enumerate(items) if isinstance(item, ast.expr)]
    is_sign = isinstance(node, ast.UnaryOp)
    return [(vars(node), field)] * (isinstance(items, ast.expr) and not is_sign)


def _with(tree: ast.Module, holder: Any, key: Any, new: Any) -> Iterator[str]:
    old, holder[key] = holder[key], new
    text = scripts.joined(tree.body)
    holder[key] = old
    with contextlib.suppress(SyntaxError, ValueError):
        yield scripts.normalized(text)


def _without_some(items: Any) -> Iterator[Any]:
    size = len(items)
    while size:
        for start in reversed(range(0, len(items), size)):
            yield items[:start] + items[start + size :]
        size //= 2


def _simpler(value: Any) -> Iterator[Any]:
    """Of the same type. A list's items are nodes of their own."""
    if type(value) is int:
        yield from (0, 1, abs(value), value // 10, value // 2, value - value % 10)
    elif type(value) is float and math.isfinite(value):
        yield from (0.0, 1.0, float(round(value)), round(value, 1))
    elif type(value) in (str, bytes):
        yield from (
            _without_some(value)
            if len(value) < 200
            else (value[: len(value) // 2], value[len(value) // 2 :])
        )
    elif type(value) is dict:
        yield from map(dict, _without_some([*value.items()]))
