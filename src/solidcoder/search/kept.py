"""The inputs that have broken a program. Every later program faces them."""

import asyncio
import hashlib
from collections.abc import Iterable
from dataclasses import replace

from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import KeptCase
from solidcoder.core.program import Program
from solidcoder.core.results import Counterexample
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.search.engine import Hunter, Replay
from solidcoder.search.fuzzing.oracle import Failure


def kept_case(text: str) -> KeptCase:
    """Named by its content, so that runs which share a folder never disagree about a name."""
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return KeptCase(f"counterexample-{digest[:6]}", text)


def as_outcome(shown: Counterexample, test: KeptCase) -> Outcome:
    texts = (excerpt(shown.input), shown.expected, shown.actual, shown.detail)
    return Outcome(test, shown.verdict, *texts, run=shown.run, calls=shown.calls, sides=shown.sides)


class Replayer:
    """Runs single inputs under one harness, and remembers how each went."""

    def __init__(self, hunter: Hunter) -> None:
        self._hunter = hunter
        self._replays: dict[tuple[Program, str], Replay] = {}

    def remember(self, program: Program, failure: Failure) -> None:
        text = failure.shown.input
        self._replays[program, text] = failure, as_outcome(failure.shown, kept_case(text))

    async def replay(self, program: Program, tests: Iterable[KeptCase]) -> list[Replay]:
        return await asyncio.gather(*(self._replay(program, test) for test in tests))

    async def _replay(self, program: Program, test: KeptCase) -> Replay:
        if (program, test.input) not in self._replays:
            self._replays[program, test.input] = await self._hunter.replay(program, test)
        failure, outcome = self._replays[program, test.input]
        return failure, replace(outcome, test=test)
