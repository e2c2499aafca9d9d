"""The cases that all programs under one harness face."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.search.fuzzing import (
    ladders,
    waves,
)
from solidcoder.search.fuzzing.audited import AuditedHarness, Case

T = TypeVar("T")

BACKSTOP_SECONDS = 20.0


class Corpus:
    """One harness's cases for one seed. They are drawn once, however many programs face them."""

    def __init__(
        self, pool: Jobs, audited: AuditedHarness, seed: int, seconds: float | None
    ) -> None:
        """With `seconds`, a search goes on for that long. Without, it ends after one cycle."""
        self.pool, self.audited, self._seed, self.seconds = pool, audited, seed, seconds
        self._drawn: dict[object, asyncio.Future[Any]] = {}

    async def _once(self, job: Callable[..., T], *arguments: Any) -> T:
        if (key := (job, *arguments)) not in self._drawn:
            drawing = self.pool.run(job, self.audited, self._seed, *arguments)
            self._drawn[key] = asyncio.ensure_future(drawing)
        return await self._drawn[key]  # type: ignore[no-any-return]

    @property
    def _wave_seconds(self) -> float:
        return min(self.seconds or BACKSTOP_SECONDS, BACKSTOP_SECONDS) / 10

    async def wave(self, number: int) -> waves.Wave:
        arguments = (number, waves.size_of(self.audited, number), self._wave_seconds)
        if number >= waves.WAVES_A_CYCLE:  # a long search would fill the memory with these
            return await self.pool.run(waves.draw, self.audited, self._seed, *arguments)
        return await self._once(waves.draw, *arguments)

    async def aimed(self, aims: Sequence[Any], proposed: Sequence[str]) -> waves.Wave:
        arguments = (aims, proposed, waves.size_of(self.audited, 0), self._wave_seconds)
        return await self.pool.run(waves.draw_aimed, self.audited, self._seed, *arguments)

    async def largest(self) -> Case | str:
        return await self._once(waves.draw_largest)

    async def ladders(self) -> list[ladders.Ladder]:
        return await self._once(ladders.draw)
