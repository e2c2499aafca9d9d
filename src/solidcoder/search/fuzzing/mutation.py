"""Small random changes to known cases. They know no constraint, so `valid` must vouch for them."""

import contextlib
import math
import random
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from solidcoder.core.problem import Problem

_INTEGER = re.compile(r"-?\d{1,30}")
_POWER = re.compile(r"\b(2|10) ?(?:\^|\*\*) ?\{?(\d\d?)\b")
_NUMBER = re.compile(r"(?<![\w.])\d{1,30}(?:\.\d{1,20})?(?:e-?\d{1,2})?(?![\d.])")
_TEXT = re.compile(r"""(['"])((?:(?!\1).){0,30})\1""")
_REMARKS = re.compile(
    r'''"""[\s\S]*?"""|(?P<text>"[^"\n]*"|'[^'\n]*')|#.*|(?<=[;{}]) *//.*|/\*[\s\S]*?\*/'''
)
_MOST_AIMS, _LONGEST_AIMED = 60, 200
_QUOTED = re.compile(r"""['"`]([^'"`\n]{1,12})['"`]""")


def constants_in(code: str) -> tuple[Any, ...]:
    """Of a program in any language, without those that nearly all have."""
    code = _REMARKS.sub(lambda found: found["text"] or "", code)
    numbers = [float(t) if t.strip(string.digits) else int(t) for t in _NUMBER.findall(code)]
    numbers += [int(a) ** int(b) for a, b in _POWER.findall(code)]
    texts = [text for _, text in _TEXT.findall(code) if text.strip() and "\\" not in text]
    found = (each for each in (*numbers, *texts) if each not in (0, 1, 2, "__main__", math.inf))
    return tuple(dict.fromkeys(found))[:_MOST_AIMS]


class Mutator:
    """Its material is what the statement and the known cases hold, and the `aims`."""

    def __init__(
        self, rng: random.Random, problem: Problem, cases: Iterable[Any], aims: Sequence[Any] = ()
    ) -> None:
        """`aims` are a program's constants, which are often put in or taken as a length."""
        self._rng, self._is_function, self._aims = rng, bool(problem.function), aims
        parts = [leaf for case in cases for leaf in leaves(case)]
        self._texts = [leaf for leaf in parts if isinstance(leaf, str) and leaf] or ["a"]
        if not self._is_function:
            words = (word for text in self._texts for word in text.split())
            self._texts = [word for word in words if not _is_number(word)] or ["a"]
        self._quoted = _QUOTED.findall(problem.statement)
        self._numbers = [int(text) for text in _INTEGER.findall(problem.statement)]
        self._numbers += [int(a) ** int(b) for a, b in _POWER.findall(problem.statement)]
        self._numbers += [0, 1]

    def mutate(self, case: Any) -> Any:
        for _ in range(self._rng.choice((1, 1, 2, 3))):
            case = self._arguments(case) if self._is_function else self._stdin(case)
        return case

    def _arguments(self, arguments: list[Any]) -> list[Any]:
        if not arguments:
            return arguments
        changed, index = list(arguments), self._rng.randrange(len(arguments))
        twins = [other for other in arguments if type(other) is type(changed[index])]
        if len(twins) > 1 and self._rng.random() < 0.15:
            changed[index] = self._rng.choice(twins)
        else:
            changed[index] = self._value(changed[index])
        return changed

    def _value(self, value: Any) -> Any:
        match value:
            case bool():
                return not value
            case int():
                return self._integer(value)
            case float():
                return self._float(value)
            case str():
                return self._text(value)
            case list():
                return self._items(value)
            case tuple():  # usually a record, whose length is fixed
                return tuple(self._arguments(list(value)))
            case dict() | set():
                pairs = list(value.items()) if isinstance(value, dict) else sorted(value, key=repr)
                with contextlib.suppress(TypeError):
                    return type(value)(self._items(pairs))
        return value

    def _aim(self, chance: float, *kinds: type) -> Any:
        fitting = [aim for aim in self._aims if type(aim) in kinds]
        return self._rng.choice(fitting) if fitting and self._rng.random() < chance else None

    def _resized(self, items: Any) -> Any:
        """To about the length of an aim, now and then."""
        if not (items and (length := self._aim(0.15, int)) and length <= _LONGEST_AIMED):
            return None
        return (items * (length + 1))[: length + self._rng.choice((-1, 0, 1))]

    def _integer(self, value: int) -> int:
        rng = self._rng
        step = rng.choice((-1, 0, 1))
        if aim := self._aim(0.6, int, float):
            return int(aim) * rng.choice((1, 1, 1, -1, 2, value or 1)) + step
        return rng.choice(
            (
                value + rng.choice((-2, -1, 1, 2)),
                value + rng.randint(-10, 10),
                rng.choice(self._numbers) + step,
                rng.choice((0, 1, -1, -value)),
                rng.choice((value * 2, value // 2, value * 10, value // 10)) + step,
                rng.choice((2, 10)) ** rng.randint(1, 6) + step,
                value * value + step if abs(value) < 10**9 else value - 1,
            )
        )

    def _float(self, value: float) -> float:
        if not math.isfinite(value):
            return 0.0
        rng = self._rng
        if aim := self._aim(0.6, int, float):
            return float(aim) * rng.choice((1, 1, -1)) + rng.choice((0, 0, -0.01, 0.01))
        near = value + rng.choice((-1, -0.5, -0.25, 0.25, 0.5, 1))
        return rng.choice((near, near, -value, value * 2, value / 2, float(round(value)), 0.0))

    def _text(self, text: str) -> str:
        rng = self._rng
        if resized := self._resized(text):
            return str(resized)
        start = rng.choice((0, len(text), rng.randint(0, len(text)), rng.randint(0, len(text))))
        end = min(len(text), start + rng.choice((0, 1, 1, 2, 5)))
        donor = rng.choice(self._texts)
        cut = rng.randrange(len(donor))
        piece = rng.choice(
            (
                "",
                donor[cut],
                donor[cut : cut + rng.randint(2, 8)],
                text[start:end] * rng.choice((2, 3)),
                text[start:end].swapcase(),
                rng.choice(text or donor),
                rng.choice(self._quoted or donor),
            )
        )
        if aim := self._aim(0.5, str):
            piece = rng.choice((aim, rng.choice(aim)))
        return text[:start] + piece + text[end:]

    def _items(self, given: list[Any]) -> list[Any]:
        if not given or (resized := self._resized(given)):
            return given and resized
        rng, items = self._rng, list(given)
        here, there = rng.randrange(len(items)), rng.randrange(len(items))
        match rng.randrange(9):
            case 0:
                del items[here]
            case 1:
                items.insert(there, items[here])
            case 2:
                items.insert(rng.randint(0, len(items)), self._value(items[here]))
            case 3:
                items[here], items[there] = items[there], items[here]
            case 4:
                items[here] = items[there]
            case 5:
                with contextlib.suppress(TypeError):
                    items.sort(reverse=rng.random() < 0.5)
            case 6:
                items += items[:: rng.choice((1, -1))][:20]
            case _:
                items[here] = self._value(items[here])
        return items

    def _stdin(self, text: str) -> str:
        """`valid` seldom looks at line breaks, so a count changes only with what it counts."""
        lines = [line.split(" ") for line in text.splitlines()]
        if not lines:
            return text
        row = self._rng.randrange(len(lines))
        tokens = lines[row]
        column = self._rng.randrange(len(tokens))
        word = tokens[column]
        is_a_list = all(map(_is_number, tokens)) and not _holds_counts(lines, row)
        if is_a_list and self._rng.random() < 0.25:
            items = self._items(list(map(int, tokens)))
            if _recount(lines, row, len(tokens), len(items)):
                lines[row] = list(map(str, items))
        elif _is_a_count(lines, row, column):
            pass
        elif _is_number(word):
            copies = len(tokens) > 1 and self._rng.random() < 0.25
            tokens[column] = self._rng.choice(tokens) if copies else str(self._integer(int(word)))
        elif (new := self._text(word)).split() == [new] and (
            len(lines) == 1 or _recount(lines, row, len(word), len(new))
        ):
            tokens[column] = new
        return "".join(" ".join(line) + "\n" for line in lines)


def _is_number(word: str) -> bool:
    return bool(_INTEGER.fullmatch(word)) and str(int(word)) == word and len(word) < 20


def _lengths(line: list[str]) -> set[int]:
    return {len(line), len(line[0])}


def _recount(lines: list[list[str]], row: int, old: int, new: int) -> bool:
    """Change the earlier token that gives this line's length. False unless just one can be it."""
    if old == new or not new:
        return bool(new)
    places = [(r, n) for r in range(row) for n, word in enumerate(lines[r]) if word == str(old)]
    if len(places) != 1 or sum(old in _lengths(line) for line in lines[1:]) != 1:
        return False
    above, column = places[0]
    if _may_count_lines(lines, above, old):
        return False
    lines[above][column] = str(new)
    return True


def _holds_counts(lines: list[list[str]], row: int) -> bool:
    return len(lines[row]) < 8 and any(_is_a_count(lines, row, n) for n in range(len(lines[row])))


def _is_a_count(lines: list[list[str]], row: int, column: int) -> bool:
    """Could it be the length of a later line, of the rest of its own, or a number of lines?"""
    own, later = lines[row], lines[row + 1 :]
    counts = {length for line in later[:50] for length in _lengths(line)}
    if column == 0 and len(own) > 2:
        counts.add(len(own) - 1)
    number = int(own[column]) if _is_number(own[column]) else -1
    return number in counts or _may_count_lines(lines, row, number)


def _may_count_lines(lines: list[list[str]], row: int, number: int) -> bool:
    """All those below it; or, from the first line or one of its own, some of them."""
    below, heads_them = len(lines) - 1 - row, row == 0 or len(lines[row]) == 1
    return below > 0 and (number == below or (heads_them and 0 <= number <= below + 1))


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple | set | dict):
        items = value.items() if isinstance(value, dict) else value
        for item in sorted(items, key=repr) if isinstance(value, set) else items:
            yield from leaves(item)
    else:
        yield value
