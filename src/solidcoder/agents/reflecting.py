"""Put a failure into words, and try again with those words in mind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from solidcoder.agents.asking import ask
from solidcoder.agents.extraction import answer_in
from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Problem
from solidcoder.models import Model


@dataclass(frozen=True)
class Trial:
    """A program, and how it did on the problem's own tests and on those that the model guessed."""

    code: str
    given: Sequence[Outcome]
    guessed: Sequence[Outcome]

    @property
    def outcomes(self) -> list[Outcome]:
        return [o for o in (*self.given, *self.guessed) if o.passed or o.failed]

    @property
    def passes(self) -> int:
        return sum(outcome.passed for outcome in self.outcomes)

    @property
    def passed(self) -> bool:
        return self.passes == len(self.outcomes)

    @property
    def share_passed(self) -> float:
        return 1.0 if self.passed else self.passes / len(self.outcomes)


class Lesson(NamedTuple):
    trial: Trial
    reflection: str


async def reflect(model: Model, problem: Problem, trial: Trial) -> Lesson:
    reflection = await ask(
        model, "reflect", problem, brief=True, trial=trial, failures_shown=_failures_shown(model)
    )
    return Lesson(trial, reflection)


async def retry(model: Model, problem: Problem, memory: Sequence[Lesson]) -> str | None:
    """`memory` has the oldest lesson first. None: the reply holds no program."""
    reply = await ask(model, "retry", problem, memory=memory, failures_shown=_failures_shown(model))
    return answer_in(reply, problem)


def _failures_shown(model: Model) -> int:
    """Of each kind of test."""
    return 1 if model.small else 6
