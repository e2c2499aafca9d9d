"""Which of a project's files its code may read: none that is hidden, and none that git ignores,
but for the modules among those that were built or generated."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from solidcoder.project.ignoring import Rules
from solidcoder.project.imports import Imports
from solidcoder.project.layout import is_project, is_python

_MOST_ENTRIES = {False: 500_000, True: 20_000}  # to look at, by whether their folder is ignored
_COMPILED = re.compile(r"\.(so(\.\d+)*|dylib|mo)$")  # libraries and translations
_METADATA = (".egg-info", ".dist-info")


@dataclass(frozen=True)
class Visible:
    paths: tuple[str, ...]  # a folder stands for all that is in it; Python comes first
    links: tuple[str, ...]  # which open nothing, wherever they lead
    generated: tuple[str, ...] = ()  # files among the paths that git ignores


def visible(root: Path, others: Iterable[Path], named: Sequence[Path]) -> Visible:
    """Of a project and the code of `others`. What the user has `named` is never withheld."""
    survey = _Survey({str(path) for each in named for path in (each, *each.parents)})
    survey.look_at(root, only_python=not is_project(root))
    for other in others:
        survey.look_at(other, only_python=not is_python(other))
    survey.admit_generated_modules()
    return survey.result()


@dataclass
class _Survey:
    named: set[str]
    folders: dict[str, list[str]] = field(default_factory=dict)  # their entries; parents first
    files: set[str] = field(default_factory=set)  # that may be read
    links: set[str] = field(default_factory=set)
    generated: set[str] = field(default_factory=set)
    ignored_modules: set[str] = field(default_factory=set)
    looked_at: dict[bool, int] = field(default_factory=lambda: defaultdict(int))

    def look_at(self, top: Path, *, only_python: bool) -> None:
        if os.path.isfile(top):
            self.files.add(str(top))
        waiting = deque([(str(top), Rules.above(top), False)] if os.path.isdir(top) else [])
        while waiting:
            folder, rules, is_ignored = waiting.popleft()
            if self.looked_at[is_ignored] > _MOST_ENTRIES[is_ignored] and folder not in self.named:
                continue
            try:
                entries = list(os.scandir(folder))
            except OSError:
                continue
            self.folders[folder] = [entry.path for entry in entries]
            self.looked_at[is_ignored] += len(entries)
            if folder.endswith("/__pycache__"):
                continue
            rules = rules.inside(Path(folder))
            for entry in entries:
                is_foreign = only_python and folder == str(top) and not is_python(Path(entry))
                if (is_foreign or _is_hidden(entry)) and entry.path not in self.named:
                    continue
                is_folder = entry.is_dir(follow_symlinks=False)
                ignored = is_ignored or rules.ignores(entry.path, is_folder=is_folder)
                if is_folder:  # even an ignored one, which may hold a build
                    waiting.append((entry.path, rules, ignored))
                else:
                    self._sort(entry, ignored and not rules.tracks(entry.path))

    def _sort(self, entry: os.DirEntry[str], is_ignored: bool) -> None:
        is_built = _COMPILED.search(entry.name) or os.path.dirname(entry).endswith(_METADATA)
        if entry.is_symlink():
            self.links.add(entry.path)
        elif not entry.is_file():
            return
        elif not is_ignored or is_built or entry.path in self.named:
            self.files.add(entry.path)
            self.generated.update([entry.path] * is_ignored)
        elif entry.name.endswith((".py", ".pyc")):
            self.ignored_modules.add(entry.path)

    def admit_generated_modules(self) -> None:
        """Those that the rest imports. One that nothing imports may be someone's settings."""
        imports, new = Imports(map(Path, self.named)), set(self.files)
        while new and self.ignored_modules:
            for file in new:
                imports.read(Path(file))
            new = {file for file in self.ignored_modules if imports.reach(Path(file))}
            self.ignored_modules -= new
            self.files |= new
            self.generated |= new

    def result(self) -> Visible:
        """With as few paths as may be, since each is a rule of the sandbox."""
        whole = set(self.files)
        for folder in sorted(self.folders, key=len, reverse=True):
            entries = self.folders[folder]
            if folder.endswith("/__pycache__"):
                is_whole = all(_source_of(entry) in self.files for entry in entries)
            else:
                is_whole = all(entry in whole or entry in self.links for entry in entries)
            if is_whole:
                whole.add(folder)

        def outermost(paths: set[str]) -> Iterator[str]:
            return (path for path in sorted(paths) if os.path.dirname(path) not in whole)

        paths = sorted(
            outermost(whole), key=lambda path: Path(path).suffix not in ("", ".py", ".so")
        )
        return Visible(tuple(paths), tuple(outermost(self.links)), (*sorted(self.generated),))


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    """Or another tool's: a virtual environment's packages are opened on their own terms."""
    if entry.name.startswith(".") or entry.name == "node_modules":
        return True
    return entry.is_dir(follow_symlinks=False) and os.path.isfile(f"{entry.path}/pyvenv.cfg")


def _source_of(compiled: str) -> str:
    cache, name = os.path.split(compiled)
    return f"{os.path.dirname(cache)}/{name.partition('.')[0]}.py" if name.endswith(".pyc") else ""
