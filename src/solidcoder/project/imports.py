"""Which modules a project's files import. They are not parsed, which would take far longer."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from solidcoder.project.layout import head_of

_STATEMENT = re.compile(
    r"(?:^|[:;>])[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import\b[ \t]*(\([^()]*\)|.*)", re.M
)
_CALL = re.compile(r"(?:import_module|__import__|iter_modules|walk_packages)\(\s*(.*)")
_LITERAL = re.compile(r"""(["'])\.*([\w.]+)\1\s*[,)]""")
_NAME = re.compile(r"\w[\w.]*")

Name = tuple[str, ...]  # the end of a module's path, with no suffix


class Imports:
    def __init__(self, named: Iterable[Path]) -> None:
        """The packages that hold a `named` file are imported with it."""
        self._modules: set[Name] = {("conftest",), *(path.parts for path in named)}
        self._packages: set[Name] = set()  # of which any module may be wanted

    def read(self, file: Path) -> None:
        text = re.sub(r"#.*|\\\n", "", head_of(file)) if file.suffix == ".py" else ""
        for dots, origin, names in _STATEMENT.findall(text):
            start = file.parts[: -len(dots)] if dots else ()
            self._add(start, origin)
            for name in _NAME.findall(names):
                self._add(start, f"{origin}.{name}")
            if names.startswith("*"):
                self._packages.add((*start, *_parts(origin)))
        for arguments in _CALL.findall(text):
            if literal := _LITERAL.match(arguments):
                self._add((), literal[2])
                continue
            for name in _NAME.findall(arguments):  # computed, so its package is all that is known
                package = _parts(re.sub(r"\b__(name|package|path)__$", "", name))
                self._add((), ".".join(package))
                self._packages.add(package or file.parent.parts)

    def _add(self, start: Name, dotted: str) -> None:
        parts = _parts(dotted)
        if start or sys.stdlib_module_names.isdisjoint(parts[:1]):
            self._modules.update((*start, *parts[: end + 1]) for end in range(len(parts)))

    def reach(self, file: Path) -> bool:
        parts = file.parent.parts if file.stem == "__init__" else file.with_suffix("").parts
        return file.stem.startswith("test_") or any(
            parts[start:] in self._modules or parts[start:-1] in self._packages
            for start in range(len(parts))
        )


def _parts(dotted: str) -> Name:
    return tuple(filter(None, dotted.split(".")))
