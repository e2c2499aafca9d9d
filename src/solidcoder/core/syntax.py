"""Questions about Python source, answered without running it."""

import ast
import builtins
import re
import symtable
import warnings
from collections.abc import Sequence, Set

Routine = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Routine | ast.ClassDef
BUILTINS = frozenset(dir(builtins))
_MAX_DEPTH = 100  # well within what ast.unparse, which recurses, can write back
_MAX_INT_BITS = 14_000  # Python refuses to print more than 4,300 digits


def parse_or_raise(source: str) -> ast.Module:
    """The syntax tree. Nothing warns, and every failure is a SyntaxError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (RecursionError, MemoryError):
        raise SyntaxError("nested too deeply") from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None


def parse(source: str) -> ast.Module | None:
    """The syntax tree, or None where the text is not Python."""
    try:
        return parse_or_raise(source)
    except SyntaxError:
        return None


def parse_printable(source: str) -> ast.Module | None:
    """The tree, if `source` is valid and `ast.unparse` can write it back."""
    tree = parse(source)
    return tree if tree and _is_printable(tree) else None


def expression(source: str) -> ast.expr | None:
    match parse_printable(source.strip()):
        case ast.Module(body=[ast.Expr(value=value)]):
            return value
    return None


def is_literal(node: ast.expr) -> bool:
    """Whether `node` spells out a value. `[1, 2, ...]` does not."""
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError, OverflowError):
        return False
    return not any(isinstance(n, ast.Constant) and n.value is ... for n in ast.walk(node))


def describe(error: SyntaxError) -> str:
    return f"{error.msg} (line {error.lineno})" if error.lineno else error.msg


def statements(source: str) -> list[ast.stmt]:
    tree = parse(source)
    return tree.body if tree else []


def names_used(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def names_read(tree: ast.AST) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def names_bound_within(tree: ast.AST) -> set[str]:
    """Every name that `tree` binds, in whatever scope."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                names.add(name)
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.alias(name=name, asname=alias):
                names.add(alias or name.partition(".")[0])
    return names


def names_bound(statement: ast.stmt) -> set[str]:
    """The global names that a top-level statement sets; "*" for a star import."""
    if isinstance(statement, Definition):
        return {statement.name}
    bound = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
    return bound


def names_changed(statement: ast.stmt) -> set[str]:
    """What a top-level statement binds or fills, as `x[0] = 1` and `x.append(1)` fill `x`."""
    changed = names_bound(statement)
    for node in () if isinstance(statement, Definition) else ast.walk(statement):
        match node:
            case (
                ast.Attribute(value=root, ctx=ast.Store())
                | ast.Subscript(value=root, ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=root)))
            ):
                while isinstance(root, ast.Attribute | ast.Subscript):
                    root = root.value
                if isinstance(root, ast.Name):
                    changed.add(root.id)
    return changed


def names_needed(statement: ast.stmt) -> set[str]:
    """The global names that a top-level statement reads and does not set itself."""
    try:
        return globals_read(ast.unparse(statement)) - names_bound(statement)
    except (RecursionError, ValueError):  # too deep, or too long a number, to write back
        return names_read(statement) - names_bound(statement)


def names_reached(names: Set[str], body: Sequence[ast.stmt]) -> set[str]:
    """The names, and all that their functions and classes in `body` read, however indirectly."""
    reached, waiting = set(names), [s for s in body if isinstance(s, Definition)]
    while found := [s for s in waiting if s.name in reached]:
        waiting = [s for s in waiting if s.name not in reached]
        reached.update(*map(names_needed, found))
    return reached


def marks(definition: Definition) -> set[str]:
    """The last word of each decorator, such as "setter"."""
    named = (
        mark.func if isinstance(mark, ast.Call) else mark for mark in definition.decorator_list
    )
    return {getattr(mark, "attr", getattr(mark, "id", "")) for mark in named}


def is_future_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


def with_what_it_needs(code: str, source: str, offered: Sequence[ast.stmt]) -> str:
    """The code, after those offered statements of `source` that define names which it lacks."""
    own = statements(code)
    defined = {name for statement in own for name in names_bound(statement)} - {"*"}
    available = {name for statement in offered for name in names_bound(statement)} - defined
    lacking = (globals_read(code) | {"*"}) & available
    needed: set[ast.stmt] = set()
    while found := [s for s in offered if s not in needed and names_changed(s) & lacking]:
        needed.update(found)
        lacking |= {name for statement in found for name in names_needed(statement)} & available
    if not own or not needed:
        return code

    futures = [s for s in (*own, *offered) if is_future_import(s)]  # these must stay first
    moved = {s.lineno for s in own if is_future_import(s)}
    rest = [line for number, line in enumerate(code.split("\n"), 1) if number not in moved]
    added = [s for s in offered if s in needed and not is_future_import(s)]
    head = "\n".join(_text(statement, source) for statement in futures + added)
    return re.sub(r"\n{4,}", "\n\n\n", head).strip("\n") + "\n\n\n" + "\n".join(rest).lstrip("\n")


def globals_read(code: str) -> set[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            scopes = [symtable.symtable(code, "code", "exec")]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    for scope in scopes:
        scopes += scope.get_children()
    symbols = [symbol for scope in scopes for symbol in scope.get_symbols()]
    return {s.get_name() for s in symbols if s.is_global() and s.is_referenced()}


def _text(statement: ast.stmt, source: str) -> str:
    if not isinstance(statement, Definition):
        return ast.unparse(statement)
    return f"\n\n{text_of(statement, source)}\n"


def lines_of(statement: ast.stmt) -> slice:
    """With its decorators."""
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return slice(first - 1, statement.end_lineno)


def text_of(statement: ast.stmt, source: str) -> str:
    return "\n".join(source.split("\n")[lines_of(statement)]) + "\n"


def _is_printable(tree: ast.AST) -> bool:
    level = [tree]
    for _ in range(_MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return True
        if any(map(_is_huge_integer, level)):
            return False
    return False


def _is_huge_integer(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Constant)
        and isinstance(node.value, int)
        and node.value.bit_length() > _MAX_INT_BITS
    )
