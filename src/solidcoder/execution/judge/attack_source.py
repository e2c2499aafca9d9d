"""An attack's text, made ready to run."""

import ast

from solidcoder.core import syntax

# `unittest.main` would swallow a failure and exit, where `debug` lets it through.
UNITTEST_PRELUDE = "import unittest; unittest.main = lambda *_, **__: None"
_MANY = 10  # times, for a comprehension
_RUN_UNITTEST = (
    "__import__('unittest').defaultTestLoader.loadTestsFromModule(__import__('__main__')).debug()"
)


def with_its_tests_called(source: str) -> str:
    """Models write for pytest or unittest, and leave the running to them."""
    body = syntax.statements(source)
    used = {name for statement in body for name in syntax.names_used(statement)}
    functions = [s.name for s in body if isinstance(s, ast.FunctionDef)]
    calls = [f"{name}()" for name in functions if name.startswith("test") and name not in used]
    return "\n".join([source, *calls, *([_RUN_UNITTEST] if "unittest" in source else [])])


class _Objecting(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return ast.parse(f"({ast.unparse(node.test)}) or _object()").body[0]


def objecting(source: str) -> str:
    """The attack with assertions that report a failure and carry on, to be counted."""
    tree = syntax.parse(source)
    return ast.unparse(_Objecting().visit(tree)) if tree else source


def calls_behind(source: str, statement: str, function: str) -> int:
    """How many results of the function a statement uses, directly or through variables."""

    def calls(tree: ast.AST) -> int:
        own = isinstance(tree, ast.Call) and getattr(tree.func, "id", "") == function
        repeats = _MANY if hasattr(tree, "generators") else 1
        return own + repeats * sum(map(calls, ast.iter_child_nodes(tree)))

    nodes = (node for top in syntax.statements(source) for node in ast.walk(top))
    assigned = (node for node in nodes if isinstance(node, ast.Assign) and calls(node))
    results = {
        name: max(1, calls(node) // len(syntax.names_bound(node)))
        for node in assigned
        for name in syntax.names_bound(node)
    }
    own = syntax.statements(statement)
    return sum(
        calls(node) + sum(results.get(n, 0) for n in syntax.names_used(node)) for node in own
    )


def statement_at(source: str, line: int) -> str:
    for node in (node for statement in syntax.statements(source) for node in ast.walk(statement)):
        if isinstance(node, ast.Assert) and node.lineno <= line <= (node.end_lineno or 0):
            return ast.unparse(node.test)
    return "".join(source.split("\n")[line - 1 : line]).strip()
