"""The part of a change that the changed tests pin: those edits whose undoing they would notice.

A test of one edit says nothing of another on the same line, or on the same path.
"""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from solidcoder.core import syntax
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.project.pairing import EVERY, Pair
from solidcoder.project.process import Work
from solidcoder.project.reviewing.changes import Change
from solidcoder.project.reviewing.sources import Sources

_MOST_EDITS, _LONGEST = 8, 20_000
_TOKEN = re.compile(r"\w+|\s+|.")

Edit = tuple[int, int, str]  # a span of the new text, and what stood there


@dataclass(frozen=True)
class Edits:
    file: str
    source: str  # the module's, now
    groups: tuple[tuple[Edit, ...], ...]

    def undone(self, groups: Sequence[Sequence[Edit]]) -> str:
        text = self.source
        for start, end, old in sorted(itertools.chain(*groups), reverse=True):
            text = text[:start] + old + text[end:]
        return text


def edits_of(change: Change, sources: Sources) -> Edits | None:
    sides = []
    for (file, name), is_old in (
        (change.moved_from or (change.file, change.name), True),
        ((change.file, change.name), False),
    ):
        if not (unit := sources.units(file, is_old=is_old).get(name)):
            return None
        lines = sources.text(file, is_old=is_old).split("\n")
        first, last = syntax.lines_of(unit.nodes[0]).start, syntax.lines_of(unit.nodes[-1]).stop
        sides.append((sum(len(line) + 1 for line in lines[:first]), "\n".join(lines[first:last])))
    (_, was), (offset, now) = sides
    if len(was) + len(now) > _LONGEST:
        return None
    old, new = _TOKEN.findall(was), _TOKEN.findall(now)
    starts = [*itertools.accumulate(map(len, new), initial=offset)]
    found = [
        (starts[first], starts[last], "".join(old[start:stop]))
        for kind, start, stop, first, last in SequenceMatcher(None, old, new, False).get_opcodes()
        if kind != "equal"
    ]
    size = -(-len(found) // _MOST_EDITS) or 1
    groups = tuple(tuple(found[at : at + size]) for at in range(0, len(found), size))
    return Edits(str(change.file), sources.text(change.file), groups) if groups[1:] else None


def pinned_part(pair: Pair, edits: Edits, pins: Sequence[str]) -> Work | None:
    """The new tree without the edits that no pin notices. None where that is all, or none."""

    def without(groups: Sequence[Sequence[Edit]]) -> Work:
        return replace(pair.new.work, sources={edits.file: edits.undone(groups)}, probes=())

    def is_noticed(groups: Sequence[Sequence[Edit]]) -> bool:
        if not syntax.parse(edits.undone(groups)):
            return True
        try:
            with (both := pair.beside(pair.new, without(groups))).new:
                return any(both.between(*seen, EVERY) for seen in both.observe(pins))
        except ProgramFailed:
            return True

    if not any(pair.between(*seen, EVERY) for seen in pair.observe(pins)):
        return None
    unnoticed: list[Sequence[Edit]] = []
    for group in edits.groups:
        unnoticed += [] if is_noticed([*unnoticed, group]) else [group]
    return without(unnoticed) if unnoticed else None
