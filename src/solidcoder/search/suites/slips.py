"""Copies of a Python reference with one small mistake each. A good test tells them from it."""

import ast
import random
from collections.abc import Iterator
from typing import Any

from solidcoder.core import syntax
from solidcoder.core.program import PYTHON
from solidcoder.search.fuzzing.audited import AuditedHarness

_SWAPS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE,),
    ast.LtE: (ast.Lt, ast.Eq),
    ast.Gt: (ast.GtE,),
    ast.GtE: (ast.Gt, ast.Eq),
    ast.Eq: (ast.LtE, ast.GtE),
    ast.NotEq: (ast.Lt, ast.Gt),
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
}
_PARTNERS = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list"}
_PARTNERS |= {"set": "list"}
# A process for each case would be too slow. No output of this is ever saved.
_AS_HARNESS = """
import contextlib, io, sys
_CODE = compile({code!r}, "reference", "exec")
def reference(case):
    sys.stdin = io.TextIOWrapper(io.BytesIO(case.encode()))
    sys.stdout = out = io.TextIOWrapper(io.BytesIO())
    def opening(file, mode="r", *more, **named):
        own = sys.stdin.buffer if "b" in mode else sys.stdin
        return own if file == 0 else open(file, mode, *more, **named)
    with contextlib.suppress(SystemExit):
        exec(_CODE, {{"__name__": "__main__", "open": opening}})
    out.flush()
    return out.buffer.getvalue().decode()
"""


def reference_code(audited: AuditedHarness) -> str:
    """The reference and what it needs, without the rest of the harness."""
    if program := audited.problem.reference:
        return program.code
    return syntax.with_what_it_needs("reference", audited.source, syntax.statements(audited.source))


def variants(audited: AuditedHarness, seed: int, most: int) -> list[str]:
    """Each as a harness: the reference itself, and then those with a slip. None, if not Python."""
    program = audited.problem.reference
    tree = syntax.parse_printable(reference_code(audited))
    if not tree or (program and program.language != PYTHON):
        return []
    # A slip at a harness's top level could keep it from loading for many seconds.
    roots = [s for s in tree.body if program or isinstance(s, syntax.Definition)]
    edits = [edit for root in roots for node in ast.walk(root) for edit in _edits(node)]
    random.Random(seed).shuffle(edits)
    codes = [ast.unparse(tree)]
    for node, field, wrong in edits[:most]:
        right = getattr(node, field)
        setattr(node, field, wrong)
        codes.append(ast.unparse(tree))
        setattr(node, field, right)
    return [_AS_HARNESS.format(code=code) if program else code for code in dict.fromkeys(codes)]


def _edits(node: ast.AST) -> Iterator[tuple[ast.AST, str, Any]]:
    """A node, one of its fields, and a wrong value for that."""
    match node:
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                for swap in _SWAPS.get(type(op), ()):
                    yield node, "ops", [*ops[:index], swap(), *ops[index + 1 :]]
        case ast.BinOp(op=op) | ast.AugAssign(op=op):
            yield from ((node, "op", swap()) for swap in _SWAPS.get(type(op), ()))
        case ast.BoolOp(op=op, values=values):
            yield from ((node, "op", swap()) for swap in _SWAPS[type(op)])
            for index in range(len(values)):
                yield node, "values", values[:index] + values[index + 1 :]
        case ast.Constant(value=int(number)) if not isinstance(number, bool):
            yield from ((node, "value", number + step) for step in (1, -1))
        case ast.If() | ast.IfExp():
            yield from ((node, "test", ast.Constant(truth)) for truth in (False, True))
        case ast.comprehension(ifs=[_, *_]):
            yield node, "ifs", []
        case ast.Call(func=ast.Name(id="range"), args=arguments):
            for index, argument in enumerate(arguments[:2]):
                for change in (ast.Add(), ast.Sub()):
                    moved = ast.BinOp(argument, change, ast.Constant(1))
                    yield node, "args", [*arguments[:index], moved, *arguments[index + 1 :]]
        case ast.Call(func=ast.Name(id="abs")):
            yield node, "func", syntax.expression("lambda value: value")
        case ast.Call(func=ast.Name(id=name)) if name in _PARTNERS:
            yield node, "func", ast.Name(_PARTNERS[name])
