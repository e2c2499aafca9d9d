"""Several things at once."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import Any, TypeVar

A = TypeVar("A")
B = TypeVar("B")


async def all_of(works: Iterable[Awaitable[A]]) -> list[A]:
    """If one fails, the others still end, so that a reply which is paid for is not thrown away."""
    results = []
    for result in await asyncio.gather(*works, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results


async def side_by_side(first: Awaitable[A], second: Awaitable[B]) -> tuple[A, B]:
    both: list[Any] = await all_of([first, second])
    return both[0], both[1]
