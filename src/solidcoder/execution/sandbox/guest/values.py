"""Python values as tagged JSON.

Only plain data crosses between processes, and it is rebuilt from built-in types. An object's own
`__eq__` therefore never takes part in a verdict.
"""

import contextlib
import numbers
from collections import Counter, deque
from collections.abc import Callable, Iterator, MappingView
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol

_PLAIN = {type(None), bool, float, str}
_SMALL_INT = 1 << 256  # larger ones go as hex, which unlike decimal is read in linear time
_MOST_EQUAL_HASHES = 1000


class Opaque:
    """Stands for an object that is not plain data. It equals nothing."""

    def __init__(self, text: str, truth: bool) -> None:
        self.text, self.truth = text, truth

    def __repr__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return self.truth


class Yielded(Iterator[Any]):
    """Stands for an iterator or a dictionary's view."""

    def __init__(self, items: list[Any]) -> None:
        self.items, self._rest = items, iter(items)

    def __next__(self) -> Any:
        return next(self._rest)

    def __repr__(self) -> str:
        return f"<an iterator or a view of {self.items!r}>"


class Objects(Protocol):
    def expression(self, value: Any) -> str: ...

    def build(self, expression: str) -> Any: ...


OBJECTS: list[Objects | None] = [None]  # set in a process that carries arrays
_EXACT = {list, dict, tuple, set, frozenset, deque, complex, bytes, range, Fraction, Decimal}


def is_plain(value: Any) -> bool:
    """Would it cross with its type, and so with all its methods?"""
    if type(value) is dict:
        return all(map(is_plain, value.items()))
    if type(value) in (list, tuple, set, frozenset, deque):
        return all(map(is_plain, value))
    return type(value) in (*_PLAIN, int, complex, bytes, range, Fraction, Decimal)


def encode(value: Any) -> Any:
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is int:
        return value if -_SMALL_INT < value < _SMALL_INT else {"int": hex(value)}
    if OBJECTS[0] and kind not in _EXACT and kind is not Yielded:
        with contextlib.suppress(TypeError):
            return {"object": OBJECTS[0].expression(value)}
    if isinstance(value, list):
        return _encode_all(value)
    if isinstance(value, dict):
        return {"dict": [_encode_all(value.keys()), _encode_all(value.values())]}
    for container in (tuple, set, frozenset, deque):
        if isinstance(value, container):
            return {container.__name__: _encode_all(value)}
    return _encode_rare(value)


def _encode_all(values: Any) -> list[Any]:
    items = list(values)
    kinds = set(map(type, items))
    if kinds <= _PLAIN or (kinds == {int} and max(map(abs, items)) < _SMALL_INT):
        return items
    return [encode(item) for item in items]


def _encode_rare(value: Any) -> Any:
    if isinstance(value, str):
        return str.__str__(value)
    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        return encode(value.item()) if value.dtype.char not in "gG" else float(value)
    if isinstance(value, numbers.Integral):
        return encode(int(value))
    if isinstance(value, float):
        return float(value)
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    if isinstance(value, bytes | bytearray):
        return {"bytes": value.hex()}
    if isinstance(value, Fraction):
        return {"fraction": _encode_all([value.numerator, value.denominator])}
    if isinstance(value, Decimal):
        return {"decimal": str(value)}
    if isinstance(value, range):
        return {"range": _encode_all([value.start, value.stop, value.step])}
    if isinstance(value, Iterator | MappingView):
        return {"iterator": _encode_all(value)}
    try:
        truth = bool(value)
    except (TypeError, ValueError):  # such as an array, which is neither true nor false
        truth = False
    return {"opaque": [repr(value)[:200], truth]}


def decode(data: Any) -> Any:
    """Rebuild a value. Malformed data raises ValueError."""
    try:
        return _decode(data)
    except (TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise ValueError("not an encoded value") from error


def _decode(data: Any) -> Any:
    if type(data) is list:
        return _decode_all(data)
    if type(data) is dict:
        ((tag, body),) = data.items()
        return _BUILDERS[tag](body)
    return data


def _decode_all(items: list[Any]) -> list[Any]:
    if {list, dict}.isdisjoint(map(type, items)):
        return list(items)
    return [_decode(item) for item in items]


def _decode_keys(items: list[Any]) -> list[Any]:
    keys = _decode_all(items)
    # Keys chosen to collide would keep the process that builds the table busy for hours.
    if (
        len(keys) > _MOST_EQUAL_HASHES
        and max(Counter(map(hash, keys)).values()) > _MOST_EQUAL_HASHES
    ):
        raise ValueError("too many keys with one hash")
    return keys


_BUILDERS: dict[str, Callable[[Any], Any]] = {
    "int": lambda body: int(body, 16),
    "tuple": lambda body: tuple(_decode_all(body)),
    "deque": lambda body: deque(_decode_all(body)),
    "set": lambda body: set(_decode_keys(body)),
    "frozenset": lambda body: frozenset(_decode_keys(body)),
    "dict": lambda body: dict(zip(_decode_keys(body[0]), _decode_all(body[1]), strict=True)),
    "complex": lambda body: complex(*body),
    "bytes": bytes.fromhex,
    "fraction": lambda body: Fraction(*map(int.__index__, _decode_all(body))),
    "decimal": lambda body: Decimal(str(body).lower().replace("snan", "nan")),  # sNaN raises in ==
    "range": lambda body: range(*_decode_all(body)),
    "iterator": lambda body: Yielded(_decode_all(body)),
    "object": lambda body: OBJECTS[0].build(body) if OBJECTS[0] else Opaque("an array", False),
    "opaque": lambda body: Opaque(str(body[0]), bool(body[1])),
}


def overwrite(original: object, changed: Any) -> None:
    """Give the caller's own argument the contents that a function left in its copy."""
    if isinstance(original, list) and isinstance(changed, list):
        original[:] = changed
    elif isinstance(original, dict | set) and isinstance(changed, type(original)):
        original.clear()
        original.update(changed)
