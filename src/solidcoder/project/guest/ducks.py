"""What a function takes where no annotation says so, by what it does with it."""

import ast
import contextlib
import functools
import inspect
import sys
import textwrap
from collections.abc import Iterable
from typing import Any

_MOST_FITTING = 3  # attributes that more types have tell nothing


def types_for(name: str, function: Any, known: Iterable[str]) -> list[type]:
    """Those that it is tested for, and the `known` ones that have the attributes read from it."""
    found, read = list[Any](), set[str]()
    for node in _nodes(function):
        match node:
            case ast.Call(ast.Name("isinstance"), [ast.Name(given), kinds]) if given == name:
                with contextlib.suppress(Exception):
                    tested = eval(ast.unparse(kinds), inspect.unwrap(function).__globals__)
                    found += tested if isinstance(tested, tuple) else [tested]
            case ast.Attribute(ast.Name(given), attribute) if given == name:
                read.add(attribute)
    read -= {attribute for kind in found for attribute in dir(kind)}
    places = (path.partition(".") for path in known)
    types = [getattr(sys.modules.get(module), short, None) for module, _, short in places]
    fits = {kind: len(read.intersection(dir(kind))) for kind in types if kind}
    best = [kind for kind, fit in fits.items() if fit and fit == max(fits.values())]
    return [*found, *best * (len(best) <= _MOST_FITTING)]


def takes_what_is_sent(generator: Any) -> bool:
    with contextlib.suppress(Exception):
        nodes = _parsed(generator.gi_code)
        bare = [node.value for node in nodes if isinstance(node, ast.Expr)]
        return any(isinstance(node, ast.Yield) and node not in bare for node in nodes)
    return False


@functools.lru_cache(maxsize=8)
def _parsed(code: Any) -> list[ast.AST]:
    return [*ast.walk(ast.parse(textwrap.dedent(inspect.getsource(code))))]


def _nodes(function: Any) -> list[ast.AST]:
    with contextlib.suppress(Exception):
        return _parsed(inspect.unwrap(function).__code__)
    return []
