"""Find the lines that no case reaches, by a probe before each statement that none has reached yet.

A tracer would slow every line for the whole search. A probe is gone once its line has run.
"""

import ast
from collections.abc import Iterator, Set

from solidcoder.core import syntax
from solidcoder.core.problem import Function
from solidcoder.execution.sandbox.guest.watch import PROBE


def lines_of(code: str, function: Function | None) -> frozenset[int] | None:
    """The first line of each statement that a case could reach. None: it cannot be measured."""
    if not (tree := syntax.parse_printable(code)):
        return None
    # A function's program is imported, so its demonstration is no part of what is tested.
    roots = [s for s in tree.body if not function or isinstance(s, syntax.Definition)]
    blocks = _blocks(ast.Module(roots, []))
    return frozenset(s.lineno for block in blocks for s in block if _is_probed(s))


def with_probes(code: str, lines: Set[int]) -> str:
    if not lines or not (tree := syntax.parse_printable(code)):
        return code
    for block in list(_blocks(tree)):
        probed: list[ast.stmt] = []
        for statement in block:
            if _is_probed(statement) and statement.lineno in lines:
                probed += ast.parse(f"{PROBE}({statement.lineno})").body
            probed.append(statement)
        block[:] = probed
    return ast.unparse(tree)


def _blocks(tree: ast.AST) -> Iterator[list[ast.stmt]]:
    for node in ast.walk(tree):
        for name in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, name, None), list):
                yield block


def _is_probed(statement: ast.stmt) -> bool:
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return not is_text and not syntax.is_future_import(statement)  # both must stay first
