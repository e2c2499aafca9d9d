"""Write to a run file. Each method is one transaction, so a run may be killed at any moment."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from solidcoder.bench.runs.database import RunFileError, explained
from solidcoder.bench.runs.records import Record, Run, State, read_run, storable
from solidcoder.core.events import CallFinished
from solidcoder.core.usage import Usage

Step = tuple[str, dict[str, Any]]

_SECONDS_BETWEEN_MERGES = 5


class Store:
    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database, self._path = database, path
        self._next_merge = 0.0
        self._abandoned_row: int | None = None

    def read(self) -> Run:
        with explained(self._path):
            return read_run(self._database, self._path.name)

    def begin(
        self,
        settings: Mapping[str, str],
        facts: Mapping[str, str],
        attempts: Iterable[tuple[str, str, int]],
    ) -> None:
        """Start the run, or refuse to resume one with other settings."""
        with self._transaction() as database:
            is_begun = database.execute("SELECT 1 FROM attempts").fetchone()
            is_paid_for = database.execute("SELECT 1 FROM calls").fetchone()
            if is_paid_for or (is_begun and not self._changes(settings)):
                self._compare(settings)
                return
            # Nothing was paid for, so a mistyped model or flag is simply put right.
            for table in ("checkpoints", "steps", "attempts", "statements", "settings", "facts"):
                database.execute(f"DELETE FROM {table}")
            database.executemany(
                "INSERT INTO settings VALUES (?, ?)", map(_clean, settings.items())
            )
            database.executemany("INSERT INTO facts VALUES (?, ?)", map(_clean, facts.items()))
            insert = "INSERT INTO attempts (task, strategy, repeat) VALUES (?, ?, ?)"
            database.executemany(insert, map(_clean, attempts))

    def add_setting(self, name: str, value: str) -> None:
        """One that is known only once the run is under way."""
        with self._transaction() as database:
            database.execute("INSERT OR IGNORE INTO settings VALUES (?, ?)", _clean((name, value)))
            self._compare({name: value})

    def add_statement(self, task: str, statement: str) -> None:
        with self._transaction() as database:
            insert = "INSERT OR IGNORE INTO statements VALUES (?, ?)"
            database.execute(insert, _clean((task, statement)))

    def _changes(self, settings: Mapping[str, str]) -> list[str]:
        stored = dict(map(tuple, self._database.execute("SELECT name, value FROM settings")))
        return [
            f"{name} was {stored[name]} and is now {value}"
            for name, value in map(_clean, settings.items())
            if stored.get(name, value) != value
        ]

    def _compare(self, settings: Mapping[str, str]) -> None:
        if changes := self._changes(settings):
            raise RunFileError(
                f"{self._path} has other settings: {'; '.join(changes)}. "
                "Change that back, or name a new --run file."
            )

    def charged(self) -> list[Usage]:
        """All that counts against the budget so far. What had no price has no cost."""
        columns = "input_tokens, output_tokens, charge"
        query = f"""
            SELECT count(*), sum(input_tokens), sum(output_tokens), nullif(sum(charge), 0)
            FROM (SELECT {columns} FROM calls UNION ALL SELECT {columns} FROM abandoned)
            GROUP BY charge > 0
        """
        with explained(self._path):
            return [Usage(*row) for row in self._database.execute(query)]

    def set_abandoned(self, usage: Usage) -> None:
        """What this start would leave unaccounted for, if it were killed now."""
        with self._transaction() as database:
            database.execute("DELETE FROM abandoned WHERE rowid = ?", (self._abandoned_row,))
            row = (usage.input_tokens, usage.output_tokens, usage.cost or 0)
            insert = "INSERT INTO abandoned VALUES (?, ?, ?)"
            added = database.execute(insert, row).lastrowid if usage.calls else None
        self._abandoned_row = added

    def call(self, attempt: int, key: str) -> tuple[int, CallFinished] | None:
        with explained(self._path):
            query = "SELECT * FROM calls WHERE attempt = ? AND key = ?"
            if not (row := self._database.execute(query, (attempt, key)).fetchone()):
                return None
        tokens = (row["input_tokens"], row["output_tokens"])
        usage = Usage(1, *tokens, row["cost"], bool(row["estimated"]))
        texts = (row["stage"], row["prompt"], row["reply"])
        return row["id"], CallFinished(*texts, bool(row["cut_off"]), usage, row["seconds"])

    def add_call(self, attempt: int, key: str | None, call: CallFinished, charge: float) -> int:
        usage = call.usage
        row = (attempt, key, call.stage, usage.input_tokens, usage.output_tokens, usage.cost)
        rest = (usage.estimated, charge, call.seconds, call.cut_off, call.prompt, call.reply)
        with self._transaction() as database:
            insert = f"INSERT INTO calls VALUES (NULL{', ?' * 12})"
            return database.execute(insert, _clean((*row, *rest))).lastrowid or 0

    def sync(self) -> None:
        """Put the commits on the disk. Unlike SQLite's own sync, it can wait in another thread."""
        with suppress(OSError), open(f"{os.path.realpath(self._path)}-wal", "rb") as log:
            os.fsync(log)

    def checkpoint(self, attempt: int, key: str) -> str | None:
        with explained(self._path):
            query = "SELECT result FROM checkpoints WHERE attempt = ? AND key = ?"
            row = self._database.execute(query, (attempt, key)).fetchone()
        return row[0] if row else None

    def add_checkpoint(self, attempt: int, key: str, result: str) -> None:
        with self._transaction() as database:
            insert = "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?)"
            database.execute(insert, (attempt, key, result))

    def end(
        self, record: Record, steps: Sequence[Step], code: str | None, whole: str | None
    ) -> None:
        scores = (
            (record.passed, record.last_passed) if record.state is State.FINISHED else (None,) * 2
        )
        values = (record.state, record.note, record.status, *scores, record.verdict, code, whole)
        rows = [(record.id, n, kind, json.dumps(data)) for n, (kind, data) in enumerate(steps, 1)]
        with self._transaction() as database:
            database.execute(
                "UPDATE attempts SET (state, note, status, passed, last_passed, verdict, code, "
                "solution) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
                _clean((*values, record.id)),
            )
            database.execute("DELETE FROM steps WHERE attempt = ?", (record.id,))
            database.executemany("INSERT INTO steps VALUES (?, ?, ?, ?)", rows)
            if record.state in (State.FINISHED, State.SKIPPED):
                database.execute("DELETE FROM checkpoints WHERE attempt = ?", (record.id,))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with explained(self._path):
            with self._database:
                yield self._database
            # Whoever moves a killed run's file without its log then loses seconds, not hours.
            if time.monotonic() > self._next_merge:
                self._database.execute("PRAGMA wal_checkpoint(PASSIVE)")
                self._next_merge = time.monotonic() + _SECONDS_BETWEEN_MERGES


def _clean(values: Iterable[Any]) -> list[Any]:
    return [storable(v) if isinstance(v, str) else v for v in values]
