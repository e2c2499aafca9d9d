"""Drop the calls and guessed asserts that models put after a function: a failing one sinks it."""

import ast

from solidcoder.core import syntax

_SHOWING = {"print", "input", "unittest", "doctest", "pytest"}


def without_demonstration(code: str, wanted: str) -> str:
    """`wanted` is the function, or the class of a method."""
    body = syntax.statements(code)
    first = next((n for n, s in enumerate(body) if wanted in syntax.names_bound(s)), len(body))
    after = body[first + 1 :]
    if all(isinstance(statement, syntax.Definition) for statement in after):
        return code
    setting_it = [s for s in body if wanted in syntax.names_bound(s)]
    needed = syntax.names_reached({wanted}.union(*map(syntax.names_needed, setting_it)), body)
    callers = {
        s.name
        for s in body
        if isinstance(s, syntax.Definition) and wanted in syntax.names_reached({s.name}, body)
    }
    trials = _trials([s for s in after if not _sets_up(s, needed, body)], callers | {wanted})
    if not trials:
        return code

    helpers = {s.name for s in body if isinstance(s, syntax.Definition)} - callers
    needed = syntax.names_reached(needed | helpers, body)
    dropped = set()
    for statement in reversed(after):
        unused = not syntax.names_changed(statement) & needed and _only_serves(statement)
        if statement in trials or unused:
            dropped.add(statement)
        else:
            needed = syntax.names_reached(needed | syntax.names_needed(statement), body)
    return _without(code, body, dropped)


def _sets_up(statement: ast.stmt, needed: set[str], body: list[ast.stmt]) -> bool:
    """Whether it, or a function that it calls, stores something that the answer reads."""
    called = syntax.names_reached(syntax.names_needed(statement), body) - needed
    steps = [s for f in body if isinstance(f, ast.FunctionDef) and f.name in called for s in f.body]
    stores = [s for s in (statement, *steps) if not isinstance(s, ast.Expr)]
    shows = called & _SHOWING or any(isinstance(s, ast.Assert) for s in steps)
    filled = {name for s in stores for name in syntax.names_changed(s) - syntax.names_bound(s)}
    return bool(syntax.names_bound(statement) & needed or (filled & needed and not shows))


def _trials(statements: list[ast.stmt], callers: set[str]) -> set[ast.stmt]:
    """The statements that run the answer, or use what such a run gave."""
    trials: set[ast.stmt] = set()
    tried = callers | _SHOWING
    for statement in statements:
        if not isinstance(statement, syntax.Definition) and syntax.names_needed(statement) & tried:
            trials.add(statement)
            tried |= syntax.names_bound(statement)
    return trials


def _only_serves(statement: ast.stmt) -> bool:
    """Whether a statement has no effect beyond the names that it sets."""
    return isinstance(statement, ast.Assign | ast.AnnAssign | syntax.Definition)


def _without(code: str, body: list[ast.stmt], dropped: set[ast.stmt]) -> str:
    """A statement goes with the comments above it, unless it shares a line with one that stays."""
    lines = code.split("\n")
    kept: set[int] = set()
    previous_end = 0
    for statement in body:
        end = statement.end_lineno or statement.lineno
        if statement not in dropped:
            kept.update(range(min(previous_end, statement.lineno - 1), end))
        previous_end = end
    return "".join(lines[number] + "\n" for number in sorted(kept))
