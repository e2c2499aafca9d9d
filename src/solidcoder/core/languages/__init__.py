"""The languages that a stdin program may be written in: ours, and the user's own."""

import functools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from solidcoder.core.config import users_file
from solidcoder.core.errors import InputError
from solidcoder.core.languages.builtin import BUILT_IN
from solidcoder.core.languages.language import Language
from solidcoder.core.languages.users import read_languages

__all__ = ["LANGUAGES", "Language", "find", "named", "of_suffix"]


@functools.cache
def _with_users(file: Path) -> dict[str, Language]:
    """Read once, so that an edit cannot change the rules in the middle of a run."""
    return BUILT_IN | read_languages(file)


class _Languages(Mapping[str, Language]):
    """By name. A look-up raises InputError if the user's file is mistaken."""

    _adopted: dict[str, Language] | None = None

    def adopt(self, languages: dict[str, Language]) -> None:
        """For a worker, which must build as its pool's owner would, on whatever machine."""
        self._adopted = languages

    def now(self) -> dict[str, Language]:
        return self._adopted or _with_users(users_file())

    def __getitem__(self, name: str) -> Language:
        return self.now()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.now())

    def __len__(self) -> int:
        return len(self.now())


LANGUAGES = _Languages()


def find(label: str) -> Language | None:
    """By any usual name, with or without a version: `C++17`, `GNU C11`, `PyPy 3-64`, `Java 8`."""
    known, whole = LANGUAGES.now(), label.strip().lower()[:50]
    bare = re.sub(r"^(?:gnu|ms) |[ \d.-]*(?:\(.*\))?$", "", whole)
    by_alias = (each for each in known.values() if bare in each.aliases)
    return known.get(whole) or known.get(bare) or next(by_alias, None)


def named(label: str) -> Language:
    if language := find(label):
        return language
    raise InputError(
        f"There is no language {label!r}; choose from {', '.join(LANGUAGES)}, "
        f"or add it to {users_file()}."
    )


def of_suffix(suffix: str, preferred: str | None = None) -> Language | None:
    """Of several that share it: the preferred one, else one that the user gave it, else ours."""
    wanted = ".cpp" if suffix == ".C" else suffix.lower()
    sharing = [each for each in LANGUAGES.now().values() if wanted in each.suffixes]
    sharing.sort(key=lambda each: (each.name != preferred, "suffixes" not in each.users_keys))
    return next(iter(sharing), None)
