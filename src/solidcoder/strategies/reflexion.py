"""Reflexion (arXiv 2303.11366): after each failure, a reflection in words guides the next try.

Checked against section 4.3 (at most six tests, a memory of one), and
`programming_runs/reflexion.py` in noahshinn/reflexion. Ten tries is the default of their `main.py`;
their `run_reflexion.sh` passes two, which is `-d 1`. Departures:
- The examples are run too, where the paper has only self-written tests.
- The tests are the first six that can be read, not a random six.
"""

from solidcoder.agents import reflecting, testing
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options
from solidcoder.strategies.trials import new_trial

_TESTS, _SMALL_MODEL_TESTS = 6, 3


async def run(attempt: Attempt, options: Options) -> None:
    problem, model = attempt.problem, attempt.model
    guesses = await testing.guess(model, problem, _SMALL_MODEL_TESTS if model.small else _TESTS)
    trial = None
    memory: list[reflecting.Lesson] = []
    for _ in attempt.rounds(1 + options.repairs):
        if trial:
            memory = [await reflecting.reflect(model, problem, trial)]  # the paper keeps one
        trial = await new_trial(attempt, memory, guesses)
        if trial and trial.passed:
            return
