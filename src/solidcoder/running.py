"""What a run of `solve` and one of `verify` share: it delivers what it has, however it ends."""

import asyncio
import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterator
from typing import Generic, TypeVar

from solidcoder import blocking
from solidcoder.errors import BudgetSpent, InputError, Interrupted, SolidcoderError
from solidcoder.events import Event, Listener, Notice, Searching
from solidcoder.findings import Verification
from solidcoder.program import Result
from solidcoder.reports.folder import OutputFolder
from solidcoder.reports.transcript import transcript

R = TypeVar("R", Result, Verification)


class Run(ABC, Generic[R]):
    def __init__(self, folder: OutputFolder | None, listener: Listener) -> None:
        self._folder, self._listener = folder, listener
        self.events: list[Event] = []
        self.stopped: str | None = None
        self._seconds_used = 0.0

    @abstractmethod
    async def work(self) -> None: ...

    @abstractmethod
    def has_something(self) -> bool:
        """Is there a result worth delivering after an error?"""

    @abstractmethod
    def result(self) -> R: ...

    def finish(self) -> R:
        """An error or Ctrl-C is raised with what there is so far as its `result`."""
        with self._keeping_the_best():
            blocking.run(self.work())
        return self._delivered()

    async def finish_async(self) -> R:
        """As `finish`, in the caller's loop. If it is cancelled, it saves what there is."""
        with self._keeping_the_best():
            await self.work()
        return self._delivered()

    @contextlib.contextmanager
    def _keeping_the_best(self) -> Iterator[None]:
        try:
            yield
        except (SolidcoderError, Interrupted, asyncio.CancelledError) as stop:
            if self.has_something():
                self.stopped = str(stop) or "Cancelled."
                result = self.result()
                if not isinstance(stop, asyncio.CancelledError):
                    stop.result = result
                with contextlib.suppress(InputError):  # the first trouble is the one to report
                    self._save(result)
            raise

    def _delivered(self) -> R:
        result = self.result()
        try:
            self._save(result)
        except InputError as error:
            error.result = result
            raise
        return result

    def emit(self, event: Event) -> None:
        if not isinstance(event, Searching):  # only of use while it is happening
            self.events.append(event)
        self._listener(event)

    async def within_budget(self, work: Awaitable[None], seconds: float | None) -> None:
        """`seconds` is for all such work together; fetching a model in between does not count."""
        began = time.monotonic()
        try:
            async with asyncio.timeout(seconds and seconds - self._seconds_used):
                await work
        except BudgetSpent as spent:
            self.stopped = str(spent)
        except TimeoutError:
            self.stopped = f"The {seconds:g} s ran out; allow more with --max-time."
        self._seconds_used += time.monotonic() - began

    def _save(self, result: R) -> None:
        if self._folder and self._folder.write(result, transcript(self.events, result)):
            self._listener(Notice(f"Saved in {self._folder.path}."))
