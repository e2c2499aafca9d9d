"""What all the work of one run shares."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field

from solidcoder.core.errors import BudgetSpent
from solidcoder.core.events import Listener
from solidcoder.core.problem import Problem
from solidcoder.execution.pools import open_pool
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.models import Budget, Model, ModelOptions, open_model
from solidcoder.search.engine import Engine


@dataclass
class Context:
    pool: Jobs
    listener: Listener = lambda event: None
    budget: Budget = field(default_factory=Budget)
    model: Model | None = None
    harness_model: Model | None = None  # None: a harness is neither written nor disputed
    engine: Callable[[Jobs, Problem], Engine] = Engine
    stopped: str | None = None  # why the budget cut something short
    _seconds_used: float = 0.0

    @asynccontextmanager
    async def asking(
        self, model: ModelOptions, harness_model: ModelOptions | None = None
    ) -> AsyncIterator[Model]:
        """Open the models, on one budget. This may fetch a gigabyte, so it waits for the need."""
        async with AsyncExitStack() as stack:
            opening = open_model(model, self.budget, self.listener)
            self.model = self.harness_model = await stack.enter_async_context(opening)
            if harness_model:
                opening = open_model(harness_model, self.budget, self.listener, self.model)
                self.harness_model = await stack.enter_async_context(opening)
            yield self.model

    @contextmanager
    def unless_spent(self) -> Iterator[None]:
        """A spent budget ends only this block: what needs no model goes on."""
        try:
            yield
        except BudgetSpent as spent:
            self.stopped = str(spent)

    async def within_budget(self, work: Awaitable[None]) -> None:
        """The time is for all such work together; opening a model in between does not count."""
        began, seconds = time.monotonic(), self.budget.max_time
        try:
            with self.unless_spent():
                async with asyncio.timeout(seconds and seconds - self._seconds_used):
                    await work
        except TimeoutError:
            self.stopped = f"The {seconds:g} s ran out; allow more with --max-time."
        self._seconds_used += time.monotonic() - began


@contextmanager
def open_context(
    listener: Listener,
    budget: Budget,
    cluster: str | None,
    engine: Callable[[Jobs, Problem], Engine] = Engine,
    *,
    fills_the_cores: bool = False,
) -> Iterator[Context]:
    with open_pool(cluster, listener, pinned=fills_the_cores) as pool:
        yield Context(pool, listener, budget, engine=engine)
