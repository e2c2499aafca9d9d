"""Values as Python source, and the names that such source may use."""

import builtins
import contextlib
import dataclasses
import enum
import importlib
import inspect
import math
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from solidcoder.execution.sandbox.guest.tape import replaying
from solidcoder.project.guest.helpers import collected, rebuilt
from solidcoder.project.guest.looks import (
    ADDRESS,
    CONTAINERS,
    SCALARS,
    Unwritable,
    attributes,
    literal,
    plain_text,
    state,
)

KNOWN = {"inf": math.inf, "nan": math.nan, "deque": deque, "Decimal": Decimal, "Fraction": Fraction}
KNOWN |= {"rebuilt": rebuilt, "collected": collected, "replaying": replaying}
_DOTTED = re.compile(r"(?<![\w.'\"])([A-Za-z_][\w.]*)\.\w+")
_QUOTED = "'[^']*'|\"[^\"]*\""
_LONGEST_SHOWN = 4000


class Names:
    """The later namespaces win."""

    def __init__(self, *namespaces: dict[str, Any]) -> None:
        self.values = dict(KNOWN)
        for namespace in namespaces:
            self.values |= namespace
        self._tried: set[str] = set()
        self._has_own = bool(namespaces)
        self._known_names: dict[int, tuple[Any, str | None]] = {}
        self.is_foreign: Callable[[str], bool] = lambda module: False  # then nothing of it is named
        named = [*vars(builtins).items(), *(self.values.items() if namespaces else ())]
        usable = (n for n in named if self.values.get(n[0], n[1]) is n[1] and n[0][:2] != "__")
        # Of an object's names, its own is best.
        ranked = sorted(usable, key=lambda n: _own_name(n[1]) == n[0])
        self._by_identity = {id(value): name for name, value in ranked}

    def for_code(self, code: str) -> dict[str, Any]:
        """With each module that the code names, as `datetime.date(...)` names one."""
        for dotted in set(_DOTTED.findall(code)) - self._tried:
            self._tried.add(dotted)
            top, *rest = dotted.split(".")
            known = self.values.get(top, getattr(builtins, top, None))
            is_set_here = re.search(rf"(?m)^{top} =|lambda[^:]*\b{top}\b", code)
            if (
                known is None or (_own_name(known) == top and inspect.ismodule(known))
            ) and not is_set_here:
                with contextlib.suppress(ImportError, ValueError):
                    self.values[top] = importlib.import_module(top)
                    for end in range(len(rest)):
                        importlib.import_module(".".join([top, *rest[: end + 1]]))
        return dict(self.values)

    def modules_in(self, code: str) -> list[str]:
        self.for_code(code)
        found = set()
        for dotted in _DOTTED.findall(re.sub(_QUOTED, "", code)):
            parts, is_set_here = (
                dotted.split("."),
                re.search(rf"(?m)^{dotted.partition('.')[0]} =", code),
            )
            names = (".".join(parts[:end]) for end in range(len(parts), 0, -1))
            if inspect.ismodule(self.values.get(parts[0])) and not is_set_here:
                found.add(next((name for name in names if name in sys.modules), parts[0]))
        return sorted(name for name in found if not any(o.startswith(f"{name}.") for o in found))

    def name_of(self, value: Any) -> str | None:
        if isinstance(value, enum.Enum) and value.name in type(value).__members__:
            return (kind := self.name_of(type(value))) and f"{kind}.{value.name}"
        if name := self._by_identity.get(id(value)):
            return name
        if not (inspect.ismodule(value) or inspect.isclass(value) or _is_named_routine(value)):
            return None
        if id(value) not in self._known_names:
            self._known_names[id(value)] = value, self._path_to(value)
        return self._known_names[id(value)][1]

    def _path_to(self, value: Any) -> str | None:
        if inspect.ismodule(value):
            name = value.__name__
            found = self._verified(value, name, f"{name}.__name__")
            return None if self.is_foreign(name) else found or f"importlib.import_module({name!r})"
        name = getattr(value, "__qualname__", "")
        module = str(getattr(value, "__module__", "")).replace("_operator", "operator")
        if self.is_foreign(module) or "<" in name:
            return None
        parts = module.split(".")
        paths = [".".join([*parts[:end], name]) for end in range(len(parts) + 1)]
        paths = paths[name.partition(".")[0] in KNOWN and not self._has_own :]
        paths.append(f"importlib.import_module({module!r}).{name}")
        return next(filter(None, (self._verified(value, path, path) for path in paths)), None)

    def _verified(self, value: Any, path: str, naming: str) -> str | None:
        with contextlib.suppress(Exception):
            return path if eval(path, self.for_code(naming)) is value else None
        return None

    def expression(self, value: Any, other: Callable[[Any], str] | None = None) -> str:
        """By the value alone. Raises Unwritable unless it builds the same again."""
        if type(value) in SCALARS or type(value) in CONTAINERS:
            return literal(value, other or self.expression)
        if name := self.name_of(value):
            return name
        with contextlib.suppress(Exception):
            wanted = state(value)
            for guess in self._guesses(value):
                with contextlib.suppress(Exception):
                    if state(eval(guess, self.for_code(guess))) == wanted:
                        return guess
        raise Unwritable

    def _guesses(self, value: Any) -> Iterator[str]:
        kind, write = type(value), self.expression
        name, library = self.name_of(kind), kind.__module__.partition(".")[0]
        if library == "numpy" and hasattr(value, "tolist"):
            maker = "numpy.array" if kind.__name__ == "ndarray" else name
            yield f"{maker}({write(value.tolist())})"
            yield f"{maker}({write(value.tolist())}, {str(value.dtype)!r})"
        if library == "pandas" and hasattr(value, "to_numpy"):
            is_frame = hasattr(value, "columns")
            given = [write(value.to_dict("list") if is_frame else value.tolist())]
            given += [f"name={write(value.name)}"] if not is_frame and value.name else []
            yield f"{name}({', '.join(given)})"
            given += [f"index={write(value.index.tolist())}"] if hasattr(value, "index") else []
            yield f"{name}({', '.join(given)})"
            types = value.dtypes.astype(str).to_dict() if is_frame else str(value.dtype)
            yield f"{name}({', '.join(given)}).astype({types!r})"
        if isinstance(value, Iterator):
            with contextlib.suppress(Exception):
                yield f"iter({write(rest_of(value))})"
        if dataclasses.is_dataclass(kind):
            fields = [field.name for field in dataclasses.fields(kind) if field.init]
            yield f"{name}({', '.join(f'{n}={write(getattr(value, n))}' for n in fields)})"
        shown = repr(value).removeprefix("<").removesuffix(">")
        if found := re.fullmatch(r"([\w.]+)(\(.*\))", shown, re.DOTALL):
            yield from (f"{name}{found[2]}", shown)
        if not ADDRESS.search(str(value)):
            yield f"{name}({str(value)!r})"
        for base in CONTAINERS:
            if isinstance(value, base):
                yield f"{name}({write(base(value))})"

    def shown(self, value: Any, depth: int = 0) -> str:
        """For a person: what builds it, or else what it holds."""
        if (text := plain_text(value)) is not None:
            return text
        if depth > 6:
            return "..."
        try:
            kind = type(value)
            with contextlib.suppress(Unwritable):
                is_repr_enough = kind.__module__.partition(".")[0] not in ("numpy", "pandas")
                if kind in CONTAINERS or kind in SCALARS:
                    return literal(value, lambda part: self.shown(part, depth + 1))
                if not is_repr_enough or kind.__repr__ is object.__repr__:  # type: ignore[comparison-overlap]
                    return self.expression(value)
            if kind.__repr__ is not object.__repr__:  # type: ignore[comparison-overlap]
                return ADDRESS.sub("", repr(value))[:_LONGEST_SHOWN]
            held = (f"{k}={self.shown(v, depth + 1)}" for k, v in attributes(value).items())
            return f"<{kind.__name__} {', '.join(held)}>"[:_LONGEST_SHOWN]
        except Exception:
            return f"<a {type(value).__name__}>"


def _is_named_routine(value: Any) -> bool:
    """A decorator's object counts, such as a cache; a bound method does not."""
    owner = getattr(value, "__self__", None) if inspect.isroutine(value) else None
    is_bound = owner is not None and not inspect.ismodule(owner)
    return not is_bound and (inspect.isroutine(value) or "__wrapped__" in attributes(value))


def rest_of(iterator: Any) -> Any:
    """Of one over a sequence, without using it up."""
    _, (items,), *done = iterator.__reduce__()
    return items[done[0] :] if done else items


def _own_name(value: Any) -> str | None:
    """Only of what surely has one: a lazy object would be woken by the question."""
    has_one = issubclass(type(value), (type, type(inspect), type(_own_name), type(len)))
    return value.__name__ if has_one else None
