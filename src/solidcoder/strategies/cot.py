"""Chain of thought: one call that reasons step by step before it writes.

It follows no paper, and its prompt has no worked examples.
"""

from solidcoder.agents import coding
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options


async def run(attempt: Attempt, options: Options) -> None:
    await attempt.test(await coding.reason(attempt.model, attempt.problem))
