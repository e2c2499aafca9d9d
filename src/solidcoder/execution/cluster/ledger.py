"""Which job waits, and which node has which. A job is in one place, so it ends exactly once."""

import itertools
import time
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from solidcoder.core.errors import SandboxError

_TRIES = 4
_LOOKAHEAD_SECONDS = 0.4  # a node holds about this much work beyond what it is running
_MOST_A_WORKER = 64


@dataclass(eq=False)
class Entry:
    number: int
    payload: Any
    future: Future[Any] = field(default_factory=Future)
    tries: int = 0


@dataclass(eq=False)
class Account:
    workers: int
    held: dict[int, Entry] = field(default_factory=dict)
    _ends: deque[float] = field(default_factory=deque)

    @property
    def room(self) -> int:
        """Quick jobs go in large batches; slow ones stay here, for whichever node is free first."""
        while self._ends and self._ends[0] < time.monotonic() - _LOOKAHEAD_SECONDS:
            self._ends.popleft()
        ahead = min(len(self._ends), _MOST_A_WORKER * self.workers)
        return 2 * self.workers + ahead - len(self.held)

    def settle(self, number: int) -> Entry | None:
        """None for a job that has been taken back from this node."""
        self._ends.append(time.monotonic())
        return self.held.pop(number, None)


class Ledger:
    """Not thread-safe."""

    def __init__(self) -> None:
        self.accounts: list[Account] = []
        self._waiting: deque[Entry] = deque()
        self._numbers = itertools.count()

    def add(self, payload: Any) -> Future[Any]:
        self._waiting.append(entry := Entry(next(self._numbers), payload))
        return entry.future

    def can_deal(self) -> bool:
        return bool(self._waiting) and any(account.room > 0 for account in self.accounts)

    def deal(self) -> dict[Account, list[Entry]]:
        """Each waiting job to the least busy node, while any has room."""
        batches: dict[Account, list[Entry]] = {}
        rooms = {account: room for account in self.accounts if (room := account.room) > 0}
        while self._waiting and rooms:
            entry = self._waiting.popleft()
            if not entry.tries and not entry.future.set_running_or_notify_cancel():
                continue
            account = min(rooms, key=lambda each: len(each.held) / each.workers)
            entry.tries += 1
            account.held[entry.number] = entry
            batches.setdefault(account, []).append(entry)
            rooms[account] -= 1
            if not rooms[account]:
                del rooms[account]
        return batches

    def close(self, account: Account) -> None:
        """Its jobs go to the front of the queue."""
        self.accounts.remove(account)
        for entry in reversed(account.held.values()):
            if entry.tries < _TRIES:
                self._waiting.appendleft(entry)
            else:
                entry.future.set_exception(SandboxError(f"{_TRIES} nodes died on one job."))
        account.held.clear()

    def fail_all(self, reason: str) -> None:
        for account in list(self.accounts):
            self.close(account)
        while self._waiting:
            entry = self._waiting.popleft()
            if entry.tries or entry.future.set_running_or_notify_cancel():
                entry.future.set_exception(SandboxError(reason))
