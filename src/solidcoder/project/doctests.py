"""The doctests of a function that can serve as examples."""

import ast
import doctest
import re
from collections.abc import Iterator

from solidcoder.core import syntax
from solidcoder.core.problem import Example

_UNSURE = doctest.SKIP | doctest.ELLIPSIS


def examples_in(docstring: str, name: str, module: ast.Module, package: str) -> Iterator[Example]:
    """Those that use the function, give a literal or an exception, and need no unknown name."""
    try:
        lines = doctest.DocTestParser().get_examples(docstring)
    except ValueError:
        return
    known = {package, *syntax.BUILTINS}.union(*map(syntax.names_bound, module.body))
    setup, number = "", 0
    for line in lines:
        tree = syntax.parse_printable(line.source)
        is_unsure = any(flag & _UNSURE and is_on for flag, is_on in line.options.items())
        if not tree or not tree.body or is_unsure or syntax.globals_read(line.source) - known:
            if not line.want:  # later lines may rely on it
                return
            continue
        known |= set().union(*map(syntax.names_bound, tree.body))
        is_value = isinstance(tree.body[-1], ast.Expr) and not line.source.startswith("print(")
        output = _output(line) if is_value else None
        if output and re.search(rf"\b{re.escape(name)}\b", setup + ast.unparse(tree)):
            number += 1
            yield Example(f"doctest-{number}", setup + ast.unparse(tree), output)
        if not line.exc_msg:  # even a line that shows a value may change what later ones see
            setup += ast.unparse(tree) + "\n"


def _output(line: doctest.Example) -> str | None:
    if line.exc_msg:
        kind = re.match(r"[^\W\d][\w.]*", line.exc_msg)
        return f"raises {kind[0]}" if kind else None
    node = syntax.expression(line.want)
    return ast.unparse(node) if node and syntax.is_literal(node) else None
