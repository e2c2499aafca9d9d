"""Run a search's jobs on the pool, and put what they found in the examiner's terms."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import KeptCase
from solidcoder.core.program import Program
from solidcoder.core.results import Counterexample, Kind, Search, Slowness
from solidcoder.execution.judge import driving
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.project import comparing, cornering, differences, hunting, own_cases, regressions
from solidcoder.project.differences import Difference
from solidcoder.project.guest.looks import HANGS
from solidcoder.project.guest.messages import Judged
from solidcoder.project.hunting import Haul, Slice
from solidcoder.project.pairing import Confirmed
from solidcoder.project.works import Works
from solidcoder.search.engine import Effort, Replay
from solidcoder.search.fuzzing import waves
from solidcoder.search.fuzzing.audited import LARGEST_SIZE, AuditedHarness, Case, Origin
from solidcoder.search.fuzzing.corpus import BACKSTOP_SECONDS
from solidcoder.search.fuzzing.oracle import Failure
from solidcoder.search.fuzzing.search import Searched
from solidcoder.search.kept import as_outcome, kept_case

_SLICE_SECONDS, _WAVES_A_SLICE, _MOST_CASES = 10.0, 500, 5_000_000
_KINDS_SHOWN = 3  # to a repair
_ORIGINS = {"edge": Origin.EDGE, "written": Origin.MUTATED, "largest": Origin.LARGEST}
_KINDS = {Verdict.TIME_LIMIT: Kind.TOO_SLOW, Verdict.WRONG_ANSWER: Kind.REFERENCE}


@dataclass(frozen=True)
class ProjectHarness(AuditedHarness):
    """Its `examples` are scripts."""

    compared_with: str | None = None

    @property
    def users_reference(self) -> str | None:
        return self.compared_with


class _Hunter(ABC):
    def __init__(self, pool: Jobs, works: Works, audited: AuditedHarness, effort: Effort) -> None:
        self._pool, self._works, self._audited, self._effort = pool, works, audited, effort
        self._tests: dict[str, regressions.Test] = {}  # by script
        self._run = driving.shown(driving.own_run(works.definition, audited.source))

    @abstractmethod
    async def _hunt(self, code: str, part: Slice) -> Haul: ...

    @abstractmethod
    async def _conclude(self, code: str, haul: Haul, found: Searched) -> None: ...

    async def search(
        self, program: Program, rivals: int, progress: Callable[[Searched], None]
    ) -> Searched:
        """One process takes the usual waves, since each must import the project."""
        seconds = self._effort.seconds
        lanes = max(1, self._pool.size // (1 + rivals)) if seconds else 1
        left, first, haul = seconds or BACKSTOP_SECONDS, 0, None
        while True:
            last = first + lanes * _WAVES_A_SLICE if seconds else waves.WAVES_A_CYCLE
            parts = [self._slice(range(first + n, last, lanes), left) for n in range(lanes)]
            before, began = len(haul.ran) if haul else 0, time.monotonic()
            hauls = await asyncio.gather(*(self._hunt(program.code, part) for part in parts))
            haul = haul or type(hauls[0])()
            for each in hauls:
                haul.add(each)
            left -= max(each.seconds for each in hauls) or time.monotonic() - began
            first += lanes * max(each.waves_done for each in hauls)
            if (
                not seconds
                or left < 0.2
                or haul.failures
                or not before < len(haul.ran) < _MOST_CASES
            ):
                break
            progress(self._searched(program.code, haul))
        found = self._searched(program.code, haul)
        await self._conclude(program.code, haul, found)
        if found.failure:
            found.search = replace(found.search, unreached_lines=None)
        elif first < waves.WAVES_A_CYCLE and found.search.cases and not found.unrepeatable:
            found.notes.append("Time cut the search short; --seconds allows more.")
        return found

    @abstractmethod
    async def replay(self, program: Program, test: KeptCase) -> Replay: ...

    async def follow(self, program: Program, so_far: Searched, inputs: Sequence[str]) -> Searched:
        for text in inputs:
            if failure := (await self.replay(program, kept_case(text)))[0]:
                case = failure.case._replace(origin=Origin.MUTATED)
                return replace(so_far, failure=replace(failure, case=case), failures=1)
        return so_far

    async def hottest(self, program: Program, ladder: int | None) -> dict[int, float]:
        return {}

    def _slice(self, numbers: range, left: float) -> Slice:
        planned = [(number, waves.size_of(self._audited, number)) for number in numbers]
        seconds = min(left, _SLICE_SECONDS) if self._effort.seconds else left
        is_first = not numbers.start and "largest" in self._audited.parts
        return Slice(self._effort.seed, planned, seconds, is_first)

    def _searched(self, code: str, haul: Haul) -> Searched:
        lax = haul.lax
        if not lax and 2 * len(haul.pinned) < len(haul.doubted):
            slip = f"accepts near misses, such as {haul.slip}"
            lax = f"`check` {slip if haul.slip else 'cannot tell them without the right answer'}"
        checked = haul.checked | (set() if lax else haul.pinned)
        self._works.reached |= haul.reached
        unreached = tuple(sorted(self._works.lines(code) - haul.reached)) if haul.ran else None
        search = Search(
            len(haul.ran), len(checked), self._audited.oracles, unreached, haul.largest_seconds
        )
        found = Searched(search, failures=haul.failures, lax=lax or None)
        found.slow = Slowness(f"it does not finish {haul.slow_on}") if haul.slow_on else None
        found.check_broke, found.broke_on = len(haul.broke), haul.broke_on
        found.broken_part = "run" if haul.broke_in == "run" else "check"
        found.is_check_proven = bool(haul.pinned and not lax)
        found.crashed_on_all = haul.crashes >= len(haul.ran) > 0
        found.notes = sorted(haul.notes)
        if (top := self._audited.top_size) < LARGEST_SIZE:
            found.notes.append(f"The harness is slow, so its cases went up to size {top} only.")
        return found

    def pytest_file(self, kept: Sequence[KeptCase]) -> str | None:
        tests = [self._tests[case.input] for case in kept if case.input in self._tests]
        return regressions.pytest_file(self._works.definition, self._audited.source, tests)

    def _remember(self, script: str, body: str, database: bool, verdict: str) -> None:
        if body and (script not in self._tests or verdict != Verdict.PASSED):
            hangs = verdict == Verdict.TIME_LIMIT
            self._tests[script] = regressions.Test(body, database, hangs)


class JudgingHunter(_Hunter):
    """By the harness's oracles."""

    async def _hunt(self, code: str, part: Slice) -> Haul:
        work = self._works.new(code, self._audited)
        return await self._pool.run(hunting.hunt, work, self._audited, part)

    async def _conclude(self, code: str, haul: Haul, found: Searched) -> None:
        if not haul.misses:
            return
        work, most = self._works.new(code, self._audited), max(self._effort.causes, _KINDS_SHOWN)
        cornered, unrepeatable = await self._pool.run(cornering.corner, work, haul, most)
        failures = [self._failure(each.judged, each.origin, each.nearby) for each in cornered]
        failures.sort(key=lambda failure: failure.shown.verdict is Verdict.DENIED)
        found.failure, found.others = next(iter(failures), None), failures[1 : self._effort.causes]
        found.further = [each.shown for each in failures[1:]]
        found.behaviour = {each.shown.input: each.shown.actual for each in failures}
        if not failures:
            lost = Judged("a generated case", Verdict.WRONG_ANSWER)
            judged = unrepeatable.judged if unrepeatable else lost
            found.unrepeatable = self._failure(judged, "drawn")

    async def replay(self, program: Program, test: KeptCase) -> Replay:
        work = self._works.new(program.code, self._audited)
        judged = await self._pool.run(cornering.alone, work, test.input)
        failure = self._failure(replace(judged, script=test.input), "kept")
        verdict = failure.shown.verdict
        if (
            verdict is Verdict.PASSED
            and not judged.is_checked
            and self._audited.dropped - {"valid"}
        ):
            return None, Outcome(
                test, Verdict.BROKEN_TEST, detail="the harness contradicts an example"
            )
        outcome = as_outcome(failure.shown, test)
        outcome = replace(outcome, cpu_seconds=judged.seconds, checked_cases=int(judged.is_checked))
        return failure if outcome.failed else None, outcome

    def _failure(self, judged: Judged, origin: str, nearby: Sequence[str] = ()) -> Failure:
        verdict, is_property = Verdict(judged.verdict), judged.cause.startswith(Kind.PROPERTY)
        kind = Kind.PROPERTY if is_property else _KINDS.get(verdict, Kind.CRASH)
        texts = map(excerpt, (judged.expected, judged.actual, judged.detail))
        shown = Counterexample(
            kind, verdict, judged.script, *texts, run=self._run, calls=excerpt(judged.calls)
        )
        self._remember(judged.script, judged.test, judged.needs_database, verdict)
        case = Case(
            judged.script,
            judged.expected.encode(errors="replace") or None,
            _ORIGINS.get(origin, Origin.GENERATED),
        )
        may_be_right = kind is Kind.REFERENCE and self._audited.may_differ
        by_checker = judged.cause.endswith(" checker")
        return Failure(
            case,
            shown,
            by_checker=by_checker,
            by_run=judged.cause.startswith("property run"),
            may_be_right=may_be_right,
            nearby="\n".join(nearby),
        )


class ComparingHunter(_Hunter):
    """By an earlier revision."""

    async def _hunt(self, code: str, part: Slice) -> Haul:
        if "generate" not in self._audited.parts:
            return comparing.Compared(waves_done=len(part.waves))
        works = self._works.old(self._audited), self._works.new(code, self._audited)
        return await self._pool.run(
            comparing.compare, *works, self._audited, part, self._effort.causes
        )

    async def _conclude(self, code: str, haul: Haul, found: Searched) -> None:
        assert isinstance(haul, comparing.Compared)
        if not haul.confirmed:
            await self._add_own_cases(code, haul, found)
        by_script = {each.difference.script: each for each in haul.confirmed}
        failures = [*map(self._failure, by_script.values())][: self._effort.causes]
        found.failure, found.others = next(iter(failures), None), failures[1:]
        found.behaviour = {each.shown.input: each.shown.actual for each in failures}
        for difference in haul.unrepeatable[:1]:
            found.unrepeatable = self._failure(Confirmed(difference, ""))
        if haul.denial and not failures:
            shown = Counterexample(Kind.CRASH, Verdict.DENIED, "", detail=haul.denial)
            found.failure = Failure(Case("", None, Origin.GENERATED), shown)

    async def _add_own_cases(self, code: str, haul: comparing.Compared, found: Searched) -> None:
        """Those that `review` would try, which need no harness."""
        works, seconds = self._works, self._effort.seconds or BACKSTOP_SECONDS
        change, explored, must_reach = await own_cases.explore(
            self._pool, works, code, self._effort.seed, seconds
        )
        haul.confirmed += [
            each.confirmed for each in explored.findings if each.reach.touches(change)
        ]
        haul.unrepeatable += filter(None, [explored.varies])
        unreached = works.lines(code) - haul.reached - {line for _, line in explored.reach.new}
        search, is_checked = found.search, not (unreached & must_reach or change.unseen)
        cases, checked = search.cases + explored.tried, search.checked_cases + explored.cases
        found.search = replace(
            search,
            cases=cases,
            checked_cases=checked * is_checked,
            unreached_lines=(*sorted(unreached),),
        )
        found.lax = change.unseen or found.lax
        if unreached & must_reach:
            line = min(unreached & must_reach)
            found.lax = f"no case that could be compared reached line {line}, which has changed"
        found.notes += [f"Some cases could not be run: {explored.trouble}."] * bool(
            explored.trouble
        )
        found.notes += [
            text
            for need in sorted(explored.needs)
            if (text := comparing.NEEDS.get(need)) and text not in found.notes
        ]

    async def replay(self, program: Program, test: KeptCase) -> Replay:
        works = self._works.old(self._audited), self._works.new(program.code, self._audited)
        found = await self._pool.run(comparing.replay, *works, self._audited, test.input)
        if isinstance(found, str):
            return None, Outcome(test, Verdict.BROKEN_TEST, excerpt(test.input), detail=found)
        confirmed, differs = found
        difference = replace(confirmed.difference, script=test.input)
        failure = self._failure(replace(confirmed, difference=difference), differs=differs)
        return failure if differs else None, replace(
            as_outcome(failure.shown, test), checked_cases=1
        )

    def _failure(self, confirmed: Confirmed, *, differs: bool = True) -> Failure:
        found = confirmed.difference
        verdict = _verdict(found) if differs else Verdict.PASSED
        self._remember(found.script, confirmed.test, confirmed.needs_database, verdict)
        texts = map(excerpt, (*map(differences.shown, (found.before, found.after)), found.detail))
        shown = Counterexample(
            Kind.REFERENCE, verdict, found.script, *texts, run=self._run, sides=self._works.sides
        )
        return Failure(Case(found.script, b"", Origin.GENERATED), shown)


def _verdict(found: Difference) -> Verdict:
    if found.after[0] == HANGS:
        return Verdict.TIME_LIMIT
    is_crash = found.after[0].startswith("!") and not differences.is_raised(found.before)
    return Verdict.RUNTIME_ERROR if is_crash else Verdict.WRONG_ANSWER
