"""Choose the few cases that together have the most traits, rare ones above all."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence, Set

Family = Sequence[Set[Hashable]]  # one sort of traits, for each case

_AGAIN = 0.3  # of a trait's worth is left, each time that a chosen case has it


class Chooser:
    def __init__(self, families: Sequence[Family], lengths: Sequence[int]) -> None:
        self.chosen: list[int] = []
        self._lengths = lengths
        self._traits: list[list[int]] = [[] for _ in lengths]
        self._worths: list[float] = []
        for family in families:
            groups = _holders(family)
            rarities = [math.log(len(lengths) / len(holders)) for holders in groups]
            total = math.fsum(rarities)
            for holders, rarity in zip(groups, rarities, strict=True):
                for index in holders:
                    self._traits[index].append(len(self._worths))
                # A family with many traits does not drown the others.
                self._worths.append(total and rarity / total)

    def take(self, among: Iterable[int], most: int) -> None:
        """Greedily. A case's gain only ever falls, so one that stays on top needs no rival's."""
        heap = sorted(map(self._entry, set(among).difference(self.chosen)))
        while heap and most > 0:
            entry = self._entry(heapq.heappop(heap)[-1])
            if heap and entry > heap[0]:
                heapq.heappush(heap, entry)
                continue
            self.chosen.append(entry[-1])
            most -= 1
            for trait in self._traits[entry[-1]]:
                self._worths[trait] *= _AGAIN

    def _entry(self, index: int) -> tuple[float, int, int]:
        gain = math.fsum(self._worths[trait] for trait in self._traits[index])
        return -gain, self._lengths[index], index


def _holders(family: Family) -> list[tuple[int, ...]]:
    """The cases that have each trait. Traits that always go together count as one."""
    found = defaultdict[Hashable, list[int]](list)
    for index, traits in enumerate(family):
        for trait in traits:
            found[trait].append(index)
    return sorted({tuple(holders) for holders in found.values()})
