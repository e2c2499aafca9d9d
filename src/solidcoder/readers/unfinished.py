"""A stub that leaves more than one function to be written."""

import ast
import re
from collections.abc import Iterable

from solidcoder.core import stubs, syntax
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Example, Function


def check_unfinished(function: Function, examples: Iterable[Example]) -> tuple[str, ...]:
    """A note on the other functions with no body. Raises `InputError` if one of them is needed."""
    others = stubs.unfinished(function)
    if not others:
        return ()
    target = stubs.signature(function)
    # The docstring counts: an example in it that was left out still shows what is needed.
    text = ast.unparse(target) if target else ""
    used = set(re.findall(r"(?:(?<![\w.])|(?<=self\.))(\w++)\(", text))
    for example in examples:
        used.update(*map(syntax.names_read, syntax.statements(example.input)))
    used = syntax.names_reached(used, syntax.statements(function.stub))
    if needed := [name for name in others if name in used]:
        raise InputError(
            f"{function.name} or its examples need {needed[0]}, which has no body either, and "
            f"solidcoder writes one function: write {needed[0]} first, or solve it in a stub of "
            "its own and paste it in"
        )
    return (f"Only {function.name} is written; left without a body: {', '.join(others)}.",)
