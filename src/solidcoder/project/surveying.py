"""The public definitions of a module or a package, each as a problem."""

import ast
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from solidcoder.core import reach, stubs, syntax
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Problem
from solidcoder.project import briefing, definitions, layout, reading
from solidcoder.project.briefing import Module
from solidcoder.project.reading import Project, ProjectOptions, names_a_definition

MOST_MODULES = 3000
_EXCEPTIONS = ("Error", "Exception", "Warning")
_SCRIPTS = ("__main__", "setup", "manage", "noxfile")


@dataclass(frozen=True)
class Target:
    """Its statement is written only when its turn comes."""

    project: Project
    module: Module
    qualified: str

    @property
    def path(self) -> str:
        here, file = Path.cwd().resolve(), self.module.file
        return f"{file.relative_to(here) if file.is_relative_to(here) else file}::{self.qualified}"

    def problem(self) -> Problem:
        return reading.problem_for(self.project, self.module, self.module.text, self.qualified)

    def unreached_methods(self, reached: set[int]) -> list["Target"]:
        """Of a class: the public ones that its own harness never called."""
        node = definitions.named(self.module.body, self.qualified)[-1]
        members = definitions.members(node.body) if isinstance(node, ast.ClassDef) else ()
        names = {n: m for n, m in members if isinstance(m, syntax.Routine) and _is_testable(m)}
        return [
            Target(self.project, self.module, f"{self.qualified}.{name}")
            for name, member in names.items()
            if not name.startswith("_") and "." not in name and not _lines(node, name) & reached
        ]


def _lines(owner: syntax.Definition, name: str) -> set[int]:
    return set().union(*map(definitions.lines_in, definitions.named(owner.body, name)))


def names_modules(path: Path) -> bool:
    """And not a problem's folder."""
    if names_a_definition(str(path)):
        return False
    reach.check(path)
    if os.path.isdir(path):
        return not any(path.glob("statement.*")) and bool(layout.modules_in(path, most=1))
    return path.suffix.lower() == ".py" and os.path.isfile(path)


def target_for(problem: Problem) -> Target:
    definition = problem.function
    assert isinstance(definition, definitions.Definition)
    project = Project(definition.tree, definition.tests, definition.earlier)
    module = Module(Path(definition.file), Path(definition.base), definition.tree)
    vars(module)["text"] = definition.source
    return Target(project, module, definition.qualified)


def public_definitions(path: Path, options: ProjectOptions) -> tuple[list[Target], list[str]]:
    """The documented ones first, since a budget may end the run; and notes on what is left out."""
    reading.check_place(path)
    place = path.resolve()
    files = layout.modules_in(place, MOST_MODULES + 1) if place.is_dir() else [place]
    if len(files) > MOST_MODULES:
        raise InputError(f"{path} has over {MOST_MODULES:,} modules; name a part of it.")
    project = reading.open_project(files[0], options)
    if place.is_dir():
        files = [
            f
            for f in files
            if f.stem not in _SCRIPTS
            and briefing.is_readable(f, project.tree)
            and not f.is_symlink()
        ]
    starts = " ".join(layout.head_of(file) for file in files if file.stem == "__init__")
    exported = {*re.findall(r"\w+", starts)}
    found, notes = [], []
    for file, module in zip(files, project.modules(files), strict=True):
        try:
            source = reading.read_source(file)
            syntax.parse_or_raise(source)
        except (InputError, SyntaxError) as error:
            why = (
                f"{os.path.relpath(file)} is not valid Python: {syntax.describe(error)}"
                if isinstance(error, SyntaxError)
                else str(error)
            )
            if file == place:
                raise InputError(why) from None
            notes.append(f"Left out, since {why}.")
            continue
        vars(module)["text"] = source
        parts = file.relative_to(place).with_suffix("").parts if place.is_dir() else ()
        is_open = all(map(definitions.is_public, parts)) or (
            file.stem in exported and "*" in starts
        )
        found += [(node, module) for node in _public(module) if is_open or node.name in exported]
    if not found:
        raise InputError(
            f"{path} has no public function or class with a body; name a PROGRAM to test."
        )
    found.sort(key=lambda pair: not ast.get_docstring(pair[0]))
    return [Target(project, module, node.name) for node, module in found], notes


def _public(module: Module) -> Iterator[syntax.Definition]:
    body = module.body
    listing = [s for s in body if "__all__" in syntax.names_changed(s)]
    listed = {n.value for s in listing for n in ast.walk(s) if isinstance(n, ast.Constant)}
    for name in dict.fromkeys(name for name, _ in definitions.members(body) if "." not in name):
        node = definitions.named(body, name)[-1]
        is_open = name in listed if listed else not name.startswith("_")
        bases = [base for _, base in module.bases(node)] if isinstance(node, ast.ClassDef) else []
        if is_open and any(map(_is_testable, [node, *bases])) and not name.endswith(_EXCEPTIONS):
            yield node


def _is_testable(node: syntax.Definition) -> bool:
    routines = (each for each in ast.walk(node) if isinstance(each, syntax.Routine))
    return not all(map(stubs.has_no_body, routines))
