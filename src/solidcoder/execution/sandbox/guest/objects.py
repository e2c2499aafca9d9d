"""A project's objects cross between processes as the Python expressions that build them.

Only confined processes evaluate these. To the worker they are text, which is also what a person
reads in a counterexample and what its pytest file runs.
"""

import ast
import builtins
import contextlib
import dataclasses
import dis
import enum
import functools
import importlib
import inspect
import itertools
import linecache
import pickle
import re
from collections import deque
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from types import CodeType, FunctionType
from typing import Any

_DOTTED = re.compile(r"(?<![\w.'\"])([A-Za-z_][\w.]*)\.\w+")
_MOST_ITEMS = 100_000
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, Decimal, Fraction)


def rebuilt(kind, /, **state):  # type: ignore[no-untyped-def]
    """An object with these attributes, made without its constructor."""
    made = object.__new__(kind)
    for name, value in state.items():
        object.__setattr__(made, name, value)
    return made


_NAMES = {"inf": float("inf"), "nan": float("nan"), "deque": deque, "rebuilt": rebuilt}
_NAMES |= {"Decimal": Decimal, "Fraction": Fraction}


class Objects:
    def __init__(self, names: dict[str, Any]) -> None:
        """`names` are the module's own, which an expression may use."""
        self._names = _NAMES | names
        self._namespace, self._tried = dict(self._names), set[str]()
        self._by_identity = {id(value): name for name, value in reversed(self._names.items())}

    def namespace_for(self, code: str) -> dict[str, Any]:
        """With each module that the code names, as `datetime.date(...)` names one."""
        for dotted in set(_DOTTED.findall(code)) - self._tried:
            self._tried.add(dotted)
            parts = dotted.split(".")
            if parts[0] not in self._names and not hasattr(builtins, parts[0]):
                with contextlib.suppress(ImportError, ValueError):
                    self._namespace[parts[0]] = importlib.import_module(parts[0])
                    for end in range(2, len(parts) + 1):
                        importlib.import_module(".".join(parts[:end]))
        return self._namespace

    def build(self, expression: str) -> Any:
        return eval(_compiled(expression), self.namespace_for(expression))

    def expression(self, value: Any) -> str:
        """Raises TypeError for an object that none can build."""
        kind: Any = type(value)
        if kind in _PLAIN:
            return repr(value)
        if kind is dict:
            pairs = (f"{self.expression(k)}: {self.expression(v)}" for k, v in value.items())
            return f"{{{', '.join(pairs)}}}"
        if kind in (list, tuple, set, frozenset):
            return self._collection(value)
        if isinstance(value, enum.Enum):
            is_named = value.name in kind.__members__  # flags that are combined are not
            member = f".{value.name}" if is_named else f"({self.expression(value.value)})"
            return self._name_of(kind) + member
        if fields := _plain_fields(kind):
            given = (f"{name}={self.expression(getattr(value, name))}" for name in fields)
            return f"{self._name_of(kind)}({', '.join(given)})"
        if (name := self._by_identity.get(id(value))) and (kind is object or callable(value)):
            return name
        if inspect.isclass(value) or inspect.isroutine(value):
            return self._routine(value)
        if isinstance(value, Iterator):
            return f"iter({self._collection(list(itertools.islice(value, _MOST_ITEMS)))})"
        for guess in self._guesses(value):
            with contextlib.suppress(Exception):
                if _is_copy(self.build(guess), value):
                    return guess
        with contextlib.suppress(TypeError, RecursionError):  # it is native, or it has a cycle
            return self._by_state(value)
        try:
            return f"pickle.loads({pickle.dumps(value, 4)!r})"
        except Exception:
            raise TypeError(f"no expression builds this {kind.__name__}") from None

    def _collection(self, value: Any) -> str:
        items = [*map(self.expression, value)]
        text = ", ".join(items if isinstance(value, list | tuple) else sorted(items))
        if isinstance(value, list | tuple):
            return f"[{text}]" if isinstance(value, list) else f"({text}{',' * (len(items) == 1)})"
        return f"{type(value).__name__}([{text}])"

    def _name_of(self, value: Any) -> str:
        module, name = value.__module__, value.__qualname__
        first = self._names.get(name.partition(".")[0])
        if module == "builtins" or getattr(first, "__module__", None) == module:
            return str(name)
        if module == "harness" or "<" in name:
            raise TypeError(f"{name} is the harness's own; use the project's types, or a lambda")
        return f"{module}.{name}"

    def _guesses(self, value: Any) -> Iterator[str]:
        kind = type(value)
        with contextlib.suppress(Exception):
            if kind.__module__ == "numpy" and hasattr(value, "tolist"):
                yield f"numpy.array({self.expression(value.tolist())}, {str(value.dtype)!r})"
            name, shown = self._name_of(kind), repr(value).removeprefix("<").removesuffix(">")
            if found := re.fullmatch(r"([\w.]+)(\(.*\))", shown, re.DOTALL):
                yield from (name + found[2], shown, f"{kind.__module__}.{shown}")
            if " at 0x" not in str(value):
                yield f"{name}({str(value)!r})"
            for base in (dict, list, tuple, set):
                if isinstance(value, base):
                    yield f"{name}({self.expression(base(value))})"

    def _by_state(self, value: Any) -> str:
        kind: Any = type(value)
        object.__new__(kind)
        if kind is object:
            raise TypeError
        state = {name: getattr(value, name) for name in _slots(kind) if hasattr(value, name)}
        state |= getattr(value, "__dict__", {})
        fields = (f", {name}={self.expression(item)}" for name, item in state.items())
        return f"rebuilt({self._name_of(kind)}{''.join(fields)})"

    def _routine(self, value: Any) -> str:
        if isinstance(value, FunctionType) and (source := _lambda_source(value.__code__)):
            used = inspect.getclosurevars(value)
            outer = {**used.nonlocals, **used.globals}
            names = [name for name, item in outer.items() if not inspect.ismodule(item)]
            if not names:
                return source
            given = ", ".join(self.expression(outer[name]) for name in names)
            return f"(lambda {', '.join(names)}: {source})({given})"
        if (owner := getattr(value, "__objclass__", None)) is not None:  # such as `str.lower`
            return f"{self._name_of(owner)}.{value.__name__}"
        owner = getattr(value, "__self__", None)
        if owner is not None and not inspect.ismodule(owner):
            return f"({self.expression(owner)}).{value.__name__}"
        return self._name_of(value).replace("_operator.", "operator.")


@functools.lru_cache(maxsize=4096)
def _compiled(expression: str) -> CodeType:
    """Under a name of its own, so that a lambda's source can be found again."""
    file = f"<{hash(expression)}>"
    if "lambda" in expression:
        linecache.cache[file] = (0, None, [expression], file)
    return compile(expression, file, "eval")


@functools.cache
def _plain_fields(kind: type) -> list[str]:
    """Of a dataclass whose constructor only stores them."""
    if not dataclasses.is_dataclass(kind) or hasattr(kind, "__post_init__"):
        return []
    names = [field.name for field in dataclasses.fields(kind)]
    code = getattr(kind.__init__, "__code__", None)
    is_generated = code and code.co_filename == "<string>"
    return names if is_generated and names == list(inspect.signature(kind).parameters) else []


@functools.cache
def _slots(kind: type) -> list[str]:
    return [name for name, _ in inspect.getmembers(kind, inspect.ismemberdescriptor)]


def _is_copy(copy: Any, value: Any) -> bool:
    if type(copy) is not type(value):
        return False
    if (copy == value) is True:
        return repr(copy) == repr(value)
    return pickle.dumps(copy) == pickle.dumps(value)


@functools.cache
def _lambda_source(code: CodeType) -> str | None:
    """Of several on its line, the one that compiles to the same."""
    if code.co_name != "<lambda>":
        return None
    for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            source = ast.unparse(node)
            outer = compile(f"lambda {', '.join(code.co_freevars)}: {source}", "", "eval")
            if (
                _instructions(_inner(_inner(outer))) == _instructions(code)
                and not node.args.defaults
            ):
                return source
    return None


def _inner(code: CodeType) -> CodeType:
    return next(constant for constant in code.co_consts if isinstance(constant, CodeType))


def _instructions(code: CodeType) -> object:
    """Without its lines, and without how a call is laid out, which depends on the module."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "PUSH_NULL"]
    return [
        _instructions(s.argval) if isinstance(s.argval, CodeType) else (s.opname[:5], _operand(s))
        for s in steps
    ]


def _operand(step: dis.Instruction) -> str:
    return "" if "JUMP" in step.opname or "CALL" in step.opname else repr(step.argval)
