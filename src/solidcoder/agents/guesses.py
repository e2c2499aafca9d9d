"""Find the tests in a reply whose outputs the model guessed.

They have the form of examples, so that the judge can run them, and none of their authority: they
are never recorded against a candidate.
"""

import ast
from collections.abc import Iterable, Iterator
from itertools import pairwise

from solidcoder.agents.replies import code_blocks
from solidcoder.core import syntax
from solidcoder.core.problem import Example

_NAME = "a guessed test"


def calls_in(reply: str, name: str) -> Iterator[Example]:
    """From each assertion that calls the function on literals, and expects a literal."""
    texts = [block.code for block in code_blocks(reply)] or [reply]
    for assertion in (found for text in texts for found in _assertions(text)):
        call, expected = _claim(assertion.test)
        match call:
            case ast.Call(ast.Name(id=called) | ast.Attribute(attr=called), positional, named):
                values = [*positional, *(keyword.value for keyword in named), expected]
                if called == name and all(map(syntax.is_literal, values)):
                    bare = ast.Call(ast.Name(name), positional, named)
                    yield Example(_NAME, ast.unparse(bare), ast.unparse(expected))


def _assertions(text: str) -> list[ast.Assert]:
    """Where the whole is not Python, as in a reply that was cut off, each line may still be."""
    whole = syntax.parse_printable(text)
    trees = [whole] if whole else [syntax.parse_printable(s.strip(" `")) for s in text.split("\n")]
    return [n for tree in trees if tree for n in ast.walk(tree) if isinstance(n, ast.Assert)]


def _claim(test: ast.expr) -> tuple[ast.expr, ast.expr]:
    """What is computed, and what it should be."""
    match test:
        case ast.Compare(left, [ast.Eq() | ast.Is()], [right]):
            return (right, left) if syntax.is_literal(left) else (left, right)
        case ast.UnaryOp(ast.Not(), operand):
            return operand, ast.Constant(False)
    return test, ast.Constant(True)


def runs_in(reply: str) -> Iterator[Example]:
    """From each input block and the output block after it; without those labels, by position."""
    blocks = code_blocks(reply)
    pairs = [(a, b) for a, b in pairwise(blocks) if (a.label, b.label) == ("input", "output")]
    plain = [block for block in blocks if block.label in ("", "text", "plaintext")]
    for given, expected in pairs or zip(plain[::2], plain[1::2], strict=False):
        yield Example(_NAME, given.code, expected.code)


def distinct(tests: Iterable[Example], known: Iterable[Example] = ()) -> list[Example]:
    """The first test on each input that is not known."""
    seen, kept = {_key(example) for example in known}, []
    for test in tests:
        if _key(test) not in seen:
            seen.add(_key(test))
            kept.append(test)
    return kept


def _key(test: Example) -> tuple[str, ...]:
    call = syntax.expression(test.input)
    return tuple((ast.unparse(call) if isinstance(call, ast.Call) else test.input).split())
