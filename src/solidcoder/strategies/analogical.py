"""Analogical prompting (arXiv 2310.01714): one call that solves related problems first.

Checked against the paper's passage on self-generated knowledge, and `Analogical.py` in
Md-Ashraful-Pramanik/MapCoder. As there, a tutorial and three solved problems come first; the
embedded model gives one, in words.
"""

from solidcoder.agents import coding
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options


async def run(attempt: Attempt, options: Options) -> None:
    await attempt.test(await coding.by_analogy(attempt.model, attempt.problem))
