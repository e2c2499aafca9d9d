"""LeetCode's class-design problems, whose examples list operations, arguments and results."""

import ast
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from solidcoder.core import stubs, syntax
from solidcoder.core.errors import InputError
from solidcoder.readers import values
from solidcoder.readers.findings import MAX_FINDINGS, Doubtful, Finding, Found, LeftOut
from solidcoder.readers.inference import NO_STARTER
from solidcoder.readers.stub import Stub, parse_stub

_OPENING = re.compile(
    r"Input(?: ?\d{1,3})?[:*\s`]{0,20}+(?:(?:text|json|python)\n)?(?:\w{1,20} ?= ?)?"
    r'(?P<names>\[\s*+"(?P<made>[A-Z]\w*+)"(?:,\s*+"\w++")++\s*+\])'
    r"[,\s`]{0,20}+(?:\w{1,20} ?= ?)?(?=\[\s*+\[)"
)
_OUTPUT = re.compile(
    r"[,.*#\s`]{0,30}+Output(?: ?\d{1,3})?[:*\s`]{0,20}+(?:(?:text|json|python)\n)?"
)
_VARIABLE = "obj"  # as in LeetCode's starter code

_Call = tuple[str, list[ast.expr]]


@dataclass(frozen=True)
class _Listed:
    calls: list[_Call]  # the first makes the object
    results: list[ast.expr]


def class_in(statement: str) -> str | None:
    """The class that the statement's first list of operations makes."""
    for opening in islice(_OPENING.finditer(statement), MAX_FINDINGS):
        name = opening["made"]
        # Two lists may as well be a function's arguments; then no null answers the first name.
        end = values.scan(statement, opening.end())[0]
        output = _OUTPUT.match(statement, end)
        starts = output and re.compile(r"\[\s*+(?:null|None)\b").match(statement, output.end())
        if _is_name(name) and (
            starts or re.search(rf"\b{name}`? class\b|\bclass {name}\b", statement)
        ):
            return name
    return None


def read_operations(statement: str, stub: Stub) -> Iterator[Finding]:
    for opening in _OPENING.finditer(statement):
        try:
            yield _example(_listed(statement, opening), stub)
        except Doubtful as doubt:
            yield LeftOut(opening["names"], str(doubt))


def inferred_stub(statement: str, name: str) -> tuple[Stub, str]:
    """A class with the methods that the examples call, and a note that says so."""
    sizes = {"__init__": 0}
    for opening in islice(_OPENING.finditer(statement), MAX_FINDINGS):
        try:
            (_, given), *calls = _listed(statement, opening).calls
        except Doubtful:
            continue
        sizes |= {method: len(arguments) for method, arguments in [("__init__", given), *calls]}
    lines = [f"class {name}:"]
    for method, size in sizes.items():
        names = _stated_parameters(statement, name if method == "__init__" else method, size)
        lines += [f"    def {method}({', '.join(['self', *names])}):", "        ...", ""]
    if not (stub := parse_stub("\n".join(lines), name)):
        raise InputError(f"the class {name} cannot be read; paste its Python starter code")
    return stub, f"{NO_STARTER}, so the methods of {name} are taken from the examples."


def _listed(statement: str, opening: re.Match[str]) -> _Listed:
    names = [str(ast.literal_eval(name)) for name in _items(opening["names"])]
    end = values.scan(statement, opening.end())[0]
    arguments = _items(statement[opening.end() : end])
    if not (output := _OUTPUT.match(statement, end)):
        raise Doubtful("no output follows it")
    results = _items(statement[output.end() : values.scan(statement, output.end())[0]])
    lists = [each.elts for each in arguments if isinstance(each, ast.List)]
    if not len(names) == len(arguments) == len(lists) == len(results):
        raise Doubtful("it lacks a list of arguments or a result for some operation")
    if not all(map(_is_name, names)):
        raise Doubtful("an operation has a name that Python does not allow")
    return _Listed(list(zip(names, lists, strict=True)), results)


def _items(text: str) -> list[ast.expr]:
    if not isinstance(node := values.literal(text), ast.List):
        raise Doubtful(f"{text} is not a list")
    return node.elts


def _example(listed: _Listed, stub: Stub) -> Found:
    (made, given), *calls = listed.calls
    if made != stub.name or ast.unparse(listed.results[0]) != "None":
        raise Doubtful(f"it does not begin by making a {stub.name}")
    methods = {method.name: method for method in stub.methods}
    for name, arguments in [("__init__", given)] * ("__init__" in methods) + calls:
        if name not in methods:
            raise Doubtful(f"{stub.name} has no method {name}")
        if not stubs.takes(methods[name], len(arguments)):
            raise Doubtful(f"{name} takes another number of arguments")

    items, imports = ["None"], ""
    for (name, arguments), result in zip(calls, listed.results[1:], strict=True):
        call = _call(f"{_VARIABLE}.{name}", arguments)
        if isinstance(result, ast.List | ast.Dict):  # a later call may change that very list
            call, imports = f"deepcopy({call})", "from copy import deepcopy\n"
        items.append(call)
    code = f"{imports}{_VARIABLE} = {_call(made, given)}\n[{', '.join(items)}]"
    return Found(code, ast.unparse(ast.List(listed.results)))


def _call(name: str, arguments: list[ast.expr]) -> str:
    return f"{name}({', '.join(map(ast.unparse, arguments))})"


def _stated_parameters(statement: str, name: str, size: int) -> list[str]:
    """From a mention such as `void put(int key, int value)`."""
    for mention in islice(re.finditer(rf"\b{name}\(([^()\n]{{1,200}}+)\)", statement), 20):
        names = re.findall(r"(\w++)(?:\[\])*+ *+(?:,|$)", mention[1])
        is_valid = syntax.parse_printable(f"def f(self, {', '.join(names)}): ...")
        if is_valid and len({*names} - {"self"}) == len(names) == size:
            return names
    return [f"arg{number}" for number in range(1, size + 1)]


def _is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)
