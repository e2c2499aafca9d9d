"""Write a plan, try it by hand, and revise it."""

from solidcoder.agents import replies
from solidcoder.agents.asking import ask
from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Problem
from solidcoder.models import Model


async def draft(
    model: Model, problem: Problem, *, edge_cases_first: bool, setback: Outcome | None = None
) -> str:
    """`setback` is how the best program so far fails."""
    return await ask(
        model, "plan", problem, brief=True, edge_cases_first=edge_cases_first, failure=setback
    )


async def outline(model: Model, problem: Problem) -> str:
    """A few short steps, with no related problem and no details."""
    return await ask(model, "outline", problem, brief=True)


async def simulate(model: Model, problem: Problem, plan: str) -> str | None:
    """The critique, if it asks for a change."""
    critique = await ask(model, "simulate_plan", problem, brief=True, plan=plan)
    return critique if replies.verdict(critique, "keep", "revise") == "revise" else None


async def refine(model: Model, problem: Problem, plan: str, critique: str) -> str:
    return (
        await ask(model, "refine_plan", problem, brief=True, plan=plan, critique=critique) or plan
    )
