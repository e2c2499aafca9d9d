"""Near misses: an output made wrong while keeping its type, to see whether an oracle notices."""

import itertools
import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any, TypeVar

from solidcoder.core.problem import Rules

T = TypeVar("T")

_OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}
_MOST_BORROWED = 2
_LONGEST_RECORD = 8  # each of so few items may mean something else


class Change(Enum):
    """What happens to a whole, and the step of a number that stands alone."""

    FIRST_UP = 1
    LAST_DOWN = -1
    SHORTER = 2  # two steps get past a test of parity
    REORDERED = -2
    LONGER = 12


def changes(rules: Rules) -> list[Change]:
    is_order_free = rules.any_order or rules.several_answers
    return [change for change in Change if not (is_order_free and change is Change.REORDERED)]


def near_misses(output: Any, given: Any, rules: Rules) -> list[Any]:
    """Distinct ones. Some take a number, a word or an item from the input, `given`."""
    try:
        misses = [corrupt(output, change) for change in changes(rules)]
        misses += _changed_inside(output)
        misses += itertools.islice(_borrowed(output, given), _MOST_BORROWED)
        return list({repr(miss): miss for miss in misses if miss != output}.values())
    except (TypeError, ValueError, ArithmeticError, RecursionError):
        return []  # no oracle gets credit for so odd an output


def is_pinned(passes: Sequence[bool], rules: Rules) -> bool:
    """Given which near misses an oracle let pass. Of several right answers, some may be near."""
    return bool(passes) and sum(passes) <= len(passes) // 3 * bool(rules.several_answers)


def _borrowed(output: Any, given: Any) -> Iterator[Any]:
    if isinstance(given, str):
        if len(own := output.split(None, 1)) == 1:
            yield from (word for word in given.rsplit(None, 20)[::-1] if word != own[0])
    elif type(output) in (int, float, str):
        for item in given:
            parts = item[:20] if isinstance(item, list | tuple) else [item]
            yield from (part for part in parts if type(part) is type(output) and part != output)
    elif type(output) is list and output:
        for part in (x for item in given if isinstance(item, list | tuple) for x in item[:20]):
            if type(part) is type(output[0]) and part not in output:
                yield [output[0], part, *output[1:]]


def _changed_inside(output: Any) -> Iterator[Any]:
    """A `Change` touches the ends. These change or drop what lies between."""
    if isinstance(output, dict):
        for key in _inner([*output]):
            yield output | {key: corrupt(output[key], Change.FIRST_UP)}
    elif type(output) in (list, tuple):
        for n in _inner(range(len(output))):
            yield type(output)([*output[:n], corrupt(output[n], Change.FIRST_UP), *output[n + 1 :]])
        if middle := (len(output) - 1) // 2 * bool(output):
            yield output[:middle] + output[middle + 1 :]
    elif isinstance(output, str):
        for token in _inner([*itertools.islice(re.finditer(r"\S+", output), 1000)]):
            wrong = _corrupt_token(token[0], Change.FIRST_UP)
            yield output[: token.start()] + wrong + output[token.end() :]


def _inner(items: Sequence[T]) -> Sequence[T]:
    return items[1:-1] if len(items) <= _LONGEST_RECORD else [items[len(items) // 2], items[-2]]


def corrupt(value: Any, change: Change) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, float):  # beyond any tolerance that a check may fairly have
        return value + change.value * (abs(value) or 1) / 20
    if isinstance(value, str):
        return _corrupt_text(value, change)
    if isinstance(value, bytes):
        return _corrupt_text(value.decode("latin-1"), change).encode("latin-1")
    if isinstance(value, set | frozenset):
        items = sorted(value, key=repr)
        is_moot = change in (Change.REORDERED, Change.LONGER)
        return type(value)(_corrupt_items(items, Change.FIRST_UP if is_moot else change))
    if isinstance(value, dict):
        change = Change.FIRST_UP if change is Change.LONGER else change
        return dict(zip(value or [0], _corrupt_items(list(value.values()), change), strict=False))
    if hasattr(value, "imag"):  # any other number
        return value + change.value
    if isinstance(value, range):
        return range(value.start + change.value, value.stop + change.value + 1, value.step)
    if hasattr(value, "count"):  # a list, a tuple or a deque
        return type(value)(_corrupt_items(list(value), change))
    return 0 if value is None else value


def _corrupt_items(items: list[Any], change: Change) -> list[Any]:
    if not items:
        return [0]
    if change is Change.SHORTER:
        return items[:-1]
    if change is Change.LONGER:
        return [*items, items[-1]]
    unlike = (n for n in range(1, len(items)) if items[n] != items[n - 1])
    if change is Change.REORDERED and (n := next(unlike, 0)):
        items[n - 1], items[n] = items[n], items[n - 1]
        return items
    index = 0 if change is Change.FIRST_UP else -1
    items[index] = corrupt(items[index], change)
    return items


def _corrupt_text(text: str, change: Change) -> str:
    """A checker may ignore what follows an answer, so a printed one never gets more tokens."""
    if not (first := re.search(r"\S+", text)):
        return text + "0"
    if change is Change.FIRST_UP:
        return text[: first.start()] + _corrupt_token(first[0], change) + text[first.end() :]
    body = text.rstrip()
    last = body.rsplit(None, 1)[-1]
    head, tail = body[: -len(last)], text[len(body) :]
    if change is Change.SHORTER and head.strip():
        return head
    if change is Change.REORDERED and head.strip():
        before = head.rsplit(None, 1)[-1]
        if before != last:
            start = head.rindex(before)
            return head[:start] + last + head[start + len(before) :] + before + tail
    return head + _corrupt_token(last, change) + tail


def _corrupt_token(token: str, change: Change) -> str:
    if re.fullmatch(r"-?[0-9]{1,1000}", token):
        return str(corrupt(int(token), change))
    if re.fullmatch(r"-?[0-9]{1,100}\.[0-9]+", token):
        number = float(token)
        return f"{number + change.value * max(abs(number), 1) / 20:f}"
    if opposite := _OPPOSITES.get(token.lower()):
        recase = str.upper if token.isupper() else str.title if token.istitle() else str.lower
        return recase(opposite)
    if len(token) > 1 and change in (Change.SHORTER, Change.REORDERED):
        return "".join(_corrupt_items(list(token), change))
    if change is Change.LONGER:
        return token + token[-1]
    if change is Change.FIRST_UP:
        return ("b" if token[0] == "a" else "a") + token[1:]
    return token[:-1] + ("b" if token[-1] == "a" else "a")
