"""Find the lines that no case reaches, by a probe before each statement that none has reached yet.

The way past an `if` with no `else` has a probe too, whose number is the line's, negated.

A tracer would slow every line for the whole search. A probe is gone once its line has run.
"""

import ast
from collections.abc import Iterator, Set
from typing import TypeGuard

from solidcoder.core import syntax
from solidcoder.core.problem import Function
from solidcoder.core.results import Search
from solidcoder.execution.sandbox.guest.watch import PROBE


def lines_of(code: str, function: Function | None) -> frozenset[int] | None:
    """The first line of each statement that a case could reach. None: it cannot be measured."""
    if not (tree := syntax.parse_printable(code)):
        return None
    # A function's program is imported, so its demonstration is no part of what is tested.
    roots = [s for s in tree.body if not function or isinstance(s, syntax.Definition)]
    probed = [s for block in _blocks(ast.Module(roots, [])) for s in block if _is_probed(s)]
    return frozenset([*(s.lineno for s in probed), *(-s.lineno for s in probed if _forks(s))])


def _forks(statement: ast.stmt) -> TypeGuard[ast.If]:
    is_plain = isinstance(statement, ast.If) and not statement.orelse
    return is_plain and "__name__" not in syntax.names_read(statement.test)  # type: ignore[attr-defined]


def marked(code: str, search: Search) -> str:
    """With a comment on each path that no case took."""
    marks = dict.fromkeys(search.unreached_lines or (), "  # NEVER REACHED")
    marks |= dict.fromkeys(search.always_true, "  # NEVER FALSE")
    return "\n".join(line + marks.get(n, "") for n, line in enumerate(code.split("\n"), 1))


def with_probes(code: str, lines: Set[int]) -> str:
    if not lines or not (tree := syntax.parse_printable(code)):
        return code
    for block in list(_blocks(tree)):
        probed: list[ast.stmt] = []
        for statement in block:
            if _is_probed(statement) and statement.lineno in lines:
                probed += ast.parse(f"{PROBE}({statement.lineno})").body
            if _forks(statement) and -statement.lineno in lines:
                statement.orelse = ast.parse(f"{PROBE}({-statement.lineno})").body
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
