"""LeetCode's conventions: its types, its floats and its in-place methods."""

import ast
import re
import typing

from solidcoder.core import stubs, syntax
from solidcoder.core.errors import InputError
from solidcoder.readers.stub import Stub

NODES = frozenset({"ListNode", "TreeNode"})
FLOAT_TOLERANCE = 1e-5  # the site prints five decimals
_KNOWN_TYPES = NODES | syntax.BUILTINS | set(typing.__all__)
_DOCUMENTED_TYPE = re.compile(r":(?:type (\w++)|rtype): *+(\w++(?:\[[\w\[\], ]*\])?)")
_FIVE_DECIMALS = re.compile(r"Output\b[^\n]{0,40}?\s{0,3}\[?-?\d++\.\d{5}\b")
_MODIFIES = re.compile(r"modify (\w++) in-place")
_OWN_TYPE = re.compile(r"\b(?:ListNode|TreeNode|Node|NestedInteger)\b")


def check_plain(stub: Stub, statement: str) -> None:
    """A class gets the examples' values as they are, with no lists turned into nodes."""
    mentions = re.findall(rf"\b{stub.name}\([^()\n]*+\)", statement)
    if found := _OWN_TYPE.search(" ".join([*mentions, *map(ast.unparse, stub.methods)])):
        raise InputError(
            f"{stub.name} uses the type {found[0]}, which is not supported: the methods of a "
            "class must take and return plain values"
        )


def annotated(stub: Stub) -> Stub:
    """The stub with `:type x:` lines and quoted types as annotations, which the judge reads."""
    before = ast.dump(stub.target)
    documented = dict(_DOCUMENTED_TYPE.findall(ast.get_docstring(stub.target) or ""))
    for parameter in stub.parameters:
        parameter.annotation = _type(parameter.annotation, documented.get(parameter.arg), stub)
    stub.target.returns = _type(stub.target.returns, documented.get(""), stub)
    if ast.dump(stub.target) == before:
        return stub
    source = ast.unparse(stub.tree) + "\n"
    tree = syntax.parse_or_raise(source)
    methods = (node for node in ast.walk(tree) if isinstance(node, syntax.Routine))
    return Stub(source, tree, next(m for m in methods if m.name == stub.name), stub.owner)


def modified_parameter(stub: Stub) -> ast.arg:
    """The argument that an in-place method changes: the one it names, or else the first."""
    named = _MODIFIES.findall(ast.get_docstring(stub.target) or "")
    return next((p for p in stub.parameters if p.arg in named), stub.parameters[0])


def holds_nodes(annotation: ast.expr | None) -> bool:
    return annotation is not None and bool(NODES & syntax.names_read(annotation))


def returns_floats(stub: Stub, prose: str) -> bool:
    if stub.whole:
        types = [method.returns for method in stub.methods if method.returns]
        is_typed = any("float" in syntax.names_read(each) for each in types)
        return is_typed or bool(re.search(r"(?m)^\W{0,9}(?:double|float) \w++\(", prose))
    if stubs.guessed_inputs(stub.function()):
        return bool(_FIVE_DECIMALS.search(prose))
    return stub.target.returns is not None and "float" in syntax.names_read(stub.target.returns)


def _type(annotation: ast.expr | None, documented: str | None, stub: Stub) -> ast.expr | None:
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        annotation = syntax.expression(annotation.value)
    elif annotation is None and documented:
        annotation = syntax.expression("None" if documented == "void" else documented)
        if annotation and not any(n[0].isupper() or n in _KNOWN_TYPES for n in _names(annotation)):
            return annotation if isinstance(annotation, ast.Constant) else None  # such as "integer"
    for name in _names(annotation):
        if name[0].isupper() and name not in _KNOWN_TYPES and name not in stub.names:
            raise InputError(
                f"{stub.name} uses the type {name}, which is not supported: of LeetCode's own "
                "types, only ListNode and TreeNode are"
            )
    return annotation


def _names(annotation: ast.expr | None) -> list[str]:
    return sorted(syntax.names_read(annotation)) if annotation else []
