"""What there is to review in one project."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from solidcoder.core import syntax
from solidcoder.core.errors import InputError
from solidcoder.project import briefing, history, layout, reading
from solidcoder.project.reading import Project
from solidcoder.project.reviewing.changes import Change, Differ, Kind
from solidcoder.project.reviewing.sources import Sources
from solidcoder.project.trees import Revision, Tree

_NOT_IMPORTED = ("setup", "noxfile", "conf", "manage", "__main__")


@dataclass(frozen=True)
class Scope:
    tree: Tree
    earlier: Revision
    sources: Sources
    changes: tuple[Change, ...]
    modules: dict[Path, str]  # the names of those that have or lead to a change
    moves: tuple[tuple[str, str, str, str], ...] = ()
    changed_tests: tuple[Path, ...] = ()
    tests: tuple[str, ...] = ()  # that the user named

    @property
    def gone(self) -> frozenset[str]:
        return frozenset(c.name.rpartition(".")[2] for c in self.changes if c.kind is Kind.REMOVED)


def is_module(file: Path, root: Path) -> bool:
    """That a caller could import; not a test, nor a tool's script."""
    place = file.relative_to(root)
    is_hidden = any(part.startswith(".") for part in place.parts)
    is_script = file.stem in _NOT_IMPORTED and not (
        file.stem == "conf" and (file.parent / "__init__.py").exists()
    )
    return file.suffix == ".py" and not (
        is_hidden or is_script or layout.is_test(place) or file.is_symlink()
    )


def differ_for(
    tree: Tree, earlier: Revision, files: Sequence[Path], own: dict[Path, str]
) -> Differ:
    """`own` has texts in the place of the working tree's."""
    entries = history.entries(earlier, Path(earlier.top))
    known = [file for file in files if file in entries and entries[file].mode[:2] == "10"]
    old: dict[Path, str | None] = dict.fromkeys(files)
    for file, data in zip(
        known, history.contents(earlier, [entries[f].blob for f in known]), strict=True
    ):
        with contextlib.suppress(InputError):
            old[file] = reading.decoded(data, "")
    new: dict[Path, str | None] = {file: own.get(file) or _checked(file, tree) for file in files}
    return Differ(Sources(tree, old, new), files)


def _checked(file: Path, tree: Tree) -> str | None:
    if not os.path.isfile(file) or not briefing.is_readable(file, tree):
        return None
    source = reading.read_source(file)
    try:
        syntax.parse_or_raise(source)
    except SyntaxError as error:
        reason = syntax.describe(error)
        raise InputError(
            f"{os.path.relpath(file)} is not valid Python: {reason}; mend that first."
        ) from None
    return source


def scope_of(
    project: Project, differ: Differ, changes: Sequence[Change], changed_tests: Sequence[Path] = ()
) -> Scope:
    assert project.earlier
    files = [change.file for change in changes]
    files += [named[0] for change in changes for e in change.entries for named in (e.was, e.now)]
    files += [named[0] for pair in differ.moves.items() for named in pair]
    files += [f for f in differ.stale_importers() if files and is_module(f, differ.sources.root)]
    modules = project.modules([*dict.fromkeys(files)])
    names = {module.file: module.name for module in modules}
    moves = tuple(
        (names[was[0]], was[1], names[now[0]], now[1]) for now, was in differ.moves.items()
    )
    tree = modules[0].tree if modules else project.tree
    return Scope(
        tree,
        project.earlier,
        differ.sources,
        tuple(changes),
        names,
        moves,
        tuple(changed_tests),
        project.tests,
    )
