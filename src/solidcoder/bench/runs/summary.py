"""Scores, costs and paired differences, from the records of one or more runs."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from statistics import fmean, stdev

from solidcoder.bench.runs import statistics
from solidcoder.bench.runs.records import Record, Run, State
from solidcoder.bench.runs.statistics import Interval
from solidcoder.bench.scores import pass_at_k
from solidcoder.core.results import Status
from solidcoder.core.usage import Usage

SIGNIFICANT = 0.05
_USUAL_KS = (5, 10, 100)


@dataclass(frozen=True)
class Row:
    """One strategy in one run. Only finished attempts count toward its figures."""

    label: str  # the strategy, with the run where several have it
    strategy: str
    run: Run
    records: list[Record]

    @cached_property
    def finished(self) -> list[Record]:
        return [record for record in self.records if record.state is State.FINISHED]

    @cached_property
    def by_task(self) -> dict[str, list[Record]]:
        return _grouped(self.finished, "task")

    @cached_property
    def shares(self) -> dict[str, Fraction]:
        """Of each task's repeats, those that pass."""
        return {t: Fraction(sum(r.passed for r in rs), len(rs)) for t, rs in self.by_task.items()}

    @property
    def model(self) -> str:
        return self.run.settings.get("model") or self.run.settings["--model"]

    @property
    def score(self) -> float | None:
        return fmean(self.shares.values()) if self.shares else None

    @property
    def interval(self) -> Interval | None:
        return None if self.score is None else statistics.wilson(self.score, len(self.shares))

    @property
    def last_score(self) -> float | None:
        """As the papers score: the program that the strategy ended with."""
        shares = [fmean(r.last_passed for r in records) for records in self.by_task.values()]
        return fmean(shares) if shares else None

    @property
    def pass_at(self) -> dict[int, float]:
        """For k above 1 that every task has repeats enough for."""
        counts = [(len(rs), sum(r.passed for r in rs)) for rs in self.by_task.values()]
        most = min((repeats for repeats, _ in counts), default=0)
        ks = sorted({k for k in (*_USUAL_KS, most) if 1 < k <= most})
        return {k: fmean(pass_at_k(repeats, passed, k) for repeats, passed in counts) for k in ks}

    @property
    def spread(self) -> float | None:
        """The standard deviation of the score from one whole repeat to the next."""
        repeats = _grouped(self.finished, "repeat").values()
        whole = [fmean(r.passed for r in rs) for rs in repeats if len(rs) == len(self.shares)]
        return stdev(whole) if len(whole) > 1 else None

    @cached_property
    def usage(self) -> Usage:
        return sum((record.usage for record in self.finished), Usage())

    def each(self, total: float | None) -> float | None:
        return total / len(self.finished) if self.finished and total is not None else None

    @property
    def checked(self) -> tuple[int, int]:
        """How many programs with that status fail the hidden tests, and how many have it."""
        claims = [record for record in self.finished if record.status == Status.CHECKED]
        return sum(not record.passed for record in claims), len(claims)

    @property
    def spoilt_replies(self) -> int:
        return sum(record.spoilt_replies for record in self.finished)

    @property
    def states(self) -> Counter[State]:
        return Counter(record.state for record in self.records)


@dataclass(frozen=True)
class Pair:
    """The second less the first, on the tasks that both finished."""

    first: Row
    second: Row
    tasks: int
    wins: int
    losses: int
    difference: float
    interval: Interval
    p: float
    adjusted_p: float

    @property
    def could_be_chance(self) -> bool:
        return self.adjusted_p >= SIGNIFICANT


@dataclass(frozen=True)
class Section:
    """All that ran on one benchmark."""

    runs: list[Run]
    rows: list[Row]
    pairs: list[Pair]

    @property
    def facts(self) -> dict[str, str]:
        return self.runs[0].facts

    @property
    def spent(self) -> Usage:
        return sum((record.usage for run in self.runs for record in run.records), Usage())


def summarise(runs: Sequence[Run]) -> list[Section]:
    by_benchmark = defaultdict(list)
    for run in runs:
        by_benchmark[run.facts["digest"]].append(run)
    return [_section(alike) for alike in by_benchmark.values()]


def _section(runs: list[Run]) -> Section:
    found = [(run, *item) for run in runs for item in _grouped(run.records, "strategy").items()]
    times = Counter(strategy for _, strategy, _ in found)
    rows = [
        Row(
            strategy if times[strategy] == 1 else f"{strategy} ({run.name})", strategy, run, records
        )
        for run, strategy, records in found
    ]
    compared = [
        (first, second, differences)
        for first, second in itertools.combinations(rows, 2)
        if (differences := _differences(first, second))
    ]
    p_values = [statistics.sign_flip_test(differences) for *_, differences in compared]
    tested = zip(compared, p_values, statistics.holm(p_values), strict=True)
    return Section(runs, rows, [_pair(*pair, p, adjusted) for pair, p, adjusted in tested])


def _differences(first: Row, second: Row) -> list[Fraction]:
    return [second.shares[t] - share for t, share in first.shares.items() if t in second.shares]


def _pair(first: Row, second: Row, differences: list[Fraction], p: float, adjusted: float) -> Pair:
    wins, losses = sum(d > 0 for d in differences), sum(d < 0 for d in differences)
    mean, interval = fmean(differences), statistics.paired_interval(differences)
    return Pair(first, second, len(differences), wins, losses, mean, interval, p, adjusted)


def _grouped(records: Sequence[Record], field: str) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[str(getattr(record, field))].append(record)
    return dict(groups)
