"""From options to a model that is ready to be asked."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from solidcoder.core.errors import ProviderError
from solidcoder.core.events import Listener, Notice
from solidcoder.models.budget import Budget, Ledger
from solidcoder.models.catalog import format_size
from solidcoder.models.client import Client
from solidcoder.models.embedded.choice import obtain
from solidcoder.models.embedded.engine import run_engine
from solidcoder.models.embedded.machine import engine_obstacle
from solidcoder.models.endpoint import Endpoint, find_endpoint
from solidcoder.models.model import Model
from solidcoder.models.options import ModelOptions
from solidcoder.models.pricing import flat_price, listed_price


@asynccontextmanager
async def open_model(
    options: ModelOptions, budget: Budget, listener: Listener, beside: Model | None = None
) -> AsyncIterator[Model]:
    """Connect to a provider, or fetch and start the embedded model and stop it afterwards.

    A model `beside` another shares its budget, and takes the given price only if it has none.
    """
    shared = beside.client.ledger if beside else None
    async with AsyncExitStack() as stack:
        if options.embedded:
            ledger = Ledger(budget, flat_price(*(not beside and options.price) or (0, 0)), shared)
            endpoint = await stack.enter_async_context(_embedded_endpoint(options, listener))
        else:
            endpoint = find_endpoint(options)
            price = listed_price(endpoint) if beside or not options.price else None
            if options.price and not price:
                price = flat_price(*options.price)
            ledger = Ledger(budget, price, shared)
            listener(Notice(f"Using {options.name} at {endpoint.address}."))

        from solidcoder.models.connection import connect

        send = await stack.enter_async_context(connect(endpoint))
        yield Model(Client(options, endpoint, send, ledger, listener), listener)


@asynccontextmanager
async def _embedded_endpoint(options: ModelOptions, listener: Listener) -> AsyncIterator[Endpoint]:
    if obstacle := engine_obstacle():  # before a gigabyte is fetched in vain
        raise ProviderError(obstacle)
    name, path = await obtain(options.model, listener)
    listener(
        Notice(
            f"Using embedded:{name} ({format_size(path.stat().st_size)}) on this machine. "
            "A small model solves only easy problems; pick a stronger one with "
            "--model PROVIDER:NAME (openai, anthropic, google or openrouter)."
        )
    )
    async with run_engine(name, path) as endpoint:
        yield endpoint
