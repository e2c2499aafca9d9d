"""Functions that a counterexample may call. A pytest file gets a copy of those that it needs."""

import contextlib
import signal
from collections.abc import AsyncIterator, Iterator
from typing import Any


async def collected(items: AsyncIterator[Any], most: int = 1000) -> list[Any]:
    found = []
    async for item in items:
        found.append(item)
        if len(found) == most:
            break
    return found


def rebuilt(kind: type, /, **state: Any) -> Any:
    """An object with these attributes. Counterexamples in saved folders of format 1 use it."""
    made: Any = object.__new__(kind)
    for name, value in state.items():
        object.__setattr__(made, name, value)
    return made


@contextlib.contextmanager
def ending_within(seconds: int) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise TimeoutError(f"it did not end within {seconds} s")

    before = signal.signal(signal.SIGALRM, stop)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, before)
