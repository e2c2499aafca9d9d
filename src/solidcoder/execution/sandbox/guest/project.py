"""Import a module of the user's project, with other text in the place of its file's."""

import ast
import builtins
import functools
import importlib
import importlib.machinery
import importlib.util
import inspect
import itertools
import os
import random
import site
import sys
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

from solidcoder.execution.sandbox.guest import loading, objects, values

_ENTERED = "__entered__"
_MOST_ITEMS = 100_000  # of an iterator, which may have no end


class Project:
    """`project` has the fields of `ProjectFunction`. Making one takes over the process."""

    def __init__(self, project: dict[str, Any], source: str) -> None:
        self._project, self._source = project, source
        self.name: str = project["qualified"].rpartition(".")[2]
        self._on_entry: Callable[[], None] | None = None
        os.environ["HOME"] = os.environ["TMPDIR"] = os.getcwd()
        sys.dont_write_bytecode = True
        sys.path[:0] = project["imports_from"]
        for folder in project["packages"]:
            site.addsitedir(folder)
        # freezegun reads every name of every module, and ours would import what cannot be read.
        vars(sys.modules["solidcoder"]).pop("__dir__", None)
        sys.modules.pop(project["module"], None)
        sys.meta_path.insert(0, self)
        loading.SHOWN_AS[loading.PROGRAM_FILE] = os.path.relpath(project["file"], project["root"])

    def watch_entry(self, callback: Callable[[], None]) -> None:
        """Before the import: have the function call this whenever it begins."""
        self._on_entry = callback
        setattr(builtins, _ENTERED, callback)

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        if name != self._project["module"]:
            # The folder above a project that is itself a package cannot be listed.
            start = f"{self._project['imports_from'][0]}/{name}/__init__.py"
            if name == self._project["module"].partition(".")[0] and os.path.isfile(start):
                return importlib.util.spec_from_file_location(name, start)
            return None
        loader = importlib.machinery.SourceFileLoader(name, self._project["file"])
        loader.get_code = lambda _: self._code()  # type: ignore[assignment, method-assign]
        return importlib.util.spec_from_file_location(name, loader.path, loader=loader)

    def _code(self) -> CodeType:
        code = loading.compile_source(self._source, loading.PROGRAM_FILE)
        if not self._on_entry:
            return code
        scope: Any = ast.parse(self._source)
        tree = scope
        for name in self._project["qualified"].split("."):
            named = [node for node in scope.body if getattr(node, "name", None) == name]
            scope = named[0 if self._project["is_property"] else -1]
        probe = ast.Expr(ast.Call(ast.Name(_ENTERED, ast.Load()), [], []))
        scope.body.insert(bool(ast.get_docstring(scope)), ast.copy_location(probe, scope))
        return compile(ast.fix_missing_locations(tree), loading.PROGRAM_FILE, "exec", 0, True)

    def load(self) -> Callable[..., Any]:
        """The function, taking a case's arguments. From now on objects cross as expressions."""
        module = importlib.import_module(self._project["module"])
        self.objects = values.OBJECTS[0] = objects.Objects(vars(module))
        found = functools.reduce(getattr, self._project["qualified"].split("."), module)
        if self._project["is_property"]:
            found = getattr(found, "fget", None) or found.func
        self._function: Any = found
        return self._call

    def _call(self, *case: Any) -> Any:
        positional, named = self._split(case)
        random.seed(0)  # so that two revisions draw alike
        result = self._function(*positional, **named)
        if isinstance(result, Iterator):
            return values.Yielded(list(itertools.islice(result, _MOST_ITEMS)))
        return result

    def checked(self, *case: Any) -> tuple[Any, ...]:
        """The case as it is. Raises TypeError unless the function takes so many arguments."""
        positional, named = self._split(case)
        if len(positional) + len(named) < len(case):
            raise TypeError
        self._signature.bind(*positional, **named)
        return case

    def _split(self, case: tuple[Any, ...]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        given = self._project["positional"] if self._project["keywords"] else len(case)
        return case[:given], dict(zip(self._project["keywords"], case[given:], strict=False))

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self._function)

    def case_of(self, lengths: set[int], *positional: Any, **named: Any) -> tuple[Any, ...]:
        """A call as a case, with defaults added up to the nearest of the harness's lengths."""
        bound = self._signature.bind(*positional, **named)
        given = set(bound.arguments)
        bound.apply_defaults()
        names = list(bound.signature.parameters)[: len(bound.args)] + list(
            self._project["keywords"]
        )
        if named.keys() - names:
            raise TypeError("a case has no place for these keywords")
        case = (*bound.args, *(bound.kwargs[name] for name in self._project["keywords"]))
        needed = max([len(positional), *(n + 1 for n, name in enumerate(names) if name in given)])
        return case[: min(length for length in lengths if length >= needed)]

    def evaluate(self, code: str, stand_in: Callable[..., Any] | None = None) -> Any:
        """An example's value. Calls of the function on its last line go to the stand-in."""
        *setup, last = ast.parse(code, "example").body
        if not isinstance(last, ast.Expr):
            raise SyntaxError("the example's last line is not an expression")
        namespace = dict(self.objects.namespace_for(code))
        exec(compile(ast.Module(setup, []), "example", "exec"), namespace)
        tree: Any = ast.Expression(last.value)
        if stand_in:
            namespace["_stand_in"] = functools.partial(self._received, stand_in)
            tree = _Redirect(self.name, self._project["is_property"]).visit(tree)
        return eval(compile(ast.fix_missing_locations(tree), "example", "eval"), namespace)

    def _received(self, stand_in: Callable[..., Any], on: Any, /, *given: Any, **named: Any) -> Any:
        is_instance = self._project["on_instance"] and not isinstance(on, type)
        return stand_in(*[on] * is_instance, *given, **named)


class _Redirect(ast.NodeTransformer):
    def __init__(self, name: str, is_property: bool) -> None:
        self._name, self._is_property = name, is_property

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if self._name not in (getattr(node.func, "id", None), getattr(node.func, "attr", None)):
            return node
        return _stand_in(getattr(node.func, "value", ast.Constant(None)), node.args, node.keywords)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        return (
            _stand_in(node.value, [], []) if self._is_property and node.attr == self._name else node
        )


def _stand_in(on: ast.expr, arguments: list[ast.expr], keywords: list[ast.keyword]) -> ast.expr:
    return ast.Call(ast.Name("_stand_in", ast.Load()), [on, *arguments], keywords)
