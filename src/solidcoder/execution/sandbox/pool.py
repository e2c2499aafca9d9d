"""Run jobs on warm workers, one to a core.

A job is a module-level function of ours whose first argument is a `Sandbox`. Its other arguments
and its result travel by pickle, between trusted processes only.
"""

import asyncio
import contextlib
import operator
import os
import pickle
import subprocess
import sys
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from solidcoder.core.errors import SandboxError
from solidcoder.core.languages import LANGUAGES, Language
from solidcoder.execution.sandbox.guest import scratch
from solidcoder.execution.sandbox.preloading import preload

T = TypeVar("T")

_BOOT = (
    "import gc, sys; gc.set_threshold(20_000); sys.path.append(sys.argv.pop());"
    "from solidcoder.execution.sandbox.worker import main; main()"
)
_INHERITED = (
    *("HOME", "LD_LIBRARY_PATH", "PATH", "PYTHONPATH", "TMPDIR", "XDG_CACHE_HOME"),
    *("SOLIDCODER_CACHE", "SOLIDCODER_SANDBOX", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"),
    "XDG_CONFIG_HOME",  # to keep that folder from programs; a worker reads no settings
)
_TRIES = 3


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Jobs(Protocol):
    """What the judge and the search need of a pool."""

    size: int

    async def run(self, job: Callable[..., T], *arguments: Any) -> T: ...


class Workers(ABC):
    """A pool, on this machine or on a cluster."""

    size: int

    @abstractmethod
    def submit(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        """The first argument is the one that other jobs may share, and must never change."""

    @abstractmethod
    def close(self) -> None: ...

    async def run(self, job: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.wrap_future(self.submit(job, *arguments))

    async def backend(self) -> str:
        """The name of the back end that passed its self-test. Raises SandboxError if none did."""
        name: str = await self.run(operator.attrgetter("backend"))
        return name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _WorkerDied(Exception):
    pass


class _Worker:
    def __init__(self, environment: dict[str, str], languages: dict[str, Language]) -> None:
        self.core: int | None = None
        self._languages = languages
        theirs, ours = os.pipe()
        self._lifeline = open(ours, "wb")  # noqa: SIM115
        package_root = str(Path(__file__).parents[3])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, str(theirs), package_root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=[theirs],
            env=environment,
            start_new_session=True,  # Ctrl-C is for the pool's owner to handle
        )
        os.close(theirs)
        _WORKERS.add(self)
        self._scratch: str | None = None  # the worker's first message

    def pin(self, core: int) -> None:
        import psutil

        self.core = core
        with contextlib.suppress(OSError, psutil.Error):  # it is only for speed
            os.sched_setaffinity(self._process.pid, {core})
            for child in psutil.Process(self._process.pid).children(recursive=True):
                with contextlib.suppress(OSError):
                    os.sched_setaffinity(child.pid, {core})

    def run(self, job: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if not self._scratch:
            self._scratch = self._receive()
            self._send(self._languages)
        self._send((job, arguments))
        return self._receive()

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def _receive(self) -> Any:
        assert self._process.stdout
        try:
            result = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError) as error:
            raise _WorkerDied from error
        if isinstance(result, Exception):
            raise result
        return result

    def disown(self) -> None:
        """In a fork of the owner, whose copies of the pipes would keep the worker waiting."""
        with open(os.devnull, "wb") as nothing:
            for pipe in (self._lifeline, self._process.stdin):
                if pipe and not pipe.closed:
                    os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)

    def dismiss(self) -> None:
        """Tell the worker to end, whatever it is doing."""
        self._lifeline.close()

    def close(self) -> None:
        self.dismiss()
        with contextlib.suppress(BrokenPipeError):
            self._process.communicate()
        if self._scratch:
            scratch.remove(self._scratch)


_WORKERS: weakref.WeakSet[_Worker] = weakref.WeakSet()


def _disown_all() -> None:
    for worker in _WORKERS:
        worker.disown()


os.register_at_fork(after_in_child=_disown_all)


class Pool(Workers):
    """Workers start when they are first needed. A job whose worker dies is run again."""

    def __init__(
        self,
        size: int | None = None,
        *,
        backend: str | None = None,
        pinned: bool = False,
        languages: dict[str, Language] | None = None,
    ) -> None:
        """`pinned` is for work that fills every core: it keeps each worker and its children on one.

        They take turns, and waking each other across cores would leave those idle in between.
        `languages` are those of another machine, whose jobs this pool runs.
        """
        self._languages = languages or LANGUAGES.now()
        self._environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        if backend:
            self._environment["SOLIDCODER_SANDBOX"] = backend
        self.size = size or usable_cores()
        can_pin = pinned and hasattr(os, "sched_getaffinity") and self.size == usable_cores()
        self._cores = os.sched_getaffinity(0) if can_pin else set()
        self._threads = ThreadPoolExecutor(self.size, thread_name_prefix="sandbox")
        self._idle: list[_Worker] = []
        self._workers: set[_Worker] = set()
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        with self._lock:
            if self._closed:
                raise SandboxError("the sandbox pool is closed")
            return self._threads.submit(self._run, job, arguments)

    def warm_up(self, module: str) -> None:
        """Start a worker with the module of the jobs to come, while the caller prepares those."""
        self.submit(preload, module)

    def _run(self, job: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        for _ in range(_TRIES):
            worker = self._borrow()
            try:
                result: T = worker.run(job, arguments)
            except _WorkerDied:
                self._retire(worker)
            except SandboxError:
                self._retire(worker)
                raise
            except Exception:
                self._idle.append(worker)
                raise
            else:
                self._idle.append(worker)
                return result
        raise SandboxError(f"a sandbox worker died {_TRIES} times on one job; is memory short?")

    def _borrow(self) -> _Worker:
        with self._lock:
            if self._closed:
                raise SandboxError("the sandbox pool is closed")
            if self._idle:
                return self._idle.pop()
            try:
                worker = _Worker(self._environment, self._languages)
            except OSError as error:
                raise SandboxError(f"a sandbox worker could not start: {error}") from error
            self._workers.add(worker)
            if len(self._workers) == len(self._cores):  # sooner, many pools would share one core
                free = self._cores - {each.core for each in self._workers}
                for each in (each for each in self._workers if each.core is None):
                    each.pin(free.pop())
            return worker

    def _retire(self, worker: _Worker) -> None:
        with self._lock:
            self._workers.remove(worker)
        worker.close()

    def close(self) -> None:
        """Abandon running jobs, and return once no process or file is left."""
        with self._lock:
            self._closed = True
            for worker in self._workers:
                worker.dismiss()
        self._threads.shutdown(cancel_futures=True)
        for worker in list(self._workers):
            self._retire(worker)
