"""A stub for a statement that has no starter code, from what its examples show."""

import ast
import keyword
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from solidcoder.core import stubs, syntax
from solidcoder.readers import prose, scripts, values
from solidcoder.readers.findings import MAX_FINDINGS, Doubtful
from solidcoder.readers.sections import Pair
from solidcoder.readers.stub import Stub, parse_stub

_ASKS_FOR_FUNCTION = re.compile(
    r"\b(?:write|implement|complete|create|define)\b[^.\n]{0,40}(?:\bfunction|`\w++\()", re.I
)
NO_STARTER = "There is no starter code"
NODE_NAMES = frozenset({"head", "root", "l1", "list1", "root1", "lists"})


def from_named_inputs(pairs: list[Pair], wanted: str | None) -> tuple[Stub, str] | None:
    """A stub for examples such as `Input: nums = [1, 2], k = 3`, and a note that says so."""
    names = next(filter(None, map(_input_names, pairs[:MAX_FINDINGS])), None)
    if names is None:
        return None
    wanted = wanted or "Solution.solve"
    doc = stubs.GUESSED
    if NODE_NAMES & set(names):
        doc += " Linked lists and trees are plain lists, as written there."
    stub = write_stub(wanted, ", ".join(names), doc)
    note = (
        f"{NO_STARTER}, so the function is taken to be {wanted}({', '.join(names)}), "
        "on plain values. Paste the Python starter code for the real signature."
    )
    return (stub, note) if stub else None


def from_calls(statement: str, wanted: str | None) -> tuple[Stub, str] | None:
    """A stub for the function that the statement's examples call, and a note that says so."""
    shown = list(islice(_shown_calls(statement), MAX_FINDINGS))
    counts = Counter(name for name, _ in shown)
    if wanted is None and not counts:
        return None
    wanted = wanted or counts.most_common(1)[0][0]
    name = wanted.rpartition(".")[2]
    parameters = _stated_parameters(statement, name) or _parameters_for(
        [call for called, call in shown if called == name]
    )
    stub = write_stub(wanted, parameters)
    note = f"There is no stub, so the function is taken to be {wanted}({parameters})."
    return (stub, note) if stub else None


def write_stub(wanted: str, parameters: str, doc: str = "") -> Stub | None:
    owner, _, name = wanted.rpartition(".")
    body = f'"""{doc}"""' if doc else "..."
    if owner:
        source = f"class {owner}:\n    def {name}(self, {parameters}):\n        {body}\n"
    else:
        source = f"def {name}({parameters}):\n    {body}\n"
    return parse_stub(source, wanted)


def _input_names(pair: Pair) -> list[str] | None:
    try:
        bindings = prose.pair_bindings(pair)
        for _, text in bindings:
            values.literal(text)
    except Doubtful:
        return None
    names = [name for name, _ in bindings if name and not keyword.iskeyword(name)]
    return names if len(set(names)) == len(bindings) and "=" in pair.input.text else None


def _shown_calls(statement: str) -> Iterator[tuple[str, ast.Call]]:
    doctests, text = scripts.take_doctests(statement)
    asserts, text = scripts.take_asserts(text)
    trees: list[ast.AST | None] = [
        syntax.parse_printable(values.respell(code)) for code, _ in doctests
    ]
    trees += [node for script in asserts for node in script if isinstance(node, ast.Assert)]
    for tree in filter(None, trees):
        called = [
            (node.func.id, node)
            for node in ast.walk(tree)
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        ]
        yield from islice((call for call in called if call[0] not in syntax.BUILTINS), 1)
    # `gcd(4, 6) = 2` is mathematics, unless the statement asks for a function.
    asks = _ASKS_FOR_FUNCTION.search(statement)
    for claim in prose.find_claims(text):
        is_example = asks or claim.link not in ("", "=", "is", "equals")
        if is_example and (node := claim.node) and node.args and claim.is_concrete:
            yield claim.name, node


def _stated_parameters(statement: str, name: str) -> str | None:
    """The parameters in a mention such as `clamp(x, low, high)`."""
    mentions = re.finditer(rf"\b{re.escape(name)}\(([^\W\d][^()\n]{{0,200}}+)\)", statement)
    for mention in islice(mentions, 20):
        if syntax.parse_printable(f"def f({mention[1]}): ..."):
            return mention[1]
    return None


def _parameters_for(calls: list[ast.Call]) -> str:
    sizes = {len(call.args) for call in calls}
    if any(call.keywords for call in calls):
        return "*args, **kwargs"
    if len(sizes) != 1:
        return "*args"
    return ", ".join(f"arg{number}" for number in range(1, sizes.pop() + 1))
