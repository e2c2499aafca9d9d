"""Split a program into functions, then test and mend them one at a time."""

from solidcoder.agents import guesses, hierarchy, pieces
from solidcoder.agents.asking import ask
from solidcoder.agents.extraction import program_in
from solidcoder.core import syntax
from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Example, Function, Problem
from solidcoder.models import Model

_MOST_TESTS = 3


async def decompose(model: Model, problem: Problem, code: str) -> str | None:
    """The same program as a tree of functions, or None where the reply holds none that parses."""
    tree = program_in(await ask(model, "decompose", problem, code=code), problem.function)
    return tree if tree and syntax.parse(tree) else None


async def derive_tests(model: Model, problem: Problem, code: str, name: str) -> list[Example]:
    """What one helper must return, by the model's guess, for the examples to come out right."""
    reply = await ask(
        model, "derive_tests", problem, brief=True, code=code, name=name, count=_MOST_TESTS
    )
    return guesses.distinct(guesses.calls_in(reply, name))[:_MOST_TESTS]


async def mend_helper(
    model: Model, problem: Problem, code: str, helper: Function, failure: Outcome
) -> str | None:
    """The program with that helper replaced, or None where the reply does not define it."""
    name = helper.name
    reply = await ask(model, "mend", problem, code=code, name=name, failure=failure, attack=None)
    return hierarchy.with_helper_of(program_in(reply, helper) or "", name, code)


async def mend_root(model: Model, problem: Problem, code: str, failure: Outcome) -> str | None:
    """The mended program, with any helper that it needs and the reply leaves out."""
    reply = await ask(model, "mend", problem, code=code, name=None, failure=failure, attack=None)
    mended = program_in(reply, problem.function)
    return mended and pieces.with_helpers(mended, [code])
