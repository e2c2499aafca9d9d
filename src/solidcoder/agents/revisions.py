"""Fit a model's revision into the user's own file, so that nothing else in it is lost."""

import ast
import textwrap

from solidcoder import stubs, syntax
from solidcoder.problem import Function

Edit = tuple[slice, list[str]]  # lines of the original, and what takes their place


def fitted(revised: str | None, function: Function | None, original: str) -> str | None:
    """Each definition replaces the one of its name. A stdin program is replaced whole."""
    old, new = syntax.statements(original), syntax.statements(revised or "")
    if not (revised and function and new) or (function.owner or function.name) not in map(
        _name, old
    ):
        return revised
    lines = original.split("\n")
    edits = _Fitter(lines, revised.split("\n")).edits(old, new)
    # From the end, so that no edit moves the lines of another.
    for span, text in sorted(edits, key=lambda edit: (edit[0].start, edit[0].stop))[::-1]:
        lines[span] = text
    result = "\n".join(lines)
    return result if syntax.parse(result) else revised


class _Fitter:
    def __init__(self, old_lines: list[str], new_lines: list[str]) -> None:
        self._old_lines, self._new_lines = old_lines, new_lines

    def edits(self, old: list[ast.stmt], new: list[ast.stmt]) -> list[Edit]:
        known, places = set(map(ast.dump, old)), {_name(s): s for s in old if _name(s)}
        code = [s for s in old if not _is_text(s)] or old
        top = next((s for s in code if not syntax.is_future_import(s)), code[-1])
        edits: list[Edit] = []
        for index, statement in enumerate(new):
            if ast.dump(statement) in known or _is_text(statement):
                continue
            place = places.pop(_name(statement), None)
            if place and _is_outline(statement):  # a copy of what the model was shown
                continue
            if place and sum(other.lineno == place.lineno for other in old) > 1:
                end = syntax.lines_of(place).stop  # its line holds another statement too
                edits.append((slice(end, end), self._text(statement, old[0])))
            elif isinstance(place, ast.ClassDef) and isinstance(statement, ast.ClassDef):
                edits += self.edits(place.body, statement.body)
            elif isinstance(place, ast.FunctionDef) and isinstance(statement, ast.FunctionDef):
                edits.append(self._function(place, statement))
            elif place:
                edits.append((syntax.lines_of(place), self._text(statement, place)))
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                edits.append(self._before(top, statement))
            else:  # before whatever it came before in the revision
                later = (places[name] for s in new[index:] if (name := _name(s)) in places)
                if anchor := next(later, None):
                    edits.append(self._before(anchor, statement))
                else:
                    end = syntax.lines_of(old[-1]).stop
                    edits.append((slice(end, end), ["", *self._text(statement, old[-1])]))
        return edits

    def _function(self, old: ast.FunctionDef, new: ast.FunctionDef) -> Edit:
        """It keeps its decorators and its docstring, whatever the revision has."""
        text, first = self._text(new, old), syntax.lines_of(new).start
        if (
            _is_text(old.body[0])
            and new.body[0].lineno > new.lineno
            and old.body[0].lineno > old.lineno
        ):
            opening = syntax.lines_of(new.body[0])
            start, stop = opening.start - first, opening.stop - first
            indent = text[start].removesuffix(text[start].lstrip())
            while not _is_text(new.body[0]) and text[start - 1].strip()[:1] in "#":
                start -= 1
            head, *rest = self._old_lines[syntax.lines_of(old.body[0])]
            text[start : stop if _is_text(new.body[0]) else start] = [indent + head.lstrip(), *rest]
        kept = {ast.dump(mark) for mark in old.decorator_list}
        added = [mark for mark in new.decorator_list if ast.dump(mark) not in kept]
        margin = self._old_lines[old.lineno - 1][: old.col_offset]
        marks = [f"{margin}@{ast.unparse(mark)}" for mark in added]
        return slice(old.lineno - 1, old.end_lineno), marks + text[new.lineno - 1 - first :]

    def _before(self, anchor: ast.stmt, statement: ast.stmt) -> Edit:
        start = syntax.lines_of(anchor).start
        gap = [""] * isinstance(anchor, syntax.Definition)
        return slice(start, start), [*self._text(statement, anchor), *gap]

    def _text(self, statement: ast.stmt, beside: ast.stmt) -> list[str]:
        lines = self._new_lines[syntax.lines_of(statement)]
        if statement.col_offset == beside.col_offset:
            return lines
        indent = self._old_lines[beside.lineno - 1][: beside.col_offset]
        return textwrap.indent(textwrap.dedent("\n".join(lines)), indent).split("\n")


def _name(statement: ast.stmt) -> str:
    if isinstance(statement, syntax.Definition | ast.Assign | ast.AnnAssign):
        marks = map(ast.unparse, getattr(statement, "decorator_list", ()))
        accessors = [mark for mark in marks if mark.endswith((".setter", ".deleter"))]
        return ",".join(accessors or sorted(syntax.names_bound(statement)))
    return ""


def _is_outline(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        return stubs.has_no_body(statement)
    return False


def _is_text(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
