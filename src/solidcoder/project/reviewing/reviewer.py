"""Run the review of one project on the pool, and share its time among the changes."""

import asyncio
import contextlib
import math
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from solidcoder.core.errors import InputError
from solidcoder.core.events import Listener, Notice, Working
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Rules
from solidcoder.core.reach import real_path
from solidcoder.core.wording import count, last_line
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.project import layout
from solidcoder.project.guest.messages import Recorded
from solidcoder.project.process import IMPORT_SECONDS, Process, Work, cannot_import
from solidcoder.project.reviewing import exploring, pinning, seeding
from solidcoder.project.reviewing.changes import Change, Kind
from solidcoder.project.reviewing.probes import Probed, Stage
from solidcoder.project.reviewing.scope import Scope
from solidcoder.project.reviewing.seeding import Seed
from solidcoder.project.reviewing.tasks import MOST_CASES, Explored, Task, Terms
from solidcoder.project.works import Trees

_RECORDING_SECONDS, _MORE_FOR_A_CHANGE, _SHARE_FOR_RECORDING = 3.0, 0.2, 0.2
_SHARE_KEPT_BACK, _LEAST_SECONDS, _LEAST_FOR_A_JOB = 0.1, 0.5, 5.0
_MOST_SEEDS, _MOST_PINS = 200, 60
_JOBS_A_LANE, _MOST_A_JOB = 8, 25


class Reviewer:
    def __init__(
        self,
        pool: Jobs,
        scope: Scope,
        trees: Trees,
        listener: Listener,
        seed: int,
        rules: Rules,
        sources: Mapping[str, str] | None = None,
    ) -> None:
        self._pool, self.scope, self._listener = pool, scope, listener
        self._stage = Stage(trees, scope.modules, scope.moves, sources or {})
        self._terms = Terms(seed, 0.0, rules, scope.gone)
        self.explored: dict[Change, Explored] = {}
        self.pinning: set[str] = set()  # changed tests that pass now, and fail on the old tree
        self.notes: list[str] = []
        self._seeds: list[Seed] = []
        self._pins: list[Seed] = []

    async def run(self, deadline: float) -> None:
        if not self.scope.changes:
            return
        seconds = _RECORDING_SECONDS + _MORE_FOR_A_CHANGE * len(self.scope.changes)
        seconds = min(seconds, _SHARE_FOR_RECORDING * (deadline - time.monotonic()))
        self._listener(Working("recording the project's tests"))
        await self._gather_seeds(seconds)
        waiting = [change for change in self.scope.changes if change not in self.explored]
        tasks = [*map(self._task_for, waiting)]
        await self.explore(
            [
                task
                for task in tasks
                if task.change.entries or (task.seeds and task.change.kind is Kind.CHANGED)
            ],
            deadline,
            MOST_CASES,
        )
        await self._try_pins(seconds)

    def _task_for(self, change: Change) -> Task:
        pins = self._seeds_for(change, self._pins, _MOST_PINS)
        edits = pinning.edits_of(change, self.scope.sources) if pins else None
        return Task(change, self._seeds_for(change, self._seeds, _MOST_SEEDS), pins, edits)

    async def _gather_seeds(self, seconds: float) -> None:
        scope, changes = self.scope, self.scope.changes
        old, new = self._stage.old(changes), self._stage.new(changes)
        words = sorted({word for change in changes for word in change.words} or {"_"})
        files = [*seeding.files_of(scope.tree)]
        tests = [*scope.tests] or [*map(str, seeding.test_files(files, changes))]
        in_old = [self._stage.trees.in_old(test) for test in tests]
        in_old = [test for test in in_old if os.path.exists(test.partition("::")[0])]
        modules = scope.modules
        texts = [
            (name, t)
            for file, name in modules.items()
            for t in seeding.docstrings(scope.sources.text(file, is_old=True))
        ]
        docs = (layout.head_of(file) for file in files if file.suffix != ".py")
        named = seeding.pattern(changes)
        texts += [
            (modules[changes[0].file], text)
            for text in docs
            if ">>>" in text and named.search(text)
        ]
        had = sorted(
            {name for file, name in modules.items() if scope.sources.text(file, is_old=True)}
        )
        has = sorted({name for file, name in modules.items() if scope.sources.text(file)})
        doctests = ("record_doctests", seeding.doctests(texts, changes), words, seconds / 2)
        (
            from_tests,
            (failed_before, from_docs),
            (failed_now, _),
            from_changed,
        ) = await asyncio.gather(
            self._record(old, in_old, words, seconds),
            self._pool.run(_import, old.work, had, doctests),
            self._pool.run(_import, new.work, has, None),
            self._record(new, [*map(str, scope.changed_tests)], words, seconds),
        )
        self._check_imports(had, failed_before, failed_now)
        allowed = {
            word for change in changes for e in change.entries for word in e.was[1].split(".")
        }
        self._pins = [
            s for s in seeding.seeds_in(from_changed, new, allowed) if s.test in from_changed.passed
        ]
        self._seeds = [
            s for each in (from_tests, from_docs) for s in seeding.seeds_in(each, old, allowed)
        ]
        self._listener(
            Notice(
                f"Recorded {count(len(self._seeds + self._pins), 'call')} from tests and doctests."
            )
        )
        self._seeds += self._pins
        if from_tests.trouble and not from_tests.seeds:
            self.notes.append(
                f"No call was recorded from the tests: {last_line(from_tests.trouble).rstrip('.')}."
            )

    async def _record(
        self,
        probed: Probed,
        tests: list[str],
        words: list[str],
        seconds: float,
        only: Sequence[str] = (),
    ) -> Recorded:
        if not tests:
            return Recorded()
        work = replace(probed.work, tests=tuple(tests))
        return await self._pool.run(seeding.record, work, ("record", words, seconds, only), seconds)

    def _check_imports(self, had: list[str], before: dict[str, str], now: dict[str, str]) -> None:
        """A module that neither tree can import is left out, unless that leaves nothing."""
        scope = self.scope
        for name, detail in now.items():
            if name in had and name not in before:
                why = last_line(detail).rstrip(".")
                raise InputError(
                    f"{name} could be imported at {scope.earlier.name}, and now cannot: {why}. "
                    "Mend that, or name an environment that has what it needs with --python."
                )
            if before and before.keys() >= {*had}:
                raise cannot_import(name, scope.tree, Verdict.RUNTIME_ERROR, detail)
        if before and before.keys() >= {*had}:
            name, detail = next(iter(before.items()))
            raise cannot_import(
                f"{name} at {scope.earlier.name}", scope.tree, Verdict.RUNTIME_ERROR, detail
            )
        failed = before | now
        for change in scope.changes:
            if (name := scope.modules[change.file]) in failed:
                why = last_line(failed[name]).rstrip(".")
                self.explored[change] = Explored(trouble=f"{name} cannot be imported: {why}")
        self.notes += [
            f"{name} cannot be imported: {last_line(now[name])}" for name in now if name not in had
        ]

    def _seeds_for(self, change: Change, seeds: Sequence[Seed], most: int) -> list[Seed]:
        """Those that reach it, one of each path before a second of any; then those that name it."""
        named, lines = seeding.pattern([change]), change.old.whole | change.new.whole
        turns: dict[object, int] = {}
        ranked: list[tuple[int, int, Seed]] = []
        for seed in sorted(seeds, key=lambda seed: len(seed.script)):
            if (path := seed.reached & lines) or named.search(seed.script):
                turns[path] = turns.get(path, 0) + 1
                ranked.append((turns[path] * (1 if path else 4), len(ranked), seed))
        return [seed for *_, seed in sorted(ranked)[:most]]

    async def explore(self, tasks: Sequence[Task], deadline: float, most_cases: int) -> None:
        """Each job gets its share of the time left, so what one spares goes to the others."""
        lanes, total = min(self._pool.size, len(tasks)), len(tasks)
        deadline -= _SHARE_KEPT_BACK * (deadline - time.monotonic())
        size = min(
            _MOST_A_JOB,
            max(math.ceil(total / (_JOBS_A_LANE * (lanes or 1))), min(4, total // (lanes or 1))),
        )
        waiting, done = [*tasks], 0

        async def lane() -> None:
            nonlocal done
            while waiting and (left := deadline - time.monotonic()) > _LEAST_SECONDS:
                share = min(1.0, lanes * size / len(waiting))
                taken, waiting[:] = waiting[:size], waiting[size:]
                self._listener(Working(f"comparing: {done} of {count(total, 'definition')} done"))
                seconds = max(left * share, _LEAST_FOR_A_JOB)
                terms = replace(
                    self._terms, seconds=seconds, most_cases=most_cases, deadline=deadline
                )
                job = (exploring.explore, self._stage, self.scope.changes, taken, terms)
                for task, explored in zip(taken, await self._pool.run(*job), strict=True):
                    earlier = self.explored.get(task.change)
                    self.explored[task.change] = earlier + explored if earlier else explored
                done += len(taken)

        await asyncio.gather(*(lane() for _ in range(lanes)))
        for task in waiting:
            self.explored.setdefault(task.change, Explored(is_cut_short=True))

    async def _try_pins(self, seconds: float) -> None:
        """A test pins a difference only if it notices it, and so fails on the old tree."""
        found = (each for explored in self.explored.values() for each in explored.findings)
        if not (tests := sorted({test for each in found for test in each.pinned_by})):
            return
        trees, root = self._stage.trees, self.scope.tree.root
        for file in self.scope.changed_tests:
            with contextlib.suppress(OSError):
                if real_path(place := Path(trees.in_old(str(file)))) == place:
                    place.parent.mkdir(parents=True, exist_ok=True)
                    place.write_bytes(file.read_bytes())
        files = sorted({trees.in_old(f"{root}/{test.partition('::')[0]}") for test in tests})
        run = await self._record(self._stage.old([]), files, ["_"], 2 * seconds, tests)
        self.pinning = {test for test in tests if {test, test.partition("::")[0]} & {*run.failed}}


def _import(
    sandbox: Sandbox, work: Work, modules: list[str], then: Sequence[object] | None
) -> tuple[dict[str, str], Recorded]:
    with Process(sandbox, work) as process:
        try:
            failures = process.ask(dict[str, str], "try_imports", modules, seconds=IMPORT_SECONDS)
        except ProgramFailed as failure:
            return dict.fromkeys(modules, failure.detail), Recorded()
        with contextlib.suppress(ProgramFailed):
            return failures, process.ask(Recorded, *then) if then else Recorded()
    return failures, Recorded()
