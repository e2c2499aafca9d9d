"""Fit a model's revision into the user's own file, so that nothing else in it is lost."""

import ast
import re
import textwrap
from collections.abc import Iterator
from difflib import SequenceMatcher

from solidcoder.agents import omissions
from solidcoder.agents.omissions import Sign
from solidcoder.core import stubs, syntax
from solidcoder.core.problem import Function

Edit = tuple[slice, list[str]]  # lines of the original, and what takes their place
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def readings(
    revised: str | None, function: Function | None, original: str, shown: str
) -> list[str]:
    """What a reply may mean, from the reading that keeps the most of `original` to the least.

    A reply may leave code out in any words or none, so only a test can tell that from a removal.
    `shown` is what the model saw of `original`; it cannot replace the rest.
    """
    if not (revised and syntax.statements(revised) and syntax.statements(original)):
        return [revised] if revised else []
    if not function:
        return [_completed_script(revised, original)]
    reply = _Reply(revised, function, original, shown)

    def made(others: Sign | None) -> list[str]:
        texts = [reply.completed(own, others) for own in (Sign.COMMENT, Sign.MARK)]
        return [fitted(text, original) for text in texts if text and syntax.parse(text)]

    sparing = made(None)
    if sparing[:1] == [original]:  # the whole of the change is in a shortened definition
        sparing = []
    return [*dict.fromkeys(sparing + made(Sign.NOTHING) + made(Sign.MARK))]


def _completed_script(revised: str, original: str) -> str:
    """The gaps that it marks are filled, as if it were the body of one function."""
    old, new = ("def _():\n" + re.sub(r"(?m)^(?=.*\S)", " ", text) for text in (original, revised))
    body = (_completed(old, new, Sign.MARK) or new).partition("\n")[2]
    return re.sub(r"(?m)^ (?=.*\S)", "", body).rstrip() + "\n"


def fitted(revised: str, original: str) -> str:
    """Each definition replaces the one of its name."""
    old, new = syntax.statements(original), syntax.statements(revised)
    if not (old and new):
        return revised
    lines = original.split("\n")
    return _edited(lines, _Fitter(lines, revised.split("\n")).edits(old, new))


def _edited(lines: list[str], edits: list[Edit]) -> str:
    lines = lines.copy()
    # From the end, so that no edit moves the lines of another.
    for span, text in sorted(edits, key=lambda edit: (edit[0].start, edit[0].stop))[::-1]:
        lines[span] = text
    return "\n".join(lines)


class _Reply:
    def __init__(self, revised: str, function: Function, original: str, shown: str) -> None:
        self._lines, self._original = revised.split("\n"), original
        self._target = (function.owner or "", function.name)
        self._whole = function.name if function.is_class else None
        self._seen = {
            (owner, _name(s))
            for owner, s in _members(syntax.statements(shown))
            if not _is_outline(s)
        }
        old = [*_members(syntax.statements(original))]
        self._restated = []
        for owner, new in _members(syntax.statements(revised)):
            place = _place(new, [s for scope, s in old if scope == owner])
            are_classes = isinstance(place, ast.ClassDef) and isinstance(new, ast.ClassDef)
            if place and not (
                are_classes or _is_outline(place) or ast.dump(place) == ast.dump(new)
            ):
                self._restated.append(((owner, _name(new)), place, new))

    def completed(self, own: Sign, others: Sign | None) -> str | None:
        """With `others` None, no definition but the function's own may get shorter."""
        edits: list[Edit] = []
        for name, old, new in self._restated:
            span = self._with_comments_below(new)
            before, after = syntax.text_of(old, self._original), "\n".join(self._lines[span])
            text = None
            is_own_method = name[0] == self._whole and name in self._seen and not _is_outline(new)
            if name == self._target or (is_own_method and isinstance(new, _Function)):
                if not (text := _completed(before, after, own)):
                    return None
            elif name in self._seen and not _is_outline(new):
                is_passed_over = others is None and omissions.is_shorter(before, after)
                text = None if is_passed_over else _completed(before, after, others or Sign.NOTHING)
            # The fitter takes an ellipsis for no statement, and leaves the original.
            edits.append((span, (text or after.removesuffix(after.lstrip()) + "...").split("\n")))
        return _edited(self._lines, edits)

    def _with_comments_below(self, statement: ast.stmt) -> slice:
        span = syntax.lines_of(statement)
        stop = span.stop
        for number, line in enumerate(self._lines[stop:], stop + 1):
            if line.strip()[:1] == "#" and line.index("#") > statement.col_offset:
                stop = number
            elif line.strip():
                break
        return slice(span.start, stop)


def _completed(old: str, new: str, sign: Sign) -> str | None:
    text = omissions.completed(old, new, sign)
    return text if text and syntax.parse(f"if 1:\n{text}" if text[0].isspace() else text) else None


def _members(body: list[ast.stmt], owner: str = "") -> Iterator[tuple[str, ast.stmt]]:
    for statement in body:
        yield owner, statement
        if isinstance(statement, ast.ClassDef):
            yield from _members(statement.body, f"{owner}.{statement.name}".lstrip("."))


class _Fitter:
    def __init__(self, old_lines: list[str], new_lines: list[str]) -> None:
        self._old_lines, self._new_lines = old_lines, new_lines

    def edits(self, old: list[ast.stmt], new: list[ast.stmt]) -> list[Edit]:
        known, places = set(map(ast.dump, old)), old.copy()
        code = [s for s in old if not _is_text(s)] or old
        top = next((s for s in code if not syntax.is_future_import(s)), code[-1])
        edits: list[Edit] = []
        for index, statement in enumerate(new):
            if ast.dump(statement) in known or _is_text(statement):
                continue
            if place := _place(statement, places):
                places.remove(place)
            if place and _is_outline(statement):  # a copy of what the model was shown
                continue
            if place and sum(other.lineno == place.lineno for other in old) > 1:
                end = syntax.lines_of(place).stop  # its line holds another statement too
                edits.append((slice(end, end), self._text(statement, old[0])))
            elif isinstance(place, ast.ClassDef) and isinstance(statement, ast.ClassDef):
                edits += [*self._heading(place, statement), *self.edits(place.body, statement.body)]
            elif isinstance(place, _Function) and isinstance(statement, _Function):
                edits.append(self._function(place, statement))
            elif place:
                edits.append((syntax.lines_of(place), self._text(statement, place)))
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                edits.append(self._before(top, statement))
            else:  # before whatever it came before in the revision
                later = (found for s in new[index:] if (found := _place(s, places)))
                if anchor := next(later, None):
                    edits.append(self._before(anchor, statement))
                else:
                    end = syntax.lines_of(old[-1]).stop
                    edits.append((slice(end, end), ["", *self._text(statement, old[-1])]))
        return edits

    def _heading(self, old: ast.ClassDef, new: ast.ClassDef) -> list[Edit]:
        """It takes the revision's bases, if that names any, and its new decorators."""
        line = self._old_lines[old.lineno - 1]
        bases = ", ".join(map(ast.unparse, [*new.bases, *new.keywords]))
        if bases not in ("", ", ".join(map(ast.unparse, [*old.bases, *old.keywords]))):
            line = re.sub(
                r"(class \w+)(?:\(.*?\))? *:", lambda m: f"{m[1]}({bases}):", line, count=1
            )
        added = syntax.marks(new) - syntax.marks(old)
        marks = [m for m in map(ast.unparse, new.decorator_list) if added & {*re.split(r"[.(]", m)}]
        text = [*(f"{line[: old.col_offset]}@{mark}" for mark in marks), line]
        return [(slice(old.lineno - 1, old.lineno), text)]

    def _function(self, old: _Function, new: _Function) -> Edit:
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


def _place(statement: ast.stmt, among: list[ast.stmt]) -> ast.stmt | None:
    """The statement of its name, or the most like it of several."""

    def likeness(other: ast.stmt) -> float:
        return SequenceMatcher(None, ast.dump(other).split(), ast.dump(statement).split()).ratio()

    name = _name(statement)
    found = [s for s in reversed(among) if name not in ("", "_") and _name(s) == name]
    return max(found, key=likeness) if found[1:] else next(iter(found), None)


def _name(statement: ast.stmt) -> str:
    if isinstance(statement, syntax.Definition | ast.Assign | ast.AnnAssign):
        marks = map(ast.unparse, getattr(statement, "decorator_list", ()))
        accessors = [mark for mark in marks if mark.endswith((".setter", ".deleter"))]
        return ",".join(accessors or sorted(syntax.names_bound(statement)))
    return ""


def _is_outline(statement: ast.stmt) -> bool:
    if isinstance(statement, _Function):
        return stubs.has_no_body(statement)
    return isinstance(statement, ast.AnnAssign) and not statement.value


def _is_text(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
