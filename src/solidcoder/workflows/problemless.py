"""A stress test needs no problem, so the first thing that `verify` is given may be a program."""

import ast
import os
from collections.abc import Sequence
from pathlib import Path

from solidcoder.core import languages, reach, syntax
from solidcoder.core.problem import Problem
from solidcoder.core.program import PYTHON, Source
from solidcoder.readers import read_text
from solidcoder.workflows.request import Given
from solidcoder.workflows.verify import VerifyKeywords

_WRITERS = {"print", "stdout", "write"}


def sorted_out(
    first: Given | Problem | None, rest: Sequence[Given | Source], keywords: VerifyKeywords
) -> tuple[Given | Problem, Sequence[Given | Source]]:
    """The problem, which is empty where none was given, and the programs."""
    if first is None:
        return Problem(""), rest
    if isinstance(first, Problem):
        return first, rest
    has_generator = keywords.get("generator") is not None
    has_helper = has_generator or keywords.get("reference") is not None
    must_be = has_helper and not rest and keywords.get("save_tests") is None  # or nothing would run
    if isinstance(first, str):
        is_program = (must_be and bool(keywords.get("language"))) or (
            has_generator and _prints(syntax.parse(first))
        )
    elif isinstance(first, os.PathLike) and (language := languages.of_suffix(Path(first).suffix)):
        reach.check(path := Path(first))
        is_program = not os.path.isdir(path) and (
            language.name != PYTHON or must_be or (has_generator and _is_script(path))
        )
    else:
        is_program = False
    return (Problem(""), [first, *rest]) if is_program else (first, rest)


def _is_script(path: Path) -> bool:
    """And not a stub, or a statement in a docstring."""
    tree = syntax.parse(read_text(path, "program"))
    if not tree or _prints(tree):
        return True
    documented = (node for node in ast.walk(tree) if isinstance(node, ast.Module | syntax.Routine))
    return not any(map(ast.get_docstring, documented))


def _prints(tree: ast.Module | None) -> bool:
    nodes = ast.walk(tree) if tree else ()
    return any(getattr(node, "id", getattr(node, "attr", None)) in _WRITERS for node in nodes)
