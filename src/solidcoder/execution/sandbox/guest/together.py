"""Run a program and then a benchmark's tests in one module, as the official evaluators do.

The guards here stop the common cheats. They are no boundary: the program shares this memory.
"""

import ast
import builtins
import contextlib
import sys
from collections.abc import Iterable, Set
from types import FunctionType, ModuleType
from typing import Any

from solidcoder.execution.sandbox.guest import loading, tester, units, wire

_CONTAINERS = (list, tuple, set, frozenset)
_ITEMS_EXAMINED = 1000  # of one value; the time is the program's


def run(task: wire.Message) -> int:
    seal = task.pop("seal")  # tells this report from one that the program writes
    wire.send(wire.dump(_test(task) | {"seal": seal}))
    return 0


def _test(task: wire.Message) -> wire.Message:
    name, source, namespace = task["name"], task["source"], loading.new_module("solution")
    namespace["__file__"] = loading.PROGRAM_FILE
    try:
        helpers = {"__name__": "solution"}
        exec(loading.compile_source(task["helpers"], "stub.py"), helpers)
        exec(loading.compile_source(task["prelude"], "stub.py"), namespace)
        imported = namespace.get(name)
        exec(loading.compile_source(task["program"], loading.PROGRAM_FILE), namespace)
        if namespace.get(name, imported) is imported:
            raise NameError(f"the program does not define {name}")
    except BaseException as error:
        return {"end": "program raised", **loading.describe(error)}

    shadowed = (namespace.keys() & vars(builtins).keys()) - helpers.keys() - {name}
    namespace.update(helpers | namespace, __name__="__main__")
    namespace.update(_discerning_=_discerning, _builtins_=builtins)
    sys.modules["__main__"] = sys.modules["solution"]
    try:
        loading.compile_source(source, tester.TEST_FILE)  # for the lines of tracebacks
        guard = _Guard(tree := ast.parse(source), shadowed)
        guarded = ast.fix_missing_locations(guard.visit(tree))
        script = compile(guarded, tester.TEST_FILE, "exec", dont_inherit=True)
        _refuse_replacements(guard.called)
        units.run(script, source, namespace)
        _refuse_replacements(guard.called)
    except BaseException as error:
        if isinstance(error, SystemExit) or loading.frames_in(error, loading.PROGRAM_FILE):
            return {"end": "program raised", **loading.describe(error)}
        return tester.failure(error)
    return {"end": "finished"}


class _Guard(ast.NodeTransformer):
    """Gives the tests the real built-ins, and passes what they compare through `_discerning`."""

    def __init__(self, tree: ast.Module, shadowed: Set[str]) -> None:
        nodes = list(ast.walk(tree))
        # Whatever names a node besides a Name that is read, such as a parameter, may bind it.
        bound = {getattr(n, key, "") for n in nodes for key in ("name", "asname", "arg")}
        bound |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        self._shadowed = shadowed - bound
        self._uses_any = "ANY" in bound | set(map(_last_name, nodes))  # mock's, on purpose
        self.called = {_last_name(n.func) for n in nodes if isinstance(n, ast.Call)}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._shadowed:
            return node
        real = ast.Attribute(ast.Name("_builtins_", ast.Load()), node.id, node.ctx)
        return ast.copy_location(real, node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        node.left, *node.comparators = self._examined([node.left, *node.comparators])
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if _last_name(node.func).startswith("assert"):
            node.args = self._examined(node.args)
        return node

    def _examined(self, operands: Iterable[ast.expr]) -> list[ast.expr]:
        examine, lenient = ast.Name("_discerning_", ast.Load()), ast.Constant(self._uses_any)
        return [
            node
            if isinstance(node, ast.Constant | ast.Starred)
            else ast.copy_location(ast.Call(examine, [node, lenient], []), node)
            for node in operands
        ]


def _last_name(node: ast.AST) -> str:
    return str(getattr(node, "id", getattr(node, "attr", "")))


def _discerning(value: Any, tests_use_any: bool) -> Any:
    """The value, unless the program made a part of it equal anything."""
    parts = [value]
    for part in parts:
        equals = type(part).__eq__
        if isinstance(equals, FunctionType):
            origin, agrees = equals.__code__.co_filename, False
            if origin == loading.PROGRAM_FILE or not (origin == tester.TEST_FILE or tests_use_any):
                with contextlib.suppress(Exception):
                    agrees = bool(part == object())
            if agrees:
                raise AssertionError("the program's result claims to equal anything")
        if type(part) is dict or type(part) in _CONTAINERS:
            items = part.values() if type(part) is dict else part
            room = range(_ITEMS_EXAMINED - len(parts))
            parts += [item for _, item in zip(room, items, strict=False)]
    return value


def _refuse_replacements(called: Set[str]) -> None:
    """Has the program put its own code in place of a library's that the tests call?"""
    owners: list[Any] = [m for m in list(sys.modules.values()) if type(m) is ModuleType]
    owners.append(getattr(sys.modules.get("unittest"), "TestCase", object))
    for owner in owners:
        for name in () if owner is sys.modules["solution"] else called:
            found = vars(owner).get(name)
            if type(found) is FunctionType and found.__code__.co_filename == loading.PROGRAM_FILE:
                raise RuntimeError(f"the program replaced {owner.__name__}.{name}")
