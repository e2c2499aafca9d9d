"""Examples written in words: `f(1) => 2`, `Input: n = 1`, `For n = 1 the result is 2`."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from solidcoder.core import syntax
from solidcoder.readers import calls, values
from solidcoder.readers.findings import MAX_FINDINGS, Doubtful, Finding, Found, LeftOut
from solidcoder.readers.sections import Pair
from solidcoder.readers.stub import Stub

_CALL = re.compile(r"(?<![\w.])(?:(?:Solution\(\)|sol|solution|s)\.)?([^\W\d]\w*+)\(")
_VERB = (
    r"(?:(?:should|must|will|would) (?:return|give|be|equal|output|yield|evaluate to|produce)"
    r"|returns?|gives|yields|outputs|produces|equals|evaluates to|is equal to|is)\b:?"
)
_RAISE = r"(?:(?:should|must|will) )?(?=(?:raise|throw)s? )"
_ARROW = r"={1,3}>|-{1,3}>|[\u2192\u21d2\u279e\u2794\u27f6]"
_LINK = re.compile(
    rf"[`*;]*+[ \t]*+(?P<comment>(?:\#|//)[ \t]*+)?"
    rf"(?:(?P<link>{_ARROW}|={{1,3}}|{_VERB}|{_RAISE}|(?:output|expected|result):)|(?(comment)|(?!)))"
    r"[ \t]*+[`*]*+",
    re.IGNORECASE,
)
# A call is part of a larger expression after an operator, though not after a list's bullet.
_OPERAND = re.compile(r"(?:[\w)\]] ?[-+*/%^<>=]{1,2}|\bnot|[(\[]|(?<=\s)-(?! )) ?$")
_EXAMPLES_HEADING = re.compile(
    r"^[ \t#*]*+(?:for )?examples?[ :*]*+$", re.IGNORECASE | re.MULTILINE
)
_CONDITION = re.compile(r"\b(?:for|given|with|if|when) (?=`?\w++`? ?= ?[^=])", re.IGNORECASE)
_CONSEQUENCE = re.compile(
    rf"(?:[^.=\n]{{0,80}}?\b(?:output|result|answer|function) {_VERB}|`?,? (?:it )?returns?\b)"
    r"\s{1,20}+`?(?:\w++\([\w, ]*+\) ?==? ?)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Claim:
    """A statement of what a call gives."""

    name: str
    call: str
    link: str
    output: str
    start: int
    text: str

    @property
    def node(self) -> ast.Call | None:
        node = values.to_python(self.call)
        return node if isinstance(node, ast.Call) else None

    @property
    def is_concrete(self) -> bool:
        node = self.node
        if node is None:
            return False
        return all(map(syntax.is_literal, [*node.args, *(k.value for k in node.keywords)]))


def find_claims(text: str, name: str | None = None) -> Iterator[Claim]:
    """What the text says about calls of the function `name`, or of any function."""
    position = 0
    while call := _CALL.search(text, position):
        position = call.end()
        if call[1] == "print" or (name and call[1] != name):
            continue
        position, complete = values.scan(text, call.end() - 1)
        source = text[call.start(1) : position]
        before = text[max(0, call.start() - 8) : call.start()].rpartition("\n")[2]
        printed = before.endswith("print(") and text.startswith(")", position)
        link = _LINK.match(text, position + printed) if complete else None
        if link is None or (_OPERAND.search(before) and not printed):
            continue
        output, position = values.output_span(text, link.end())
        shown = text[call.start() : position]
        yield Claim(call[1], source, link["link"] or "", output, call.start(), shown)


def read_claims(text: str, stub: Stub) -> Iterator[Finding]:
    parameters = {parameter.arg for parameter in stub.parameters}
    headings = [heading.start() for heading in _EXAMPLES_HEADING.finditer(text)]
    claims = list(islice(find_claims(text, stub.name), MAX_FINDINGS + 1))
    formulas = {c for c in claims if (node := c.node) and parameters & syntax.names_read(node)}
    # Beside `f(n) = f(n - 1) + 2`, `f(1) = 3` may define a sequence that the function only uses.
    defines = bool(headings) and any(claim.link == "=" for claim in formulas)
    for claim in claims:
        if claim in formulas:
            continue
        if defines and claim.link == "=" and claim.start < headings[-1]:
            yield LeftOut(claim.text, "it may be part of a definition")
        else:
            yield from _read_claim(claim, stub)


def read_misnamed(text: str, stub: Stub) -> tuple[str, list[Found]] | None:
    """The examples under an Examples heading, if they all call the function by one wrong name."""
    heading = _EXAMPLES_HEADING.search(text)
    claims = list(islice(find_claims(text[heading.end() :]), MAX_FINDINGS)) if heading else []
    names = {claim.name for claim in claims}
    if heading is None or len(names) != 1 or names & stub.names:
        return None
    name = names.pop()
    if name in text[: heading.start()] or any(claim.link == "=" for claim in claims):
        return None  # another function, which the text introduces
    findings = [finding for claim in claims for finding in _read_claim(claim, stub)]
    found = [finding for finding in findings if isinstance(finding, Found)]
    return (name, found) if found and len(found) == len(claims) else None


def read_conditions(text: str, stub: Stub) -> Iterator[Finding]:
    """Examples such as `For s = "x", n = 2 the result should be "xx"`."""
    parameters = {parameter.arg for parameter in stub.parameters}
    position = 0
    while condition := _CONDITION.search(text, position):
        bindings, position = values.read_bindings(text, condition.end())
        consequence = _CONSEQUENCE.match(text, position)
        if not consequence or not bindings or not {name for name, _ in bindings} <= parameters:
            continue
        output, position = values.output_span(text, consequence.end())
        try:
            yield calls.from_bindings(stub, bindings, values.as_output(output))
        except Doubtful as doubt:
            yield LeftOut(text[condition.start() : position], str(doubt))


def read_pair(pair: Pair, stub: Stub) -> Iterator[Finding]:
    """The example under an Input and an Output label. Descriptions of the two give nothing."""
    given = pair.input.text.strip()
    try:
        output = pair_output(pair)
        call = values.to_python(given) if given.startswith(f"{stub.name}(") else None
        if call is not None:
            yield calls.make_example(stub, call, output)
        else:
            yield calls.from_bindings(stub, pair_bindings(pair), output)
    except Doubtful as doubt:
        if pair.announced or "=" in given or given.startswith(tuple("[{'\"0123456789")):
            yield LeftOut(given, str(doubt))


def pair_bindings(pair: Pair) -> list[tuple[str | None, str]]:
    given = pair.input.text.strip().removeprefix("- ")
    bindings, end = values.read_bindings(given)
    if not bindings or given[end:].strip("`.,; \n"):
        raise Doubtful("its input is not a list of values")
    return bindings


def pair_output(pair: Pair) -> str:
    return values.as_output(values.output_span(pair.output.text.strip().lstrip("`"), 0)[0])


def _read_claim(claim: Claim, stub: Stub) -> Iterator[Finding]:
    node = claim.node
    try:
        if node is None:
            raise Doubtful("the call is not valid Python")
        values.refuse_markdown_escapes(claim.text)
        node.func = ast.Name(stub.name, ast.Load())
        yield calls.make_example(stub, node, values.as_output(claim.output))
    except Doubtful as doubt:
        # A comment after a call, or `f() returns the sum`, need not have been meant as an example.
        if claim.link and not claim.call.endswith("()"):
            yield LeftOut(claim.text, str(doubt))
