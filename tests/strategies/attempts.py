"""Run a method as a benchmark does, where its whole attempt can be seen."""

import asyncio
import tempfile
from pathlib import Path

from scripted import ScriptedModel

from solidcoder.models import ModelOptions
from solidcoder.readers import read_problem
from solidcoder.search.context import Context
from solidcoder.strategies.attempt import Attempt


def attempt_of(method, kit, pool, *, small=False, **script):
    """The finished attempt, and the server. `small` gives the embedded model's settings."""
    with tempfile.TemporaryDirectory() as folder:
        problem = read_problem(kit.write(Path(folder)))

    async def run(url):
        context = Context(pool)
        async with context.asking(ModelOptions("openai:scripted", url)) as model:
            model.small = small
            attempt = Attempt(context, problem)
            await method.run(attempt)
            return attempt

    with ScriptedModel(**script) as server:
        return asyncio.run(run(server.url)), server
