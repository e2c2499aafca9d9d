"""How far a test script reaches into the program, judged by its text."""

import ast
import random
from collections import Counter, deque
from collections.abc import Iterable, Set
from decimal import Decimal
from enum import Enum, auto
from fractions import Fraction

from solidcoder.bench.suites import ScriptSuite
from solidcoder.core import syntax

_PURE_MODULES = {
    *("bisect", "cmath", "collections", "copy", "decimal", "fractions", "functools", "heapq"),
    *("itertools", "json", "math", "numbers", "operator", "pytest", "random", "re", "solution"),
    *("statistics", "string", "typing", "unittest", "__future__"),
}
_PRYING = {
    *("open", "input", "id", "globals", "vars", "dir", "callable", "eval", "exec", "__import__"),
    *("getattr", "setattr", "hasattr", "delattr", "__builtins__"),
}
_PLAIN_TYPES = (str, bytes, int, float, complex, list, set, dict, range, deque, Decimal, Fraction)
_PLAIN_ATTRIBUTES = {
    name for kind in (*_PLAIN_TYPES, random.Random) for name in dir(kind) if name[0] != "_"
}
_SHARING_ATTRIBUTES = {"mock", "seed", "assertLogs", "assertWarns", "assertWarnsRegex", "warns"}
_CONTAINERS = ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.SetComp
_CONTAINER_TYPES = {kind.__name__ for kind in (list, dict, set, deque, bytearray, Counter)}


class Reach(Enum):
    VALUES = auto()  # it gives plain data, and looks at what comes back
    ALIASES = auto()  # it also holds on to containers, so a copy may not do for the original
    PROCESS = auto()  # it uses objects, callbacks, files, modules or the program's other names


def reach_of(suite: ScriptSuite) -> Reach:
    if suite.makes_objects:
        return Reach.PROCESS
    if suite.values_only or not (tree := syntax.parse(suite.script)):
        return Reach.VALUES
    script = _Script(tree, suite)
    if script.needs_the_programs_names() or any(map(script.reaches_out, script.nodes)):
        return Reach.PROCESS
    return Reach.ALIASES if script.holds_containers() else Reach.VALUES


class _Script:
    def __init__(self, tree: ast.Module, suite: ScriptSuite) -> None:
        self._suite, self.nodes = suite, list(ast.walk(tree))
        self._helpers = syntax.statements(suite.helpers)
        self._bound = syntax.names_bound_within(tree)
        imports = [n for n in (*self.nodes, *self._helpers) if isinstance(n, ast.Import)]
        self._modules = {name for node in imports for name in syntax.names_bound(node)}
        functions = [node for node in self.nodes if isinstance(node, ast.FunctionDef)]
        checks = [f.args.args[0].arg for f in functions if f.name == "check" and f.args.args]
        self._tested = {suite.function, "candidate", *checks}
        calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        self._callees = {call.func for call in calls}
        self._keys = {k.value for call in calls for k in call.keywords if k.arg == "key"}
        self._tests = [call for call in calls if _name(call.func) in self._tested]
        self._given = {part for call in self._tests for part in _parts(call.args, call.keywords)}
        self._functions = {function.name for function in functions} - self._tested

    def needs_the_programs_names(self) -> bool:
        """Its classes, its variables, or a name that the prompt does not even have."""
        read = syntax.globals_read(self._suite.script) - self._bound - syntax.BUILTINS
        stateless = ast.FunctionDef | ast.AsyncFunctionDef | ast.Import | ast.ImportFrom
        if read & _bound(s for s in self._helpers if not isinstance(s, stateless)):
            return True
        known = _bound(self._helpers) | {self._suite.function, "__name__"}
        if canonical := self._suite.canonical:  # a name that it lacks too is the tests' own fault
            return bool((read - known) & _bound(syntax.statements(canonical)))
        return bool(read - known) and "*" not in self._bound | known and not self._suite.imports

    def reaches_out(self, node: ast.AST) -> bool:
        match node:
            case ast.Import(names=names):
                return any(alias.name not in _PURE_MODULES for alias in names)
            case ast.ImportFrom(module="solution", names=names):
                return any(alias.name not in (*self._tested, "*") for alias in names)
            case ast.ImportFrom(module=module, names=names):
                taken = {alias.name for alias in names}
                return module not in _PURE_MODULES or bool(taken & _SHARING_ATTRIBUTES)
            case ast.Name(id=name) if name not in self._bound:
                return name in _PRYING or (node in self._given and name in syntax.BUILTINS)
            case ast.Name(id=name):
                is_value = node not in self._callees and node not in self._keys
                return name in self._functions and (is_value or node in self._given)
            case ast.Attribute():
                return self._is_beyond_data(node)
            case ast.Lambda():
                return node in self._given or node not in self._keys
            case ast.ClassDef(bases=bases):
                return not any("TestCase" in ast.unparse(base) for base in bases)
            case ast.Compare(left=left, ops=[ast.Is() | ast.IsNot()], comparators=[right]):
                return not any(map(_is_one_of_a_kind, (left, right)))
            case ast.Call(func=ast.Attribute(attr="assertIs" | "assertIsNot"), args=arguments):
                return not any(map(_is_one_of_a_kind, arguments[:2]))
            case ast.Call(func=ast.Call()) | ast.Await():
                return True
        return False

    def _is_beyond_data(self, node: ast.Attribute) -> bool:
        owner = _name(node.value)
        if node.attr in _SHARING_ATTRIBUTES or owner in (*self._tested, "solution"):
            return True
        if owner in ("self", "cls"):
            return False
        if not isinstance(node.ctx, ast.Load):
            return True
        return owner not in self._modules and node.attr not in _PLAIN_ATTRIBUTES

    def holds_containers(self) -> bool:
        """Does it keep a container that it passes, or change one that it got back?"""
        given = {_name(part) for part in self._given}
        changed = {name for node in self.nodes for name in _changed_by(node)}
        for node in self.nodes:
            if isinstance(node, ast.Assign):
                names, parts = syntax.names_bound(node), set(ast.walk(node.value))
                if names & given and any(map(_makes_container, parts)):
                    return True
                if names & changed and not parts.isdisjoint(self._tests):
                    return True
        return False


def _name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else ""


def _bound(statements: Iterable[ast.stmt]) -> Set[str]:
    return {name for statement in statements for name in syntax.names_bound(statement)}


def _parts(arguments: Iterable[ast.expr], named: Iterable[ast.keyword] = ()) -> list[ast.expr]:
    """The arguments, and the items of those that are written out as containers."""
    parts = [*arguments, *(keyword.value for keyword in named)]
    for part in parts:
        parts += part.values if isinstance(part, ast.Dict) else getattr(part, "elts", [])
    return parts


def _is_one_of_a_kind(node: ast.expr) -> bool:
    """None, True or a built-in type, which a copy is identical to."""
    return isinstance(node, ast.Constant) or _name(node) in syntax.BUILTINS


def _makes_container(node: ast.AST) -> bool:
    return isinstance(node, _CONTAINERS) or _name(node) in _CONTAINER_TYPES


def _changed_by(node: ast.AST) -> set[str]:
    if isinstance(node, ast.AugAssign):
        return syntax.names_used(node.target)
    if isinstance(node, ast.Assign | ast.Expr):
        return syntax.names_changed(node) - syntax.names_bound(node)
    return set()
