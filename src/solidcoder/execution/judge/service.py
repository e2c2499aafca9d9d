"""The judge as strategies and commands see it."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Attack, Example, Function, Harness, Problem
from solidcoder.execution.judge.attacks import judge_attack
from solidcoder.execution.judge.blocks import BlockRun, trace_blocks
from solidcoder.execution.judge.driving import calls_run
from solidcoder.execution.judge.examples import judge_example, judge_loading
from solidcoder.execution.judge.guesses import judge_guess, judge_helper
from solidcoder.execution.judge.tracing import lines_run, trace
from solidcoder.execution.sandbox.pool import Jobs

_LONGEST_TRACED = 2000


class Judge:
    def __init__(self, pool: Jobs, problem: Problem) -> None:
        self._pool, self._harness = pool, problem.harness
        self._problem = replace(problem, statement="", attacks=(), harness=None, kept_cases=())
        self._problem = replace(self._problem, secret=(), generator=None, reference=None)
        self._bare = replace(self._problem, examples=())  # less to send with each job

    def in_language(self, language: str) -> "Judge":
        return Judge(self._pool, replace(self._problem, language=language, harness=self._harness))

    async def test(self, code: str, tests: Iterable[Example | Attack]) -> list[Outcome]:
        """One outcome for each test, in order."""
        return await asyncio.gather(*(self._run(code, test) for test in tests))

    async def _run(self, code: str, test: Example | Attack) -> Outcome:
        if isinstance(test, Attack):
            return await self._pool.run(judge_attack, self._problem, code, test)
        return await self._pool.run(judge_example, self._for(test.input), code, test)

    def _for(self, given: str, run: str = "") -> Problem:
        """The problem, with a harness only where that plays the judge or `run`s the input."""
        harness = Harness(run, by_model=True) if run else self._harness
        is_needed = self._bare.rules.interactive or (self._bare.function and calls_run(given))
        return replace(self._bare, harness=harness) if is_needed else self._bare

    async def test_guesses(self, code: str, guesses: Iterable[Example]) -> list[Outcome]:
        """As `test`, for tests that a model wrote, on whose inputs a checker may fail."""
        jobs = (self._pool.run(judge_guess, self._bare, code, guess) for guess in guesses)
        return await asyncio.gather(*jobs)

    async def test_helper(
        self, helper: Function, code: str, guesses: Iterable[Example]
    ) -> list[Outcome]:
        """The guesses are calls of one function inside a program; `code` defines it."""
        jobs = (self._pool.run(judge_helper, self._bare, helper, code, guess) for guess in guesses)
        return await asyncio.gather(*jobs)

    async def own_tests(self, code: str) -> list[Outcome]:
        """Those that the subject has besides its examples."""
        return []

    async def load_failure(self, code: str) -> Outcome | None:
        """What can be told with no test: does it compile, and define the function?"""
        return await self._pool.run(judge_loading, self._problem, code)

    async def trace(self, code: str, failure: Outcome) -> str:
        """The values that the failing run computes, where its input is small enough to follow."""
        if not (given := _traceable_input(failure)):
            return ""
        return await self._pool.run(trace, self._for(given, failure.run), code, given)

    async def lines_run(self, code: str, example: Example) -> int:
        """How many different ones, where that can be told."""
        return await self._pool.run(lines_run, self._for(example.input), code, example.input)

    async def trace_blocks(self, code: str, failure: Outcome) -> BlockRun:
        """The same run by basic blocks; it has none where it cannot be followed."""
        if not (given := _traceable_input(failure)):
            return BlockRun([])
        return await self._pool.run(trace_blocks, self._for(given, failure.run), code, given)


def _traceable_input(failure: Outcome) -> str:
    test = failure.test
    return "" if isinstance(test, Attack) or len(test.input) > _LONGEST_TRACED else test.input
