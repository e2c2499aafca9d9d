"""What sets a case apart, seen from outside: its bounds, sizes, ties and order, and its answer."""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from solidcoder.search.fuzzing.mutation import leaves
from solidcoder.search.suites.choosing import Family

Row = list[Any]  # the numbers and the words of a line, or of an argument

_ROWS, _SCALARS, _SHORT_ROW, _LONGEST_ROW = 4, 6, 4, 1000
_COMMON = 0.05  # of the cases share an answer, such as YES or -1, that is a class of its own
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,40})(\.\d{1,40})?")


def families(inputs: Sequence[Any], outputs: Sequence[Any], *, is_text: bool) -> list[Family]:
    """The inputs' traits, their bounds, and the outputs' traits."""
    given = [_lines(case) if is_text else _arguments(case) for case in inputs]
    answers = [_lines(output) if is_text else _arguments([output]) for output in outputs]
    times = Counter(keys := [*map(repr, answers)])
    classes = [key if times[key] >= _COMMON * len(keys) else "" for key in keys]
    # A corner is worth a test with each kind of answer: a program may be right by luck on one.
    shapes = [{(c, t) for t in _traits(rows)} for c, rows in zip(classes, given, strict=True)]
    results = [
        {kind, *_traits(answer), *_echoes(rows, answer)}
        for kind, rows, answer in zip(classes, given, answers, strict=True)
    ]
    return [shapes, _bounds(given, answers), results]


def _lines(text: str) -> list[Row]:
    lines = text.strip().split("\n", _ROWS - 1)
    return [[*map(_atom, line.split(None, _LONGEST_ROW)[:_LONGEST_ROW])] for line in lines]


def _atom(word: str) -> object:
    if not (number := _NUMBER.fullmatch(word)):
        return word
    return float(word) if number[1] else int(word)


def _arguments(arguments: list[Any]) -> list[Row]:
    return [[*itertools.islice(map(_plain, leaves(value)), _LONGEST_ROW)] for value in arguments]


def _plain(leaf: Any) -> Any:
    is_number = type(leaf) is int or (type(leaf) is float and math.isfinite(leaf))
    return leaf if is_number else str(leaf)


def _scalars(rows: list[Row]) -> list[Any]:
    """The first few values, which are mostly parameters."""
    short = itertools.takewhile(lambda row: len(row) <= _SHORT_ROW, rows[1:])
    return [*itertools.chain(*rows[:1], *short)][:_SCALARS]


def _traits(rows: list[Row]) -> Iterator[Hashable]:
    scalars = _scalars(rows)
    for place, value in enumerate(scalars):
        facts = _of_word(value) if isinstance(value, str) else _of_number(value)
        yield from (("value", place, fact) for fact in facts)
    numbers = [(n, value) for n, value in enumerate(scalars) if not isinstance(value, str)]
    for (m, a), (n, b) in itertools.combinations(numbers, 2):
        yield "order", m, n, (a > b) - (a < b), a in (b - 1, b + 1)
    for place, row in enumerate(rows):
        yield from (("row", place, fact) for fact in _of_sequence(row))
        if values := [value for value in row if not isinstance(value, str)]:
            yield "signs", place, min(values) < 0, 0 in values, max(values) > 0
            yield "least", place, _scale(min(values))
            yield "greatest", place, _scale(max(values))


def _of_number(value: float) -> list[Hashable]:
    return [_scale(value), ("odd", value % 2 == 1), ("whole", value % 1 == 0)]


def _of_word(word: str) -> list[Hashable]:
    def kinds(text: str) -> frozenset[str]:
        return frozenset(
            "a" if c.islower() else "A" if c.isupper() else "1" if c in "123456789" else c
            for c in set(text)
        )

    ends = [("first", kinds(word[:1])), ("last", kinds(word[-1:]))]
    return [*_of_sequence(word[:_LONGEST_ROW]), ("holds", kinds(word)), *ends]


def _of_sequence(items: Sequence[Any]) -> Iterator[Hashable]:
    yield "length", _scale(len(items))
    if len(items) > 1:
        distinct = len(set(items))
        yield "distinct", "all" if distinct == len(items) else min(distinct, 3)
        yield "ends", items[0] == items[1], items[-1] == items[-2], items[0] == items[-1]
        yield "mirrored", items == items[::-1]
        if len({isinstance(item, str) for item in items}) == 1:
            ordered = sorted(items)
            yield "sorted", ordered == [*items], ordered[::-1] == [*items]


def _scale(value: float) -> tuple[bool, int]:
    """0, 1 and 2 stand alone; then the steps grow, and part at 32 and 64 bits."""
    size = abs(int(value))
    steps = (1, 2, 3, 10, 100, 10**4, 10**7, 2**31, 2**53, 2**63)
    return value < 0, sum(size >= step for step in steps)


def _echoes(rows: list[Row], answer: list[Row]) -> Iterator[Hashable]:
    """An answer that is just a part of the input is often a special case."""
    for first in _scalars(answer)[:1]:
        yield from (("echo", n) for n, value in enumerate(_scalars(rows)) if value == first)


def _bounds(given: list[list[Row]], answers: list[list[Row]]) -> Family:
    """Where a case has the least or the greatest value, or size, of all."""
    measures = defaultdict[Hashable, dict[int, float]](dict)
    for index, sides in enumerate(zip(given, answers, strict=True)):
        for side, rows in enumerate(sides):
            measures[side][index] = sum(len(str(value)) for row in rows for value in row)
            for place, value in enumerate(_scalars(rows)):
                measures[side, place][index] = len(value) if isinstance(value, str) else value
    found: list[set[Hashable]] = [set() for _ in given]
    for name, values in measures.items():
        for end in {min(values.values()), max(values.values())}:
            for index in (index for index, value in values.items() if value == end):
                found[index].add((name, end))
    return found
