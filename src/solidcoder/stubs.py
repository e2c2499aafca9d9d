"""What a function's stub gives to the program that completes it."""

import ast
import re

from solidcoder import syntax
from solidcoder.problem import Function


def support(function: Function) -> list[ast.stmt]:
    """The stub's imports, constants and helpers: all but what is unwritten, or tries it."""
    wanted = function.owner or function.name
    unwritten = {wanted, *unfinished(function)}

    def supports(statement: ast.stmt) -> bool:
        if isinstance(statement, syntax.Definition):
            return statement.name not in unwritten
        tries_it = {wanted, "__name__"} & syntax.names_used(statement)
        return bool(syntax.names_bound(statement)) and not tries_it

    return [statement for statement in syntax.statements(function.stub) if supports(statement)]


def has_no_body(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return all(map(_is_placeholder, function.body))


def unfinished(function: Function) -> list[str]:
    """The functions beside the wanted one that the stub also leaves without a body."""
    body = syntax.statements(function.stub)
    owners = [s for s in body if isinstance(s, ast.ClassDef) and s.name == function.owner]
    members = [s for owner in owners for s in owner.body]
    last = {s.name: s for s in body + members if isinstance(s, ast.FunctionDef)}
    return [name for name, s in last.items() if name != function.name and has_no_body(s)]


def signature(function: Function) -> ast.FunctionDef | None:
    scope = syntax.statements(function.stub)
    if function.owner:
        classes = [s for s in scope if isinstance(s, ast.ClassDef) and s.name == function.owner]
        scope = classes[-1].body if classes else []
    found = [s for s in scope if isinstance(s, ast.FunctionDef) and s.name == function.name]
    is_property = function.home and function.home.is_property  # its setter has its name too
    return found[0 if is_property else -1] if found else None


def written_body(function: Function) -> str:
    """The lines after the docstring, where the stub holds a finished function."""
    definition = signature(function)
    if definition is None or has_no_body(definition):
        return ""
    has_docstring = ast.get_docstring(definition) is not None
    after = definition.body[0].end_lineno if has_docstring else definition.body[0].lineno - 1
    if (after or 0) < definition.lineno:  # the body shares the signature's line
        return ast.get_source_segment(function.stub, definition.body[-1]) or ""
    return "\n".join(function.stub.split("\n")[after : definition.end_lineno]).strip("\n")


def node_shapes(function: Function) -> dict[str, str | None]:
    """Which parameters, and whether the result, are lists or trees of nodes. Empty if none is."""
    definition = signature(function)
    if definition is None:
        return {}
    parameters = [*definition.args.posonlyargs, *definition.args.args][bool(function.owner) :]
    shapes = {parameter.arg: _shape(parameter.annotation) for parameter in parameters}
    shapes["return"] = _shape(definition.returns)
    return shapes if any(shapes.values()) else {}


def _shape(annotation: ast.expr | None) -> str | None:
    text = ast.unparse(annotation) if annotation else ""
    node = re.search(r"\b(ListNode|TreeNode)\b", text)
    return node[1] + "[]" * len(re.findall(r"\b[Ll]ist\[", text)) if node else None


def _is_placeholder(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Import() | ast.ImportFrom() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Raise():
            return "NotImplementedError" in syntax.names_read(node)
    return False
