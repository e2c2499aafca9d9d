"""Mend a program. Each function returns None where the reply holds none."""

from collections.abc import Sequence
from typing import NamedTuple

from solidcoder.agents.asking import ask
from solidcoder.agents.extraction import answer_in
from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Attack, Example, Problem
from solidcoder.core.results import Slowness
from solidcoder.models import Model


async def debug(
    model: Model, problem: Problem, plan: str, code: str, failure: Outcome
) -> str | None:
    """Trace the failing input step by step, then repair."""
    attack = failure.test if isinstance(failure.test, Attack) else None
    reply = await ask(model, "debug", problem, plan=plan, code=code, failure=failure, attack=attack)
    return answer_in(reply, problem)


async def fix(
    model: Model, problem: Problem, code: str, attack: Attack, happened: Outcome | str
) -> str | None:
    """`happened` is the attack's real outcome, or the model's own account of an imagined one."""
    failure, account = (None, happened) if isinstance(happened, str) else (happened, None)
    reply = await ask(
        model, "fix", problem, code=code, attack=attack, failure=failure, account=account
    )
    return answer_in(reply, problem)


class Undone(NamedTuple):
    """An earlier fix, and the test that it broke."""

    diff: str
    broken: Outcome


async def repair(
    model: Model,
    problem: Problem,
    code: str,
    failure: Outcome,
    values: str,
    further: Sequence[Outcome],
    slow: Slowness | None,
    undone: Undone | None,
    *,
    is_users: bool,
) -> str | None:
    """From the real values of the failing run, in place of an imagined trace."""
    reply = await ask(
        model,
        "repair_code",
        problem,
        code=code,
        failure=failure,
        attack=failure.test if isinstance(failure.test, Attack) else None,
        doubted=not isinstance(failure.test, Example),
        values=values,
        further=further,
        slow=slow,
        undone=undone,
        is_users=is_users,
    )
    return answer_in(reply, problem)


async def speed_up(
    model: Model, problem: Problem, code: str, slow: Slowness, hottest: str, *, is_users: bool
) -> str | None:
    facts = {"slow": slow, "hottest": hottest, "is_users": is_users}
    return answer_in(
        await ask(model, "speed_up", problem, code=code, brief=False, **facts), problem
    )
