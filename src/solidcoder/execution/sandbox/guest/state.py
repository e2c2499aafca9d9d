"""Does a program carry anything from one call to the next, such as a cache or a table?"""

import decimal
import gc
import os
import sys
from collections.abc import Callable
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

_MOST_REFERENCES = 200_000  # a program that holds more is taken to keep state
_PYTHONS_OWN = ("__slotnames__", "_abc_impl", "__annotations__")  # caches that change no result


def watch(modules: list[ModuleType]) -> Callable[[], bool]:
    """Look now at all that the program's own modules hold. The result says if it has changed."""
    before, settings = _held(modules), _settings()

    def has_changed() -> bool:
        now = _held(modules)
        if before is None or now is None or settings != _settings():
            return True
        return list(map(id, now)) != list(map(id, before))

    return has_changed


def _settings() -> list[object]:
    """What a call can set for the whole process."""
    digits = getattr(sys, "get_int_max_str_digits", int)()
    context = decimal.getcontext()
    return [sys.getrecursionlimit(), digits, context.prec, context.rounding, dict(os.environ)]


def _held(modules: list[ModuleType]) -> list[Any] | None:
    own = {module.__name__ for module in modules}
    held: list[Any] = [
        value for module in modules for name, value in vars(module).items() if name[-2:] != "__"
    ]
    seen = {id(vars(module)) for module in modules}
    for value in held:  # it grows on the way
        if id(value) not in seen:
            seen.add(id(value))
            held += _parts(value, own)
        if len(held) > _MOST_REFERENCES:
            return None
    return held


def _parts(value: Any, own: set[str]) -> list[Any]:
    kind = type(value)
    if kind is FunctionType:  # another's decorator keeps its cache in a closure
        return [value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)]
    if issubclass(kind, type):
        members = vars(value).items() if vars(value).get("__module__") in own else ()
        return [member for name, member in members if name not in _PYTHONS_OWN]
    if issubclass(kind, ModuleType | CodeType | BuiltinFunctionType):
        return []
    if kind.__module__ in ("logging", "typing"):
        return []
    if kind is bytearray or hasattr(kind, "tobytes"):  # an array's items are no objects
        return [sys.intern(str(hash(bytes(value) if kind is bytearray else value.tobytes())))]
    return gc.get_referents(value)
