"""Examples written as code: doctests and asserts, with the statements that set them up."""

import ast
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from solidcoder.core import syntax
from solidcoder.readers import calls, values
from solidcoder.readers.findings import Doubtful, Finding, Found, LeftOut
from solidcoder.readers.markup import fenced_blocks, without
from solidcoder.readers.stub import Stub

Step = tuple[str, str]  # a doctest's source, and the text shown under it

_MAX_SETUP = 20_000  # characters; every later example repeats them
_EXCEPTION = re.compile(r"^\s*+(?:\w++\.)*+([A-Z]\w*+)(?::|$)", re.MULTILINE)
_PRINTS = re.compile(
    r"(?:^|[.,;:]|\b(?:and|then|it|that|which|function|should|must|will))\s*+(?:print|display)s?\b",
    re.IGNORECASE | re.MULTILINE,
)
_RETURNS = re.compile(
    r"(?<!not )(?<!n't )(?<!of )(?<!than )\breturn(?:s|ing)?\b(?!:?\s+(?:nothing|None))",
    re.IGNORECASE,
)
_END_OF_OUTPUT = ("```", "~~~", '"""', ">>>")


def take_doctests(text: str) -> tuple[list[Step], str]:
    """The doctests, and the text without them.

    The doctest module would reject a whole docstring for one uneven indent.
    """
    steps: list[tuple[list[str], list[str]]] = []
    rest = []
    margin = None  # the column of the open doctest's prompt
    for line in text.split("\n"):
        stripped = line.strip()
        if stripped.startswith(">>>") and stripped.strip("> "):
            margin = line.index(">>>")
            steps.append(([stripped[3:].strip()], []))
        elif margin is None or not stripped or stripped.startswith(_END_OF_OUTPUT):
            margin = None
            rest.append(line)
        elif not steps[-1][1] and (stripped == "..." or stripped.startswith("... ")):
            steps[-1][0].append(stripped[4:])
        else:
            steps[-1][1].append(line[margin:] if line[:margin].isspace() else line)
    return [("\n".join(code), "\n".join(shown)) for code, shown in steps], "\n".join(rest)


def take_asserts(text: str) -> tuple[list[list[ast.stmt]], str]:
    """The code blocks that assert and the lone asserts, and the text without them."""
    scripts, taken = [], []
    for block in fenced_blocks(text):
        if "assert" not in block.code:
            continue
        tree = syntax.parse_printable(values.respell(textwrap.dedent(block.code)))
        if tree and any(isinstance(node, ast.Assert) for node in tree.body):
            scripts.append(tree.body)
            taken.append(block)
    rest = []
    for line in without(text, taken).split("\n"):
        code = line.strip(" \t`*-")
        if code.startswith("assert ") and (tree := syntax.parse_printable(values.respell(code))):
            scripts.append(tree.body)
        else:
            rest.append(line)
    return scripts, "\n".join(rest)


def read_doctests(steps: Iterable[Step], stub: Stub) -> Iterator[Finding]:
    script = _Script(stub)
    for source, shown in steps:
        if (tree := syntax.parse_printable(values.respell(source))) is None:
            yield LeftOut(source, "it is not valid Python")
            continue
        for node in tree.body:
            yield from script.read(node, shown if node is tree.body[-1] else None)


def read_asserts(statements: list[ast.stmt], stub: Stub) -> Iterator[Finding]:
    script = _Script(stub)
    for node in statements:
        yield from script.read(node, None)


class _Script:
    """Follows statements in order, and remembers those that later examples depend on."""

    def __init__(self, stub: Stub) -> None:
        self.stub = stub
        self.setup = ""
        self.defined: set[str] = set()
        self.variables: set[str] = set()
        self.called = False  # the set-up has called the function
        self.fault: str | None = None  # why the set-up cannot be repeated

    def read(self, node: ast.stmt, shown: str | None) -> Iterator[Finding]:
        """Take one statement. `shown` is a doctest's output; None outside doctests."""
        source = ast.unparse(node)
        node = self._with_bare_calls(source)
        used = syntax.names_read(node)
        uses_state = not used.isdisjoint(self.variables)
        if not isinstance(node, ast.Assert | ast.Expr):
            self._remember(node)
            return
        relevant = self.stub.name in used or (self.called and uses_state)
        is_claim = isinstance(node, ast.Assert) or bool(shown)
        if isinstance(node, ast.Expr) and shown == "":
            is_claim = isinstance(node.value, ast.Compare) or self._shows_none(node, uses_state)
        if is_claim and relevant:
            try:
                yield self._example(node, shown or "")
            except Doubtful as doubt:
                yield LeftOut(source, str(doubt))
        elif is_claim and not used <= self.stub.names | self.defined:
            yield LeftOut(source, f"it does not call {self.stub.name}")
        if "Traceback" not in (shown or "") and (uses_state or not (is_claim or relevant)):
            self._remember_calls(node.test if isinstance(node, ast.Assert) else node.value)

    def _example(self, node: ast.Assert | ast.Expr, shown: str) -> Found:
        if self.fault:
            raise Doubtful(self.fault)
        if isinstance(node, ast.Assert):
            call, output = _split_claim(node.test)
        elif isinstance(node.value, ast.Compare) and shown.strip() in ("", "True"):
            call, output = _split_claim(node.value)
        else:
            call, output = _split_doctest(node.value, shown)
            if not output.startswith("raises ") and self._may_be_printed(call, shown):
                raise Doubtful(f"{self.stub.name} prints, and only what it returns is judged")
        return calls.make_example(self.stub, call, output, setup=self.setup, defined=self.defined)

    def _may_be_printed(self, call: ast.expr, shown: str) -> bool:
        """A doctest shows printed text and a returned value alike."""
        words = self.stub.description
        if not (shown and calls.is_direct(call, self.stub) and _PRINTS.search(words)):
            return False
        annotated = self.stub.target.returns and not self.stub.returns_nothing
        return "\n" in shown or not (annotated or _RETURNS.search(words))

    def _shows_none(self, node: ast.Expr, uses_state: bool) -> bool:
        """Whether a call with nothing under it claims a result of None."""
        if uses_state or self.stub.returns_nothing or not calls.is_direct(node.value, self.stub):
            return False
        returns = self.stub.target.returns
        return returns is None or bool(re.search("None|Optional", ast.unparse(returns)))

    def _remember_calls(self, node: ast.expr) -> None:
        """Keep an expression that may change a variable, but not what it prints or compares."""
        match node:
            case ast.Call(func=ast.Name(id="print"), args=parts):
                for part in parts:
                    self._remember_calls(part)
            case ast.Compare(left=left, comparators=others):
                for part in [left, *others]:
                    self._remember_calls(part)
            case _ if any(isinstance(part, ast.Call) for part in ast.walk(node)):
                self._remember(ast.Expr(node))

    def _remember(self, node: ast.stmt) -> None:
        bound, used = syntax.names_bound_within(node), syntax.names_read(node)
        if isinstance(node, ast.ImportFrom) and bound & {self.stub.name, self.stub.owner}:
            return  # the function is there already, and its module is not
        self.defined |= bound
        if not isinstance(node, ast.Import | ast.ImportFrom):
            self.variables |= bound
        self.called = self.called or self.stub.name in used
        if unknown := [
            n for n in sorted(used) if n not in self.defined and n not in self.stub.names
        ]:
            self.fault = f"its set-up uses {unknown[0]}, which is not defined"
        elif len(self.setup) > _MAX_SETUP:
            self.fault = "its set-up is too long"
        else:
            self.setup += ast.unparse(node) + "\n"

    def _with_bare_calls(self, source: str) -> ast.stmt:
        """A copy of the statement in which `Solution().f(x)` and `s.f(x)` are `f(x)`."""
        statement = syntax.parse_or_raise(source).body[0]
        if isinstance(self.stub.target, ast.AsyncFunctionDef):
            statement = _Unawaited(self.stub.name).visit(statement)
        for node in ast.walk(statement) if self.stub.owner else ():
            if isinstance(node, ast.Call) and getattr(node.func, "attr", None) == self.stub.name:
                node.func = ast.Name(self.stub.name, ast.Load())
        return statement


class _Unawaited(ast.NodeTransformer):
    """The judge awaits the function, so `await f(x)` and `asyncio.run(f(x))` are `f(x)`."""

    def __init__(self, name: str) -> None:
        self._name = name

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.AsyncFunctionDef():
                return node
            case ast.Await(inner) | ast.Call(ast.Attribute(ast.Name("asyncio"), "run"), [inner]):
                called = getattr(inner, "func", None)
                if getattr(called, "id", getattr(called, "attr", None)) == self._name:
                    node = inner
        return self.generic_visit(node)


def _split_claim(claim: ast.expr) -> tuple[ast.expr, str]:
    """Part `f(x) == y`. Any other claim becomes an expression that must be true."""
    match claim:
        case ast.Compare(left=left, ops=[ast.Eq() | ast.Is()], comparators=[right]):
            if syntax.is_literal(right):
                return left, ast.unparse(right)
            if syntax.is_literal(left):
                return right, ast.unparse(left)
            return claim, "True"
        case ast.Compare():
            return claim, "True"
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _wrapped("bool", operand), "False"
    return _wrapped("bool", claim), "True"


def _split_doctest(call: ast.expr, shown: str) -> tuple[ast.expr, str]:
    if shown.lstrip().startswith("Traceback"):
        if names := _EXCEPTION.findall(shown):
            return call, f"raises {names[0]}"
        raise Doubtful("its traceback names no exception")
    match call:
        case ast.Call(func=ast.Name(id="print"), args=[printed], keywords=[]):
            return _wrapped("str", printed), repr(shown.replace("<BLANKLINE>", ""))
        case ast.Call(func=ast.Name(id="print")):
            raise Doubtful("it shows printed text, not a value")
    return call, values.as_output(values.output_span(shown.strip() or "None", 0)[0])


def _wrapped(function: str, argument: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function, ast.Load()), [argument], [])
