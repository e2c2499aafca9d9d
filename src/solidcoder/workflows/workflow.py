"""What a run of `solve` and one of `verify` share: it delivers what it has, however it ends."""

import asyncio
import contextlib
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

from solidcoder.core import blocking, stopping
from solidcoder.core.errors import BudgetSpent, InputError, Interrupted, SolidcoderError
from solidcoder.core.events import Event, Listener, Notice, Searching
from solidcoder.core.locks import alone
from solidcoder.core.results import Result, Verification
from solidcoder.workflows.output.folder import OutputFolder
from solidcoder.workflows.views.transcript import transcript

R = TypeVar("R", Result, Verification)


class Workflow(ABC, Generic[R]):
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

    @abstractmethod
    def apply(self, result: R) -> None:
        """Carry out `--write`, once a run that was not interrupted is saved."""

    def finish(self) -> R:
        """An error or Ctrl-C is raised with what there is so far as its `result`."""
        with stopping.held() as stop, self._folder_to_itself():
            with self._keeping_the_best():
                blocking.run(self.work())
            return self._delivered(stop)

    async def finish_async(self) -> R:
        """As `finish`, in the caller's loop. If it is cancelled, it saves what there is."""
        with self._folder_to_itself():
            with self._keeping_the_best():
                await self.work()
            return self._delivered(stopping.Stop())

    def _folder_to_itself(self) -> contextlib.AbstractContextManager[None]:
        return alone(self._folder.path) if self._folder else contextlib.nullcontext()

    @contextlib.contextmanager
    def _keeping_the_best(self) -> Iterator[None]:
        try:
            yield
        except BaseException as cause:
            if not self.has_something():
                raise
            stop = _explained(cause)
            self.stopped = str(stop) or "Cancelled."
            result = self.result()
            if isinstance(stop, SolidcoderError | Interrupted):
                stop.result = result
            try:
                self._save(result)
            except InputError as error:  # the first trouble is the one to raise
                self._listener(Notice(str(error)))
            if stop is cause:
                raise
            raise stop from cause

    def _delivered(self, stop: stopping.Stop) -> R:
        result = self.result()
        try:
            self._save(result)
            stop.raise_if_asked()
            self.apply(result)
            stop.raise_if_asked()
        except (InputError, Interrupted) as error:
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


def _explained(cause: BaseException) -> BaseException:
    """An error that can carry a result. A stray one's text may hold a key, so it is left out."""
    if type(cause) is KeyboardInterrupt:
        return Interrupted("Interrupted.")
    if isinstance(cause, SolidcoderError) or not isinstance(cause, Exception):
        return cause
    frame = traceback.extract_tb(cause.__traceback__)[-1]
    what = getattr(cause, "strerror", None) or type(cause).__name__
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    return SolidcoderError(f"An unexpected error ended the run: {what} ({place}).")
