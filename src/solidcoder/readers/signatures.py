"""What a user's programs tell of a function that was guessed, for want of starter code."""

import ast
import re
from collections.abc import Iterable
from dataclasses import replace

from solidcoder.core import stubs, syntax
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Example, Function, Problem
from solidcoder.core.program import Source
from solidcoder.readers import calls, inference, leetcode
from solidcoder.readers.findings import Doubtful
from solidcoder.readers.stub import Stub, parse_stub

_PASTE = "Paste the Python starter code into the statement."
_LINKS = frozenset({"next", "left", "right"})
_IN_PLACE = re.compile(r"\bin[- ]place\b", re.IGNORECASE)


def with_signature_of(programs: Iterable[Source], problem: Problem) -> Problem:
    """The problem, with the nodes or the in-place change that the programs declare."""
    function = problem.function
    if not (function and stubs.guessed_inputs(function)):
        return problem
    guess = parse_stub(function.stub, function.name)
    found = [own for program in programs if (own := _own_stub(program, function, problem))]
    if not (guess and found):
        return problem
    names = dict.fromkeys(own.name for own in found if own.name != function.name)
    notes = [note for note in problem.notes if not note.startswith(inference.NO_STARTER)]
    if names:
        notes.insert(0, f"{inference.NO_STARTER}: {function.name} stands for {', '.join(names)}.")
    telling = [own for own in found if _takes_nodes(own) or own.returns_nothing]
    if not any(map(_takes_nodes, [guess, *telling])):
        _refuse_untyped_nodes(guess, found)
    if not telling:
        return replace(problem, notes=tuple(notes))
    stub = _typed_like(telling[0], guess)
    examples = []
    for example in problem.examples:
        try:
            examples.append(_restated(example, stub))
        except Doubtful as doubt:
            notes.append(f"Left out {example.name}: {doubt}.")
    return replace(problem, function=stub.function(), examples=tuple(examples), notes=tuple(notes))


def _own_stub(program: Source, function: Function, problem: Problem) -> Stub | None:
    """None for what is not Python: that has a verdict of its own."""
    if (tree := syntax.parse_printable(program.code)) is None:
        return None
    if not (entry := stubs.entry_point(stubs.guessed_inputs(function), tree.body)):
        raise InputError(
            f"{program.path or 'The program'} has no one function that takes the examples' inputs "
            f"in their order. {_PASTE}"
        )
    own = leetcode.annotated(Stub(program.code, tree, *entry))
    returns = any(isinstance(node, ast.Return) and node.value for node in ast.walk(own.target))
    if not (returns or own.target.returns) and _IN_PLACE.search(problem.statement):
        own.target.returns = ast.Constant(None)
    return own


def _takes_nodes(stub: Stub) -> bool:
    types = [stub.target.returns, *(parameter.annotation for parameter in stub.parameters)]
    return any(map(leetcode.holds_nodes, types))


def _refuse_untyped_nodes(guess: Stub, found: list[Stub]) -> None:
    """A program that has the guessed name was written for plain lists."""
    if inference.NODE_NAMES.isdisjoint(parameter.arg for parameter in guess.parameters):
        return
    for own in found:
        used = {node.attr for node in ast.walk(own.tree) if isinstance(node, ast.Attribute)}
        if own.name != guess.name and used & _LINKS:
            raise InputError(f"{own.name} seems to take nodes, and has no annotations. {_PASTE}")


def _typed_like(own: Stub, guess: Stub) -> Stub:
    """The guess keeps its names, so that saved cases and harnesses serve any program."""
    for parameter, declared in zip(guess.parameters, own.parameters, strict=False):
        is_node = leetcode.holds_nodes(declared.annotation)
        parameter.annotation = declared.annotation if is_node else None
    tells = own.returns_nothing or leetcode.holds_nodes(own.target.returns)
    guess.target.returns = own.target.returns if tells else None
    doc = stubs.GUESSED
    if own.returns_nothing:
        changed = own.parameters.index(leetcode.modified_parameter(own))
        doc += f" Do so as you modify {guess.parameters[changed].arg} in-place."
    guess.target.body = [ast.Expr(ast.Constant(doc))]
    return replace(guess, source=ast.unparse(guess.tree) + "\n")


def _restated(example: Example, stub: Stub) -> Example:
    call = syntax.expression(example.input)
    if not (isinstance(call, ast.Call) and calls.is_direct(call, stub)) or call.keywords:
        return example
    if not all(map(syntax.is_literal, call.args)):
        return example
    found = calls.from_bindings(stub, [(None, ast.unparse(a)) for a in call.args], example.output)
    return replace(example, input=found.input)
