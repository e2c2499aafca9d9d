"""What a run file says of each attempt."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from solidcoder.core.program import PYTHON
from solidcoder.core.usage import Usage


class State(StrEnum):
    FINISHED = "finished"  # only these are scored
    UNFINISHED = "unfinished"  # not begun, or cut by the budget or by Ctrl-C
    ERROR = "error"  # the provider or the sandbox failed
    SKIPPED = "skipped"  # the task cannot be posed or scored


@dataclass(frozen=True)
class Record:
    id: int
    task: str
    strategy: str
    repeat: int
    state: State = State.UNFINISHED
    note: str = ""  # the status's reason, or why there is none
    status: str | None = None
    passed: bool = False  # the best program passes the hidden tests
    last_passed: bool = False  # so does the one that the strategy's paper would return
    verdict: str | None = None
    usage: Usage = Usage()  # noqa: RUF009
    spoilt_replies: int = 0  # empty, or cut off at the output limit
    fingerprint: str = ""  # tells it from its namesake in another run; empty before its first call


@dataclass(frozen=True)
class Run:
    name: str
    settings: dict[str, str]
    facts: dict[str, str]
    records: list[Record]

    @property
    def language(self) -> str:
        return self.settings.get("--language", PYTHON)


@dataclass(frozen=True)
class Statement:
    text: str
    is_prompt: bool = False  # format 1 has it only as part of a prompt


def storable(text: str) -> str:
    """SQLite refuses lone surrogates, which a program's output or a file's name can hold."""
    return text.encode(errors="replace").decode()


_RECORDS = """
SELECT attempts.id, task, strategy, repeat, state, note, status, passed, last_passed, verdict,
    count(calls.id) AS calls, total(input_tokens) AS input, total(output_tokens) AS output,
    total(cost) AS cost, count(cost) AS priced, total(estimated) AS estimated,
    total(cut_off OR reply = '' AND key IS NOT NULL) AS spoilt,
    min(calls.id), key, seconds -- SQLite takes these two from the row that min() picks
FROM attempts LEFT JOIN calls ON calls.attempt = attempts.id
GROUP BY attempts.id ORDER BY attempts.id
"""


def read_run(database: sqlite3.Connection, name: str) -> Run:
    settings = dict(map(tuple, database.execute("SELECT name, value FROM settings")))
    facts = dict(map(tuple, database.execute("SELECT name, value FROM facts")))
    return Run(name, settings, facts, list(map(_record, database.execute(_RECORDS))))


def _record(row: sqlite3.Row) -> Record:
    cost = row["cost"] if row["priced"] == row["calls"] else None
    first_call = f"{row['key']} {row['seconds']}".encode()
    return Record(
        row["id"],
        row["task"],
        row["strategy"],
        row["repeat"],
        State(row["state"]),
        row["note"],
        row["status"],
        bool(row["passed"]),
        bool(row["last_passed"]),
        row["verdict"],
        Usage(row["calls"], int(row["input"]), int(row["output"]), cost, bool(row["estimated"])),
        int(row["spoilt"]),
        hashlib.sha256(first_call).hexdigest()[:8] if row["calls"] else "",
    )


def read_steps(database: sqlite3.Connection, attempt: int) -> Iterator[dict[str, Any]]:
    """An attempt's timeline, with each call's reply, and whether each program is the scored one."""
    scored = "SELECT code FROM attempts WHERE id = ? AND state = ?"
    (code,) = database.execute(scored, (attempt, State.FINISHED)).fetchone() or (None,)
    steps = "SELECT kind, data FROM steps WHERE attempt = ? ORDER BY number"
    call = "SELECT reply, cut_off, input_tokens + output_tokens AS tokens FROM calls WHERE id = ?"
    for kind, data in database.execute(steps, (attempt,)):
        step = {"kind": kind, **json.loads(data)}
        if kind == "call":
            step.update(database.execute(call, (step["call"],)).fetchone())
        elif kind == "program":
            step["scored"] = storable(step["code"]) == code
        yield step


def read_statement(database: sqlite3.Connection, task: str) -> Statement | None:
    """None until an attempt at the task has begun."""
    if database.execute("PRAGMA table_info(statements)").fetchone():
        query = "SELECT statement FROM statements WHERE task = ?"
        if row := database.execute(query, (task,)).fetchone():
            return Statement(row[0])
    query = "SELECT min(calls.id) FROM calls JOIN attempts ON attempt = attempts.id WHERE task = ?"
    row = database.execute(f"SELECT prompt FROM calls WHERE id = ({query})", (task,)).fetchone()
    return Statement(row[0], is_prompt=True) if row else None


def read_programs(database: sqlite3.Connection, strategy: str) -> Iterator[tuple[str, str, str]]:
    """The task, the best program and that program as it was graded, of each finished attempt."""
    query = "SELECT task, code, solution FROM attempts WHERE strategy = ? AND state = ? ORDER BY id"
    for task, code, solution in database.execute(query, (strategy, State.FINISHED)):
        yield task, code or "", solution or ""
