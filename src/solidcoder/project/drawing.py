"""Which cases a wave has, and how a failing one is made smaller. A seed and a number fix a wave."""

import contextlib
import random
import time
from collections.abc import Callable

from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.project.guest.messages import Recipe
from solidcoder.project.process import Process
from solidcoder.search.fuzzing import waves
from solidcoder.search.fuzzing.audited import AuditedHarness
from solidcoder.search.fuzzing.choices import Choices, Simplifier, are_choices

_MOST_EDGES = 500
_MOST_TRIES, _SHRINKING_SECONDS = 3000, 2.0


def recipes(audited: AuditedHarness, seed: int, number: int, amount: int) -> list[Recipe]:
    plan, rng = waves.CYCLE[number % waves.WAVES_A_CYCLE], random.Random(f"{seed} {number}")
    edges: list[Recipe] = [
        ["edge", n] for n in range(min(audited.edges, _MOST_EDGES) * (not number))
    ]
    sizes = plan.spread(audited.top_size, amount)
    return edges + [["drawn", rng.getrandbits(48), size, plan.skewed] for size in sizes]


class _Spent(Exception):
    pass


def shrunk(process: Process, recipe: Recipe, weigh: Callable[[Recipe], int | None]) -> Recipe:
    """By editing the generator's choices. `weigh` is None for a case that does not fail alike."""
    if recipe[0] != "drawn":
        return recipe
    deadline, tries = time.monotonic() + _SHRINKING_SECONDS, 0
    best: tuple[tuple[int, int, Choices], Recipe] | None = None

    def attempt(choices: Choices, size: int) -> Choices | None:
        nonlocal best, tries
        if (tries := tries + 1) > _MOST_TRIES or time.monotonic() > deadline:
            raise _Spent
        if (weight := weigh(["taped", choices, size])) is None or (best and weight > best[0][0]):
            return None
        made = process.ask(list[int | float], "choices", ["taped", choices, size])
        rank = (weight, len(made), [*map(abs, made)])
        if not are_choices(made) or (best and rank >= best[0]):
            return None
        best = rank, ["taped", made, size]
        return made

    with contextlib.suppress(_Spent, ProgramFailed):
        first = process.ask(list[int | float], "choices", recipe)
        if (choices := attempt(first, recipe[2])) is not None:
            Simplifier(choices, recipe[2], attempt).simplify()
    return best[1] if best else recipe
