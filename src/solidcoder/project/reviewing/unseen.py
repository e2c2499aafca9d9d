"""Changes whose effect lies outside all that is compared."""

import ast
import re

from solidcoder.core import syntax
from solidcoder.project.reviewing.units import Unit, changed_lines, words_in

_WRITERS = {".write_text", ".write_bytes", ".unlink", ".mkdir", ".makedirs", ".rmtree"}
_MARKS = ("override", "final", "no_type_check")  # for a type checker
_WRITING_MODE = re.compile(r"[bt]?[wax][bt+]*|r[bt]?\+[bt]?")


def why(old: Unit, new: Unit) -> str:
    """Empty where agreeing cases do show that the two are the same."""
    if not (old.is_routine or old.is_class or new.is_routine or new.is_class):
        has_code = any(isinstance(n, ast.Lambda) for node in new.nodes for n in ast.walk(node))
        return "it holds a lambda, which they may not have called" * has_code
    if old.is_routine and _decorators(old) != _decorators(new):
        return "its decorators have changed, and may act on import or between calls"
    for unit, lines in zip((old, new), changed_lines(old, new), strict=True):
        nodes = [each for node in unit.nodes for each in ast.walk(node)]
        shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        for heading in unit.headings_on(lines):
            if shared & syntax.names_bound_within(heading):
                return "a changed line sets a global, which is not compared"
            if _writes_a_file(heading):
                return "a changed line writes a file, which is not compared"
    return ""


def _decorators(unit: Unit) -> list[str]:
    every = (each for node in unit.nodes for each in getattr(node, "decorator_list", ()))
    return [text for text in map(ast.unparse, every) if text.rpartition(".")[2] not in _MARKS]


def _writes_a_file(node: ast.AST) -> bool:
    words, values = words_in(node), (getattr(each, "value", None) for each in ast.walk(node))
    modes = (text for text in values if isinstance(text, str) and _WRITING_MODE.fullmatch(text))
    return bool(words & _WRITERS or (words & {"open", ".open"} and any(modes)))
