"""What can be seen of a value, as plain data that two processes can compare.

A look is a type's name, a text, and parts. Each part's key is the Python that reads it, with `{}`
for the value, so that a difference can be written as an assertion. A plain value has no parts.
"""

import contextlib
import enum
import functools
import hashlib
import inspect
import itertools
import math
import re
import sys
import types
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Iterator, Mapping, Set
from typing import Any

from solidcoder.project.guest.messages import Look

SCALARS = {type(None), bool, int, float, complex, str, bytes}
CONTAINERS = (list, tuple, dict, set, frozenset)
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}")
RAISES, REFUSES, HANGS, DIES = "!raises", "!refuses", "!hangs", "!dies"  # in place of a type
PLAIN = "="  # before the type of a value whose text is its literal
ROOT = "<the project>"
MOST_ITEMS = 1000
ITEMS = f"list(itertools.islice({{}}, {MOST_ITEMS}))"
_DIGEST = "hashlib.sha256(repr({}).encode()).hexdigest()"
_ARRAY_VIEWS = (
    *("{}.shape", "{}.columns.tolist()", "{}.index.tolist()", "{}.name"),
    *("numpy.asarray({}).tolist()", "str({}.dtype)", "[*map(str, {}.dtypes)]", "[*{}.index.names]"),
)
_LONGEST_WHOLE, _LONGEST_TEXT, _MOST_LOOKS, _DEEPEST = 300, 10_000, 5000, 12
_LAZY = "\0"  # in a state: it has an iterator, which does not show what is to come
_PRIVATE_FIELD = re.compile(r"\b_\w+=")


class Looker:
    """Sees what a caller can. Private state is left to show in what it later does."""

    def __init__(
        self, is_own: Callable[[type], bool], failure: Callable[[Exception], Look], root: str
    ) -> None:
        self._is_own, self._failure = functools.cache(is_own), failure
        # Each tree has another, and both share an environment that may lie in one.
        self._root = re.compile(rf"{re.escape(root)}(?![^'\"]*-packages)")
        self._inside: list[int] = []
        self._room = 0
        self.is_cut = False
        self.is_brief = (
            False  # then an object is only a digest of what it holds, where that will do
        )

    def look(self, value: Any) -> Look:
        self._inside, self._room = [], _MOST_LOOKS
        return self._look(value)

    def _look(self, value: Any) -> Look:
        kind, text = type(value), plain_text(value)
        if text is not None and len(text) <= (_LONGEST_TEXT if kind in SCALARS else _LONGEST_WHOLE):
            text = self._root.sub(ROOT, text) if "/" in text else text
            return PLAIN + kind.__name__, ADDRESS.sub("", text) if "0x" in text else text, {}
        if self.is_brief and _LAZY not in (held := text or state(value)):
            public = [name for name in attributes(value) if name[0] != "_"]
            return "digest", str(hash((held, *public))), {}
        self._room -= 1
        if id(value) in self._inside:
            return "cycle", "...", {}
        if self._room < 0 or len(self._inside) > _DEEPEST:
            self.is_cut = True
            return "cut", "...", {}
        self._inside.append(id(value))
        name, views = self._views(value, text)
        parts = {}
        for view, read in views:
            try:
                parts[view] = self._look(read())
            except Exception as error:
                parts[view] = self._failure(error)
        self._inside.pop()
        return name, "", parts

    def _views(self, value: Any, text: str | None) -> tuple[str, list[tuple[str, Any]]]:
        kind: Any = type(value)
        name = "" if kind.__name__[0] == "_" else kind.__name__  # a private class may be renamed

        def through(*views: str) -> list[tuple[str, Any]]:
            return [(view, functools.partial(_reader(view), value)) for view in views]

        if kind in (*CONTAINERS, str, bytes, int):
            is_steady = text and not self._root.search(text) and not isinstance(value, Set)
            whole = through(_DIGEST) if is_steady else []
            self.is_cut |= not is_steady and kind in SCALARS
            if kind in (list, tuple):
                items = enumerate(value[:MOST_ITEMS])
                self.is_cut |= len(value) > MOST_ITEMS and not text
                parts = [(f"{{}}[{n}]", functools.partial(_itself, item)) for n, item in items]
                return name, through("len({})") + parts + whole
            if kind is dict:
                return name, through("list({}.items())")
            return name, through("sorted({}, key=repr)") if isinstance(value, Set) else whole
        if isinstance(value, enum.Enum):
            return name, through("{}.name", "{}.value")
        if inspect.isclass(value) or inspect.ismodule(value):
            return name, through("{}.__name__")
        if inspect.isroutine(value) or isinstance(value, functools.partial):
            return "function", []
        if isinstance(value, AsyncIterator | Coroutine | types.CodeType | types.FrameType):
            return "machinery", []
        if is_array(value):
            has = (v for v in _ARRAY_VIEWS if "asarray" in v or _can_read(v, value))
            return name, through(*has)
        if isinstance(value, Iterator) and not hasattr(value, "fileno"):
            return "iterator", through(ITEMS)
        views = []
        if isinstance(value, Mapping):
            views.append("list({}.items())")
        elif isinstance(value, Collection) and not isinstance(value, str | range):
            views.append("sorted({}, key=repr)" if isinstance(value, Set) else ITEMS)
        views += ["{}.getvalue()"] * hasattr(kind, "getvalue")
        public = [*attributes(value), *_properties(kind, self._is_own)]
        views += [f"{{}}.{name}" for name in public if name[0] != "_" and name.isidentifier()]
        for method, view in (("__repr__", "repr({})"), ("__str__", "str({})")):
            if getattr(kind, method) is not getattr(object, method) and _is_steady(view, value):
                views.append(view)
        return name, through(*dict.fromkeys(views))


def _itself(value: Any) -> Any:
    return value


@functools.lru_cache(maxsize=1024)
def _reader(view: str) -> Any:
    names = {"itertools": itertools, "hashlib": hashlib, "numpy": sys.modules.get("numpy")}
    return eval(f"lambda it: {view.format('it')}", names)


def _can_read(view: str, value: Any) -> bool:
    with contextlib.suppress(Exception):
        return _reader(view)(value) is not NotImplemented
    return False


def _is_steady(view: str, value: Any) -> bool:
    """A text with an address or a private name in it says nothing about behaviour."""
    with contextlib.suppress(Exception):
        text = _reader(view)(value)
        return not (ADDRESS.search(text) or _PRIVATE_FIELD.search(text))
    return True


def is_array(value: Any) -> bool:
    library = type(value).__module__.partition(".")[0]
    return library in ("numpy", "pandas") and hasattr(type(value), "shape")


@functools.cache
def _properties(kind: Any, is_own: Callable[[type], bool]) -> list[str]:
    members = (item for base in kind.__mro__ if is_own(base) for item in vars(base).items())
    return [name for name, it in members if isinstance(it, property | functools.cached_property)]


@functools.cache
def _slots(kind: Any) -> list[str]:
    members = (item for base in kind.__mro__ for item in vars(base).items())
    return [name for name, it in members if inspect.ismemberdescriptor(it) and name[-2:] != "__"]


def attributes(value: Any) -> dict[str, Any]:
    """All that it stores, read without running its code."""
    held: dict[str, Any] = {}
    kind: Any = type(value)
    for name in (*_slots(kind), "__dict__"):
        with contextlib.suppress(AttributeError):
            found = object.__getattribute__(value, name)
            held |= {str(k): v for k, v in found.items()} if name == "__dict__" else {name: found}
    return held


class Unwritable(Exception):
    pass


def literal(value: Any, other: Callable[[Any], str]) -> str:
    """A scalar or a container as source, with sets in order. `other` writes each of its parts."""
    kind = type(value)
    if kind is float and not math.isfinite(value):
        return f"float('{value}')"
    if kind in SCALARS:
        return hex(value) if kind is int and value.bit_length() > 10_000 else repr(value)
    if kind is dict:
        return f"{{{', '.join(f'{other(k)}: {other(v)}' for k, v in value.items())}}}"
    if kind not in CONTAINERS:
        raise Unwritable
    items = [*map(other, value)]
    if kind in (list, tuple):
        text = ", ".join(items)
        return f"[{text}]" if kind is list else f"({text}{',' * (len(items) == 1)})"
    text = f"{{{', '.join(sorted(items))}}}" if items else ""
    return text if kind is set and items else f"{kind.__name__}({text})"


def _plain(value: Any) -> str:
    return literal(value, _plain)


def plain_text(value: Any) -> str | None:
    """None if any part of it is an object."""
    try:
        return _plain(value)
    except (Unwritable, RecursionError):
        return None


def state(value: Any) -> str:
    """All that it holds, private or not, without the attributes' names."""
    try:
        return _state(value, {})
    except RecursionError:
        return f"deep{_LAZY}"


def _state(value: Any, seen: dict[int, int]) -> str:
    kind = type(value)
    if kind in SCALARS:
        return hex(value) if kind is int else repr(value)
    if issubclass(kind, type | type(inspect) | type(state) | type(len) | enum.Enum):
        return str(value) if issubclass(kind, enum.Enum) else str(value.__name__)
    if is_array(value):
        views = (view for view in _ARRAY_VIEWS if _can_read(view, value))
        return repr([kind.__name__, *(_reader(view)(value) for view in views)])
    if kind not in (tuple, frozenset):
        held = [*attributes(value).values()]
        is_container = issubclass(kind, dict | list | set | deque | Iterator)
        if not held and not is_container:
            with contextlib.suppress(Exception):
                return ADDRESS.sub("", repr(value))
        if id(value) in seen:
            return f"again {seen[id(value)]}"
        seen[id(value)] = len(seen)
    else:
        held = []
    base = next(
        (b for b in (dict, list, tuple, set, frozenset, deque) if issubclass(kind, b)), None
    )
    if base is dict:  # an OrderedDict keeps its order elsewhere
        keys = [*value] if kind.__name__ == "OrderedDict" else [*dict.keys(value)]
        held += [part for key in keys for part in (key, dict.__getitem__(value, key))]
    elif base:
        held += base.__iter__(value)
    elif inspect.isgenerator(value) and value.gi_frame:
        held += value.gi_frame.f_locals.values()
    elif isinstance(value, Iterator) and kind.__module__ == "builtins":
        with contextlib.suppress(Exception):
            held += value.__reduce__()[1:]
    if base in (set, frozenset):
        return f"{kind.__name__}({','.join(sorted(_state(part, dict(seen)) for part in held))})"
    mark = _LAZY * issubclass(kind, Iterator)
    return f"{kind.__name__}{mark}({','.join(_state(part, seen) for part in held)})"
