"""Write a file whole or not at all, and over none but its own kind."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from solidcoder.core import reach
from solidcoder.core.errors import InputError
from solidcoder.core.locks import alone


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """What is written takes the place of `path`, with its mode, if the block ends well."""
    reach.check(path.parent)
    draft = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(
    path: Path, pieces: Iterable[str], flag: str, is_ours: Callable[[Path], bool]
) -> None:
    real = Path(os.path.realpath(path))
    try:
        if not real.parent.is_dir() or (os.path.lexists(real) and not real.is_file()):
            raise InputError(f"{flag} must name a file in a folder that exists, not {path}.")
        with alone(path), replacing(real) as file:
            if real.exists() and real.stat().st_size and not is_ours(real):
                raise InputError(
                    f"{flag} would overwrite {path}, which it did not write; name another."
                )
            file.writelines(piece.encode(errors="replace") for piece in pieces)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
