"""Plan from related problems that the model recalls, and amend a plan along with its code."""

import re
from typing import NamedTuple

from solidcoder.agents.asking import ask
from solidcoder.agents.extraction import answer_in
from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Attack, Problem
from solidcoder.models import Model

# Models leave tags unclosed, so any tag ends a section.
_SECTION = re.compile(
    r"<(exemplar|algorithm)>(.*?)(?=</?(?:exemplar|algorithm)>|\Z)", re.DOTALL | re.IGNORECASE
)
_CONFIDENCE = re.compile(
    r"confidence(?:\W+(?:score|level|is|of))*\W{0,12}(\d{1,3})\b|^\W{0,6}(\d{1,3})\W{0,6}$",
    re.IGNORECASE | re.MULTILINE,
)


class Recollection(NamedTuple):
    exemplars: list[str]  # each a related problem with its solution and plan
    tutorial: str  # on the algorithm


class Amendment(NamedTuple):
    plan: str
    code: str | None


async def recall(model: Model, problem: Problem, count: int) -> Recollection:
    """From 1 to `count` exemplars. A reply that marks none is taken whole, as one."""
    reply = await ask(model, "recall", problem, brief=True, count=count)
    sections = [(tag.lower(), text.strip()) for tag, text in _SECTION.findall(reply)]
    exemplars = [text for tag, text in sections if tag == "exemplar" and text]
    return Recollection(exemplars[:count] or [reply], dict(sections).get("algorithm", ""))


async def adapt(model: Model, problem: Problem, exemplar: str, tutorial: str) -> str:
    """A plan for the problem, modelled on the exemplar's."""
    return await ask(model, "adapt_plan", problem, brief=True, exemplar=exemplar, tutorial=tutorial)


async def rate(model: Model, problem: Problem, plan: str) -> int:
    """The model's confidence in the plan, from 0 to 100; 0 where the reply gives none."""
    stated = _CONFIDENCE.findall(await ask(model, "rate_plan", problem, brief=True, plan=plan))
    return min(int("".join(stated[-1])), 100) if stated else 0


async def amend(
    model: Model, problem: Problem, tutorial: str, plan: str, code: str, failure: Outcome
) -> Amendment:
    """The plan stays as it was where the reply has only code."""
    reply = await ask(
        model,
        "amend",
        problem,
        tutorial=tutorial,
        plan=plan,
        code=code,
        failure=failure,
        attack=failure.test if isinstance(failure.test, Attack) else None,
    )
    prose = re.sub(r"```.*?(?:```|\Z)", "", reply, flags=re.DOTALL).strip()
    return Amendment(prose or plan, answer_in(reply, problem))
