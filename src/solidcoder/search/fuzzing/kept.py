"""The inputs that have broken a program. Every later program faces them."""

import asyncio
import hashlib
from collections.abc import Iterable
from dataclasses import replace

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import KeptCase
from solidcoder.core.program import Program
from solidcoder.core.results import Counterexample
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.search.fuzzing import replaying, waves
from solidcoder.search.fuzzing.audited import AuditedHarness, Case
from solidcoder.search.fuzzing.oracle import Failure

Replay = tuple[Failure | None, Outcome]


def kept_case(text: str) -> KeptCase:
    """Named by its content, so that runs which share a folder never disagree about a name."""
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return KeptCase(f"counterexample-{digest[:6]}", text)


def as_outcome(shown: Counterexample, test: KeptCase) -> Outcome:
    texts = (excerpt(shown.input), shown.expected, shown.actual, shown.detail)
    return Outcome(test, shown.verdict, *texts, run=shown.run)


class Replayer:
    """Runs single inputs under one harness, and remembers how each went."""

    def __init__(self, pool: Jobs, audited: AuditedHarness) -> None:
        self._pool, self._audited = pool, audited
        self._cases: dict[str, asyncio.Future[Case | str]] = {}
        self.known: dict[str, Case] = {}  # by input
        self._replays: dict[tuple[Program, str], Replay] = {}

    def remember(self, program: Program, failure: Failure) -> None:
        text = failure.shown.input
        self.known[text] = failure.case
        self._replays[program, text] = failure, as_outcome(failure.shown, kept_case(text))

    async def replay(self, program: Program, tests: Iterable[KeptCase]) -> list[Replay]:
        return await asyncio.gather(*(self._replay(program, test) for test in tests))

    async def _replay(self, program: Program, test: KeptCase) -> Replay:
        if (program, test.input) not in self._replays:
            self._replays[program, test.input] = await self._run(program, test)
        failure, outcome = self._replays[program, test.input]
        return failure, replace(outcome, test=test)

    async def _run(self, program: Program, test: KeptCase) -> Replay:
        if test.input not in self._cases:
            drawing = self._pool.run(waves.draw_kept, self._audited, test)
            self._cases[test.input] = asyncio.ensure_future(drawing)
        if isinstance(case := await self._cases[test.input], str):
            return None, Outcome(test, Verdict.BROKEN_TEST, excerpt(test.input), detail=case)
        self.known[test.input] = case
        audited = self._audited.in_language(program.language)
        judgement, outcome = await self._pool.run(replaying.replay, audited, program.code, case)
        return judgement if isinstance(judgement, Failure) else None, outcome
