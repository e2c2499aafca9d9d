"""The test scripts of our own rows. One that could fail no program is refused."""

import ast
import re
import sys
from dataclasses import replace
from functools import lru_cache
from typing import Any

from solidcoder.bench.formats import scripts
from solidcoder.bench.judging.reach import Reach, reach_of
from solidcoder.bench.suites import ScriptSuite
from solidcoder.core import syntax
from solidcoder.execution.sandbox.limits import Limits

KEPT = 64  # tasks whose Python stays parsed: a trainer sends one again with each of its replies
_METHOD = re.compile(r"\bSolution\(\)\.(\w+)\(")
_DEFINES_A_TEST = re.compile(r"^(?:async def|def|class) test", re.MULTILINE | re.IGNORECASE)


@lru_cache(KEPT)
def suite(function: str, tests: tuple[str, ...], limits: Limits, helpers: str) -> ScriptSuite:
    """`Solution().f(1)` becomes `f(1)` where that lets the tests run apart from the program."""
    if not any("Solution()" in text for text in tests):
        return _suite(function, tests, limits, helpers)
    direct = tuple(text.replace(f"Solution().{function}(", f"{function}(") for text in tests)
    if not any("Solution" in text for text in direct):
        apart = _suite(function, direct, limits, helpers)
        each = (replace(apart, script=script) for script in (apart.script, *apart.others))
        if all(reach_of(script) is Reach.VALUES for script in each):
            return replace(apart, owner="Solution")
    return replace(_suite("Solution", tests, limits, helpers), makes_objects=True)


def _suite(function: str, tests: tuple[str, ...], limits: Limits, helpers: str) -> ScriptSuite:
    """Scripts of plain asserts share a process. Others might redefine each other's names."""
    trees = [_tree(text, "tests", number) for number, text in enumerate(tests, 1)]
    if all(isinstance(statement, ast.Assert) for tree in trees for statement in tree.body):
        tests = ("\n".join(text.strip() for text in tests),)
    # Tests that were written to follow a solution rely on its imports.
    owners = {n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Attribute)}
    names = {node.id for node in owners if isinstance(node, ast.Name)} & sys.stdlib_module_names
    bound = {function}.union(*map(syntax.names_bound_within, trees if names else ()))
    imports = "".join(f"import {name}\n" for name in sorted(names - bound))
    first, *others = (_runnable(function, text) for text in tests)
    is_class = function[0].isupper() and any(_uses_objects(function, tree) for tree in trees)
    return ScriptSuite(
        function, first, limits, imports + helpers, others=tuple(others), makes_objects=is_class
    )


def _runnable(function: str, text: str) -> str:
    """Only pytest would run a test with parameters, or a plain class of tests."""
    script = scripts.runnable(function, text.lstrip(" \t"))
    if _DEFINES_A_TEST.search(script) and (tree := syntax.parse(script)):
        used = syntax.names_read(tree)
        for node in (each for each in tree.body if isinstance(each, syntax.Definition)):
            is_ours_to_run = node.name.lower().startswith("test") and not getattr(node, "bases", ())
            if is_ours_to_run and node.name not in used:
                raise ValueError(f"nothing runs {node.name}; call it at the end of its script")
    return script


def _uses_objects(function: str, tree: ast.Module) -> bool:
    """Does it take an attribute of what the function returns?"""
    nodes = list(ast.walk(tree))
    made = {n for n in nodes if isinstance(n, ast.Call) and getattr(n.func, "id", "") == function}
    assignments = (n for n in nodes if isinstance(n, ast.Assign) and n.value in made)
    kept = {name for assignment in assignments for name in syntax.names_bound(assignment)}
    owners = (node.value for node in nodes if isinstance(node, ast.Attribute))
    return any(owner in made or getattr(owner, "id", "") in kept for owner in owners)


def checked(tests: list[Any], field: str) -> list[str]:
    for number, text in enumerate(tests, 1):
        _tree(text, field, number)
    return tests


@lru_cache(KEPT)
def function_tested(tests: tuple[str, ...]) -> str:
    """The first name that the tests use and do not define, and by preference one that they call."""
    for number, text in enumerate(tests, 1):
        tree = _tree(text, "tests", number)
        if method := _METHOD.search(text):
            return method[1]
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
