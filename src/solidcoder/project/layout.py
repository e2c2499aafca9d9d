"""Where a module's project begins and ends, and how it is imported."""

import ast
import os
from collections.abc import Iterator
from pathlib import Path

from solidcoder.core.reach import real_path

_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")
_HEAD = 1 << 20


def package_base(file: Path) -> Path:
    return next(folder for folder in file.parents if not _is_package(folder) or not folder.name)


def project_root(file: Path) -> Path:
    """The nearest folder that is marked as a project, or else the one that holds its package."""
    for folder in file.parents:
        if is_too_wide(folder) or folder.name in ("site-packages", "dist-packages"):
            break
        if _is_marked(folder):
            return folder
    return package_base(file)


def import_base(file: Path, root: Path, tree: ast.Module) -> Path:
    """A package may lack `__init__.py`; it then begins at `src` or at the root."""
    base = package_base(file)
    if base.is_relative_to(root / "src"):
        return root / "src"
    is_importable = all(map(str.isidentifier, file.parent.relative_to(root).parts))
    beside = {path.stem for path in file.parent.glob("*.py")} - {file.stem}
    is_a_script = not beside.isdisjoint(_imported(tree))
    return root if base == file.parent and is_importable and not is_a_script else base


def _imported(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module or ""


def module_name(file: Path, base: Path) -> str:
    return ".".join(file.relative_to(base).with_suffix("").parts).removesuffix(".__init__")


def folders_around(path: Path) -> list[Path]:
    """From its own outwards, as far as one checkout could reach."""
    return [folder for folder in path.parents if not is_too_wide(folder)]


def checkout_of(path: Path) -> Path | None:
    """The outermost project that holds it."""
    return next(filter(_is_marked, reversed(folders_around(path))), None)


def leads_elsewhere(pointer: Path, target: Path) -> bool:
    """Does a checkout's link or saved folder point into a project where the user is not at work?"""
    checkout = checkout_of(real_path(pointer.parent) / pointer.name)
    if not checkout or target.is_relative_to(checkout):
        return False
    return not real_path(Path()).is_relative_to(checkout_of(target) or project_root(target))


def head_of(file: Path) -> str:
    """The start of a file that may be missing, endless or no text."""
    if not os.path.isfile(file):
        return ""
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(_HEAD)
    except OSError:
        return ""


def is_project(folder: Path) -> bool:
    """Or a part of one."""
    return (_is_marked(folder) or bool(checkout_of(folder))) and not is_too_wide(folder)


def is_python(entry: Path) -> bool:
    is_named = entry.suffix in (".py", ".so", ".dist-info") or entry.name in ("test", "tests")
    return not entry.is_symlink() and (is_named or _is_package(entry))


def is_too_wide(folder: Path) -> bool:
    return not folder.name or real_path(Path(os.path.expanduser("~"))).is_relative_to(folder)


def _is_marked(folder: Path) -> bool:
    return any(os.path.lexists(folder / mark) for mark in _MARKS)


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py")
