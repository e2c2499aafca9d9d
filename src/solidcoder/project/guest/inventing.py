"""What a project's callables take, with sample arguments from their annotations and defaults.

The samples are source text, since both trees must build them.
"""

import ast
import contextlib
import enum
import functools
import inspect
import random
import re
import sys
import types
import typing
from collections import abc
from collections.abc import Callable, Iterator
from typing import Any

from solidcoder.project import scripts
from solidcoder.project.guest import ducks
from solidcoder.project.guest.expressions import Names
from solidcoder.project.guest.importing import Home
from solidcoder.project.guest.looks import Unwritable
from solidcoder.project.guest.messages import Member, Parameter

_SAMPLES, _DEEPEST, _MOST_MEMBERS = 10, 3, 120
_FLOATS = ("0.0", "1.5", "-2.25", "0.1", "100.0", "float('nan')", "float('inf')", "3")
_ANYTHING = ("0", "1", "2", "'a'", "'b'", "None", "1.5", "(1, 2)")
_BY_TYPE = {
    "builtins.int": ("0", "1", "2", "3", "-1", "5", "10", "100", "1000"),
    "builtins.float": _FLOATS,
    "builtins.str": ("''", "'a'", "'abc'", "'Hello, World'", "'a b'", "'12'", "' x '", "'a,b'"),
    "builtins.bool": ("True", "False"),
    "builtins.bytes": ("b''", "b'a'", "b'abc\\x00\\xff'"),
    "builtins.NoneType": ("None",),
    "builtins.complex": ("0j", "(1+2j)"),
    "builtins.object": _ANYTHING,
    "decimal.Decimal": tuple(f"decimal.Decimal('{n}')" for n in ("0", "1.50", "-2.345", "100")),
    "fractions.Fraction": ("fractions.Fraction(1, 3)", "fractions.Fraction(-4, 2)"),
    "datetime.date": ("datetime.date(2024, 2, 29)", "datetime.date(2021, 12, 31)"),
    "datetime.time": ("datetime.time(0, 0)", "datetime.time(23, 59, 59)"),
    "datetime.timedelta": tuple(f"datetime.timedelta({n})" for n in ("0", "1, 3600", "-1", "400")),
    "datetime.datetime": (
        "datetime.datetime(2024, 2, 29, 12, 30)",
        "datetime.datetime(2021, 12, 31, 23, 59, tzinfo=datetime.timezone.utc)",
    ),
    "uuid.UUID": ("uuid.UUID(int=1)",),
    "re.Pattern": ("re.compile('a+')",),
    "pathlib.Path": ("pathlib.Path('a/b.txt')", "pathlib.Path('c')"),
    "numpy.ndarray": ("numpy.array([1.0, 2.5, -3.0])", "numpy.array([[1, 2], [3, 4]])"),
    "pandas.Series": ("pandas.Series([1.0, 0.0, -2.5], index=[5, 7, 9])",),
    "pandas.DataFrame": ("pandas.DataFrame({'a': [1, 0, 2], 'b': [0.5, 1.5, -1.0]})",),
}
_FUNCTIONS = (
    "lambda *given: given[0]",
    "lambda *given: given[-1]",
    "lambda *given: given[len(given) // 2]",
    "lambda *_: True",
    "lambda *_: 0",
    "lambda *given: len(str(given))",
)
_ERRORS = ("ValueError", "KeyError", "IndexError", "OSError")
_OPERATIONS = {"__call__", "__getitem__", "__setitem__", "__delitem__", "__contains__", "__len__"}
_OPERATIONS |= {"__eq__", "__hash__", "__lt__", "__add__", "__or__", "__and__", "__reversed__"}
_OPERATIONS |= {
    "__iter__",
    "__next__",
    "__sub__",
    "__mul__",
    "__truediv__",
    "__le__",
    "__gt__",
    "__ge__",
}


class Inventor:
    def __init__(self, home: Home, names: Names) -> None:
        self._home, self._names, self._rng = home, names, random.Random(0)
        self._known: dict[object, tuple[list[Parameter], bool]] = {}

    def entry(self, module: Any, qualified: str) -> Iterator[Member]:
        """The call that begins a use of it: its own, or else its class's."""
        first, _, rest = qualified.partition(".")
        top = getattr(module, first)
        is_alias = getattr(top, "__name__", None) != first
        path = (
            not is_alias and self._names.name_of(top)
        ) or f"{self._names.name_of(module)}.{first}"
        for base in (
            top.__mro__[1:-3] if inspect.isclass(top) and issubclass(top, Exception) else ()
        ):
            if base.__name__[0] != "_" and (
                name := self._names.name_of(base)
            ):  # `except` goes by it
                yield Member("", f"issubclass({path}, {name})", is_property=True)
        if not callable(top):
            yield Member("", path, is_property=True)
            return
        members = (item for base in getattr(top, "__mro__", ()) for item in vars(base).items())
        for name, member in members:
            is_maker = isinstance(member, classmethod) and name[0] != "_"
            if (name == rest or is_maker) and isinstance(member, staticmethod | classmethod):
                yield from self._member("", f"{path}.{name}", getattr(top, name))
        yield from self._member("", path, top)

    def members(
        self, script: str, names: dict[str, Any], variables: dict[str, Any]
    ) -> list[Member]:
        found: list[Member] = []
        for node in ast.walk(ast.parse(script)):
            if isinstance(node, ast.Call) and _is_path(node.func):
                with contextlib.suppress(Exception):
                    function = eval(text := ast.unparse(node.func), names)
                    if self._is_own(function) and scripts.reads(node.func)[0] not in variables:
                        found += self._member("", text, function)
        for variable, value in variables.items():
            if inspect.isroutine(value) or isinstance(value, functools.partial):
                found += self._member(variable, "__call__", value)
            elif inspect.isgenerator(value) and ducks.takes_what_is_sent(value):
                sent = Parameter("value", samples=[*_ANYTHING])
                found += [Member(variable, "__next__"), Member(variable, "send", [sent])]
            elif self._home.defines(type(value)):
                found += [*self._of_object(variable, value)][:_MOST_MEMBERS]
            if isinstance(value, contextlib.AbstractContextManager):
                error = Parameter("error", is_typed=True, samples=[*_ERRORS])
                found += [Member(variable, "__enter__"), Member(variable, "__exit__", [error])]
        return found

    def _is_own(self, function: Any) -> bool:
        module = sys.modules.get(getattr(function, "__module__", ""))
        return self._home.owns(str(getattr(module, "__file__", "")))

    def _of_object(self, variable: str, value: Any) -> Iterator[Member]:
        for name in dir(kind := type(value)):
            member = inspect.getattr_static(kind, name, None)
            is_own = inspect.isfunction(member) and self._is_own(member)
            is_operator = name.endswith("__") and is_own and not _is_machinery(name)
            if name[0] == "_" and name not in _OPERATIONS and not is_operator:
                continue
            if isinstance(member, property | functools.cached_property):
                yield Member(variable, name, is_property=True)
                if setter := getattr(member, "fset", None):
                    yield from self._member(variable, f"{name}=", types.MethodType(setter, value))
            elif inspect.isfunction(member) or (name[0] != "_" and callable(member)):
                with contextlib.suppress(Exception):
                    yield from self._member(variable, name, getattr(value, name))

    def _member(self, owner: str, name: str, function: Any) -> Iterator[Member]:
        key = getattr(function, "__func__", function), inspect.ismethod(function)
        with contextlib.suppress(Exception):
            if key not in self._known:
                self._rng.seed(0)
                self._known[key] = self._parameters(function, 0)
            parameters, takes_more = self._known[key]
            yield Member(owner, name, parameters, False, takes_more, self._heirs(function))

    def _heirs(self, kind: Any) -> list[str]:
        found = type.__subclasses__(kind) if inspect.isclass(kind) else []
        for heir in found:
            found += [each for each in type.__subclasses__(heir) if each not in found]
        names = (self._names.name_of(heir) for heir in found if self._home.defines(heir))
        return sorted(n for n in names if n and not re.search(r"\.(_|test)", n))[:_SAMPLES]

    def _parameters(self, function: Any, depth: int) -> tuple[list[Parameter], bool]:
        found, takes_more = [], False
        for each in inspect.signature(function).parameters.values():
            takes_more |= each.kind is each.VAR_POSITIONAL
            is_required = each.default is each.empty
            if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) or (
                each.name[0] == "_" and not is_required
            ):
                continue
            kind = _resolved(each.annotation, function)
            samples = self._some(
                functools.partial(self._sample, kind, depth), _SAMPLES if not depth else 2
            )
            is_typed = bool(samples) and not _is_open(kind)
            if not samples and not is_required and each.default is not None:
                samples = self._some(functools.partial(self._like, each.default), 4)
            if kind is each.empty:
                for guess in ducks.types_for(each.name, function, _BY_TYPE):
                    samples += self._some(functools.partial(self._sample, guess, depth + 1), 3)
            positions = each.kind is not each.KEYWORD_ONLY, each.kind is not each.POSITIONAL_ONLY
            found.append(Parameter(each.name, is_required, *positions, is_typed, samples))
        return found, takes_more

    def _some(self, make: Callable[[], str], tries: int) -> list[str]:
        found = []
        for _ in range(tries):
            with contextlib.suppress(Exception):
                found.append(make())
        return [*dict.fromkeys(found)]

    def _like(self, default: Any) -> str:
        if callable(default):
            return self._rng.choice(_FUNCTIONS)
        return (
            self._sample(type(default), 1)
            if self._rng.random() < 0.6
            else self._names.expression(default)
        )

    def _sample(self, kind: Any, depth: int) -> str:
        """Raises Unwritable."""
        choose, origin, parts = (
            self._rng.choice,
            typing.get_origin(kind) or kind,
            typing.get_args(kind),
        )
        if kind is inspect.Parameter.empty or depth > _DEEPEST + 2:
            raise Unwritable
        if kind is None or kind is Any:
            return "None" if kind is None else choose(_ANYTHING)
        if origin is typing.Literal:
            return self._names.expression(choose(parts))
        if origin in (typing.Union, types.UnionType, typing.Annotated):
            return self._sample(parts[0] if origin is typing.Annotated else choose(parts), depth)
        if isinstance(kind, typing.TypeVar):
            bounds = [*kind.__constraints__, *filter(None, [kind.__bound__])]
            return self._sample(choose(bounds or [int, int, str]), depth)
        if inner := getattr(kind, "__supertype__", None) or getattr(kind, "__value__", None):
            return self._sample(inner, depth)
        if origin is abc.Callable:
            return choose(_FUNCTIONS)
        if not inspect.isclass(origin):
            raise Unwritable
        if known := _BY_TYPE.get(f"{origin.__module__.partition('.')[0]}.{origin.__name__}"):
            return choose(known)
        if issubclass(origin, enum.Enum):
            return self._names.expression(choose([*origin]))
        if typing.is_typeddict(origin):
            fields = typing.get_type_hints(origin).items()
            return f"{{{', '.join(f'{k!r}: {self._sample(v, depth + 1)}' for k, v in fields)}}}"
        if self._home.defines(origin):
            return self._instance(origin, depth)
        return self._container(origin, parts, depth)

    def _instance(self, kind: type, depth: int) -> str:
        if depth > _DEEPEST or inspect.isabstract(kind) or not (name := self._names.name_of(kind)):
            raise Unwritable
        wanted = [
            p
            for p in self._parameters(kind, depth + 1)[0]
            if p.is_required or (p.is_typed and self._rng.random() < 0.4)
        ]
        texts = [self._rng.choice(each.samples or _ANYTHING[:5]) for each in wanted]
        given = (
            t if p.is_required and p.by_position else f"{p.name}={t}"
            for p, t in zip(wanted, texts, strict=True)
        )
        return f"{name}({', '.join(given)})"

    def _container(self, origin: type, parts: tuple[Any, ...], depth: int) -> str:
        def some(kind: Any) -> list[str]:
            return [self._sample(kind, depth + 1) for _ in range(self._rng.choice((0, 1, 2, 3, 4)))]

        first, last = (parts or (int,))[0], (parts or (int,))[-1]
        if origin is tuple:
            items = (
                [self._sample(p, depth + 1) for p in parts]
                if parts and last is not ...
                else some(first)
            )
            return f"({''.join(f'{item}, ' for item in items)})"
        if issubclass(dict, origin) and issubclass(origin, abc.Mapping):
            keys = dict.fromkeys(some(first if parts else str))
            return f"{{{', '.join(f'{key}: {self._sample(last, depth + 1)}' for key in keys)}}}"
        forms = [form for maker, form in _FORMS if issubclass(maker, origin)]
        if not forms or origin.__module__ not in ("builtins", "collections.abc"):
            raise Unwritable
        return self._rng.choice(forms[:1] * 3 + forms).format(f"[{', '.join(some(first))}]")


_FORMS: tuple[tuple[Any, str], ...] = (
    (list, "{}"),
    (set, "set({})"),
    (frozenset, "frozenset({})"),
    (type(iter([])), "iter({})"),
)


def _resolved(annotation: Any, function: Any) -> Any:
    """A name that is imported only for a type checker is looked for among the loaded modules."""
    if not isinstance(annotation, str) and not typing.get_args(annotation):
        return annotation
    module = sys.modules.get(getattr(inspect.unwrap(function), "__module__", ""))
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    names = {**vars(typing), **vars(abc), **vars(module or typing)}
    for _ in range(5):
        try:
            return typing.get_type_hints(holder, names)["it"]
        except NameError as error:
            package = getattr(module, "__name__", "").partition(".")[0]
            homes = (
                m
                for n, m in [*sys.modules.items()]
                if n.partition(".")[0] in (package, "datetime", "decimal")
            )
            missing = str(error.name)
            names[missing] = next(
                (vars(m)[missing] for m in homes if missing in vars(m)),
                sys.modules.get(missing, Any),
            )
        except Exception:
            break
    return inspect.Parameter.empty


def _is_open(kind: Any) -> bool:
    return kind in (Any, object) or isinstance(kind, typing.TypeVar) or Any in typing.get_args(kind)


def _is_path(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and _is_path(node.value))


def _is_machinery(name: str) -> bool:
    words = (
        "init",
        "new",
        "state",
        "reduce",
        "attr",
        "del__",
        "class",
        "args",
        "dir",
        "sizeof",
        "set",
    )
    return any(word in name for word in (*words, "enter", "exit", "deepcopy", "get__", "missing"))
