"""The folders to which a piece of work is kept, as an agent's call is. By default there are none.

The bound goes with the task and its threads, and is checked where files are opened, so that it
holds for a path that one file gives for another too.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from solidcoder.core.errors import InputError

WIDEN = "have the user add a folder with `solidcoder mcp --root`"

_ROOTS: ContextVar[tuple[Path, ...] | None] = ContextVar("roots", default=None)


@contextmanager
def kept_to(folders: Iterable[Path]) -> Iterator[None]:
    token = _ROOTS.set(tuple(dict.fromkeys(map(real_path, folders))))
    try:
        yield
    finally:
        _ROOTS.reset(token)


def is_bounded() -> bool:
    return _ROOTS.get() is not None


def includes(path: Path) -> bool:
    if (roots := _ROOTS.get()) is None:
        return True
    real = real_path(path)
    # A path is resolved only up to a loop of links, so `loop/../link` still holds a link.
    return real == real_path(real) and any(map(real.is_relative_to, roots))


def check(path: Path) -> None:
    """Says the same whether or not the path exists."""
    if not includes(path):
        roots = ", ".join(map(str, _ROOTS.get() or ())) or "it has none"
        raise InputError(
            f"{str(path)[:200]!r} leads outside this server's folders ({roots}); {WIDEN}."
        )


def real_path(path: Path) -> Path:
    """Unlike `resolve`, it raises nothing on a loop of links."""
    return Path(os.path.realpath(str(path).replace("\0", "")))
