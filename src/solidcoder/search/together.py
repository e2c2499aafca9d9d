"""Two things at once."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


async def side_by_side(first: Awaitable[A], second: Awaitable[B]) -> tuple[A, B]:
    """If one fails, the other still ends, so that a reply which is paid for is not thrown away."""
    a, b = await asyncio.gather(first, second, return_exceptions=True)
    if isinstance(a, BaseException):
        raise a
    if isinstance(b, BaseException):
        raise b
    return a, b
