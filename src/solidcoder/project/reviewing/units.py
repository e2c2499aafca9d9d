"""A module as named units, which can be compared with another version's. Comments are no part."""

import ast
import copy
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from solidcoder.core import syntax
from solidcoder.project import definitions

MODULE = "<module>"  # the name of what a module does besides defining
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_CHOOSES = (ast.If, ast.For, ast.AsyncFor, ast.While, ast.ExceptHandler, ast.match_case)


@dataclass(frozen=True)
class Unit:
    name: str
    nodes: tuple[ast.stmt, ...]

    @property
    def is_routine(self) -> bool:
        return any(isinstance(node, syntax.Routine) for node in self.nodes)

    @property
    def is_class(self) -> bool:
        return any(isinstance(node, ast.ClassDef) for node in self.nodes)

    @property
    def is_import(self) -> bool:
        return all(isinstance(node, ast.Import | ast.ImportFrom) for node in self.nodes)

    @functools.cached_property
    def _own(self) -> list[ast.AST]:
        """Without docstrings, and without the members that are units themselves."""
        return [_bare(node, keeps_inner=isinstance(node, syntax.Routine)) for node in self.nodes]

    @functools.cached_property
    def fingerprint(self) -> str:
        return "".join(map(ast.dump, self._own))

    @functools.cached_property
    def reads(self) -> frozenset[str]:
        """An attribute's name has a dot before it."""
        return frozenset().union(*map(words_in, self._own))

    @functools.cached_property
    def lines(self) -> set[int]:
        return set().union(*map(definitions.lines_in, self.nodes))

    @functools.cached_property
    def first_lines(self) -> set[int]:
        """Of it, or of each of its methods."""
        routines = [
            n for node in self.nodes for n in ast.walk(node) if isinstance(n, syntax.Routine)
        ]
        routines = [*self.nodes] if self.is_routine else routines  # type: ignore[list-item]
        return {min(lines) for node in routines if (lines := definitions.lines_in(node))}

    def lines_reading(self, words: set[str]) -> set[int]:
        steps = (step for node in self.nodes for _, step in _steps(node, ""))
        return {s.lineno for s in steps if words & words_in(_heading(s))} & self.lines

    def constants(self) -> Iterator[Any]:
        for node in (each for own in self._own for each in ast.walk(own)):
            if isinstance(node, ast.Constant) and type(node.value) in (int, float, str, bytes):
                yield from [node.value] * (
                    len(repr(node.value)) < 40 if syntax.is_literal(node) else 0
                )

    def entries(self) -> dict[str, Any]:
        """The literal keys of its tables, by the text of the whole entry."""
        tables = (n for own in self._own for n in ast.walk(own) if isinstance(n, ast.Dict))
        pairs = (pair for table in tables for pair in zip(table.keys, table.values, strict=True))
        return {ast.dump(k) + ast.dump(v): k.value for k, v in pairs if isinstance(k, ast.Constant)}

    def headings_on(self, lines: set[int]) -> list[ast.AST]:
        """Those statements, without their blocks."""
        return [_heading(s) for n in self.nodes for _, s in _steps(n, "") if s.lineno in lines]


def words_in(node: ast.AST) -> frozenset[str]:
    attributes = {f".{each.attr}" for each in ast.walk(node) if isinstance(each, ast.Attribute)}
    return frozenset(attributes | syntax.names_read(node))


def units_of(body: Sequence[ast.stmt]) -> dict[str, Unit]:
    found: dict[str, list[ast.stmt]] = {}
    for name, node in definitions.members(body):
        if "overload" not in syntax.marks(node):
            found.setdefault(name, []).append(node)
    for statement in body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                (single := copy.copy(statement)).names = [alias]
                found.setdefault(alias.asname or alias.name.partition(".")[0], []).append(single)
        elif not isinstance(statement, syntax.Definition) and _runs_on_import(statement):
            bare: Any = _bare(statement, keeps_inner=False)
            is_empty = isinstance(bare, ast.If) and not bare.body and not bare.orelse
            loops = (node.target for node in ast.walk(bare) if isinstance(node, ast.comprehension))
            own = syntax.names_changed(bare).difference(*map(syntax.names_bound_within, loops))
            for name in sorted(own) or [MODULE] * (not is_empty):
                found.setdefault(name, []).append(statement)
    return {name: Unit(name, tuple(nodes)) for name, nodes in found.items() if name != "*"}


def _runs_on_import(statement: ast.stmt) -> bool:
    tested = words_in(statement.test) if isinstance(statement, ast.If) else frozenset()
    is_aside = tested & {"__name__", "TYPE_CHECKING", ".TYPE_CHECKING"}
    return not (is_aside or definitions.is_text(statement) or isinstance(statement, ast.Pass))


def _bare(node: ast.AST, *, keeps_inner: bool) -> ast.AST:
    bare = copy.copy(node)
    for field in _BLOCKS:
        if isinstance(block := getattr(node, field, None), list):
            kept = (s for s in block if keeps_inner or not isinstance(s, syntax.Definition))
            kept = (s for s in kept if not definitions.is_text(s) and not isinstance(s, ast.Pass))
            setattr(bare, field, [_bare(s, keeps_inner=keeps_inner) for s in kept])
    return bare


def _heading(node: ast.AST) -> ast.AST:
    heading = copy.copy(node)
    for field in _BLOCKS:
        if isinstance(getattr(node, field, None), list):
            setattr(heading, field, [])
    return heading


def _steps(node: Any, context: str) -> Iterator[tuple[str, ast.stmt]]:
    """Each statement, after a key that has its own text and the kinds of choice around it."""
    for field in _BLOCKS:
        for inner in block if isinstance(block := getattr(node, field, None), list) else ():
            is_elif = (
                isinstance(node, ast.If) and node.orelse == [inner] and isinstance(inner, ast.If)
            )
            here = context
            if isinstance(node, _CHOOSES) and not is_elif:
                guard = "" if isinstance(node, ast.stmt) else ast.dump(_heading(node))
                here += f"{type(node).__name__}{guard}.{field}/"
            if isinstance(inner, ast.stmt) and not definitions.is_text(inner):
                yield here + ast.dump(_heading(inner)), inner
            yield from _steps(inner, here)


def keys_of(unit: Unit) -> list[str]:
    return [key for node in unit.nodes for key, _ in _steps(node, "")]


def changed_lines(old: Unit, new: Unit) -> tuple[set[int], set[int]]:
    """Those that are gone, and those that are new."""
    steps = [[step for node in unit.nodes for step in _steps(node, "")] for unit in (old, new)]
    matcher = SequenceMatcher(None, keys_of(old), keys_of(new), autojunk=False)
    gone, come = set[int](), set[int]()
    for kind, start, stop, first, last in matcher.get_opcodes():
        if kind != "equal":
            gone |= {statement.lineno for _, statement in steps[0][start:stop]}
            come |= {statement.lineno for _, statement in steps[1][first:last]}
    headings = [[ast.dump(_heading(node)) for node in unit.nodes] for unit in (old, new)]
    if headings[0] != headings[1] or not (gone or come):
        come |= new.first_lines
    return gone & old.lines, come & new.lines
