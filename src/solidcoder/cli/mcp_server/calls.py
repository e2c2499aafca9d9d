"""One call in flight: it reports its progress, and stops when it is cancelled."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import anyio
import anyio.to_thread
from mcp.server.mcpserver import Context

from solidcoder.core import events
from solidcoder.core.usage import Usage
from solidcoder.core.wording import count
from solidcoder.workflows.views import wording

T = TypeVar("T")

_TICK_SECONDS = 0.2
_QUIET_SECONDS = 5.0  # clients give up on a call that says nothing


class Call:
    """A listener, which any thread may call."""

    def __init__(self, context: Context[Any, Any]) -> None:
        self._context = context
        self._unsent: deque[str] = deque(maxlen=10)
        self._sent, self._last_sent = 0, time.monotonic()
        self._is_over = False
        self.usage = Usage()

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.CallFinished):
            self.usage += event.usage
        if message := _message(event):
            self._unsent.append(message[:300])

    async def reading(self, read: Callable[[events.Listener], T]) -> T:
        """In a thread, since a benchmark may have to be downloaded."""

        def listen(event: events.Event) -> None:
            if self._is_over:
                raise asyncio.CancelledError
            self(event)

        return await self.doing(anyio.to_thread.run_sync(read, listen, abandon_on_cancel=True))

    async def doing(self, work: Coroutine[Any, Any, T]) -> T:
        # A task of its own is cancelled once. The server's scope would cancel each await of its
        # clearing up as well.
        task = asyncio.create_task(work)
        try:
            while not task.done():
                await asyncio.wait([task], timeout=_TICK_SECONDS)
                await self._report()
            return task.result()
        finally:
            if not task.done():
                self._is_over = True
                task.cancel()
                with anyio.CancelScope(shield=True):
                    await asyncio.gather(task, return_exceptions=True)

    async def _report(self) -> None:
        if not self._unsent and time.monotonic() - self._last_sent > _QUIET_SECONDS:
            self._unsent.append("still working")
        for _ in range(len(self._unsent)):
            self._sent, self._last_sent = self._sent + 1, time.monotonic()
            await self._context.report_progress(self._sent, message=self._unsent.popleft())


def _message(event: events.Event) -> str | None:
    match event:
        case events.ProblemRead(problem):
            return f"{wording.interface(problem)}, {count(len(problem.examples), 'example')}"
        case events.Notice(text) | events.Working(text):
            return text.strip()
        case events.Preparing(label, done, total):
            return f"{label}: {done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
        case events.RoundStarted(number, total):
            return f"round {number} of {total}"
        case events.CallStarted(stage):
            return f"asking the model: {stage}"
        case events.Waiting(seconds, reason):
            return f"{reason}: trying again in {seconds:.3g} s"
        case events.Tested(program, outcomes):
            return wording.testing(program, outcomes)
        case events.Searching(cases):
            return f"searching: {count(cases, 'case')}"
        case events.Examined(program, examination):
            return f"{program}: {examination.reason}"
    return None
