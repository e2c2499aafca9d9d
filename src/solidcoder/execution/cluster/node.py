"""The actor on each node: a local pool, which is given jobs and asked for results in batches."""

import asyncio
import functools
import hashlib
import pickle
import threading
from collections import OrderedDict
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple

import ray

from solidcoder.core.errors import SandboxError
from solidcoder.core.languages import Language
from solidcoder.execution.sandbox.pool import Pool

_LINGER_SECONDS = 0.1  # to gather results, while the workers have enough to do
_IDLE_SECONDS = 1.0
_KEPT_BYTES = 1 << 30


class Order(NamedTuple):
    number: int
    call: bytes  # the job, and its arguments after the first
    shared: str | None  # the key of its first argument, such as a task's tests


class Result(NamedTuple):
    number: int
    is_error: bool
    value: bytes


@functools.cache
def code_digest() -> str:
    """Jobs travel by name, so both ends must hold the same code."""
    root = Path(__file__).parents[2]
    files = sorted(path for suffix in ("py", "c") for path in root.rglob(f"*.{suffix}"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


class Node:
    def __init__(self, workers: int, languages: dict[str, Language]) -> None:
        self._pool = Pool(workers, pinned=True, languages=languages)
        self._changed = threading.Condition()
        self._results: list[Result] = []
        self._unfinished = 0
        self._shared: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._shared_bytes = 0
        self._fetching = threading.Lock()

    def refusal(self, digest: str) -> str | None:
        """Why it can take no work. Every later worker runs the self-test too."""
        if digest != code_digest():
            return "it has another version of solidcoder"
        try:
            asyncio.run(self._pool.backend())
        except SandboxError as error:
            return str(error)
        return None

    def give(self, orders: list[Order], objects: dict[str, Any]) -> None:
        """`objects` has Ray's references, which are fetched only if this node lacks their data."""
        with self._fetching:
            shared = {key: self._fetch(key, reference) for key, reference in objects.items()}
        with self._changed:
            self._unfinished += len(orders)
        for order in orders:
            job, rest = pickle.loads(order.call)
            first = [shared[order.shared]] if order.shared else []
            running = self._pool.submit(job, *first, *rest)
            running.add_done_callback(functools.partial(self._finish, order.number))

    def take(self) -> list[Result]:
        with self._changed:
            self._changed.wait_for(lambda: self._results, _IDLE_SECONDS)
            self._changed.wait_for(self._runs_low, _LINGER_SECONDS)
            results, self._results = self._results, []
        return results

    def _runs_low(self) -> bool:
        return self._unfinished <= max(self._pool.size, len(self._results) // 2)

    def _finish(self, number: int, done: Future[Any]) -> None:
        error = done.exception()
        result = Result(number, bool(error), pickle.dumps(error or done.result()))
        with self._changed:
            self._unfinished -= 1
            self._results.append(result)
            if len(self._results) == 1 or self._runs_low():
                self._changed.notify_all()

    def _fetch(self, key: str, reference: Any) -> Any:
        if key not in self._shared:
            data: Any = ray.get(reference)
            self._shared[key] = pickle.loads(data), len(data)
            self._shared_bytes += len(data)
        self._shared.move_to_end(key)
        while self._shared_bytes > _KEPT_BYTES and len(self._shared) > 1:
            self._shared_bytes -= self._shared.popitem(last=False)[1][1]
        return self._shared[key][0]
