"""A project's modules on both sides of a diff, and who uses what in them."""

import functools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from solidcoder.core import syntax
from solidcoder.core.errors import InputError
from solidcoder.project import briefing, definitions, layout, reading
from solidcoder.project.reviewing.units import MODULE, Unit, units_of
from solidcoder.project.trees import Tree

Named = tuple[Path, str]  # a unit's file and name
_MOST_MODULES = 20_000
_PARSED_AT_ONCE = 64
_IMPORT = re.compile(r"(?m)^(?:from \S+ )?import (?:\([^)]*\)|.*)")


class Sources:
    def __init__(
        self, tree: Tree, old: Mapping[Path, str | None], new: Mapping[Path, str | None]
    ) -> None:
        """The mappings have the texts of the changed files; None where there is no such file."""
        self.tree, self.root, self._old, self._new = tree, Path(tree.root), old, new
        self._units = functools.lru_cache(_PARSED_AT_ONCE)(
            lambda text: units_of(syntax.statements(text))
        )

    def text(self, file: Path, *, is_old: bool = False) -> str:
        for texts in (self._old, self._new)[not is_old :]:
            if file in texts:
                return texts[file] or ""
        try:
            return reading.read_source(file) if briefing.is_readable(file, self.tree) else ""
        except InputError:
            return ""

    def units(self, file: Path, *, is_old: bool = False) -> dict[str, Unit]:
        return self._units(self.text(file, is_old=is_old))

    @functools.cached_property
    def files(self) -> list[Path]:
        present = (file for file, text in self._new.items() if text is not None)
        return sorted({*layout.modules_in(self.root, _MOST_MODULES), *present})

    @functools.cached_property
    def _words(self) -> dict[Path, str]:
        return {file: self.text(file) for file in self.files}

    @functools.cached_property
    def _exported(self) -> set[str]:
        """The names that packages take from their modules, and the modules that they take whole."""
        texts = [text for file, text in self._words.items() if file.stem == "__init__"]
        found = (
            m for text in texts for m in re.findall(r"from ([\w.]+) import (\([^)]*\)|.*)", text)
        )
        return {
            w
            for module, names in found
            for w in re.findall(r"\w+", module if names[:1] == "*" else names)
        }

    def is_public(self, file: Path, name: str) -> bool:
        parts = name.split(".")
        if name == MODULE or not all(map(definitions.is_public, parts)):
            return False
        place = file.relative_to(self.root).with_suffix("").parts
        return all(map(definitions.is_public, place)) or not self._exported.isdisjoint(
            (parts[0], file.stem)
        )

    def importing(self, words: set[str]) -> list[Path]:
        """The modules whose imports have one of the words."""
        texts = self._words.items() if words else ()
        return [
            f for f, text in texts if words & {*re.findall(r"\w+", " ".join(_IMPORT.findall(text)))}
        ]

    def users(self, file: Path, name: str) -> Iterator[tuple[Path, Unit]]:
        """The units that name it, those in its own file first. It goes by names alone."""
        owner, _, short = name.rpartition(".")
        if name == MODULE:
            yield from ((file, unit) for unit in self.units(file).values() if unit.is_routine)
            return
        home = file.parent.name if file.stem == "__init__" else file.stem
        hint = owner.partition(".")[0] or home
        others = [
            f
            for f, text in self._words.items()
            if f != file and short in text and (hint in text or file.stem == "__init__")
        ]
        for other in (file, *others):
            units = self.units(other)
            is_shadowed = other != file and short in units and not units[short].is_import
            words = {f".{short}"} | ({short} if not is_shadowed else set())
            for unit in units.values():
                is_kin = (
                    not owner
                    or short[0] == "_"
                    or other != file
                    or unit.name.startswith(owner)
                    or hint in unit.reads
                )
                if words & unit.reads and is_kin and (other, unit.name) != (file, name):
                    yield other, unit
