"""Where a module's project begins, how it is imported, and which files its code may read."""

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path

from solidcoder.project import Environment

_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")
_MOST_ENTRIES = 500  # at the top of a project; each is a rule of the sandbox


def package_base(file: Path) -> Path:
    return next(folder for folder in file.parents if not _is_package(folder) or not folder.name)


def project_root(file: Path) -> Path:
    """The nearest folder that is marked as a project, or else the one that holds its package."""
    for folder in file.parents:
        if _is_too_wide(folder) or folder.name in ("site-packages", "dist-packages"):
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


def readable(file: Path, root: Path, environment: Environment) -> Iterator[str]:
    """Not hidden files, such as `.env`; and in a folder that is no project, only Python."""
    entries = sorted(root.iterdir(), key=lambda entry: (not file.is_relative_to(entry), entry))
    is_project = _is_marked(root) and not _is_too_wide(root)
    wanted = [
        entry
        for entry in entries
        if file.is_relative_to(entry)
        or (not entry.name.startswith(".") and (is_project or _is_python(entry)))
    ]
    for entry in wanted[:_MOST_ENTRIES]:
        if not entry.is_symlink():  # a grant would go to its target
            yield str(entry)
    yield from _editable(environment, root)


def _editable(environment: Environment, root: Path) -> Iterator[str]:
    """The code of other projects that are installed from their own folders."""
    for folder in map(Path, environment.packages):
        named = []
        for pointer in (*folder.glob("*.pth"), *folder.glob("__editable__*finder.py")):
            text = pointer.read_text(errors="replace") if pointer.is_file() else ""
            named += re.findall(r"^/.*" if pointer.suffix == ".pth" else r"'(/[^']+)'", text, re.M)
        for path in (Path(os.path.realpath(name)) for name in named):
            if path.is_relative_to(root) or _is_too_wide(path):
                continue
            inside = path.iterdir() if path.is_dir() and not _is_package(path) else [path]
            yield from (str(entry) for entry in inside if _is_python(entry) and entry.exists())


def search_folders(environment: Environment) -> list[str]:
    """Where those other projects are looked for."""
    pointers = [p for folder in environment.packages for p in Path(folder).glob("*.pth")]
    lines = [line for p in pointers for line in p.read_text(errors="replace").splitlines()]
    return [n for n in lines if n[:1] == "/" and os.path.isdir(n) and not _is_too_wide(Path(n))]


def _is_marked(folder: Path) -> bool:
    return any(os.path.lexists(folder / mark) for mark in _MARKS)


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py")


def _is_python(entry: Path) -> bool:
    is_named = entry.suffix in (".py", ".so", ".dist-info") or entry.name in ("test", "tests")
    return not entry.is_symlink() and (is_named or _is_package(entry))


def _is_too_wide(folder: Path) -> bool:
    return Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(folder)
