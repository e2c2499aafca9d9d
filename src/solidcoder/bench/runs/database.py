"""Open a run file: SQLite, with one writer at a time, and never somebody else's file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path

import filelock

from solidcoder.core.errors import InputError

APPLICATION_ID = int.from_bytes(b"SOLD")
_MIGRATIONS = [  # from format 0, 1, ...
    files(__package__).joinpath("schema.sql").read_text(),
    "CREATE TABLE statements (task TEXT PRIMARY KEY, statement TEXT NOT NULL);",
]
FORMAT = len(_MIGRATIONS)


class RunFileError(InputError):
    pass


@contextmanager
def for_writing(path: Path) -> Iterator[sqlite3.Connection]:
    if path.is_dir() or not path.parent.is_dir():
        raise RunFileError(f"--run must name a file in a folder that exists, not {path}.")
    with explained(path), _alone(path), closing(_connect(path, "rwc")) as database:
        version = _format_of(database, path)
        # A commit then survives the death of the process without waiting for the disk.
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        for number, script in enumerate(_MIGRATIONS[version:], version + 1):
            marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number};"
            database.executescript(f"BEGIN; {script}\n{marks} COMMIT;")
        try:
            yield database
        finally:
            with suppress(sqlite3.Error):  # back to a single file, unless a report is reading it
                database.execute("PRAGMA busy_timeout = 0")
                database.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def for_reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One moment's view, even while a run is writing."""
    if not path.is_file():
        raise RunFileError(f"The run file {path} does not exist; `solidcoder bench` writes one.")
    with explained(path), closing(_connect(path, "rw")) as database:
        database.execute("PRAGMA query_only = ON")
        database.execute("BEGIN")
        if not _format_of(database, path) or not _has_attempts(database):
            raise RunFileError(f"{path} holds no run; `solidcoder bench` writes one.")
        yield database


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_NOTADB":
            raise _not_a_run(path) from None
        is_full = name.startswith(("SQLITE_FULL", "SQLITE_IOERR"))
        remedy = " If the disk is full, make room and run the same command again." * is_full
        raise RunFileError(f"The run file {path} cannot be used: {error}.{remedy}") from None


def _has_attempts(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT 1 FROM attempts").fetchone())


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode={mode}"
    database = sqlite3.connect(address, uri=True, check_same_thread=False)
    database.row_factory = sqlite3.Row
    return database


def _format_of(database: sqlite3.Connection, path: Path) -> int:
    """0 for a file with nothing in it yet."""
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        if database.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise _not_a_run(path)
        return 0
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise RunFileError(
            f"{path} is from a newer solidcoder (format {version}): upgrade to open it."
        )
    return version


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    real = Path(os.path.realpath(path))
    lock = filelock.FileLock(real.with_name(f".{real.name}.lock"), blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise RunFileError(
            f"Another solidcoder is writing to {path}; wait for it to end."
        ) from None
    except OSError as error:
        raise RunFileError(f"The run file {path} cannot be used: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def _not_a_run(path: Path) -> RunFileError:
    return RunFileError(f"{path} is not a run file, and is left as it is; name another.")
