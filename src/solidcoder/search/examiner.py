"""Examine programs with a harness: search, replay what is kept, and settle what is disputed."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from solidcoder.core.events import Notice, Searching
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Harness, KeptCase, Problem
from solidcoder.core.program import Program
from solidcoder.core.results import Counterexample, Finding, Kind
from solidcoder.core.wording import brief
from solidcoder.models import Model
from solidcoder.search import rivals, status
from solidcoder.search.context import Context
from solidcoder.search.disputes import Ruling, Settlement, settle
from solidcoder.search.engine import USUAL_EFFORT, Effort, Hunter
from solidcoder.search.fuzzing import pacing
from solidcoder.search.fuzzing.audited import AuditedHarness
from solidcoder.search.fuzzing.oracle import Failure
from solidcoder.search.fuzzing.search import Searched
from solidcoder.search.harness_writer import HarnessWriter
from solidcoder.search.kept import Replayer, as_outcome, kept_case
from solidcoder.search.status import Trust
from solidcoder.search.suites import making
from solidcoder.search.together import all_of

_MOST_NEW_CASES, _MOST_SLOW_CASES = 50, 2  # every program faces each of them
_LONGEST_CALL = 1_000_000  # a longer one takes too much memory to parse
_AGAINST_THE_HARNESS = (Ruling.ORACLE_WRONG, Ruling.BOTH_RIGHT, Ruling.INVALID)
_BY_A_MODEL = (
    "The saved outputs are those of a model-written reference, which passed the examples and may "
    "still be wrong. From now on they count as examples, so read any that a program fails."
)


class _Version:
    """All that holds only for one version of the harness."""

    def __init__(self, audited: AuditedHarness, hunter: Hunter) -> None:
        self.audited, self.hunter, self.replayer = audited, hunter, Replayer(hunter)
        self.searches: dict[Program, Searched] = {}
        self.failures: dict[Program, list[Failure]] = {}


class Examiner:
    def __init__(self, context: Context, problem: Problem, effort: Effort = USUAL_EFFORT) -> None:
        self._context, self._problem, self._effort = context, problem, effort
        self.engine = context.engine(context.pool, problem)
        self._writer = HarnessWriter(context, self.engine, problem)
        self.examinations: dict[Program, Finding] = {}  # true at any moment
        self._kept = {case.input: case for case in problem.kept_cases}
        self._slow_cases = 0
        self._settled: dict[tuple[str, str, str], Settlement] = {}
        self._questions: dict[Program, dict[str, Counterexample]] = {}
        self._current: _Version | None = None

    @property
    def harness(self) -> Harness | None:
        return self._writer.harness

    @property
    def notes(self) -> tuple[str, ...]:
        return self._writer.notes

    @property
    def kept_cases(self) -> tuple[KeptCase, ...]:
        return tuple(self._kept.values())

    @property
    def pytest_file(self) -> str | None:
        """The kept cases as tests, where the engine can write such."""
        return self._current.hunter.pytest_file(self.kept_cases) if self._current else None

    async def examine(self, programs: Sequence[Program]) -> None:
        """Fill `examinations`. A corrected harness starts everything again."""
        while version := await self.prepare():
            try:
                await asyncio.gather(
                    *(self._search(version, program, len(programs)) for program in programs)
                )
            finally:  # also after a stop; and in a fixed order, whichever search ended first
                for program in filter(version.failures.__contains__, programs):
                    for failure in version.failures[program]:
                        self._keep(failure.shown)
            await asyncio.gather(*(self._conclude(version, program) for program in programs))
            if await self._harness_stands(version, programs):
                return
            self.examinations.clear()
        none = status.no_harness(self._writer.faults[0])
        for program in programs:
            questions = tuple(self._questions.get(program, {}).values())
            self.examinations[program] = replace(none, questions=questions)

    async def replay(self, program: Program, tests: Sequence[KeptCase]) -> list[Outcome]:
        if version := await self.prepare():
            return [outcome for _, outcome in await version.replayer.replay(program, tests)]
        detail = status.no_harness(self._writer.faults[0]).reason
        return [Outcome(test, Verdict.BROKEN_TEST, detail=detail) for test in tests]

    async def suite(self, wanted: int) -> making.Suite:
        """Tests to save, from the harness as it stands after any disputes."""
        if not (version := await self.prepare()):
            return making.refused(status.no_harness(self._writer.faults[0]).reason)
        audited, by_model = version.audited, self._writer.by_model
        if why := making.distrust(audited, by_model=by_model):
            return making.refused(why)
        standing = [failure for failures in version.failures.values() for failure in failures]
        if any(self._ruling_on(failure) is Ruling.BOTH_WRONG for failure in standing):
            return making.refused("a dispute found the harness wrong, and it was not repaired")
        pool, seed = self._context.pool, self._effort.seed
        suite = await making.make(pool, audited, self.kept_cases, wanted, seed)
        if suite.tests and by_model and not audited.users_reference:
            suite = replace(suite, notes=(*suite.notes, _BY_A_MODEL))
        return suite

    async def second_opinion(self, program: Program, outcome: Outcome) -> Outcome | None:
        """What `check` says of an output that differs from an example's, if it can say."""
        if not (version := await self.prepare()) or "check" not in version.audited.parts:
            return None
        audited = version.audited.in_language(program.language)
        return await self.engine.second_opinion(audited, program.code, outcome)

    @property
    def takes_inputs(self) -> bool:
        """Can its harness vouch for calls or inputs that somebody else wrote?"""
        audited = self._writer.audited
        return (
            bool(audited and "valid" in audited.parts and not audited.has_own_run)
            and not self._problem.rules.interactive
        )

    async def follow(self, program: Program, inputs: Sequence[str]) -> None:
        """Add inputs to its search. The next `examine` settles what they break."""
        if (version := self._current) and (so_far := version.searches.get(program)):
            self._take(version, program, await version.hunter.follow(program, so_far, inputs))

    async def hottest(self, program: Program) -> dict[int, float]:
        if not ((version := self._current) and (searched := version.searches.get(program))):
            return {}
        others = self._unbroken(version, program, program.language)
        lag = pacing.lag(searched.climbs, [other.climbs for other in others])
        return await version.hunter.hottest(program, lag[0] if lag else None)

    def disagreement(self, program: Program, other: Program) -> str | None:
        """An input that no oracle judged, on which the two differ."""
        version = self._current
        if not version or version.audited.may_differ or {program, other} - {*version.searches}:
            return None
        ours, theirs = version.searches[program], version.searches[other]
        found = rivals.difference(ours, theirs)
        return brief(found.input) if found else pacing.disagreement(ours.climbs, theirs.climbs)

    def behaviour(self, program: Program) -> dict[str, str]:
        """From input to the normalized output, where no oracle has accepted that."""
        searched = self._current and self._current.searches.get(program)
        return searched.behaviour if searched else {}

    def found_alone(self, program: Program) -> bool:
        """Did its own search break it, with no help from the kept cases?"""
        searched = self._current and self._current.searches.get(program)
        return bool(searched and (searched.failure or searched.unrepeatable))

    async def prepare(self) -> _Version | None:
        """Have the harness written and audited, if it is not yet."""
        await self._writer.obtain()
        if not (audited := self._writer.audited):
            self._current = None
        elif not self._current or self._current.audited is not audited:
            self._current = _Version(audited, self.engine.hunter(audited, self._effort))
        return self._current

    async def _search(self, version: _Version, program: Program, number: int) -> None:
        if program in version.searches:
            return

        def progress(so_far: Searched) -> None:
            self._record(version, program, so_far, ())
            self._context.listener(Searching(so_far.search.cases))

        self._take(version, program, await version.hunter.search(program, number - 1, progress))

    def _take(self, version: _Version, program: Program, searched: Searched) -> None:
        version.searches[program] = searched
        for failure in filter(None, [searched.failure, *searched.others]):
            version.replayer.remember(program, failure)
        self._record(version, program, searched, ())

    async def _conclude(self, version: _Version, program: Program) -> None:
        searched = version.searches[program]
        replays = await version.replayer.replay(program, self.kept_cases)
        failures = [failure for failure, _ in replays if failure]
        if failures and not searched.failure:
            smallest = min(failures, key=lambda failure: len(failure.case.data))
            searched = replace(searched, failure=smallest, failures=len(failures))
            saved = {case.input: case.name for case in self._problem.kept_cases}
            if (name := saved.get(smallest.shown.input)) and "valid" not in version.audited.parts:
                doubt = (
                    f"An earlier run saved this input as {name}.in; delete that if it is invalid."
                )
                searched = replace(searched, notes=[*searched.notes, doubt])
        if any(each.shown.input not in self._kept for each in self._standing(searched)[:1]):
            unkept = "This input is not kept as a test: it is too large, or one of too many."
            searched = replace(searched, notes=[*searched.notes, unkept])
        self._record(version, program, searched, [outcome for _, outcome in replays])

    def _keep(self, shown: Counterexample) -> None:
        is_slow = shown.kind is Kind.TOO_SLOW
        full = len(self._kept) - len(self._problem.kept_cases) >= _MOST_NEW_CASES
        full |= bool(self._problem.function) and len(shown.input) > _LONGEST_CALL
        if shown.input in self._kept or full or (is_slow and self._slow_cases >= _MOST_SLOW_CASES):
            return
        self._slow_cases += is_slow
        self._kept[shown.input] = kept_case(shown.input)

    def _record(
        self, version: _Version, program: Program, searched: Searched, outcomes: Sequence[Outcome]
    ) -> None:
        failures = self._standing(searched)
        trust = Trust.DOUBTED if self._writer.by_model else Trust.USER
        if failures and self._ruling_on(failures[0]) is Ruling.PROGRAM_WRONG:
            trust = Trust.UPHELD
        searched = replace(searched, failure=next(iter(failures), None))
        found = status.of_search(version.audited, searched, trust)
        if shown := found.counterexample:
            own = as_outcome(shown, self._kept.get(shown.input) or kept_case(shown.input))
            outcomes = [own, *(outcome for outcome in outcomes if outcome.test != own.test)]
            if failures:
                version.failures[program] = failures
                found = replace(found, others=tuple(each.shown for each in failures[1:]))
        questions = tuple(self._questions.get(program, {}).values())
        further = tuple(as_outcome(each, kept_case(each.input)) for each in searched.further)
        found = replace(found, outcomes=tuple(outcomes), questions=questions, further=further)
        found = rivals.with_pace(
            found, searched, self._unbroken(version, program, program.language)
        )
        if not found.counterexample:
            others = [] if version.audited.may_differ else self._unbroken(version, program)
            found = rivals.with_questions(found, searched, others)
        self.examinations[program] = found

    def _unbroken(self, version: _Version, but: Program, language: str = "") -> list[Searched]:
        return [
            searched
            for program, searched in version.searches.items()
            if program != but and language in ("", program.language)
            if not (searched.failure or searched.unrepeatable or program in version.failures)
        ]

    def _standing(self, searched: Searched) -> list[Failure]:
        """Best first. Once one is upheld, only those that a dispute found wrong stand."""
        failures = [*filter(None, [searched.failure]), *searched.others]
        failures = failures[:1] + [f for f in failures[1:] if f.shown.verdict is not Verdict.DENIED]
        if Ruling.PROGRAM_WRONG not in map(self._ruling_on, failures):
            return failures
        upheld = [f for f in failures if self._ruling_on(f) is Ruling.PROGRAM_WRONG]
        upheld = [replace(f, shown=self._settled[_question(f.shown)].upon(f.shown)) for f in upheld]
        return sorted(upheld, key=lambda failure: failure.shown.rank, reverse=True)

    def _ruling_on(self, failure: Failure) -> Ruling | None:
        settled = self._settled.get(_question(failure.shown))
        return settled.ruling if settled else None

    async def _harness_stands(self, version: _Version, programs: Sequence[Program]) -> bool:
        """Smallest first: one ruling against the harness may void all the other disputes."""
        if not (model := self._context.harness_model) or not self._writer.by_model:
            return True
        if version.audited.users_reference:  # no model overrules the user's own
            return True
        found = [(version.failures[p], p) for p in programs if p in version.failures]
        disputed = [
            (failures, program) for failures, program in found if not failures[0].by_checker
        ]
        for failures, program in sorted(disputed, key=lambda pair: len(pair[0][0].case.data)):
            doubtful = [each for each in failures if not _is_plainly_slow(version.audited, each)]
            await all_of(self._settle(model, failure) for failure in doubtful)
            ruled = [(f, ruling) for f in failures if (ruling := self._ruling_on(f))]
            if not ruled and doubtful:
                break
            is_upheld = any(ruling is Ruling.PROGRAM_WRONG for _, ruling in ruled)
            for failure, ruling in ruled:
                is_undecided = is_upheld and ruling in (Ruling.UNSETTLED, Ruling.BOTH_WRONG)
                if is_undecided or (ruling is Ruling.BOTH_RIGHT and not version.audited.may_differ):
                    self._questions.setdefault(program, {})[failure.shown.input] = failure.shown
                if is_undecided or ruling in _AGAINST_THE_HARNESS:
                    self._kept.pop(failure.shown.input, None)
            lost = [pair for pair in ruled if pair[1] in (*_AGAINST_THE_HARNESS, Ruling.BOTH_WRONG)]
            if is_upheld or not lost:
                await self._conclude(version, program)
            elif await self._writer.correct(lost):
                return False
        return True

    async def _settle(self, model: Model, failure: Failure) -> None:
        shown = failure.shown
        with self._context.unless_spent():
            if (question := _question(shown)) not in self._settled:
                self._settled[question] = settled = await settle(model, self._problem, failure)
                said = f"  dispute over {brief(shown.input)}: {settled.ruling.value}"
                self._context.listener(Notice(said))


def _is_plainly_slow(audited: AuditedHarness, failure: Failure) -> bool:
    """The reference answered a valid case at once. A dispute could only talk that case away."""
    is_answered = "valid" in audited.parts and failure.case.expected is not None
    return failure.shown.kind is Kind.TOO_SLOW and is_answered


def _question(shown: Counterexample) -> tuple[str, str, str]:
    return shown.input, shown.expected, shown.actual or shown.verdict
