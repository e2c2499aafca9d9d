"""The programs for one problem, and the tests that each has faced."""

import asyncio
import functools
from collections.abc import Sequence

from solidcoder.core.events import Entered, Examined, Tested
from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Attack, Example, Problem, Test
from solidcoder.core.program import Program
from solidcoder.execution.judge.service import Judge
from solidcoder.search.candidate import Candidate
from solidcoder.search.context import Context
from solidcoder.search.engine import USUAL_EFFORT, Effort
from solidcoder.search.examiner import Examiner


class Candidates:
    def __init__(self, context: Context, problem: Problem, effort: Effort = USUAL_EFFORT) -> None:
        self.context, self.problem = context, problem
        self.examiner = Examiner(context, problem, effort)
        self.engine, self.judge = self.examiner.engine, self.examiner.engine.judge
        self.suite = list(problem.attacks)  # what every candidate must pass, after the examples
        self._listener = context.listener
        self._candidates: dict[Program, Candidate] = {}

    @property
    def best(self) -> Candidate | None:
        return max(self._candidates.values(), key=Candidate.rank, default=None)

    @property
    def contenders(self) -> list[Candidate]:
        return [candidate for candidate in self._candidates.values() if candidate.passes_examples]

    @property
    def hopefuls(self) -> list[Candidate]:
        """The contenders, and those that a harness's `check` may yet make contenders."""
        return [c for c in self._candidates.values() if c.passes_examples or c.differences]

    def enter(self, code: str, name: str | None = None, language: str | None = None) -> Candidate:
        """The candidate with this code, which is new unless the code has been seen."""
        program = Program(code, language or self.problem.language)
        if program not in self._candidates:
            number = len(self._candidates) + 1
            name = name or f"program {number}"
            self._candidates[program] = Candidate(
                number, name, code, program.language, may_differ=self.problem.rules.wants_checker
            )
            self._listener(Entered(name, code))
        return self._candidates[program]

    async def try_out(self, candidate: Candidate) -> None:
        """Run the examples and the suite on it."""
        first_time = not candidate.judged and not candidate.outcomes
        unseen = first_time and not self.problem.examples
        if unseen and (failure := await self._judge_of(candidate).load_failure(candidate.code)):
            self._record(candidate, [failure])
        await self.face(candidate, [*self.problem.examples, *self.suite])
        if first_time and (outcomes := await self.judge.own_tests(candidate.code)):
            self._record(candidate, outcomes)
        candidate.judged = True

    async def face(self, candidate: Candidate, tests: Sequence[Example | Attack]) -> None:
        if unfaced := [test for test in tests if not candidate.outcome_of(test)]:
            outcomes = await self._judge_of(candidate).test(candidate.code, unfaced)
            candidate.outcomes += outcomes
            if self.problem.harness:  # otherwise, to ask would take a model's call
                await self._excuse(candidate)
            self._report(candidate, unfaced)

    async def examine(self) -> None:
        """Hold every contender against the harness, so that their ranks compare."""
        for candidate in self.hopefuls:
            if judged := await self._excuse(candidate):
                self._report(candidate, judged)
        if not (contenders := self.contenders):
            return
        try:
            await self.examiner.examine([candidate.program for candidate in contenders])
        finally:  # what was found before a stop still counts
            for candidate in contenders:
                before = candidate.examination
                candidate.examination = now = self.examiner.examinations.get(candidate.program)
                if now and (not before or before.reason != now.reason):
                    self._listener(Examined(candidate.name, now))

    async def _excuse(self, candidate: Candidate) -> list[Test]:
        """Let `check` judge the outputs that differ from examples. Returns those that it did."""
        ask = functools.partial(self.examiner.second_opinion, candidate.program)
        opinions = [*filter(None, await asyncio.gather(*map(ask, candidate.differences)))]
        for opinion in opinions:
            candidate.take(opinion)
        return [opinion.test for opinion in opinions]

    def _report(self, candidate: Candidate, tests: Sequence[Test]) -> None:
        outcomes = {outcome.test: outcome for outcome in candidate.outcomes}
        self._listener(Tested(candidate.name, tuple(outcomes[test] for test in tests)))

    def _judge_of(self, candidate: Candidate) -> Judge:
        return self.judge.in_language(candidate.language)

    def _record(self, candidate: Candidate, outcomes: list[Outcome]) -> None:
        candidate.outcomes += outcomes
        self._listener(Tested(candidate.name, tuple(outcomes)))
