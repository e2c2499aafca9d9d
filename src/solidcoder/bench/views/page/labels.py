"""Put each point's label as near to it as the other labels, points and intervals allow."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from solidcoder.core.inert import inert

# The SVG fits each text to the width reckoned here, so the layout holds in any font.
LETTER, _LINE = 7.2, 16
_LONGEST = 44
_GAP = 9  # from a point to a label beside it
_BERTH = 18  # the least from a point to a label that is not its own
_CROSSING_COST = 22  # how much farther a label would go, so as not to cross one interval

Spot = tuple[float, float]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box", margin: float) -> bool:
        across = self.left - margin < other.right and other.left < self.right + margin
        return across and self.top < other.bottom and other.top < self.bottom

    def side(self, spot: Spot) -> Spot:
        """The middle of the end that faces the spot."""
        return self.left if spot[0] < self.left else self.right, (self.top + self.bottom) / 2

    def is_cut(self, start: Spot, end: Spot) -> bool:
        """By the line between them. Lines are short, so a few spots along it tell."""
        (x, y), (far_x, far_y) = start, end
        along = ((x + (far_x - x) * n / 8, y + (far_y - y) * n / 8) for n in range(1, 8))
        return any(self.left < a < self.right and self.top < b < self.bottom for a, b in along)


@dataclass(frozen=True)
class Label:
    text: str
    box: Box
    point: Spot
    leader: Spot  # where the line from the point ends


def place(
    texts: Sequence[str], spots: Sequence[Spot], bars: Sequence[Box], frame: Box
) -> list[Label]:
    placed: dict[int, Label] = {}
    # From the top down, so that a crowd's labels keep the order of its points.
    for index in sorted(range(len(spots)), key=lambda index: spots[index][1]):
        text, spot = _short(texts[index]), spots[index]
        # A label beside another point would be read as that point's.
        others = [Box(x - _BERTH, y - 6, x + _BERTH, y + 6) for x, y in spots if (x, y) != spot]
        box = _best(spot, len(text) * LETTER, others, list(placed.values()), bars, frame)
        placed[index] = Label(text, box, spot, box.side(spot))
    return [placed[index] for index in range(len(spots))]


def _best(
    spot: Spot,
    width: float,
    points: list[Box],
    placed: list[Label],
    bars: Sequence[Box],
    frame: Box,
) -> Box:
    taken = points + [label.box for label in placed]
    by_distance = sorted((math.dist(spot, b.side(spot)), b) for b in _boxes(spot, width, frame))
    best, least = by_distance[0][1], math.inf
    for distance, box in by_distance:
        if distance >= least:
            break
        if not any(box.meets(other, 2) for other in taken):
            crossings = sum(box.meets(bar, 2) for bar in bars) + 3 * sum(
                other.box.is_cut(spot, box.side(spot)) + box.is_cut(other.point, other.leader)
                for other in placed
            )
            if (cost := distance + _CROSSING_COST * crossings) < least:
                best, least = box, cost
    return best


def _boxes(spot: Spot, width: float, frame: Box) -> Iterator[Box]:
    x, y = spot
    shifts = range(_GAP, int(frame.right), 20)
    lefts = [left for shift in shifts for left in (x + shift, x - shift - width)]
    lines = int(frame.bottom) // _LINE
    tops = [y + _LINE * (half - 1) / 2 for half in range(-2 * lines, 2 * lines)]
    for left in lefts:
        if frame.left <= left <= frame.right - width:
            fitting = (top for top in tops if frame.top <= top <= frame.bottom - _LINE)
            yield from (Box(left, top, left + width, top + _LINE) for top in fitting)


def _short(label: str) -> str:
    """Both ends are kept: the strategy is at one, and what tells runs apart is at the other."""
    text, half = inert(label), _LONGEST // 2
    return (
        text if len(text) <= _LONGEST else f"{text[:half]}\N{HORIZONTAL ELLIPSIS}{text[1 - half :]}"
    )
