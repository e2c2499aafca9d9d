"""Measure and empty a scratch folder, whatever a program has done to it."""

import contextlib
import itertools
import os
from collections.abc import Sequence


def is_overfull(folder: str, most_entries: int, most_bytes: int) -> bool:
    entries = size = 0
    pending = [folder]
    while pending:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entries > most_entries or size > most_bytes:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):  # the program is still at work
            continue
        except OSError:  # unreadable, or nested too deep to name: it could hide anything
            return True
    return False


def empty_of(folder: str, names: Sequence[str]) -> bool:
    """The usual case, quickly. False if there is more in it than these files."""
    try:
        for name in names:
            os.unlink(f"{folder}/{name}")
        return not os.listdir(folder)
    except OSError:
        return False


def empty(folder: str) -> None:
    """Unlike `shutil.rmtree`, this copes with any depth and with folders of mode 0."""
    spare_names = (os.path.join(folder, f"{os.urandom(8).hex()}-{n}") for n in itertools.count())
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry)
                continue
            os.chmod(entry, 0o700)
            for inner in list(os.scandir(entry)):
                if inner.is_dir(follow_symlinks=False):
                    os.chmod(inner, 0o700)
                os.rename(inner, next(spare_names))
            os.rmdir(entry)


def remove(folder: str) -> None:
    # The pool, the worker and the fork server all try, since any of them may have been killed.
    with contextlib.suppress(OSError):
        empty(folder)
        os.rmdir(folder)
