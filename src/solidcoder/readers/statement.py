"""From the text of a statement or a stub to a `Problem`."""

import ast
import re
from dataclasses import replace

from solidcoder.core import stubs, syntax
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Problem, Rules
from solidcoder.readers import conditions, inference, leetcode, markup, operations, pages
from solidcoder.readers.findings import collect
from solidcoder.readers.functions import find_examples
from solidcoder.readers.samples import find_samples
from solidcoder.readers.sections import find_pairs, split_sections
from solidcoder.readers.starter import find_starter
from solidcoder.readers.stub import Stub, fill_empty_bodies, parse_stub
from solidcoder.readers.unfinished import check_unfinished

_TRAILER = "object will be instantiated and called as such"  # ends LeetCode's starter code
_BY_CHANCE = re.compile(r"(?i)\b(?:returns?|picks?|chooses?) an? (?:\w++ )?random\b|\brandomly\b")
_MENTIONS_STDIN = re.compile(r"\bstdin\b|\bstandard input\b|\bfirst line\b|標準入力", re.IGNORECASE)


def parse_statement(text: str, wanted: str | None = None) -> Problem:
    """Read a statement or a stub. `wanted` names the function, where the user has."""
    statement = markup.clean(text)
    stub = parse_stub(statement, wanted) if "def " in statement else None
    if stub and not any(map(_is_label, stub.tree.body)):
        return _from_source(statement, stub)
    return _from_prose(pages.as_text(statement), wanted)


def parse_stub_file(text: str, wanted: str | None = None) -> Problem:
    """Read what must be Python: a stub, or a statement kept in a module's docstring."""
    source = markup.clean(text)
    if stub := parse_stub(source, wanted):
        return _from_source(source, stub)
    if (
        (tree := syntax.parse_printable(source))
        and (docstring := ast.get_docstring(tree))
        and not wanted
    ):
        return _from_prose(docstring, None)
    raise no_function(source, wanted)


def with_stub(text: str, stub: Stub) -> Problem:
    """Read a statement whose stub is in a file of its own."""
    statement = pages.as_text(markup.clean(text))
    # Where it quotes the stub, the `def` line is no example.
    return _function_problem(statement, stub, statement.replace(stub.source.strip(), ""))


def no_function(source: str, wanted: str | None) -> InputError:
    """Why `parse_stub` found nothing in `source`."""
    if syntax.parse_printable(source) is None:
        try:
            syntax.parse_or_raise(fill_empty_bodies(source))
        except SyntaxError as error:
            return InputError(f"the stub is not valid Python: {syntax.describe(error)}")
    return InputError(f"the stub defines no function {wanted or 'to write; add a `def`'}")


def _is_label(node: ast.stmt) -> bool:
    """`Output: 3` happens to be valid Python."""
    return isinstance(node, ast.AnnAssign) and node.value is None


def _from_source(source: str, stub: Stub) -> Problem:
    if not _takes_arguments(stub):
        stdin = parse_stdin_statement(stub.prose())
        if stdin.examples or _MENTIONS_STDIN.search(source):
            return replace(stdin, statement=source)
    return _function_problem(source, stub, "")


def _from_prose(statement: str, wanted: str | None) -> Problem:
    designed = operations.class_in(statement)
    wanted = wanted or designed
    stdin = parse_stdin_statement(statement)
    if stdin.rules.interactive and not (wanted or "class Solution" in statement):
        return stdin
    if starter := find_starter(statement, wanted):
        stub, block = starter
        if wanted or _takes_arguments(stub) or not stdin.examples:
            return _function_problem(statement, stub, markup.without(statement, [block]))
    if not wanted and _MENTIONS_STDIN.search(statement):
        return stdin

    pairs = find_pairs(split_sections(pages.with_fences(statement)))
    inferred = inference.from_named_inputs(list(pairs), wanted)
    if designed and designed == wanted:
        inferred = operations.inferred_stub(statement, designed)
    if inferred is None and (wanted or not stdin.examples):
        inferred = inference.from_calls(statement, wanted)
    if inferred is None:
        return stdin
    stub, note = inferred
    problem = _function_problem(statement, stub, statement)
    return replace(problem, notes=(note, *problem.notes))


def _takes_arguments(stub: Stub) -> bool:
    """A `def main():` is the frame of a program, not a function to call."""
    given = stub.target.args
    return bool(stub.whole or stub.parameters or given.vararg or given.kwonlyargs)


def parse_stdin_statement(text: str) -> Problem:
    statement = pages.as_text(markup.clean(text))
    fenced = pages.with_fences(statement)
    examples, left_out = collect(find_samples(fenced, split_sections(fenced)))
    rules, notes = conditions.stated_rules(statement, Rules(), function=False)
    problem = Problem(statement, None, examples, rules=rules, notes=left_out + notes)
    return conditions.as_interactive(problem) if conditions.is_interactive(statement) else problem


def _function_problem(statement: str, stub: Stub, prose: str) -> Problem:
    """`prose` is the text around the stub, which may hold examples too."""
    if conditions.is_interactive(statement):
        raise InputError("an interactive problem is for a program that uses stdin, not a function")
    prose = f"{prose}\n\n{stub.prose()}"
    base = Rules()
    is_designed = bool(stub.whole and (operations.class_in(prose) or _TRAILER in statement))
    if is_designed:
        leetcode.check_plain(stub, statement)
    elif stub.owner == "Solution":
        stub = leetcode.annotated(stub)
    if (is_designed or stub.owner == "Solution") and leetcode.returns_floats(stub, prose):
        base = Rules(tolerance=leetcode.FLOAT_TOLERANCE)
    examples, left_out = find_examples(pages.with_fences(prose), stub)
    rules, notes = conditions.stated_rules(prose, base, function=True)
    function = stub.function()
    if is_designed and not stubs.is_on_leetcode(function):
        function = replace(function, stub=f"{stubs.ON_LEETCODE}\n{function.stub}")
    # The order of a class's results is that of the calls, so only `check` can allow another.
    if stub.whole and (rules.any_order or _BY_CHANCE.search(prose)):
        rules = replace(rules, any_order=False, any_inner_order=False, several_answers=True)
        notes = tuple(dict.fromkeys([*notes, conditions.SEVERAL_ANSWERS]))
    notes += check_unfinished(function, examples)
    return Problem(statement, function, examples, rules=rules, notes=left_out + notes)
