"""A `random.Random` whose choices can be recorded, edited and played back.

A generator that is replayed from a simpler tape makes a simpler case that is still its own.
"""

import random
from collections.abc import Callable, Iterable
from typing import Any

_MOST_SPARE_CHOICES = 5000
_BELOW_ONE = 1 - 2**-53
_SKEWS = (0.0, 0.1, 0.4, 0.8)

# From the bounds of a choice, and a way to make it fairly, to the choice.
_Source = Callable[[Any, Any, Callable[[], Any]], Any]


class Tape(random.Random):
    """Unless its source says otherwise, it draws just what `random.Random(seed)` would."""

    def __init__(self, seed: int, source: _Source = lambda low, high, fair: fair()) -> None:
        super().__init__(seed)
        self._fair, self._source = random.Random(seed), source
        self.made: list[float] = []

    def _choose(self, low: float, high: float, fair: Callable[[], float]) -> Any:
        self.made.append(choice := self._source(low, high, fair))
        return choice

    def _randbelow(self, bound: int) -> Any:  # `choice`, `sample` and `shuffle` end up here
        return self.randrange(bound)

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> Any:
        if step != 1:
            return super().randrange(start, stop, step)
        low, end = (0, start) if stop is None else (start, stop)
        if low >= end:
            raise ValueError(f"empty range for randrange({low}, {end})")
        return self._choose(low, end - 1, lambda: self._fair.randrange(low, end))

    def getrandbits(self, k: int, /) -> Any:
        return self._choose(0, (1 << k) - 1, lambda: self._fair.getrandbits(k))

    def random(self) -> Any:
        return self._choose(0.0, _BELOW_ONE, self._fair.random)

    def uniform(self, a: float, b: float) -> Any:
        return self._choose(float(min(a, b)), float(max(a, b)), lambda: self._fair.uniform(a, b))


def replaying(choices: Iterable[float]) -> Tape:
    """Each choice is moved into its bounds. Past the tape's end, it is the one nearest to zero."""
    remaining = iter([*choices, *[0] * _MOST_SPARE_CHOICES])

    def play(low: Any, high: Any, fair: object) -> Any:
        choice = next(remaining, None)
        if choice is None:  # a generator that draws until it is content may never be
            raise EOFError
        return min(max(type(low)(choice), low), high)

    return Tape(0, play)


def skewed(seed: int) -> Tape:
    """Favours what fair draws seldom give: bounds, repeats and near misses.

    Each case leans its own way, so that some are all extremes and others all ties.
    """
    dice = random.Random(f"skew {seed}")
    to_bounds, to_repeats = dice.choice(_SKEWS), dice.choice(_SKEWS)
    earlier: list[int] = []

    def lean(low: Any, high: Any, fair: Callable[[], Any]) -> Any:
        choice = fair()
        if isinstance(low, float):
            return choice
        if dice.random() < to_bounds:
            near = dice.choice((low, high, high, 0)) + dice.choice((0, 0, 0, 1, -1))
            choice = min(max(near, low), high)
        elif earlier and dice.random() < to_repeats:
            near = dice.choice(earlier[-8:]) + dice.choice((0, 0, 0, 1, -1))
            choice = near if low <= near <= high else choice
        earlier.append(choice)
        return choice

    return Tape(seed, lean)
