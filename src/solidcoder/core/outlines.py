"""The part of a large module that one function needs, at a size that a prompt can take."""

import ast
import copy
from dataclasses import replace

from solidcoder.core import stubs, syntax
from solidcoder.core.problem import Function

_LONGEST_STATEMENT = 3000  # a table, say; it is then shown by its name alone
_LONGEST_CONTEXT = 12_000
_HOPS = 2  # from an annotation to its alias, and on to that one's imports
_MAKERS = ("__init__", "__new__", "__post_init__")


def outline(module: str, function: Function) -> str:
    """What the function refers to, and then its own heading and docstring. No body shows."""
    return _part(module, function, with_bodies=False)


def working_part(module: str, function: Function) -> str:
    """The function as it is written, after the helpers that it reaches."""
    return _part(module, function, with_bodies=True) or module[:_LONGEST_CONTEXT]


def summary(statement: ast.stmt) -> str:
    """A definition without its bodies, but for those that show how an object is made."""
    return ast.unparse(_emptied(statement)) + "\n"


def _part(module: str, function: Function, *, with_bodies: bool) -> str:
    if not (target := stubs.signature(replace(function, stub=module))):
        return ""
    body = syntax.statements(module)
    owners = [s for s in body if isinstance(s, ast.ClassDef) and s.name == function.owner][-1:]
    wanted = syntax.names_read(target)
    for owner in owners:
        wanted |= syntax.names_read(_emptied(owner))
    if with_bodies:
        wanted = syntax.names_reached(wanted, body)
    wanted -= {function.owner or function.name}
    for _ in range(_HOPS):
        needed = [s for s in body if syntax.names_bound(s) & wanted]
        wanted |= {name for s in needed for name in syntax.names_read(_emptied(s))}
    parts, room = [], _LONGEST_CONTEXT
    for statement in body:
        names = syntax.names_bound(statement)
        if names & wanted and (function.owner or function.name) not in names:
            is_whole = with_bodies and isinstance(statement, ast.FunctionDef)
            text = syntax.text_of(statement, module) if is_whole else _brief(statement, wanted)
            if len(text) > min(_LONGEST_STATEMENT, room):
                text = f"# Also defined: {', '.join(sorted(names & wanted))}\n"
            room -= len(text)
            parts.append(text if text.count("\n") == 1 else f"\n{text}\n")
    own = syntax.text_of(target, module) if with_bodies else _heading(target, module)
    for owner in owners:
        own = _around(own, owner, target, module, with_bodies=with_bodies)
    return f"{''.join(parts)}\n\n{own}".replace("\n\n\n\n", "\n\n\n").lstrip("\n")


def _brief(statement: ast.stmt, wanted: set[str]) -> str:
    if isinstance(statement, ast.ImportFrom):
        statement = copy.copy(statement)
        statement.names = [name for name in statement.names if (name.asname or name.name) in wanted]
    return summary(statement)


def _heading(target: ast.FunctionDef, module: str) -> str:
    """As it is written, since its docstring is the statement."""
    first = target.body[0]
    if ast.get_docstring(target) is None or first.lineno == target.lineno:
        return _indented(summary(target), " " * target.col_offset)
    lines = module.split("\n")[syntax.lines_of(target).start : first.end_lineno]
    indent = module.split("\n")[first.lineno - 1][: first.col_offset]
    return "\n".join([*lines, f"{indent}...\n"])


def _around(
    own: str, owner: ast.ClassDef, target: ast.FunctionDef, module: str, *, with_bodies: bool
) -> str:
    """The class, with the method last."""
    used = {node.attr for node in ast.walk(target) if isinstance(node, ast.Attribute)}
    indent = module.split("\n")[target.lineno - 1][: target.col_offset]
    shell = copy.copy(owner)
    shell.body = [ast.Pass()]
    parts, room = [ast.unparse(shell).removesuffix("    pass")], _LONGEST_CONTEXT
    for member in owner.body:
        name = getattr(member, "name", "")
        is_private = name.startswith("_") and not name.endswith("__")  # and so undocumented
        is_whole = with_bodies and (name in used or is_private)
        text = syntax.text_of(member, module) if is_whole else _indented(summary(member), indent)
        if name != target.name and (len(text) <= room or name in (*used, *_MAKERS)):
            room -= len(text)
            parts.append(text + "\n")
    return "".join(parts) + own


def _indented(text: str, indent: str) -> str:
    return "".join(indent + line if line.strip() else line for line in text.splitlines(True))


def _first_paragraph(docstring: str) -> str:
    return " ".join(docstring.strip().partition("\n\n")[0].split())


def _emptied(statement: ast.stmt) -> ast.stmt:
    if isinstance(statement, ast.ClassDef):
        statement = copy.copy(statement)
        statement.body = [*map(_emptied, statement.body)]
    elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        statement = ast.Expr(ast.Constant(_first_paragraph(str(statement.value.value))))
    elif isinstance(statement, syntax.Definition) and statement.name not in _MAKERS:
        summary = _first_paragraph(ast.get_docstring(statement) or "")
        statement = copy.copy(statement)
        statement.body = [ast.Expr(ast.Constant(text)) for text in (summary, ...) if text]
    return statement
