"""Where everything goes in the plot of solve rate against cost, in the SVG's own units."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from solidcoder.bench.runs.summary import Row
from solidcoder.bench.views.page import labels
from solidcoder.bench.views.page.labels import Box, Label

_WIDTH, _NARROW_WIDTH = 860, 358
_LEAST_HEIGHT, _HEIGHT_A_POINT = 400, 24
_INSET = 14  # keeps a point at 0% or 100% off the frame
_WIDE_RANGE = 8  # from this ratio of dearest to cheapest, the axis is logarithmic
_MOST_TICKS = 9

Scale = Callable[[float], float]


@dataclass(frozen=True)
class Point:
    row: Row
    x: float
    y: float
    top: float  # of its interval
    bottom: float
    is_efficient: bool  # nothing else solves as much for less, or more for as little
    label: Label


@dataclass(frozen=True)
class Plot:
    width: int
    height: int
    frame: Box
    x_title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    points: list[Point]


def lay_out(all_rows: Sequence[Row], *, narrow: bool = False) -> Plot | None:
    """A narrow plot has no room for names, so its points are numbered."""
    if not (rows := [row for row in all_rows if row.finished]):
        return None
    in_dollars = all(row.usage.cost for row in rows)  # one axis cannot mix the two
    costs = [row.each(row.usage.cost if in_dollars else row.usage.tokens) or 0 for row in rows]
    scores = [row.score or 0 for row in rows]
    intervals = [row.interval or (0, 1) for row in rows]

    width = _NARROW_WIDTH if narrow else _WIDTH
    height = max(_LEAST_HEIGHT, _HEIGHT_A_POINT * len(rows))
    frame = Box(56, 8, width - (16 if narrow else 28), height - 48)
    is_log = min(costs) > 0 and max(costs) >= _WIDE_RANGE * min(costs)
    across = _log_ticks(min(costs), max(costs)) if is_log else _ticks(0, max(costs) * 1.1 or 5)
    up = _ticks(min(low for low, _ in intervals), max(high for _, high in intervals))
    x = _scale(across, frame.left + _INSET, frame.right - _INSET, math.log if is_log else float)
    y = _scale(up, frame.bottom - _INSET, frame.top + _INSET, float)

    values = list(zip(costs, scores, strict=True))
    spots = [(x(cost), y(score)) for cost, score in values]
    bars = [
        Box(x(c), y(high), x(c), y(low)) for c, (low, high) in zip(costs, intervals, strict=True)
    ]
    texts = [str(number) if narrow else row.label for number, row in enumerate(rows, 1)]
    placed = labels.place(texts, spots, bars, frame)
    points = [
        Point(row, *spot, bar.top, bar.bottom, _is_efficient(value, values), label)
        for row, spot, bar, value, label in zip(rows, spots, bars, values, placed, strict=True)
    ]
    unit, sign = ("US dollars", "$") if in_dollars else ("Tokens", "")
    return Plot(
        width,
        height,
        frame,
        f"{unit} an attempt{' (log scale)' * is_log}",
        _spaced([(x(tick), sign + _plain(tick)) for tick in across], width),
        [(y(tick), f"{_plain(tick * 100)}%") for tick in up],
        points,
    )


def _spaced(ticks: list[tuple[float, str]], width: int) -> list[tuple[float, str]]:
    """With no text where it would meet the one before it, or leave the plot."""
    spaced, taken = [], 0.0
    for x, text in ticks:
        half = len(text) * labels.LETTER / 2
        if fits := taken <= x - half and x + half <= width:
            taken = x + half + labels.LETTER
        spaced.append((x, text if fits else ""))
    return spaced


def _is_efficient(value: tuple[float, float], values: list[tuple[float, float]]) -> bool:
    cost, score = value
    return not any(c <= cost and s >= score and (c, s) != value for c, s in values)


def _scale(ticks: list[float], start: float, end: float, warp: Scale) -> Scale:
    low, high = warp(ticks[0]), warp(ticks[-1])
    return lambda value: round(start + (end - start) * (warp(value) - low) / (high - low), 1)


def _ticks(low: float, high: float) -> list[float]:
    rough = (high - low) / 6
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    return [step * number for number in range(first, last + 1)]


def _log_ticks(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)) + 2)
    for factors in ((1, 2, 5), (1, 3), (1,)):
        ladder = [factor * 10.0**power for power in powers for factor in factors]
        first, last = max(t for t in ladder if t <= low), min(t for t in ladder if t >= high)
        if len(ticks := [t for t in ladder if first <= t <= last]) <= _MOST_TICKS:
            break
    return ticks


def _plain(number: float) -> str:
    return f"{number:,.10f}".rstrip("0").rstrip(".")
