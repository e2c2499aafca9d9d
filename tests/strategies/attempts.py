"""Run a method as a benchmark does, where its whole attempt can be seen."""

import asyncio
import tempfile
from pathlib import Path

from scripted import ScriptedModel

from solidcoder.execution.judge.service import Judge
from solidcoder.models import Budget, ModelOptions, open_model
from solidcoder.readers import read_problem
from solidcoder.search.examiner import Effort, Examiner
from solidcoder.strategies.attempt import Attempt


def attempt_of(method, kit, pool, *, small=False, **script):
    """The finished attempt, and the server. `small` gives the embedded model's settings."""
    with tempfile.TemporaryDirectory() as folder:
        problem = read_problem(kit.write(Path(folder)))
    listener = [].append

    async def run(url):
        async with open_model(ModelOptions("openai:scripted", url), Budget(), listener) as model:
            model.small = small
            examiner = Examiner(pool, problem, model, Effort(), listener)
            attempt = Attempt(problem, model, Judge(pool, problem), examiner, listener)
            await method.run(attempt)
            return attempt

    with ScriptedModel(**script) as server:
        return asyncio.run(run(server.url)), server
