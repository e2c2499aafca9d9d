"""Search for an input that breaks a program: wave after wave, and then the largest case."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from solidcoder.core import stubs
from solidcoder.core.languages import LANGUAGES
from solidcoder.core.outcomes import Verdict
from solidcoder.core.program import PYTHON, Program
from solidcoder.core.results import Counterexample, Kind, Search, Slowness
from solidcoder.core.wording import brief, count, last_line
from solidcoder.execution.judge import sanitizers
from solidcoder.execution.judge.failures import limits_of
from solidcoder.search.fuzzing import (
    coverage,
    mutation,
    openings,
    pacing,
    replaying,
    waves,
)
from solidcoder.search.fuzzing.audited import LARGEST_SIZE, Case, Origin
from solidcoder.search.fuzzing.corpus import BACKSTOP_SECONDS, Corpus
from solidcoder.search.fuzzing.doubts import Doubts, laxity
from solidcoder.search.fuzzing.oracle import BROKEN_PARTS, Failure, Passed, most_telling
from solidcoder.search.fuzzing.trying import Tried, behaviour_of, try_cases

_MOST_CASES = 5_000_000  # their hashes are kept
_MOST_COMPARED = 20_000
_BRISK = 2.0  # seconds on the largest case: a contest's usual limit
_AWAITED = (
    "The function is `async def`, unlike the stub's, and was judged by what awaiting it gives."
)
_LATER_SANITIZED = 20  # after the first cycle, one case in so many: each costs four plain runs


@dataclass
class Searched:
    """What a search saw. Who is to blame for it is for others to say."""

    search: Search
    failure: Failure | None = None
    others: list[Failure] = field(default_factory=list)  # that seem to have other causes
    unrepeatable: Failure | None = None  # the program failed it once, and passed it on replay
    failures: int = 0  # in the wave that ended the search
    crashed_on_all: bool = False
    check_broke: int = (
        0  # cases on which `check` crashed or hung and nothing else judged, or `run` did
    )
    broken_part: str = "check"  # on the first of them
    broke_on: str = ""
    lax: str | None = None  # why what `check` or the checker accepted does not count
    is_check_proven: bool = False
    excused: Failure | None = None  # the reference differs, and `check` accepts it
    slow: Slowness | None = None
    slow_on: Case | None = None
    climbs: list[pacing.Climb] = field(default_factory=list)
    further: list[Counterexample] = field(default_factory=list)  # other kinds, as they were found
    questions: list[Counterexample] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    behaviour: dict[str, str] = field(default_factory=dict)  # normalized outputs that did not pass


class Hunt:
    """One program's search."""

    def __init__(self, corpus: Corpus, program: Program) -> None:
        self._corpus, self._code = corpus, program.code
        self._pool, self._audited = corpus.pool, corpus.audited.in_language(program.language)
        self._sanitizing = sanitizers.applies(self._audited.problem)
        self._seen = set(map(hash, self._audited.examples))
        self._unreached = None
        is_watched = self._audited.problem.function or not LANGUAGES[PYTHON].run
        if program.language == PYTHON and is_watched:
            self._unreached = coverage.lines_of(program.code, self._audited.problem.function)
        self._seconds_left = corpus.seconds or BACKSTOP_SECONDS
        self._number = self._last_fruitful = 0
        self._cut_short = False
        self._skipped: list[str] = []
        self._doubts, self._pinned, self._ignored = Doubts(), 0, 0
        self.found = Searched(Search(oracles=self._audited.oracles))
        function = self._audited.problem.function
        if function and stubs.is_async(replace(function, stub=self._code)):
            self.found.notes += [] if stubs.is_async(function) else [_AWAITED]

    async def search(self, rivals: int, progress: Callable[[Searched], None]) -> Searched:
        """`rivals` is the number of other programs that share the pool."""
        await self._prepare()
        lanes = max(1, self._pool.size // (1 + rivals))
        while numbers := self._next_waves(lanes):
            await self._face(numbers, await asyncio.gather(*map(self._corpus.wave, numbers)))
            progress(self.found)
        await asyncio.gather(self._face_the_rest(), self._pace())
        return await self._finish()

    async def follow(self, proposed: Sequence[str]) -> Searched:
        await self._aim(proposed)
        return await self._finish()

    async def _face_the_rest(self) -> None:
        if not self.found.failure:
            await self._aim(())
        if not self.found.failure and "largest" in self._audited.parts:
            await self._face_largest()

    async def _aim(self, proposed: Sequence[str]) -> None:
        aims = mutation.constants_in(self._code)
        if "valid" in self._audited.parts and (proposed or (aims and self._seconds_left > 0)):
            await self._face(range(1), [await self._corpus.aimed(aims, proposed)])

    async def _pace(self) -> None:
        is_stuck = self.found.failure and self.found.failure.shown.kind is Kind.TOO_SLOW
        if "valid" in self._audited.parts and not is_stuck:
            job = (pacing.measure, self._audited, self._code, await self._corpus.ladders())
            self.found.climbs = await self._pool.run(*job)
            self.found.questions = await self._pool.run(openings.questions, *job[1:3])

    async def hottest(self, ladder: int | None) -> dict[int, float]:
        case = self.found.slow_on
        if ladder is not None and not case:
            case = (await self._corpus.ladders())[ladder][self.found.climbs[ladder].proof]
        if not case or self._unreached is None:
            return {}
        return await self._pool.run(pacing.hottest, self._audited, self._code, case)

    async def _prepare(self) -> None:
        """Build with sanitizers now, so that it takes none of the search's time."""
        job = (sanitizers.obstacle, self._audited.problem, self._code)
        if self._sanitizing and (reason := await self._pool.run(*job)):
            self._sanitizing = False
            self.found.notes.append(f"It could not be run with sanitizers: {reason}")

    def _next_waves(self, lanes: int) -> range:
        end = self._number + lanes
        if not self._corpus.seconds:
            end = min(end, waves.WAVES_A_CYCLE)
        exhausted = self._number - self._last_fruitful > waves.WAVES_A_CYCLE
        if self.found.failure or exhausted or len(self._seen) > _MOST_CASES:
            return range(0)
        if self._seconds_left <= 0:
            self._cut_short |= end > self._number
            return range(0)
        numbers, self._number = range(self._number, end), end
        return numbers

    async def _face(self, numbers: range, drawn: Sequence[waves.Wave]) -> None:
        """The waves run side by side and count in order, so the cores do not change the result."""
        batches = [self._unseen(wave.cases) for wave in drawn]
        self._seconds_left -= max(wave.seconds for wave in drawn)
        self._cut_short |= any(wave.cut_short for wave in drawn)
        self._skipped += (reason for wave in drawn for reason in wave.skipped)
        results = await asyncio.gather(*map(self._try, numbers, batches))
        self._seconds_left -= max(tried.seconds for tried in results)
        for number, batch, tried in zip(numbers, batches, results, strict=True):
            self._last_fruitful = number if batch else self._last_fruitful
            self._cut_short |= tried.ran < len(batch)
            self._count(tried)
            if await self._is_cornered(tried):
                return

    def _unseen(self, cases: list[Case]) -> list[Case]:
        unseen = [case for case in cases if hash(case.data) not in self._seen]
        self._seen.update(hash(case.data) for case in unseen)
        return unseen

    async def _try(self, number: int, cases: list[Case]) -> Tried:
        if not cases:
            return Tried()
        seconds = min(max(self._seconds_left, 0.5), BACKSTOP_SECONDS / 4)
        how = (self._unreached or frozenset(), seconds, bool(self.found.slow))
        every = self._sanitizing * (1 if number < waves.WAVES_A_CYCLE else _LATER_SANITIZED)
        return await self._pool.run(try_cases, self._audited, self._code, cases, *how, every)

    def _count(self, tried: Tried) -> None:
        found, search = self.found, self.found.search
        found.search = replace(
            search,
            cases=search.cases + tried.ran,
            checked_cases=search.checked_cases + tried.checked,
            sanitized_cases=search.sanitized_cases + tried.sanitized,
        )
        self._doubts.add(tried.doubts)
        self._pinned += tried.pinned
        found.lax = "the search was stopped before its oracle was proven" if self._pinned else None
        found.excused = most_telling(found.excused, tried.excused)
        found.notes += sorted(tried.notes.difference(found.notes))
        found.check_broke += tried.check_broke
        if tried.broke_on and not found.broke_on:
            found.broken_part, found.broke_on = tried.broken_part, tried.broke_on
        self._ignored += tried.ignored
        self._unreached = self._unreached and self._unreached - tried.reached
        if len(found.behaviour) < _MOST_COMPARED:
            found.behaviour |= tried.unchecked

    async def _is_cornered(self, tried: Tried) -> bool:
        found = self.found
        failures = [failure for failure in tried.failures if not self._only_noted(failure)]
        if not failures:
            return False
        found.failure = await self._pool.run(replaying.corner, self._audited, self._code, failures)
        if not found.failure:
            smallest = min(failures, key=lambda failure: len(failure.case.data))
            if await self._pool.run(replaying.is_steady, self._audited, smallest.case):
                found.unrepeatable = found.unrepeatable or smallest
            return False
        found.failures = len(failures)
        found.further = replaying.other_kinds(found.failure.shown, failures)
        found.behaviour |= {each.shown.input: behaviour_of(each.shown) for each in failures}
        crashes = sum(failure.shown.kind is Kind.CRASH for failure in failures)
        found.crashed_on_all = crashes == tried.ran == found.search.cases
        return True

    def _only_noted(self, failure: Failure) -> bool:
        """Beyond the generator's small cases, only a limit that somebody stated can be broken."""
        rules, verdict = self._audited.problem.rules, failure.shown.verdict
        unstated = {
            Verdict.TIME_LIMIT: rules.time_limit is None,
            Verdict.MEMORY_LIMIT: rules.memory_limit is None,
            Verdict.OUTPUT_LIMIT: True,
        }
        if failure.case.origin not in (Origin.MUTATED, Origin.LARGEST) or not unstated.get(verdict):
            return False
        if _is_tiny(failure.case):  # no method is that slow: it is a loop that never ends
            return False
        limits, is_mutant = limits_of(rules), failure.case.origin is Origin.MUTATED
        what = {
            Verdict.TIME_LIMIT: f"takes over {limits.cpu_seconds:g} s",
            Verdict.MEMORY_LIMIT: f"takes over {limits.memory_mb} MB",
        }.get(verdict, "overruns the output limit")
        where = brief(failure.shown.input, 80) if is_mutant else "the largest case"
        self._is_slow(f"it {what} on {where}", failure.case)
        return True

    def _is_slow(self, reason: str, case: Case) -> None:
        if not self.found.slow:
            self.found.slow, self.found.slow_on = Slowness(reason), case

    async def _face_largest(self) -> None:
        found = self.found
        if isinstance(case := await self._corpus.largest(), str):
            found.notes.append(f"The harness's largest case could not be used: {case}.")
            return
        judgement, outcome = await self._pool.run(replaying.replay, self._audited, self._code, case)
        if self._unseen([case]):
            passed = judgement is Passed.CHECKED, judgement is Passed.PINNED
            self._count(Tried(1, *passed))
        if isinstance(judgement, Passed) and judgement in BROKEN_PARTS:
            where = f"the largest case ({last_line(outcome.detail)})"
            self._count(Tried(check_broke=1, broken_part=BROKEN_PARTS[judgement], broke_on=where))
            return
        if not isinstance(judgement, Failure):
            found.search = replace(found.search, largest_seconds=outcome.cpu_seconds)
            if outcome.cpu_seconds > _BRISK and self._audited.problem.rules.time_limit is None:
                self._is_slow(f"it takes {outcome.cpu_seconds:.1f} s on the largest case", case)
        elif not self._only_noted(judgement):
            again = (await self._pool.run(replaying.replay, self._audited, self._code, case))[0]
            if isinstance(again, Failure):
                found.failure, found.failures = again, 1
                found.behaviour[again.shown.input] = behaviour_of(again.shown)

    async def _finish(self) -> Searched:
        """A copy, since the search may go on."""
        found = replace(self.found, notes=[*self.found.notes])
        if self._doubts.asked:  # what `check` or the checker accepted counts, unless it proves lax
            found.lax = await self._pool.run(laxity, self._audited, self._doubts)
            found.is_check_proven = not found.lax
            checked = found.search.checked_cases + self._pinned * found.is_check_proven
            found.search = replace(found.search, checked_cases=checked)
        is_early = not self._corpus.seconds or self._number < waves.WAVES_A_CYCLE
        is_hopeless = self._skipped and not found.search.cases
        if self._cut_short and is_early and not (found.failure or is_hopeless):
            found.notes.append("Time cut the search short; --seconds allows more.")
        if (top := self._audited.top_size) < LARGEST_SIZE and not self._audited.problem.generator:
            found.notes.append(f"The harness is slow, so its cases went up to size {top} only.")
        if self._ignored > found.search.checked_cases:
            cases = count(self._ignored, "case")
            found.notes.append(f"On {cases}, {Passed.IGNORED.value}, so those do not count.")
        if skipped := self._skipped:
            found.notes.append(f"Skipped {count(len(skipped), 'case')}; first, {skipped[0]}.")
        # After a failure the search has stopped, and what it did not reach means little.
        if self._unreached is not None and found.search.cases and not found.failure:
            lines = tuple(sorted(line for line in self._unreached if line > 0))
            forks = tuple(sorted({-line for line in self._unreached if line < 0} - {*lines}))
            found.search = replace(found.search, unreached_lines=lines, always_true=forks)
        return found


def _is_tiny(case: Case) -> bool:
    return len(case.data) < 60 and not re.search(r"\d{3}|[3-9]\d|\de", case.data)
