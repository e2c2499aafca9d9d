"""Search a project's definition with a harness's oracles. The cases never leave its process."""

import contextlib
import random
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from solidcoder.core.wording import brief
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.project import drawing, scripts
from solidcoder.project.guest.judging import TOO_SLOW
from solidcoder.project.guest.messages import Miss, Recipe, Tally, Told
from solidcoder.project.process import Process, Unloadable, Work
from solidcoder.project.varying import Varier
from solidcoder.search.fuzzing import waves
from solidcoder.search.fuzzing.audited import AuditedHarness

DIED = "died"
_BATCH = 500
_MUTANT_SECONDS, _MOST_OVERRUNS, _GENERATIONS = 0.25, 3, 5
_KEPT_A_CAUSE, _GUILTY = 3, 0.7
_LEAST_COLD, _MOST_COLD, _COLD_SECONDS = 3, 100, 3.0
_KEEPS_STATE = (
    "It keeps state between calls, so only cases that ran in a process of their own count."
)


@dataclass(frozen=True)
class Slice:
    """A part of a search, for one process."""

    seed: int
    waves: Sequence[tuple[int, int]]  # the number of each, and how many cases it has
    seconds: float
    tries_largest: bool = False


@dataclass
class Haul:
    """Each set has a key for each distinct case."""

    ran: set[int] = field(default_factory=set)
    checked: set[int] = field(default_factory=set)
    doubted: set[int] = field(default_factory=set)
    pinned: set[int] = field(default_factory=set)
    broke: set[int] = field(default_factory=set)
    reached: set[int] = field(default_factory=set)
    passes: Counter[int] = field(default_factory=Counter)  # by line
    fails: Counter[int] = field(default_factory=Counter)
    notes: set[str] = field(default_factory=set)
    misses: list[tuple[Recipe, Miss]] = field(default_factory=list)  # the smallest of each sort
    failures: int = 0
    crashes: int = 0
    slip: str = ""
    broke_on: str = ""
    broke_in: str = ""
    lax: str = ""
    slow_on: str = ""
    largest_seconds: float | None = None
    waves_done: int = 0
    seconds: float = 0.0  # without the import

    def guilty(self, lines: Iterable[int]) -> set[int]:
        """Those of the lines on which cases fail most often, if that is most of the time."""
        rates = {
            n: self.fails[n] / (self.fails[n] + self.passes[n]) for n in lines if self.fails[n]
        }
        least = max(*rates.values(), _GUILTY, 1.1 * self.failures / max(len(self.ran), 1))
        return {line for line, rate in rates.items() if rate >= min(least, 1)}

    def add(self, other: "Haul") -> None:
        for name, value in vars(other).items():
            own = getattr(self, name)
            is_summed = isinstance(value, list | Counter) or name in ("failures", "crashes")
            merged = (
                own | value
                if isinstance(value, set)
                else own + value
                if is_summed
                else own or value
            )
            setattr(self, name, merged)


def hunt(sandbox: Sandbox, work: Work, audited: AuditedHarness, part: Slice) -> Haul:
    with Process(sandbox, work) as process:
        hunter = _Hunter(process, audited, part)
        with contextlib.suppress(ProgramFailed):  # it loaded for the audit, and now does not
            hunter.hunt()
    return hunter.haul


class _Hunter:
    def __init__(self, process: Process, audited: AuditedHarness, part: Slice) -> None:
        self._process, self._audited, self._part = process, audited, part
        self._limit, self.haul = process.work.limits.cpu_seconds, Haul()
        self._samples: list[tuple[int, Recipe]] = []  # to run cold, by weight
        self._overruns, self._deadline = 0, 0.0
        process.on_start = self._prepare

    def _prepare(self) -> None:
        self._process.ask(type(None), "load_harness")
        self._process.ask(type(None), "watch_state")

    def hunt(self) -> None:
        haul, part = self.haul, self._part
        self._process.load()
        began = time.monotonic()
        self._deadline = began + part.seconds
        for number, amount in part.waves:
            if self._is_over:
                break
            if waves.CYCLE[number % waves.WAVES_A_CYCLE].mutated and "valid" in self._audited.parts:
                self._try_mutants(random.Random(f"{part.seed} {number}"), amount)
            else:
                self._try(drawing.recipes(self._audited, part.seed, number, amount), self._limit)
            haul.waves_done += 1
        haul.seconds = time.monotonic() - began
        if haul.misses:
            return
        haul.lax = self._process.ask(str, "laxity", seconds=20) if haul.pinned else ""
        if self._process.ask(bool, "keeps_state"):
            self._try_cold()
        if part.tries_largest and not haul.misses:
            self._try_largest()

    @property
    def _is_over(self) -> bool:
        has_hung = any(miss.cause in (TOO_SLOW, DIED) for _, miss in self.haul.misses)
        return has_hung or time.monotonic() > self._deadline

    def _try(self, recipes: list[Recipe], seconds: float) -> list[Recipe]:
        """Returns those that ran."""
        ran = []
        for batch, tally in self._tallies(recipes, seconds):
            self._count(batch, tally)
            ran += [recipe for recipe, weight in zip(batch, tally.weights, strict=False) if weight]
            if self._is_over:
                break
        return ran

    def _tallies(
        self, recipes: list[Recipe], seconds: float
    ) -> Iterator[tuple[list[Recipe], Tally]]:
        done, size, doubtful = 0, _BATCH, 0
        while done < len(recipes):
            batch = recipes[done : done + (1 if done < doubtful else size)]
            try:
                tally = self._process.ask(Tally, "try_cases", batch, seconds, seconds=seconds)
            except Unloadable:
                raise
            except ProgramFailed:
                if len(batch) > 1:  # one of them ends the process: go through them singly
                    doubtful = done + len(batch)
                    continue
                tally = self._after_death(batch[0])
            done += max(tally.done, 1)
            yield batch, tally

    def _after_death(self, recipe: Recipe) -> Tally:
        """It is the harness's doing if the process also ends with no call of the subject."""
        try:
            is_sound = bool(self._process.ask(Told, "tell", recipe, 0, False).script)
        except ProgramFailed:
            is_sound = False
        misses = [Miss(0, DIED, 0, [])] * is_sound
        return Tally(1, ran=[hash(repr(recipe))] * is_sound, misses=misses)

    def _count(self, batch: list[Recipe], tally: Tally) -> None:
        haul, is_mutant = self.haul, batch[0][0] == "written"
        misses = [(batch[m.index], m) for m in tally.misses if 0 <= m.index < len(batch)]
        misses = [(recipe, miss) for recipe, miss in misses if not self._only_noted(recipe, miss)]
        for name in ("ran", "checked", "doubted", "pinned", "reached", "passes", "notes"):
            getattr(haul, name).update(getattr(tally, name))
        if not is_mutant:  # a mutant may ask `run` for what it has never heard of
            haul.broke.update(tally.broke)
            haul.broke_on = haul.broke_on or tally.broke_on
            haul.broke_in = haul.broke_in or tally.broke_in
        haul.slip = haul.slip or tally.slip
        haul.failures += len(misses)
        haul.fails.update(line for _, miss in misses for line in miss.lines)
        haul.crashes += sum(miss.cause.startswith("crash") for _, miss in misses)
        sorts: dict[object, list[tuple[Recipe, Miss]]] = {}
        for recipe, miss in sorted(haul.misses + misses, key=lambda pair: pair[1].weight):
            sort = (miss.cause, frozenset(miss.lines), recipe[0])
            sorts.setdefault(sort, []).append((recipe, miss))
        haul.misses = [pair for pairs in sorts.values() for pair in pairs[:_KEPT_A_CAUSE]]
        weighed = sorted(zip(tally.weights, batch, strict=False), key=lambda pair: pair[0])
        edges = [pair for pair in weighed if pair[1][0] == "edge"]
        if len(self._samples) < 10 * _MOST_COLD:
            self._samples += [pair for pair in (*edges, *weighed[::-50]) if pair[0]]

    def _only_noted(self, recipe: Recipe, miss: Miss) -> bool:
        """Beyond the generator's small cases, only a limit that somebody stated can be broken."""
        is_beyond = recipe[0] == "largest" or (recipe[0] == "written" and not _is_tiny(recipe[1]))
        if miss.cause not in (TOO_SLOW, DIED) or not is_beyond:
            return False
        if self._audited.problem.rules.time_limit and miss.cause == TOO_SLOW:
            return False
        self._overruns += 1
        where = brief(recipe[1], 80) if recipe[0] == "written" else "the largest case"
        self.haul.slow_on = self.haul.slow_on or where
        return True

    def _try_mutants(self, rng: random.Random, amount: int) -> None:
        """Of the examples, the edge cases and some small cases, and then of those mutants."""
        drawn = [["drawn", rng.getrandbits(48), rng.randint(1, 6), False] for _ in range(20)]
        edges = [["edge", index] for index in range(min(self._audited.edges, 20))]
        told = self._process.ask(list[str], "tell_all", drawn + edges, seconds=20)
        parents = [*self._audited.examples * 3, *map(scripts.tidied, filter(None, told))]
        varier = Varier(rng, parents, text=self._audited.problem.statement)
        seconds = self._audited.problem.rules.time_limit or _MUTANT_SECONDS
        for _ in range(_GENERATIONS if parents else 0):
            chosen = rng.choices(parents, k=amount // _GENERATIONS)
            children = dict.fromkeys(map(varier.with_other_argument, chosen))
            for is_tiny in (True, False):
                wanted = [["written", c] for c in children if _is_tiny(c) == is_tiny]
                if self._overruns < _MOST_OVERRUNS and not self._is_over:
                    born = self._try(wanted, self._limit if is_tiny else seconds)
                    parents += [recipe[1] for recipe in born[::2]]

    def _try_cold(self) -> None:
        """Earlier calls may have done a case's work, so it counts only if it passes alone too."""
        haul, deadline = self.haul, time.monotonic() + _COLD_SECONDS
        haul.checked, haul.doubted, haul.pinned = set(), set(), set()
        haul.notes.add(_KEEPS_STATE)
        biggest = max(self._samples, key=lambda pair: pair[0], default=None)
        chosen = [recipe for _, recipe in filter(None, [biggest, *self._samples[:_MOST_COLD]])]
        self._process.on_start = lambda: None
        for number, recipe in enumerate(chosen):
            if haul.misses or (number >= _LEAST_COLD and time.monotonic() > deadline):
                return
            self._process.end()
            self._try([recipe], self._limit)

    def _try_largest(self) -> None:
        self._process.end()
        for batch, tally in self._tallies([["largest", self._part.seed]], self._limit):
            self._count(batch, tally)
            if tally.ran and not tally.misses:
                self.haul.largest_seconds = tally.seconds


def _is_tiny(script: str) -> bool:
    """No method is slow on it: a call that takes long is in a loop that never ends."""
    given = script.rpartition("\n")[2].partition("(")[2]
    return len(given) < 60 and not re.search(r"\d{3}|[3-9]\d|\de", given)
