"""Call the async core from plain code, even where a notebook's loop is already running."""

import asyncio
import contextlib
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from solidcoder.core import stopping
from solidcoder.core.errors import Interrupted

T = TypeVar("T")

_TICK_SECONDS = 0.05


def run(coroutine: Coroutine[Any, Any, T]) -> T:
    """Ctrl-C cancels the coroutine, lets it clean up, and then raises Interrupted."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(coroutine)

    async def finish() -> T:
        return await task

    def drive() -> T:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.run(finish())

    with stopping.held() as stop, ThreadPoolExecutor(1, thread_name_prefix="solidcoder") as thread:
        future = thread.submit(drive)
        try:
            while not wait([future], _TICK_SECONDS).done:
                stop.raise_if_asked()
            stop.raise_if_asked()
            return future.result()
        except KeyboardInterrupt:
            with contextlib.suppress(RuntimeError):  # it has just finished
                loop.call_soon_threadsafe(task.cancel)
            wait([future])
            raise Interrupted("Interrupted.") from None
