"""The files and folders that a user's commands name, and which the sandbox then lets them read."""

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from solidcoder.core.caches import cache_folder
from solidcoder.core.config import users_file
from solidcoder.core.errors import InputError

# A whole word, or what follows `-I`, `--flag=`, `@`, or the colon or comma of a list.
_PATH = re.compile(r"(^|^-[A-Za-z]+|[=:,@])(~(?=/|$)[^:,]*|/(?!/)[^:,]*)")
_INCLUDE = re.compile(r"(?:^|\0)-(?:I|isystem|iquote)\0?([^\0]+)")


def expanded(word: str) -> str:
    """With `~` written out, since no shell will."""
    return _PATH.sub(lambda found: found[1] + os.path.expanduser(found[2]), word)


def include_folders(words: Sequence[str]) -> list[str]:
    """But for `.`, whose headers are written into the program."""
    return [path for path in _INCLUDE.findall("\0".join(words)) if path not in (".", "./")]


def named_in(words: Iterable[str]) -> list[str]:
    """Those that exist. Raises InputError for one that would lay too much open."""
    found = [path for word in words for _, path in _PATH.findall(word)]
    paths = [os.path.expanduser(path).removesuffix("/*") for path in found]  # as Java lists jars
    return [_narrow(os.path.normpath(path)) for path in paths if os.path.exists(path)]


def _narrow(path: str) -> str:
    private: dict[str, str | Path] = {
        "your home folder": os.path.expanduser("~"),
        "your settings": users_file(),
        "solidcoder's cache": cache_folder(),  # with its hidden tests
        "the temporary folder": tempfile.gettempdir(),  # with other programs
    }
    for what, place in private.items():
        if Path(os.path.realpath(place)).is_relative_to(os.path.realpath(path)):
            raise InputError(f"{path} would let programs read {what}; name a folder inside it.")
    return path
