"""A Python stub: which function or class it asks for, and which of its text may hold examples."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from solidcoder.core import syntax
from solidcoder.core.problem import Function
from solidcoder.core.stubs import has_no_body
from solidcoder.readers.markup import Block, indent_of, without

_ANY_CLASS = ast.parse("class _:\n def __init__(self, *args, **kwargs) -> None: ...").body[0]
_DEF = re.compile(r"[ \t]*+(?:async )?def \w")
_HEADER_END = re.compile(r"[^#]*:[ \t]*+(?:#.*)?")


@dataclass(frozen=True)
class Stub:
    source: str
    tree: ast.Module
    target: syntax.Routine  # of a whole class, what makes an object
    owner: str | None
    whole: ast.ClassDef | None = None

    @property
    def name(self) -> str:
        return (self.whole or self.target).name

    @property
    def methods(self) -> list[syntax.Routine]:
        """Those of a whole class."""
        return _methods(self.whole) if self.whole else []

    @cached_property
    def parameters(self) -> list[ast.arg]:
        """The positional parameters, without `self`."""
        positional = self.target.args.posonlyargs + self.target.args.args
        has_self = (
            (self.owner or self.whole) and positional and positional[0].arg in ("self", "cls")
        )
        return positional[1:] if has_self else positional

    @property
    def required(self) -> int:
        return len(self.parameters) - len(self.target.args.defaults)

    @property
    def returns_nothing(self) -> bool:
        return isinstance(self.target.returns, ast.Constant) and self.target.returns.value is None

    @cached_property
    def description(self) -> str:
        """The target's docstring, up to its first doctest."""
        return (ast.get_docstring(self.target) or "").partition(">>>")[0]

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that an example may use without defining them."""
        names = {self.name, *syntax.BUILTINS}
        for node in self.tree.body:
            if isinstance(node, syntax.Definition):
                names.add(node.name)
            elif not self._is_check(node):
                names |= syntax.names_bound_within(node)
        return frozenset(names)

    def function(self) -> Function:
        """The interface, without the asserts and demonstrations that the file ends with."""
        checks = [_lines_of(node) for node in self.tree.body if self._is_check(node)]
        return Function(self.name, without(self.source, checks).strip("\n") + "\n", self.owner)

    def prose(self) -> str:
        """The docstrings and comments that describe the target, and its demonstrations."""
        lines = self.source.split("\n")
        owners = [n for n in self.tree.body if isinstance(n, ast.ClassDef) and n.name == self.owner]
        scopes: list[ast.Module | syntax.Definition]
        scopes = [self.tree, *owners, self.whole or self.target, *self.methods]
        strings = [node for scope in scopes for node in scope.body if _is_string(node)]
        shown = [
            _lines_of(node)
            for script in self.scripts()
            for node in script
            if isinstance(node, ast.Expr)
        ]
        helpers = [
            _lines_of(node)
            for node in self.tree.body
            if isinstance(node, syntax.Routine) and node is not self.target
        ]
        outside = without(self.source, helpers + [_lines_of(node) for node in strings])
        comments = [
            line.strip().lstrip("#") if line.lstrip().startswith("#") else ""
            for line in outside.split("\n")
        ]
        return "\n\n".join(
            [
                *(_as_written(node, lines) for node in strings),
                "\n".join(comments),
                *("\n".join(lines[block.start : block.end]) for block in dict.fromkeys(shown)),
            ]
        )

    def scripts(self) -> Iterator[list[ast.stmt]]:
        """Runs of statements that check the target: at top level, in `if` blocks and in tests."""
        loose: list[ast.stmt] = []
        for node in self.tree.body:
            if isinstance(node, ast.If | syntax.Routine):
                if self._is_check(node):
                    yield node.body
            elif isinstance(node, ast.Assign) or self._is_check(node):
                loose.append(node)
        if any(self._is_check(node) for node in loose):
            yield loose

    def _is_check(self, node: ast.stmt) -> bool:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return node is not self.target and _is_test(node)
            case ast.If():
                return "__name__" in syntax.names_read(node.test)
            case ast.Assert():
                return True
            case ast.ClassDef():
                return False
        return bool({self.name, self.owner} & syntax.names_read(node))


def parse_stub(source: str, wanted: str | None = None) -> Stub | None:
    """The stub in `source`; None if that is not Python or lacks the function.

    `wanted` is "name", "Class.name" or "Class". Without it the target is the last function with no
    body, or else the last class with such a method, the last function or the last class.
    """
    tree = syntax.parse_printable(source)
    if tree is None:
        source = fill_empty_bodies(source)
        tree = syntax.parse_printable(source)
    if tree is None:
        return None
    functions = list(_functions(tree))
    chosen = _named(functions, wanted) if wanted else _likeliest(functions)
    if whole := _whole_class(tree, wanted, chosen):
        makers = [method for method in _methods(whole) if method.name == "__init__"]
        return Stub(source, tree, (makers or _methods(_ANY_CLASS))[-1], None, whole)
    return Stub(source, tree, *chosen) if chosen else None


def fill_empty_bodies(source: str) -> str:
    """Put `...` under each `def` that has nothing there, as starter code often does."""
    filled: list[str] = []
    header: str | None = None  # the indentation of a def whose body has not been seen
    header_end = 0
    for line in [*source.rstrip().split("\n"), "end"]:
        is_code = line.strip() and not line.lstrip().startswith("#")
        if header is not None and header_end and is_code:
            if indent_of(line) <= len(header):
                filled[header_end - 1] += f"\n{header}{header or '    '}..."
            header = None
        if _DEF.match(line):
            header, header_end = line[: indent_of(line)], 0
        filled.append(line if line.strip() else "")
        if header is not None and not header_end and _HEADER_END.fullmatch(line):
            header_end = len(filled)
    return "\n".join(filled[:-1]) + "\n"


_Candidate = tuple[syntax.Routine, str | None]


def _functions(tree: ast.Module) -> Iterator[_Candidate]:
    for node in tree.body:
        if isinstance(node, syntax.Routine):
            yield node, None
        elif isinstance(node, ast.ClassDef):
            yield from ((item, node.name) for item in node.body if isinstance(item, syntax.Routine))


def _named(functions: list[_Candidate], wanted: str) -> _Candidate | None:
    matches = [(f, owner) for f, owner in functions if wanted in (f.name, f"{owner}.{f.name}")]
    return matches[-1] if matches else None


def _likeliest(functions: list[_Candidate]) -> _Candidate | None:
    usable = [
        (function, owner)
        for function, owner in functions
        if owner in (None, "Solution") and function.name != "__init__" and not _is_test(function)
    ]
    empty = [candidate for candidate in usable if has_no_body(candidate[0])]
    called = [c for c in usable if c[0].name != "main" and not c[0].name.startswith("_")]
    return (empty or called or usable)[-1] if usable else None


def _whole_class(
    tree: ast.Module, wanted: str | None, chosen: _Candidate | None
) -> ast.ClassDef | None:
    """The class that is asked for, in place of the function that was chosen."""
    classes = [node for node in reversed(tree.body) if isinstance(node, ast.ClassDef)]
    if wanted:
        return None if chosen else next((c for c in classes if c.name == wanted), None)
    classes = [c for c in classes if _methods(c) and not _is_interface(c)]
    is_open = bool(chosen and has_no_body(chosen[0]))
    for whole in classes:
        unwritten = [method.name for method in _methods(whole) if has_no_body(method)]
        if "__init__" in unwritten if whole.name == "Solution" else unwritten and not is_open:
            return whole
    return None if chosen else next(iter(classes), None)


def _methods(whole: ast.stmt) -> list[syntax.Routine]:
    return [node for node in getattr(whole, "body", ()) if isinstance(node, syntax.Routine)]


def _is_interface(whole: ast.ClassDef) -> bool:
    """Its empty methods are meant to stay so."""
    bases = " ".join(map(ast.unparse, [*whole.bases, *whole.keywords]))
    return bool(re.search(r"\b(?:Protocol|ABC|ABCMeta)\b", bases))


def _is_test(function: syntax.Routine) -> bool:
    return (
        function.name.startswith(("test", "main"))
        and not function.args.args
        and any(isinstance(node, ast.Assert) for node in function.body)
    )


def _is_string(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(value=ast.Constant(value=str())):
            return True
    return False


def _lines_of(node: ast.stmt) -> Block:
    first = min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
    return Block(first - 1, node.end_lineno or first)


def _as_written(node: ast.stmt, lines: list[str]) -> str:
    r"""A docstring as its author sees it: the `\n` in `f("a\nb")` stays two characters."""
    block = _lines_of(node)
    text = "\n".join(lines[block.start : block.end]) if block.end - block.start > 1 else ""
    quoted = re.fullmatch(r"""(\s*+)([rR]?)("{3}|'{3})(.*)\3\s*+""", text, re.DOTALL)
    if not quoted:
        assert isinstance(node, ast.Expr)
        return str(ast.literal_eval(node.value))
    indent, raw, _, body = quoted.groups()
    return indent + (body if raw else body.replace("\\\\", "\\"))
