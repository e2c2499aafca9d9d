"""Examine programs with a harness: search, replay what is kept, and settle what is disputed."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from solidcoder.core.errors import InputError
from solidcoder.core.events import Notice, Searching
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Harness, KeptCase, Problem
from solidcoder.core.program import Program
from solidcoder.core.results import Counterexample, Finding, Kind
from solidcoder.core.wording import brief
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.models import Model
from solidcoder.search import status
from solidcoder.search.context import Context
from solidcoder.search.disputes import Ruling, settle
from solidcoder.search.fuzzing.audited import AuditedHarness, Case
from solidcoder.search.fuzzing.excusing import second_opinion
from solidcoder.search.fuzzing.kept import Replayer, as_outcome, kept_case
from solidcoder.search.fuzzing.oracle import Failure
from solidcoder.search.fuzzing.search import Corpus, Searched, search
from solidcoder.search.harness_writer import HarnessWriter
from solidcoder.search.status import Trust

_MOST_NEW_CASES, _MOST_SLOW_CASES = 50, 2  # every program faces each of them
_LONGEST_CALL = 1_000_000  # a longer one takes too much memory to parse


@dataclass(frozen=True)
class Effort:
    seed: int = 0
    seconds: float | None = None  # to go on searching, for each program

    def __post_init__(self) -> None:
        if self.seconds is not None and not 0 < self.seconds < math.inf:
            raise InputError(f"--seconds must be a positive number, not {self.seconds}.")


USUAL_EFFORT = Effort()


class _Version:
    """All that holds only for one version of the harness."""

    def __init__(self, pool: Jobs, audited: AuditedHarness, effort: Effort) -> None:
        self.audited, self.replayer = audited, Replayer(pool, audited)
        self.corpus = Corpus(pool, audited, effort.seed, effort.seconds)
        self.searches: dict[Program, Searched] = {}
        self.failures: dict[Program, Failure] = {}


class Examiner:
    def __init__(self, context: Context, problem: Problem, effort: Effort = USUAL_EFFORT) -> None:
        self._context, self._problem, self._effort = context, problem, effort
        self._writer = HarnessWriter(context, problem)
        self.examinations: dict[Program, Finding] = {}  # true at any moment
        self._kept = {case.input: case for case in problem.kept_cases}
        self._slow_cases = 0
        self._rulings: dict[tuple[str, str, str], Ruling] = {}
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

    def answered_cases(self) -> tuple[AuditedHarness, list[Case]] | None:
        """The kept cases that the harness accepts, with its answers."""
        if not self._current:
            return None
        known = self._current.replayer.known
        return self._current.audited, [known[text] for text in self._kept if text in known]

    async def examine(self, programs: Sequence[Program]) -> None:
        """Fill `examinations`. A corrected harness starts everything again."""
        while version := await self.prepare():
            try:
                await asyncio.gather(
                    *(self._search(version, program, len(programs)) for program in programs)
                )
            finally:  # also after a stop; and in a fixed order, whichever search ended first
                for program in filter(version.failures.__contains__, programs):
                    self._keep(version.failures[program].shown)
            await asyncio.gather(*(self._conclude(version, program) for program in programs))
            if await self._harness_stands(version, programs):
                return
            self.examinations.clear()
        self.examinations = dict.fromkeys(programs, status.no_harness(self._writer.faults[0]))

    async def replay(self, program: Program, tests: Sequence[KeptCase]) -> list[Outcome]:
        if version := await self.prepare():
            return [outcome for _, outcome in await version.replayer.replay(program, tests)]
        detail = status.no_harness(self._writer.faults[0]).reason
        return [Outcome(test, Verdict.BROKEN_TEST, detail=detail) for test in tests]

    async def second_opinion(self, program: Program, outcome: Outcome) -> Outcome | None:
        """What `check` says of an output that differs from an example's, if it can say."""
        if not (version := await self.prepare()) or "check" not in version.audited.parts:
            return None
        audited = version.audited.in_language(program.language)
        return await self._context.pool.run(second_opinion, audited, program.code, outcome)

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
            self._current = _Version(self._context.pool, audited, self._effort)
        return self._current

    async def _search(self, version: _Version, program: Program, number: int) -> None:
        if program in version.searches:
            return

        def progress(so_far: Searched) -> None:
            self._record(version, program, so_far, ())
            self._context.listener(Searching(so_far.search.cases))

        searched = await search(version.corpus, program, rivals=number - 1, progress=progress)
        version.searches[program] = searched
        if searched.failure:
            version.replayer.remember(program, searched.failure)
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
        if searched.failure and searched.failure.shown.input not in self._kept:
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
        failure, trust = searched.failure, Trust.DOUBTED if self._writer.by_model else Trust.USER
        if failure and self._rulings.get(_question(failure.shown)) is Ruling.PROGRAM_WRONG:
            trust = Trust.UPHELD
        found = status.of_search(version.audited, searched, trust)
        if shown := found.counterexample:
            own = as_outcome(shown, self._kept.get(shown.input) or kept_case(shown.input))
            outcomes = [own, *(outcome for outcome in outcomes if outcome.test != own.test)]
            if failure:
                version.failures[program] = failure
        self.examinations[program] = replace(found, outcomes=tuple(outcomes))

    async def _harness_stands(self, version: _Version, programs: Sequence[Program]) -> bool:
        """Smallest first: one ruling against the harness may void all the other disputes."""
        if not (model := self._context.harness_model) or not self._writer.by_model:
            return True
        if version.audited.users_reference:  # no model overrules the user's own
            return True
        found = [(version.failures[p], p) for p in programs if p in version.failures]
        disputed = [(failure, program) for failure, program in found if not failure.by_checker]
        for failure, program in sorted(disputed, key=lambda pair: len(pair[0].case.data)):
            ruling = None
            with self._context.unless_spent():
                ruling = await self._ruling(model, failure.shown)
            if not ruling:
                break
            if ruling in (Ruling.PROGRAM_WRONG, Ruling.UNSETTLED):
                await self._conclude(version, program)
                continue
            if ruling is not Ruling.BOTH_WRONG:
                self._kept.pop(failure.shown.input, None)
            if await self._writer.correct(failure, ruling):
                return False
        return True

    async def _ruling(self, model: Model, shown: Counterexample) -> Ruling:
        if (question := _question(shown)) not in self._rulings:
            self._rulings[question] = ruling = await settle(model, self._problem, shown)
            self._context.listener(Notice(f"  dispute over {brief(shown.input)}: {ruling.value}"))
        return self._rulings[question]


def _question(shown: Counterexample) -> tuple[str, str, str]:
    return shown.input, shown.expected, shown.actual or shown.verdict
