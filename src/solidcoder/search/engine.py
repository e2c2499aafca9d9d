"""How one kind of subject is run. This engine is for programs that stand alone."""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import KeptCase, Problem
from solidcoder.core.program import Program
from solidcoder.execution.judge import checker
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.judge.service import Judge
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.search.fuzzing import excusing, replaying, waves
from solidcoder.search.fuzzing.audit import Audit, audit
from solidcoder.search.fuzzing.audited import AuditedHarness, Case
from solidcoder.search.fuzzing.corpus import Corpus
from solidcoder.search.fuzzing.oracle import Failure
from solidcoder.search.fuzzing.search import Hunt, Searched

Replay = tuple[Failure | None, Outcome]
_MOST_FOLLOWED = 10  # searches; each holds the hashes of all its cases


@dataclass(frozen=True)
class Effort:
    seed: int = 0
    seconds: float | None = None  # to go on searching, for each program
    causes: int = 1  # of failures, to report for each

    def __post_init__(self) -> None:
        if self.seconds is not None and not 0 < self.seconds < math.inf:
            raise InputError(f"--seconds must be a positive number, not {self.seconds}.")


USUAL_EFFORT = Effort()


class Hunter(Protocol):
    """Holds programs against one audited harness."""

    async def search(
        self, program: Program, rivals: int, progress: Callable[[Searched], None]
    ) -> Searched: ...

    async def follow(self, program: Program, so_far: Searched, inputs: Sequence[str]) -> Searched:
        """Go on with a search, from inputs that `valid` must vouch for."""

    async def hottest(self, program: Program, ladder: int | None) -> dict[int, float]:
        """The share of its time that some lines take, where it is slow."""

    async def replay(self, program: Program, test: KeptCase) -> Replay: ...

    def pytest_file(self, kept: Sequence[KeptCase]) -> str | None: ...


class Engine:
    stand_in: str | None = None  # for a harness, where the engine has cases of its own
    users_code = ""  # that an answer is fitted into, where the subject has some

    def __init__(self, pool: Jobs, problem: Problem) -> None:
        self.pool, self.judge = pool, Judge(pool, problem)
        self.reached: set[int] = set()  # lines, by any search, where the engine keeps count
        self.problem = replace(problem, secret=(), attacks=(), harness=None, kept_cases=())

    def shown_to_write(self, own: str) -> str:
        """What a model that writes the answer has seen of the user's code."""
        return own

    def shown_to_repair(self, code: str) -> str:
        return code

    async def check(self) -> list[str]:
        """Raises InputError for what could not be run. Returns notes."""
        await self.pool.run(checker.prepare, self.problem.rules.checker)
        await self.pool.run(checker.prepare, self.problem.rules.interactor, "interactor")
        return []

    async def audit(self, source: str, *, by_model: bool) -> Audit:
        return await self.pool.run(audit, self.problem, source)

    def hunter(self, audited: AuditedHarness, effort: Effort) -> Hunter:
        return _Hunter(self.pool, audited, effort)

    async def second_opinion(
        self, audited: AuditedHarness, code: str, outcome: Outcome
    ) -> Outcome | None:
        return await self.pool.run(excusing.second_opinion, audited, code, outcome)


class _Hunter:
    def __init__(self, pool: Jobs, audited: AuditedHarness, effort: Effort) -> None:
        self._pool, self._audited = pool, audited
        self._corpus = Corpus(pool, audited, effort.seed, effort.seconds)
        self._hunts: dict[Program, Hunt] = {}
        self._cases: dict[str, asyncio.Future[Case | str]] = {}

    async def search(
        self, program: Program, rivals: int, progress: Callable[[Searched], None]
    ) -> Searched:
        hunt = Hunt(self._corpus, program)
        found = await hunt.search(rivals, progress)
        if not found.failure and len(self._hunts) < _MOST_FOLLOWED:
            self._hunts[program] = hunt
        return found

    async def follow(self, program: Program, so_far: Searched, inputs: Sequence[str]) -> Searched:
        return await hunt.follow(inputs) if (hunt := self._hunts.get(program)) else so_far

    async def hottest(self, program: Program, ladder: int | None) -> dict[int, float]:
        return await hunt.hottest(ladder) if (hunt := self._hunts.get(program)) else {}

    async def replay(self, program: Program, test: KeptCase) -> Replay:
        if test.input not in self._cases:
            drawing = self._pool.run(waves.draw_kept, self._audited, test)
            self._cases[test.input] = asyncio.ensure_future(drawing)
        if isinstance(case := await self._cases[test.input], str):
            return None, Outcome(test, Verdict.BROKEN_TEST, excerpt(test.input), detail=case)
        audited = self._audited.in_language(program.language)
        judgement, outcome = await self._pool.run(replaying.replay, audited, program.code, case)
        return judgement if isinstance(judgement, Failure) else None, outcome

    def pytest_file(self, kept: Sequence[KeptCase]) -> str | None:
        return None
