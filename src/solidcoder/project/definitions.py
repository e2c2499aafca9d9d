"""A function, a method or a class in a project, as the subject of a problem."""

import ast
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from solidcoder.core import syntax
from solidcoder.core.problem import Function
from solidcoder.project.trees import Revision, Tree

MAKERS = ("__init__", "__new__", "__post_init__")
_ASIDE = {"setter", "deleter", "overload"}


@dataclass(frozen=True)
class Shape:
    """How a case becomes a call."""

    qualified: str  # "name" or "Class.name"
    on_instance: bool = False  # then a case begins with the instance
    is_property: bool = False
    parameters: tuple[str, ...] = ()  # that a case gives by position, an instance included
    keywords: tuple[str, ...] = ()  # the keyword-only ones, which follow them


@dataclass(frozen=True, kw_only=True)
class Definition(Function):
    """A program for it is the whole text of its module."""

    prompts: ClassVar[str] = "solidcoder.project"

    tree: Tree
    file: str  # absolute
    base: str  # the folder from which the module is imported
    module: str
    source: str  # of the module, as it was read
    shape: Shape
    is_async: bool = False
    docs: str = ""  # its own
    inherited: tuple[tuple[str, str], ...] = ()  # the file and the name of each base class
    tests: tuple[str, ...] = ()  # for pytest; those that call it are examples
    earlier: Revision | None = None  # which is then the reference
    change: str = ""  # since then, as a diff

    @property
    def qualified(self) -> str:
        return self.shape.qualified

    @property
    def title(self) -> str:
        return f"{self.module}.{self.qualified}, run with {self.tree.environment.shown}"

    @property
    def offered(self) -> str:
        return ""  # its module has all that it needs

    @property
    def has_own_tests(self) -> bool:
        return bool(self.tests or self.earlier)

    @property
    def path(self) -> str:
        """As the user would type it."""
        here = os.path.realpath(os.getcwd())
        return os.path.relpath(self.file, here) if self.file.startswith(f"{here}/") else self.file


def members(body: Sequence[ast.stmt], owner: str = "") -> Iterator[tuple[str, syntax.Definition]]:
    """Each definition that can be named from outside, even under an `if`, with its whole name."""
    for node in body:
        if isinstance(node, syntax.Definition):
            yield owner + node.name, node
            if isinstance(node, ast.ClassDef):
                yield from members(node.body, f"{owner}{node.name}.")
        else:
            for field in ("body", "handlers", "orelse", "finalbody"):
                yield from members(getattr(node, field, ()), owner)


def named(body: Sequence[ast.stmt], qualified: str) -> list[syntax.Definition]:
    """Those of that name, with the one that stands for them last."""
    found = [node for name, node in members(body) if name == qualified]
    return sorted(found, key=lambda node: not syntax.marks(node) & _ASIDE)


def shape_of(node: syntax.Definition, qualified: str) -> Shape:
    if isinstance(node, ast.ClassDef):
        makers = [*filter(None, (named(node.body, name)[-1:] for name in MAKERS[:2]))]
        made = shape_of(makers[0][0], f"{qualified}.__init__") if makers else Shape("")
        return Shape(qualified, parameters=made.parameters, keywords=made.keywords)
    marks, given, is_member = syntax.marks(node), node.args, "." in qualified
    takes_class = is_member and ("classmethod" in marks or node.name in MAKERS)
    return Shape(
        qualified,
        on_instance=is_member and not takes_class and "staticmethod" not in marks,
        is_property=is_member and any(mark.endswith("property") for mark in marks),
        parameters=tuple(each.arg for each in given.posonlyargs + given.args)[takes_class:],
        keywords=() if given.vararg else tuple(each.arg for each in given.kwonlyargs),
    )


def lines_in(node: ast.AST) -> set[int]:
    """The first line of each statement that runs when it, or a method of it, is called."""
    routines = [each for each in ast.walk(node) if isinstance(each, syntax.Routine)]
    inner = (s for routine in routines for top in routine.body for s in ast.walk(top))
    return {s.lineno for s in inner if isinstance(s, ast.stmt) and not is_text(s)}


def is_text(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def is_public(name: str) -> bool:
    return not name.startswith("_") or name.endswith("__")
