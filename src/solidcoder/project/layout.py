"""Where a module's project begins and ends, and how it is imported."""

import itertools
import os
import re
import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from solidcoder.core.reach import real_path

_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")
_HEAD = 1 << 20
_IMPORTED = re.compile(r"(?m)^[ \t]*(?:from|import)[ \t]+(\w+)")
_MOST_WITNESSES = 200
_NO_MODULES = ("__pycache__", "node_modules", "test", "tests", "migrations")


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


def import_base(file: Path, root: Path, import_paths: Collection[Path]) -> Path:
    """Folders may lack `__init__.py`, so it goes by what the module and the tests import."""
    nearest = package_base(file)
    folders = [f for f in (nearest, *nearest.parents) if f.is_relative_to(root) or f == nearest]
    folders = [
        f for f in folders if all(map(str.isidentifier, file.parent.relative_to(f).parts))
    ] or [nearest]
    witnesses = [file, *itertools.islice(file.parent.glob("*.py"), 20), *_some_tests(root)]
    imported = Counter(name for each in witnesses for name in {*_IMPORTED.findall(head_of(each))})

    def likelihood(folder: Path) -> tuple[int, bool, bool, bool]:
        top = file.relative_to(folder).with_suffix("").parts[0]
        is_loose = folder == file.parent  # then a module beside it is imported by its bare name
        names = {path.stem for path in folder.glob("*.py")} if is_loose else {top}
        votes = sum(imported[name] for name in names - sys.stdlib_module_names)
        usual = root if nearest == file.parent else nearest
        return votes, folder in import_paths, folder == root / "src", folder == usual

    return max(folders, key=likelihood)


def _some_tests(root: Path) -> list[Path]:
    places = [
        root.glob("test_*.py"),
        *((root / name).rglob("test*.py") for name in ("tests", "test")),
    ]
    return [*itertools.islice(itertools.chain(*places), _MOST_WITNESSES)]


def tests_folder(root: Path, otherwise: Path) -> Path:
    folders = (root / name for name in ("tests", "test"))
    return next((f for f in folders if f.is_dir() and not f.is_symlink()), otherwise)


def is_test(path: Path) -> bool:
    """`path` is from the root."""
    is_named = path.stem.startswith("test_") or path.stem.endswith("_test")
    return (
        is_named
        or path.stem in ("conftest", "tests")
        or not {"test", "tests"}.isdisjoint(path.parts)
    )


def modules_in(folder: Path, most: int) -> list[Path]:
    """Without tests, and without what is hidden or another tool's."""
    found: list[Path] = []
    for place, inner, names in os.walk(folder):
        inner[:] = sorted(
            name
            for name in inner
            if name.isidentifier()
            and name not in _NO_MODULES
            and not os.path.isfile(f"{place}/{name}/pyvenv.cfg")
        )
        files = (Path(place, name) for name in sorted(names) if name.endswith(".py"))
        found += [file for file in files if not is_test(file.relative_to(folder))]
        if len(found) > most:
            break
    return found[:most]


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
