"""Literals near a given one: its type's corners, the code's constants, and small edits."""

import ast
import contextlib
import math
import random
import re
from collections.abc import Iterable
from typing import Any

from solidcoder.core.problem import Function, Problem
from solidcoder.project.guest.looks import plain_text
from solidcoder.search.fuzzing.mutation import Mutator

ABSENT: Any = object()
_MOST_KEPT, _LONGEST_KEPT = 60, 200
_INTEGERS = (0, 1, -1, 2, 3, 7, 9, 10, 11, 12, 24, 59, 60, 99, 100, 255, 256, 999, 1000)
_FLOATS = (0.0, -0.0, 0.5, -0.5, 1.0, 1.5, 2.5, 0.1, 1e-9, 1e16, math.nan, math.inf, -math.inf)
_MARKS = " .,:;-+_/\\#%{}()[]'\"\n\t0aZé"
_UNLIKE = (
    "None",
    "None",
    "0",
    "1",
    "-1",
    "2",
    "True",
    "1.5",
    "''",
    "'a'",
    "'abc'",
    "[]",
    "[1, 2, 3]",
)
_UNLIKE += ("()", "(1, 2)", "{}", "{'a': 1}", "['a', 'b']", "lambda *given: given[0]", "len")  # type: ignore[assignment]


def value_of(given: ast.AST | str) -> Any:
    """`ABSENT` unless it is a literal."""
    with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        match node := ast.parse(given, mode="eval").body if isinstance(given, str) else given:
            case ast.Constant(value):
                return ABSENT if value is ... else value
            case ast.Call(ast.Name("float"), [ast.Constant(str(text))]):
                return float(text)
            case ast.List() | ast.Tuple() | ast.Dict() | ast.Set() | ast.UnaryOp():
                return ast.literal_eval(node)
    return ABSENT


class Literals:
    """Each method returns source."""

    def __init__(self, rng: random.Random, constants: Iterable[Any], text: str) -> None:
        self._rng, self._problem = rng, Problem(text, Function("", ""))
        self._seen: dict[type, list[Any]] = {}
        self._constants: dict[type, list[Any]] = {}
        self._mutator: Mutator | None = None
        for constant in constants:
            self._constants.setdefault(type(constant), []).append(constant)

    def add(self, value: Any) -> None:
        if value is not ABSENT and len(kept := self._seen.setdefault(type(value), [])) < _MOST_KEPT:
            kept += [value] * (value not in kept and len(self.written(value)) < _LONGEST_KEPT)

    def written(self, value: Any) -> str:
        return plain_text(value) or "None"

    def near(self, value: Any) -> str:
        return self.written(self._edited(value))

    def _edited(self, value: Any) -> Any:
        known = (*self._seen.values(), *self._constants.values())
        self._mutator = self._mutator or Mutator(self._rng, self._problem, known)
        return self._mutator.mutate([value])[0]

    def like(self, value: Any) -> str:
        """Of the same type."""
        rng, kind, way = self._rng, type(value), self._rng.random()
        pool = [*self._seen.get(kind, ()), *self._constants.get(kind, ())]
        if way < 0.15 and pool:
            return self.written(rng.choice(pool))
        if way < 0.4 or kind is bool:
            return self.near(value)
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            corners = {int: self._integer, float: self._float, str: self._text, bytes: self._bytes}
            return self.written(corners.get(kind, self._container)(value))  # type: ignore[operator]
        return self.near(value)

    def unlike(self, value: Any) -> str:
        """Of another type, which code with no annotations may well be meant to take."""
        text, kind, others = self.written(value), type(value), list[str]()
        if kind in (list, tuple, set, str):
            others = [
                f"iter({text})",
                self.written(list(value) if kind is not list else tuple(value)),
            ]
        if kind in (int, float) and abs(value) < 1e300:
            others = [self.written(self._float(float(value))), repr(str(value)), repr(int(value))]
        if kind is str:
            others += [repr(value.encode(errors="replace")), self.written(value_of(value))]
        pools = [*self._seen.values(), *self._constants.values()]
        others += [
            self.written(self._rng.choice(pool))
            for pool in self._rng.sample(pools, bool(pools))
            if pool
        ]
        return self._rng.choice([*others * 3, *self._rng.sample(_UNLIKE, 3), "None"])

    def _integer(self, value: int) -> int:
        rng, digits = self._rng, len(str(abs(value)))
        limit = rng.choice(self._constants.get(int) or _INTEGERS)
        power = 10 ** rng.choice((digits - 1, digits, digits + rng.randint(0, 3)))
        corner = rng.choice(
            (limit, limit, power, rng.choice(_INTEGERS), value + limit, -value, value % 10 + 10)
        )
        return int(corner + rng.choice((0, 0, -1, 1, -rng.randint(0, max(1, abs(corner) // 1000)))))

    def _float(self, value: float) -> float:
        rng = self._rng
        limit = rng.choice([*self._constants.get(float, ()), *self._constants.get(int, ()), 1])
        nudged = float(limit) + rng.choice((0, 0.5, -0.5, -0.001, -1e-7))
        return rng.choice(
            (
                rng.choice(_FLOATS),
                rng.choice(_FLOATS),
                nudged,
                value + 0.005,
                round(rng.uniform(-9, 99), 3),
            )
        )

    def _text(self, text: str) -> str:
        rng = self._rng
        piece = rng.choice([*self._constants.get(str, ()), *rng.sample(_MARKS, 3)])
        at = rng.choice((0, len(text), rng.randint(0, len(text))))
        tokens = [*re.finditer(r"\d+|[^\W\d]+|\W", text)]
        if (digits := [*re.finditer(r"[0-9]", text)]) and rng.random() < 0.5:
            found = rng.choice(rng.choice((digits, [*re.finditer(r"[0-9]+", text)])))
            number = rng.choice(
                ("9" * len(found[0]), "0" * len(found[0]), found[0] + "9" * rng.randint(1, 7))
            )
            other = str(rng.choice((*_INTEGERS, *self._constants.get(int, ())))).zfill(
                len(found[0])
            )
            drawn = "".join(rng.choices("0123456789", k=len(found[0])))
            return (
                text[: found.start()]
                + rng.choice((number, other, drawn, drawn))
                + text[found.end() :]
            )
        if tokens and rng.random() < 0.4:
            token = rng.choice(tokens)
            new = rng.choice(
                (piece, "", token[0].swapcase(), token[0].title(), token[0] * 2, token[0][:1])
            )
            return text[: token.start()] + new + text[token.end() :]
        other = rng.choice(self._seen.get(str) or [text])
        cased = rng.choice((text.upper(), text.lower(), text.title(), text.swapcase()))
        return rng.choice(
            (
                "",
                piece,
                cased,
                text[:at],
                text[at:],
                text[:at] + piece + text[at:],
                text + rng.choice(" ,") + other,
            )
        )

    def _bytes(self, data: bytes) -> bytes:
        return self._text(data.decode("latin-1")).encode("latin-1", "replace")

    def _container(self, value: Any) -> Any:
        items = (
            [*value.items()]
            if isinstance(value, dict)
            else sorted(value, key=repr)
            if isinstance(value, set | frozenset)
            else [*value]
        )
        at = self._rng.randint(0, len(items))
        new = [
            value_of(self.like(self._rng.choice(items))) if items else self._rng.choice((0, 1, "a"))
        ]
        new = (
            [(self._text(""), 1)]
            if isinstance(value, dict)
            else [n for n in new if n is not ABSENT]
        )
        return type(value)(
            self._rng.choice(
                ([], items[:1], items[:at], items[::-1], items[:at] + new + items[at:], items * 2)
            )
        )
