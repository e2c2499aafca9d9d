"""What a search of one change is given, and what it brings back."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from solidcoder.core.problem import Rules
from solidcoder.project.differences import Difference
from solidcoder.project.pairing import Confirmed
from solidcoder.project.reviewing import pinning
from solidcoder.project.reviewing.changes import Change, Entry, Place
from solidcoder.project.reviewing.seeding import Seed

MOST_CASES = 8000


@dataclass(frozen=True)
class Reach:
    old: frozenset[Place] = frozenset()
    new: frozenset[Place] = frozenset()

    def __or__(self, other: "Reach") -> "Reach":
        return Reach(self.old | other.old, self.new | other.new)

    def of(self, change: Change) -> "Reach":
        """Its changed lines alone."""
        return Reach(self.old & change.old.changed, self.new & change.new.changed)

    def touches(self, change: Change) -> bool:
        own = self.of(change)
        return bool(own.old or own.new) or not (change.old.changed or change.new.changed)

    def within(self, other: "Reach") -> bool:
        return self.old <= other.old and self.new <= other.new


@dataclass(frozen=True)
class Found:
    confirmed: Confirmed
    reach: Reach
    pinned_by: tuple[str, ...] = ()  # changed tests whose calls differ alike
    is_guess: bool = False  # the new code refuses a type that the old may have taken by chance


@dataclass
class Explored:
    """Of one change."""

    tried: int = 0
    cases: int = 0  # that reached it, and were compared
    seeds: int = 0
    reach: Reach = Reach()  # by those cases
    by_entry: dict[Entry, int] = field(default_factory=dict)
    findings: list[Found] = field(default_factory=list)
    unsteady: int = 0  # differences that did not happen again
    varies: Difference | None = None  # one of them, on which the old tree's answer stood
    needs: set[str] = field(default_factory=set)
    trouble: str = ""
    is_cut_short: bool = False
    is_another_value: bool = False  # of a constant or an alias
    example: str = ""

    def __add__(self, later: "Explored") -> "Explored":
        sums = {
            n: getattr(self, n) + getattr(later, n)
            for n in ("tried", "cases", "findings", "unsteady")
        }
        by_entry = dict(Counter(self.by_entry) + Counter(later.by_entry))
        reach, needs = self.reach | later.reach, self.needs | later.needs
        return replace(
            later,
            **sums,
            seeds=self.seeds,
            reach=reach,
            needs=needs,
            by_entry=by_entry,
            varies=self.varies or later.varies,
            is_another_value=self.is_another_value or later.is_another_value,
        )


@dataclass(frozen=True)
class Task:
    change: Change
    seeds: Sequence[Seed]
    pins: Sequence[Seed] = ()  # calls that changed tests make
    edits: pinning.Edits | None = None


@dataclass(frozen=True)
class Terms:
    seed: int
    seconds: float
    rules: Rules = Rules()  # noqa: RUF009
    gone: frozenset[str] = frozenset()  # names that only the old tree has
    most_cases: int = MOST_CASES
    deadline: float = math.inf  # by the monotonic clock
