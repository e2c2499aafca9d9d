"""The processes of a review, with probes on the lines that some changes have."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from solidcoder.execution.sandbox.limits import Limits
from solidcoder.project.guest.messages import PROBES_A_FILE
from solidcoder.project.process import Work
from solidcoder.project.reviewing.changes import Change, Place
from solidcoder.project.works import Trees, conftest_for

_HANG_SECONDS = 3.0


@dataclass(frozen=True)
class Probed:
    work: Work
    files: tuple[Path, ...]  # as they would be in the working tree

    def places(self, numbers: Iterable[int]) -> frozenset[Place]:
        pairs = (divmod(number, PROBES_A_FILE) for number in numbers)
        return frozenset((self.files[n], line) for n, line in pairs if 0 <= n < len(self.files))


@dataclass(frozen=True)
class Stage:
    """What all of a review's processes share."""

    trees: Trees
    modules: Mapping[Path, str]  # the names of those that are imported
    moves: tuple[tuple[str, str, str, str], ...] = ()
    sources: Mapping[str, str] = field(default_factory=dict)  # in the place of the new tree's
    limits: Limits = Limits(_HANG_SECONDS)  # noqa: RUF009

    def old(self, changes: Sequence[Change]) -> Probed:
        assert self.trees.old
        probed = self._probed({place for change in changes for place in change.old.whole}, changes)
        probes = tuple((self.trees.in_old(path), lines) for path, lines in probed.work.probes)
        return replace(probed, work=replace(probed.work, tree=self.trees.old, probes=probes))

    def new(self, changes: Sequence[Change]) -> Probed:
        places = {place for change in changes for place in change.new.whole}
        places |= {
            place for change in changes for entry in change.entries for place in entry.starts
        }
        probed = self._probed(places, changes)
        return replace(probed, work=replace(probed.work, moves=self.moves, sources=self.sources))

    def _probed(self, places: set[Place], changes: Sequence[Change]) -> Probed:
        files, tree = tuple(sorted({file for file, _ in places})), self.trees.new
        probes = tuple(
            (os.fspath(f), frozenset(n for file, n in places if file == f)) for f in files
        )
        conftest = conftest_for(tree.root, str(changes[0].file)) if changes else ""
        work = Work(tree, "", conftest, {}, probes, self.limits, clock=self.trees.clock)
        return Probed(work, files)
