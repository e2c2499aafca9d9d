"""The lines and tokens of an output, a piece at a time: a list of them takes 50 times its size."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

PIECE = 1 << 16
_SPACE, _FILLED = re.compile(r"\s"), re.compile(r"\S")
_BUCKETS = 256


def tokens(text: str) -> Iterable[str]:
    """`text.split()`."""
    if len(text) <= PIECE:
        return text.split()
    return chain.from_iterable(map(str.split, _pieces(text)))


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = space.start() if (space := _SPACE.search(text, start + PIECE)) else len(text)
        yield text[start:end]
        start = end


def lines(text: str) -> Iterator[str]:
    """The lines of `text.strip()`, each stripped."""
    start, stop = _bounds(text)
    while start < stop:
        end = text.rfind("\n", start, min(start + PIECE, stop))
        if end < 0 and (end := text.find("\n", start, stop)) < 0:
            end = stop
        yield from [line.strip() for line in text[start:end].split("\n")]
        start = end + 1


def _bounds(text: str) -> tuple[int, int]:
    if not (first := _FILLED.search(text)):
        return 0, 0
    stop = len(text)
    while not (last := text[(start := max(stop - PIECE, 0)) : stop].rstrip()):
        stop = start
    return first.start(), start + len(last)


def set_digest(items: Iterable[str]) -> int:
    """A number that stands for `set(items)` within this process, at 8 bytes an item."""
    hashes = map(hash, items)
    batch = list(islice(hashes, PIECE))
    if len(batch) < PIECE:
        return sum(set(batch))
    buckets: dict[int, array[int]] = defaultdict(lambda: array("q"))
    while batch:
        for number in set(batch):
            buckets[number % _BUCKETS].append(number)
        batch = list(islice(hashes, PIECE))
    return sum(sum(set(bucket)) for bucket in buckets.values())
