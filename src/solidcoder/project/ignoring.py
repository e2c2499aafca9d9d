"""What git ignores. The files are read here, since a download has them without a repository."""

import contextlib
import functools
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from solidcoder.project import git
from solidcoder.project.layout import folders_around, head_of


@dataclass(frozen=True)
class _Repository:
    folder: Path

    @functools.cached_property
    def tracked(self) -> set[str]:
        return set(map(str, git.paths(self.folder, "ls-files", "-z")))

    def exclusions(self) -> list[Path]:
        """The user's own list, and then the repository's."""
        settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        named = git.paths(self.folder, "config", "-z", "--path", "--get-all", "core.excludesFile")
        own = git.paths(self.folder, "rev-parse", "--git-path", "info/exclude", separator="\n")
        return [Path(settings, "git/ignore"), *named, *(own or [self.folder / ".git/info/exclude"])]


@dataclass(frozen=True)
class Rules:
    """Those that hold in one folder."""

    _top: Path
    _repository: _Repository
    _lists: tuple[tuple[Path, GitIgnoreSpec], ...] = ()  # the last that has a say decides

    @staticmethod
    def above(top: Path) -> "Rules":
        """For a folder that the user works in, so a pattern that ignores it whole is left out."""
        folders = [top, *folders_around(top)]
        last = next((n for n, f in enumerate(folders) if os.path.lexists(f / ".git")), None)
        rules = Rules(top, _Repository(folders[last or 0]))
        if last is None:
            rules = rules._with_exclusions(top)
        for folder in reversed(folders[1 : None if last is None else last + 1]):
            rules = rules.inside(folder)
        return rules

    def inside(self, folder: Path) -> "Rules":
        rules = self._with_exclusions(folder) if os.path.lexists(folder / ".git") else self
        return rules._with(folder, folder / ".gitignore")

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        for folder, patterns in reversed(self._lists):
            name = path[len(str(folder)) :].lstrip("/") + "/" * is_folder
            if (is_ignored := patterns.check_file(name).include) is not None:
                return is_ignored
        return False

    def tracks(self, path: str) -> bool:
        return path in self._repository.tracked

    def _with_exclusions(self, folder: Path) -> "Rules":
        rules = replace(self, _repository=_Repository(folder))
        for file in rules._repository.exclusions():
            rules = rules._with(folder, file)
        return rules

    def _with(self, folder: Path, file: Path) -> "Rules":
        patterns: list[Any] = []
        for line in head_of(file).splitlines():
            with contextlib.suppress(ValueError, re.error):  # git passes over a bad line too
                patterns += GitIgnoreSpec.from_lines([line]).patterns
        if folder in self._top.parents:
            top = f"{self._top.relative_to(folder)}/"
            patterns = [pattern for pattern in patterns if not pattern.match_file(top)]
        if not patterns:
            return self
        return replace(self, _lists=(*self._lists, (folder, GitIgnoreSpec(patterns))))
