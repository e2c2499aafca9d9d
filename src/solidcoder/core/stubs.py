"""What a function's stub gives to the program that completes it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import replace

from solidcoder.core import syntax
from solidcoder.core.problem import Function

GUESSED = "Return the output that the examples show."  # the docstring of a made-up stub
ON_LEETCODE = "# As on LeetCode, the usual modules are already imported."  # heads a class's stub
_CONTAINERS = {"list", "tuple", "set", "frozenset", "dict", "deque", "sequence", "str", "bytes"}
_RETURNS_A_LIST = re.compile(
    r"\b(?:returns?|rtype):?\s++(?:(?:an?|the|new|sorted) )*+list\b", re.IGNORECASE
)


def support(function: Function) -> list[ast.stmt]:
    """The stub's imports, constants and helpers: all but what is unwritten, or tries it."""
    wanted = function.owner or function.name
    unwritten = {wanted, *unfinished(function)}

    def supports(statement: ast.stmt) -> bool:
        if isinstance(statement, syntax.Definition):
            return statement.name not in unwritten
        tries_it = {wanted, "__name__"} & syntax.names_used(statement)
        return bool(syntax.names_bound(statement)) and not tries_it

    return [statement for statement in syntax.statements(function.offered) if supports(statement)]


def has_no_body(function: syntax.Routine) -> bool:
    return all(map(_is_placeholder, function.body))


def unfinished(function: Function) -> list[str]:
    """The functions beside the wanted one that the stub also leaves without a body."""
    body = syntax.statements(function.stub)
    owners = [s for s in body if isinstance(s, ast.ClassDef) and s.name == function.owner]
    members = [s for owner in owners for s in owner.body]
    last = {s.name: s for s in body + members if isinstance(s, syntax.Routine)}
    return [name for name, s in last.items() if name != function.name and has_no_body(s)]


def signature(function: Function) -> syntax.Routine | None:
    scope = syntax.statements(function.stub)
    if function.owner:
        classes = [s for s in scope if isinstance(s, ast.ClassDef) and s.name == function.owner]
        scope = classes[-1].body if classes else []
    found = [s for s in scope if isinstance(s, syntax.Routine) and s.name == function.name]
    return next((s for s in reversed(found) if not syntax.marks(s) & {"setter", "deleter"}), None)


def methods(function: Function) -> list[Function]:
    """Those of a whole class. A function has none."""
    if not function.is_class:
        return []
    whole = [s for s in syntax.statements(function.stub) if isinstance(s, ast.ClassDef)]
    body = [s for s in whole if s.name == function.name][-1].body
    names = dict.fromkeys(s.name for s in body if isinstance(s, syntax.Routine))
    return [replace(function, name=name, owner=function.name) for name in names]


def is_async(function: Function) -> bool:
    return isinstance(signature(function), ast.AsyncFunctionDef)


def is_on_leetcode(function: Function) -> bool:
    return function.owner == "Solution" or ON_LEETCODE in function.stub


def promises_a_container(function: Function) -> bool:
    """Does its annotation or docstring say that it returns a list or the like, not an iterator?"""
    if not (definition := signature(function)):
        return False
    if definition.returns:
        outer = re.sub(r"\b(?:Optional|Union)\[", "", ast.unparse(definition.returns))
        while (flatter := re.sub(r"\[[^][]*\]", "", outer)) != outer:
            outer = flatter
        names = set(re.findall(r"\b\w+\b(?!\.)", outer.lower())) - {"none"}
        return bool(names) and names <= _CONTAINERS
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(definition))
    return not yields and bool(_RETURNS_A_LIST.search(ast.get_docstring(definition) or ""))


def literal_defaults(function: Function) -> tuple[str, ...]:
    """For each parameter that a case gives, the `repr` of its default, or nothing."""
    definition = signature(function)
    if not definition or definition.args.vararg:
        return ()
    given = definition.args
    names = [parameter.arg for parameter in (*given.posonlyargs, *given.args)]
    defaults = [""] * (len(names) - len(given.defaults)) + [*map(_literal, given.defaults)]
    return tuple(defaults[bool(function.owner and names[:1] == ["self"]) :])


def _literal(node: ast.expr) -> str:
    try:
        return repr(ast.literal_eval(node))
    except (TypeError, ValueError):
        return ""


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


def guessed_inputs(function: Function) -> list[str]:
    """Empty unless a reader made up the name. The stub has the mark, so a saved folder keeps it."""
    is_guessed = (
        f"{function.owner}.{function.name}" == "Solution.solve" and GUESSED in function.stub
    )
    return _parameters(found) if is_guessed and (found := signature(function)) else []


def entry_point(
    inputs: list[str], program: Iterable[ast.stmt]
) -> tuple[ast.FunctionDef, str | None] | None:
    """The program's function that stands for a guessed one, and its class. None: no one does."""
    scopes: dict[str | None, list[ast.stmt]] = {None: list(program)}
    scopes |= {s.name: s.body for s in scopes[None] if isinstance(s, ast.ClassDef)}
    for owner in ("Solution", None):
        defined = {s.name: s for s in scopes.get(owner, ()) if isinstance(s, ast.FunctionDef)}
        fitting = [s for s in defined.values() if _takes(s, inputs)]
        if not fitting:
            continue
        helpers = {name for s in fitting for name in _mentions(s) - {s.name}}
        ranks = {
            s: (s.name not in helpers, s.name == "solve", _parameters(s) == inputs) for s in fitting
        }
        best = [s for s in fitting if ranks[s] == max(ranks.values())]
        return (best[0], owner) if len(best) == 1 else None
    return None


def _parameters(function: syntax.Routine) -> list[str]:
    names = [parameter.arg for parameter in function.args.posonlyargs + function.args.args]
    return names[1:] if names[:1] in (["self"], ["cls"]) else names


def takes(function: syntax.Routine, arguments: int) -> bool:
    most = len(_parameters(function))
    is_few_enough = arguments <= most or bool(function.args.vararg)
    return most - len(function.args.defaults) <= arguments and is_few_enough


def _takes(function: ast.FunctionDef, inputs: list[str]) -> bool:
    names = _parameters(function)
    is_shuffled = names != inputs and sorted(names) == sorted(inputs)
    fits = takes(function, len(inputs)) and len(inputs) <= len(names)
    return fits and not is_shuffled and not function.name.startswith("_")


def _mentions(function: ast.FunctionDef) -> set[str]:
    attributes = {node.attr for node in ast.walk(function) if isinstance(node, ast.Attribute)}
    return attributes | syntax.names_read(function)
