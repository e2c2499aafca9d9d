"""Sampling: draw programs independently until one passes the examples.

It follows no paper; the default of 10 programs is our own.
"""

from solidcoder.agents import coding
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options


async def run(attempt: Attempt, options: Options) -> None:
    for _ in attempt.rounds(options.plans):
        program = await attempt.test(await coding.write(attempt.model, attempt.problem))
        if program and not program.failure:
            return
