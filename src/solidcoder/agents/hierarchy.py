"""A program as a tree of functions, and each helper in it as a unit that can be run alone."""

import ast
from dataclasses import dataclass

from solidcoder.core import stubs, syntax
from solidcoder.core.problem import Function

_STREAMS = {"input", "print", "open", "fileinput", "stdin", "stdout"}


@dataclass(frozen=True)
class Unit:
    function: Function
    code: str  # the function, after all that it needs from the program


def helpers_bottom_up(code: str, answer: Function | None) -> list[str]:
    """The helpers that the program uses and a call can test, each after those that it calls."""
    body = syntax.statements(code)
    definitions = {s.name: s for s in body if isinstance(s, syntax.Definition)}
    entered: set[str] = set()
    ordered: list[str] = []

    def visit(names: set[str]) -> None:
        for name, definition in definitions.items():
            if name in names and name not in entered:
                entered.add(name)
                visit(syntax.names_needed(definition))
                ordered.append(name)

    if answer:
        root = answer.owner or answer.name
        visit({root})
        not_helpers = {root}.union(*map(syntax.names_bound, stubs.support(answer)))
    else:
        steps = [s for s in body if not isinstance(s, syntax.Definition)]
        visit(set().union(*map(syntax.names_needed, steps)))
        not_helpers = set()
    testable = {s.name for s in _without_streams(body) if isinstance(s, ast.FunctionDef)}
    return [name for name in ordered if name in testable - not_helpers]


def unit(code: str, name: str) -> Unit | None:
    """None: the program has no such function that a call can test."""
    offered = _without_streams(syntax.statements(code))
    if not (span := _lines_of(name, offered)):
        return None
    source = "\n".join(code.split("\n")[span]) + "\n"
    return Unit(Function(name, source), syntax.with_what_it_needs(source, code, offered))


def with_helper_of(revision: str, name: str, code: str) -> str | None:
    """The code with the revision's version of one helper, and whatever new that needs."""
    offered = _without_streams(syntax.statements(revision))
    old, new = _lines_of(name, syntax.statements(code)), _lines_of(name, offered)
    if not old or not new:
        return None
    lines = code.split("\n")
    lines[old] = revision.split("\n")[new]
    return syntax.with_what_it_needs("\n".join(lines), revision, offered)


def _lines_of(name: str, body: list[ast.stmt]) -> slice | None:
    for statement in reversed(body):
        if isinstance(statement, ast.FunctionDef) and statement.name == name:
            return syntax.lines_of(statement)
    return None


def _without_streams(body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that neither read nor print, and need nothing from one that does."""
    kept, lost = list(body), set(_STREAMS)
    while dropped := [s for s in kept if syntax.names_needed(s) & lost or _names_a_stream(s)]:
        kept = [s for s in kept if s not in dropped]
        lost.update(*map(syntax.names_bound, dropped))
    return kept


def _names_a_stream(statement: ast.stmt) -> bool:
    attributes = (node.attr for node in ast.walk(statement) if isinstance(node, ast.Attribute))
    return any(attribute in ("stdin", "stdout") for attribute in attributes)
