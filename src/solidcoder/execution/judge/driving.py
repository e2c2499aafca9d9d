"""The source of `run`: a harness's own, or the one that plays a list of calls on a class."""

import ast
import functools
import re

from solidcoder.core import stubs, syntax
from solidcoder.core.problem import Function
from solidcoder.execution.sandbox.guest.driving import ORACLES, RUN
from solidcoder.execution.sandbox.guest.harness import PARTS

_PLAYER = """\
from copy import deepcopy

{kind} run(case):
    (_, *arguments), *calls = case
    made, results = {name}(*arguments), [None]
    for method, *arguments in calls:
        result = getattr(made, method)(*arguments){awaiting}
        results.append(deepcopy(result) if isinstance(result, list | dict | set) else result)
    return results
"""
_AWAITING = '\n        result = await result if hasattr(result, "__await__") else result'


@functools.lru_cache(maxsize=8)
def run_source(function: Function, harness: str) -> str:
    """Empty where a case is one call of the function."""
    if (own := own_run(function, harness)) or not function.is_class:
        return own
    is_async = any(map(stubs.is_async, stubs.methods(function)))
    kind = "async def" if is_async else "def"
    return _PLAYER.format(kind=kind, name=function.name, awaiting=_AWAITING * is_async)


@functools.lru_cache(maxsize=8)
def own_run(function: Function, harness: str) -> str:
    """The harness with all blanked out but `run` and what that needs, which is never an oracle."""
    body = syntax.statements(harness)
    runs = [
        s for s in body if isinstance(s, syntax.Routine | ast.Assign) and RUN in _names_defined(s)
    ]
    if not runs or function.name == RUN:
        return ""
    withheld = {RUN, function.name, function.owner, *ORACLES}
    offered = [s for s in body if withheld.isdisjoint(_names_defined(s))]
    whole = syntax.with_what_it_needs(syntax.text_of(runs[-1], harness), harness, offered)
    if RUN in syntax.names_reached(set(PARTS), body) and not mentions_subject(function, whole):
        return ""  # a helper of the other parts, which happens to have the name
    needed = set(map(ast.dump, syntax.statements(whole)))
    lines = harness.split("\n")
    kept = [""] * len(lines)  # so that a traceback has the harness's line numbers
    for statement in (s for s in body if ast.dump(s) in needed):
        span = syntax.lines_of(statement)
        is_alone = sum(s.lineno <= span.stop and (s.end_lineno or 0) > span.start for s in body) < 2
        if is_alone:
            kept[span] = lines[span]
        else:
            kept[span.start] += f"{ast.unparse(statement)}; "
    return "\n".join(kept).rstrip() + "\n"


def mentions_subject(function: Function, source: str) -> bool:
    return not syntax.globals_read(source).isdisjoint({function.name, function.owner})


def shown(source: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", source).strip("\n")


def entry(function: Function) -> str:
    """The name that a model's test calls."""
    return RUN if function.is_class else function.name


def calls_run(example: str) -> bool:
    return any(RUN in syntax.names_read(s) for s in syntax.statements(example))


def as_run(example: str, name: str) -> str:
    """An example that only makes an object of the class and calls its methods, as a `run(...)`.

    Any other comes back as it is.
    """
    body = syntax.statements(example)
    calls: list[ast.expr | None] = []
    variable, pick = "", "[-1]"
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(id=variable)], ast.Call(ast.Name(id=made)) as call):
                calls = [_as_tuple(made, call) if made == name else None]
            case ast.Expr(ast.List([ast.Constant(None), *items])) if len(calls) == 1:
                calls += [_method_call(item, variable) for item in items]
                pick = ""
            case ast.Expr(value) if pick:
                calls.append(_method_call(value, variable))
            case ast.Import() | ast.ImportFrom():
                pass
            case _:
                return example
    if not (variable and all(calls)):
        return example
    return f"{RUN}({ast.unparse(ast.List([*filter(None, calls)]))}){pick}"


def _method_call(node: ast.expr, variable: str) -> ast.expr | None:
    match node:
        case ast.Await(inner) | ast.Call(ast.Name("deepcopy"), [inner]):
            return _method_call(inner, variable)
        case ast.Call(ast.Attribute(ast.Name(id=receiver), method)) if receiver == variable:
            return _as_tuple(method, node)
    return None


def _as_tuple(name: str, call: ast.Call) -> ast.expr | None:
    is_plain = not call.keywords and all(map(syntax.is_literal, call.args))
    return ast.Tuple([ast.Constant(name), *call.args]) if is_plain else None


def _names_defined(statement: ast.stmt) -> set[str]:
    if isinstance(statement, syntax.Definition):
        return {statement.name}
    inner = {node.name for node in ast.walk(statement) if isinstance(node, syntax.Definition)}
    return inner | syntax.names_bound(statement)
