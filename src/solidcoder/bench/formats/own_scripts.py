"""The test scripts of our own rows. One that could fail no program is refused."""

import ast
import sys
from typing import Any

from solidcoder.bench.formats import scripts
from solidcoder.bench.suites import ScriptSuite
from solidcoder.core import syntax
from solidcoder.execution.sandbox.limits import Limits


def suite(function: str, tests: list[str], limits: Limits, helpers: str) -> ScriptSuite:
    """Scripts of plain asserts share a process. Others might redefine each other's names."""
    trees = [_tree(text, "tests", number) for number, text in enumerate(tests, 1)]
    if all(isinstance(statement, ast.Assert) for tree in trees for statement in tree.body):
        tests = ["\n".join(text.strip() for text in tests)]
    # Tests that were written to follow a solution rely on its imports.
    owners = {n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Attribute)}
    names = {node.id for node in owners if isinstance(node, ast.Name)} & sys.stdlib_module_names
    bound = {function}.union(*map(syntax.names_bound_within, trees if names else ()))
    imports = "".join(f"import {name}\n" for name in sorted(names - bound))
    first, *others = (scripts.runnable(function, text.lstrip(" \t")) for text in tests)
    return ScriptSuite(function, first, limits, imports + helpers, others=tuple(others))


def checked(tests: list[Any], field: str) -> list[str]:
    for number, text in enumerate(tests, 1):
        _tree(text, field, number)
    return tests


def function_tested(tests: list[str]) -> str:
    """The first name that the tests use and do not define, and by preference one that they call."""
    for number, text in enumerate(tests, 1):
        tree = _tree(text, "tests", number)
        nodes = list(ast.walk(tree))
        taken = [n for n in nodes if isinstance(n, ast.ImportFrom) and n.module == "solution"]
        imported = {alias.name for node in taken for alias in node.names}
        known = (syntax.names_bound_within(tree) | syntax.BUILTINS | {"__name__"}) - imported
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        passed = [given for node in nodes if isinstance(node, ast.Call) for given in node.args]
        for node in (*called, *passed):
            if isinstance(node, ast.Name) and node.id not in known:
                return node.id
    raise ValueError("the tests do not show which function they call; name the `function`")


def _tree(text: Any, field: str, number: int) -> ast.Module:
    place = f"`{field}`, item {number}"
    if not isinstance(text, str):
        raise ValueError(f"{place} must be a script, as the tests are")
    try:
        tree = syntax.parse_or_raise(text.lstrip(" \t"))
    except SyntaxError as error:
        raise ValueError(f"{place} is not valid Python: {syntax.describe(error)}") from None
    if not any(map(_can_object, ast.walk(tree))):
        raise ValueError(f"{place} asserts nothing")
    return tree


def _can_object(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        name = str(getattr(node.func, "attr", getattr(node.func, "id", "")))
        return name.startswith("assert") or name in ("raises", "fail")
    return isinstance(node, ast.Assert | ast.Raise)
