"""The one place where users' bytes become text."""

import gzip
import io
import sys
import tomllib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from solidcoder.core import reach
from solidcoder.core.errors import InputError

MB = 2**20
TEXT_LIMIT = 1 * MB


def read_text(path: Path, what: str, *, limit: int = TEXT_LIMIT, allow_empty: bool = False) -> str:
    """Read a UTF-8 file. `what` names it in errors: "problem", "program", "checker"."""
    reach.check(path)
    with reading(subject := f"the {what} {str(path)!r}"), path.open("rb") as stream:
        text = _decode(stream, subject, limit)
    check_text(text, subject, limit=limit, allow_empty=allow_empty)
    return text


@contextmanager
def reading(subject: str) -> Iterator[None]:
    """Say in one line why a file cannot be read."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{subject} does not exist; check the path") from None
    except IsADirectoryError:
        raise InputError(f"{subject} is a folder; name a file") from None
    except UnicodeDecodeError:
        raise _not_text(subject) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{subject} is not a whole gzip file; fetch it again") from None
    except OSError as error:
        raise InputError(f"{subject} cannot be read: {error.strerror or error}") from None


def read_toml(path: Path, what: str, *, limit: int = TEXT_LIMIT) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, what, limit=limit, allow_empty=True))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error!s:.120}") from None


def read_stdin() -> str:
    """Read a problem from standard input."""
    subject = "the problem on standard input"
    if sys.stdin is None:
        raise InputError(f"{subject} cannot be read: the stream is closed")
    with reading(subject):
        text = _decode(sys.stdin.buffer, subject, TEXT_LIMIT)
    check_text(text, subject)
    return text


def check_text(
    text: str, subject: str, *, limit: int = TEXT_LIMIT, allow_empty: bool = False
) -> None:
    if len(text) > limit:
        raise _too_large(subject, limit)
    if "\0" in text:
        raise _not_text(subject)
    if not allow_empty and not text.strip():
        raise InputError(f"{subject} is empty")


@contextmanager
def naming(source: Path | str) -> Iterator[None]:
    """Begin any InputError with where it arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _decode(stream: BinaryIO, subject: str, limit: int) -> str:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise _too_large(subject, limit)
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()


def _too_large(subject: str, limit: int) -> InputError:
    size = f"{limit // MB} MB" if limit >= MB else f"{limit // 1024} KB"
    return InputError(f"{subject} is too large: the limit is {size}")


def _not_text(subject: str) -> InputError:
    return InputError(f"{subject} is binary or not UTF-8; save it as UTF-8 text")
