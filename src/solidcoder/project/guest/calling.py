"""The definition under test: how a case becomes a call, and a written call a case."""

import ast
import contextlib
import functools
import importlib
import inspect
import itertools
from collections.abc import AsyncIterator, Callable, Iterator, MappingView, Sequence
from dataclasses import dataclass
from typing import Any

from solidcoder.project.guest.helpers import collected
from solidcoder.project.guest.looks import CONTAINERS, SCALARS, state

RUN = "run"
MOST_YIELDED = 100_000  # of an iterator, which may have no end
Arguments = tuple[list[Any], dict[str, Any]]  # with the instance first, if there is one


@dataclass
class Site:
    """A script whose last line has one call of the subject."""

    before: list[ast.stmt]
    last: ast.stmt
    call: ast.expr
    given: list[ast.expr]
    named: dict[str, ast.expr]


class Subject:
    def __init__(self, shape: dict[str, Any], module: Any, run: Callable[..., Any] | None) -> None:
        """`shape` has the fields of `Shape`. With `run`, that is called in the subject's place."""
        *outer, name = shape["qualified"].split(".")
        if name in ("__init__", "__new__", "__post_init__") and outer:
            *outer, name = outer
        self._holder, self._name = functools.reduce(getattr, outer, module), name
        self._path, self._shape, self.run = ".".join([*outer, name]), shape, run
        self.top = {self._path.partition(".")[0]: getattr(module, self._path.partition(".")[0])}
        self._is_class = inspect.isclass(inspect.getattr_static(self._holder, name))
        self._on_instance = shape["on_instance"] and not self._is_class and not run
        self._is_property = shape["is_property"] and not run

    def arguments(self, case: Any) -> Arguments:
        if self.run:
            return [case], {}
        if type(case) is dict:
            named = dict(case)
            return [named.pop(self._shape["parameters"][0])] if self._on_instance else [], named
        if not isinstance(case, tuple):
            kind = type(case).__name__
            raise TypeError(f"a case must be a tuple of arguments, such as (x,), not {kind}")
        keywords = self._shape["keywords"]
        given = len(self._shape["parameters"]) if keywords else len(case)
        if len(case) > given + len(keywords) or len(case) < self._on_instance:
            raise TypeError(f"{self._name} does not take {len(case)} arguments")
        return [*case[:given]], dict(zip(keywords, case[given:], strict=False))

    def name_at(self, index: int) -> str:
        """For a variable that holds that argument."""
        names = [*self._shape["parameters"], *self._shape["keywords"]]
        if self._on_instance and not index:
            return str(self._holder.__name__)
        return "case" if self.run else str(names[index]) if index < len(names) else "value"

    def call(self, case: Any) -> Any:
        given, named = self.arguments(case)
        if self.run:
            return self.run(case)
        if self._on_instance and isinstance(given[0], self._holder):
            member = getattr(given[0], self._name)
            return member if self._is_property else member(*given[1:], **named)
        return self._function()(*given, **named)

    def _function(self) -> Any:
        found = getattr(self._holder, self._name)
        return getattr(found, "fget", None) or found.func if self._is_property else found

    def check_arguments(self, case: Any) -> None:
        """Raises TypeError for a case that is no call of it."""
        given, named = self.arguments(case)
        try:
            inspect.signature(self.run or self._function()).bind(*given, **named)
        except TypeError as error:
            raise TypeError(f"{self._name} does not take these arguments: {error}") from None
        except ValueError:  # it has no signature
            pass

    def text(self, case: Any, write: Callable[[str, Any], str]) -> str:
        """`write` is given each argument, after a name for it."""
        given, named = self.arguments(case)
        texts = [write(self.name_at(index), value) for index, value in enumerate(given)]
        keywords = ", ".join(f"{name!r}: {write(name, value)}" for name, value in named.items())
        texts += [f"**{{{keywords}}}"] * bool(named)
        if self._on_instance and isinstance(given[0], self._holder):
            member = f"({texts[0]}).{self._name}"
            return member if self._is_property else f"{member}({', '.join(texts[1:])})"
        return f"{RUN if self.run else self._path}({', '.join(texts)})"

    def site(self, script: str) -> Site:
        *before, last = ast.parse(script).body
        sites = [site for node in ast.walk(last) if (site := self._site(before, last, node))]
        if len(sites) != 1:
            raise TypeError(f"it is not one call of {RUN if self.run else self._path}")
        return sites[0]

    def _site(self, before: list[ast.stmt], last: ast.stmt, node: ast.AST) -> Site | None:
        name = RUN if self.run else self._name
        if self._is_property and isinstance(node, ast.Attribute) and node.attr == name:
            return Site(before, last, node, [node.value], {})
        if not isinstance(node, ast.Call):
            return None
        on = getattr(node.func, "value", None)
        if name != (getattr(node.func, "attr", None) if on else getattr(node.func, "id", None)):
            return None
        is_bound = on and self._on_instance and ast.unparse(on) != self._path.rpartition(".")[0]
        named = {keyword.arg or "": keyword.value for keyword in node.keywords}
        return Site(before, last, node, [on, *node.args] if on and is_bound else node.args, named)

    def case_of(self, given: list[Any], named: dict[str, Any], models: Sequence[Any]) -> Any:
        """A call as a case, in the form of the `models`, which the harness made."""
        if self.run:
            return given[0]
        bound = inspect.signature(self._function()).bind(*given, **named)
        names = [*self._shape["parameters"], *self._shape["keywords"]]
        if models and all(type(model) is dict for model in models):
            if len(given) > len(self._shape["parameters"]):
                raise TypeError("a case has no place for these arguments")
            return dict(zip(names, given, strict=False)) | named
        if named.keys() - set(names):
            return self.case_of(given, named, [{}])
        needed = max([len(given), *(names.index(name) + 1 for name in named)])
        bound.apply_defaults()
        case = (*bound.args, *(bound.kwargs[name] for name in self._shape["keywords"]))
        lengths = (len(model) for model in models if isinstance(model, tuple))
        return case[: min((length for length in lengths if length >= needed), default=needed)]

    def settled(self, result: Any) -> tuple[Any, str]:
        """Awaited and drained; and the Python that does so, with `{}` for the call."""
        if type(result) in SCALARS or type(result) in CONTAINERS:
            return result, "{}"
        return (result, "{}") if self._is_class and not self.run else settled(result)

    @contextlib.contextmanager
    def answering(self, case: Any, answer: Any, harness: dict[str, Any]) -> Iterator[None]:
        """As a program that gives this answer would be, for a `check` that asks it again."""
        if self._is_class and not self.run:
            yield
            return
        real = self.run or self._function()
        wanted = state(self.arguments(case))

        def stand_in(*given: Any, **named: Any) -> Any:
            if state(([*given], named)) != wanted:
                return real(*given, **named)
            return _later(answer) if inspect.iscoroutinefunction(real) else answer

        names = [name for name, value in harness.items() if value is real]
        harness.update(dict.fromkeys(names, stand_in))
        before = inspect.getattr_static(self._holder, self._name)
        if not self.run:
            kind: Any = (
                property if self._is_property else None if self._on_instance else staticmethod
            )
            is_bare = not kind or inspect.ismodule(self._holder)
            setattr(self._holder, self._name, stand_in if is_bare else kind(stand_in))
        try:
            yield
        finally:
            harness.update(dict.fromkeys(names, real))
            setattr(self._holder, self._name, before)


async def _later(value: Any) -> Any:
    return value


def awaited(result: Any) -> Any:
    if not inspect.iscoroutine(result):
        return result
    return importlib.import_module("asyncio").run(result)


def settled(result: Any) -> tuple[Any, str]:
    form = "{}"
    if isinstance(result, AsyncIterator):
        result, form = collected(result), "collected({})"
    if inspect.iscoroutine(result):
        result, form = awaited(result), f"asyncio.run({form})"
    if not isinstance(result, Iterator | MappingView):
        return result, form
    items = [*itertools.islice(result, MOST_YIELDED)]  # type: ignore[arg-type]
    form = f"itertools.islice({form}, {MOST_YIELDED})" if len(items) == MOST_YIELDED else form
    return items, f"list({form})"


def form_of(result: Any) -> str:
    """What `settled` would say of a result that then raises."""
    if isinstance(result, AsyncIterator):
        return "asyncio.run(collected({}))"
    return "asyncio.run({})" if inspect.iscoroutine(result) else "list({})"
