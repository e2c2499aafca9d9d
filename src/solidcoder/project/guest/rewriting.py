"""Rewrite code so that each call, attribute, index and operator goes through a `Narrator`."""

import ast
import re
from typing import Any

HOOK = "__narrator__"
_NEED_THEIR_FRAME = {"super", "locals", "globals", "vars", "dir", "eval", "exec", "__import__"}
_NODES = {"Mult": "mul", "Div": "truediv", "BitAnd": "and", "BitOr": "or", "BitXor": "xor"}
_NODES |= {"MatMult": "matmul"}


def rewritten(tree: ast.Module, *, stands_alone: bool = False) -> ast.Module:
    _Rewriter(stands_alone).visit(tree)
    return ast.fix_missing_locations(tree)


def _hook(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(HOOK, ast.Load()), name, ast.Load()), [*arguments], [])


class _Rewriter(ast.NodeTransformer):
    """Wraps each operand in a stand-in, whose special methods then tell the narrator."""

    def __init__(self, stands_alone: bool) -> None:
        self._stands_alone, self._depth = stands_alone, 0

    def _leave(self, node: ast.AST) -> ast.AST:
        return node

    visit_arg = visit_match_case = _leave  # an annotation or a pattern must keep its form

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """Unless it holds tests, its objects are told of from outside, as any other class's."""
        names = [node.name, *(getattr(member, "name", "") for member in node.body)]
        has_tests = any(re.match(r"(?i)test|setup", name) for name in names)
        if self._stands_alone and (has_tests or "TestCase" in ast.unparse(ast.Tuple(node.bases))):
            node.body = [*map(self.visit, node.body)]
        elif self._stands_alone and not node.decorator_list:
            node.decorator_list.append(_hook("noting", ast.Constant(ast.unparse(node))))
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self.visit(node.value)
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        return ast.Call(_hook("noting", ast.Constant(ast.unparse(node))), [self._inside(node)], [])

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        is_told = self._depth or (self._stands_alone and not node.name.startswith("test"))
        source = ast.unparse(node) if is_told and not node.decorator_list else ""
        for mark in node.decorator_list:  # such as a test's parameters
            if isinstance(mark, ast.Call):
                mark.args = [*map(self.visit, mark.args)]
        self._inside(node).decorator_list.append(_hook("noting", ast.Constant(source)))
        return node

    visit_AsyncFunctionDef = visit_FunctionDef  # noqa: N815

    def _inside(self, node: Any) -> Any:
        self._depth += 1
        node.body = (
            [*map(self.visit, node.body)] if type(node.body) is list else self.visit(node.body)
        )
        self._depth -= 1
        return node

    def _wrapped(self, node: Any, field: str) -> Any:
        self.generic_visit(node)
        setattr(node, field, _hook("watched", getattr(node, field)))
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "id", None) in _NEED_THEIR_FRAME:
            return node
        return self._wrapped(node, "func")  # type: ignore[no-any-return]

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> Any:
        return self._wrapped(node, "value")

    visit_Subscript = visit_Attribute  # noqa: N815

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self._wrapped(node, "left")

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        is_plain = isinstance(node.op, ast.Not) or isinstance(node.operand, ast.Constant)
        return self.generic_visit(node) if is_plain else self._wrapped(node, "operand")

    def visit_Compare(self, node: ast.Compare) -> Any:
        if len(node.ops) > 1 or isinstance(node.ops[0], ast.Is | ast.IsNot):
            return self.generic_visit(node)
        if not isinstance(node.ops[0], ast.In | ast.NotIn):
            return self._wrapped(node, "left")
        self.generic_visit(node)
        node.comparators = [_hook("watched", node.comparators[0])]
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.target, ast.Name):
            return node
        kind = type(node.op).__name__
        given = ast.Constant(_NODES.get(kind, kind.lower())), ast.Name(node.target.id, ast.Load())
        return ast.copy_location(
            ast.Assign([node.target], _hook("update", *given, node.value)), node
        )
