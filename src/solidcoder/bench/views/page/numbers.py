"""How the page writes its figures. One that does not exist is a dash, never a zero."""

from collections.abc import Callable
from typing import Any

from solidcoder.bench.runs.statistics import Interval

_NONE = "\N{EN DASH}"


def percent(share: float | None) -> str:
    return _NONE if share is None else f"{share:.1%}"


def points(difference: float | None) -> str:
    if difference is None:
        return _NONE
    rounded = round(difference * 100, 1)
    return f"{rounded:+.1f}".replace("-", "\N{MINUS SIGN}") if rounded else "0.0"


def percent_range(interval: Interval | None) -> str:
    return _NONE if interval is None else f"{interval[0] * 100:.1f} to {interval[1] * 100:.1f}"


def points_range(interval: Interval) -> str:
    return " to ".join(map(points, interval))


def spread(deviation: float | None) -> str:
    return _NONE if deviation is None else f"{deviation * 100:.1f}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def amount(number: float | None, places: int = 0) -> str:
    return _NONE if number is None else f"{number:,.{places}f}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return "$0" if not cost else "<$0.0001" if cost < 0.0001 else f"${cost:,.4f}"


FILTERS: dict[str, Callable[..., Any]] = {
    show.__name__: show
    for show in (percent, points, percent_range, points_range, spread, p_value, amount, dollars)
}
