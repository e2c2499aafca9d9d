"""How hard a strategy tries."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from solidcoder.core.errors import InputError


class Part(StrEnum):
    """The five parts that SolidCoder adds to CodeSIM."""

    SHIFT_LEFT_PLANNING = "S"
    ORACLE_ASSERTIONS = "O"
    LIVE_EXECUTION = "L"
    INTERMEDIATE_SIMULATION = "I"
    DEFENSIVE_ACCUMULATION = "D"


@dataclass(frozen=True)
class Options:
    """The defaults are SolidCoder's; `STRATEGIES` has each strategy's own."""

    plans: int = 5  # p, how wide: plans, samples, or the children of a node
    repairs: int = 5  # d, how deep: repairs for each plan, or the steps of a search
    attacks: int = 3  # a, for each plan
    without: frozenset[Part] = frozenset()

    def __post_init__(self) -> None:
        for name, least in (("plans", 1), ("repairs", 0), ("attacks", 0)):
            if not isinstance(value := getattr(self, name), int) or value < least:
                raise InputError(f"--{name} must be a whole number from {least}, not {value!r}")

    def uses(self, part: Part) -> bool:
        return part not in self.without


def parse_parts(names: Iterable[str]) -> frozenset[Part]:
    """From "S,L", "sl" or ["S", "L"]."""
    given = "".join(names)
    try:
        return frozenset(Part(letter) for letter in given.upper() if letter not in ", ")
    except ValueError:
        raise InputError(f"--without takes letters from S,O,L,I,D, not {given!r}") from None
