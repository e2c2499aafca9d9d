"""Write and repair a harness, and rule on what it finds. No prompt here shows a program."""

from dataclasses import replace

from solidcoder.agents import replies
from solidcoder.agents.asking import ask
from solidcoder.agents.extraction import blocks_in
from solidcoder.core import stubs, syntax
from solidcoder.core.problem import Problem
from solidcoder.core.results import Counterexample
from solidcoder.models import Model


async def write(model: Model, problem: Problem) -> str | None:
    return _harness_in(await ask(model, "write_harness", _unsolved(problem)))


async def repair(model: Model, problem: Problem, source: str, faults: list[str]) -> str | None:
    reply = await ask(model, "repair_harness", _unsolved(problem), source=source, faults=faults)
    return _harness_in(reply)


async def choose(model: Model, problem: Problem, given: str, first: str, second: str) -> str | None:
    """Which output is right: "first", "second", "both" or "neither"; or the input is "invalid"."""
    outputs = {"given": given, "first": first, "second": second}
    reply = await ask(model, "settle_dispute", _unsolved(problem), brief=True, **outputs)
    return replies.verdict(reply, "first", "second", "both", "neither", "invalid")


async def review(model: Model, problem: Problem, case: Counterexample) -> str | None:
    """Is the complaint "fair" or "unfair"? Or the input is "invalid"."""
    reply = await ask(model, "weigh_case", _unsolved(problem), brief=True, case=case)
    return replies.verdict(reply, "fair", "unfair", "invalid")


def _harness_in(reply: str) -> str | None:
    """The last block with a generator, after the blocks that hold the parts which it lacks."""
    blocks = blocks_in(reply)
    whole = [block for block in blocks if "def generate" in block]
    if not whole:
        return None
    others = [block for block in blocks if block not in whole]
    defined = _defined(whole[-1])
    parts = [block for block in others if _defined(block) & _PARTS - defined]
    return "\n\n".join([*parts, whole[-1]])


_PARTS = {"EDGE_CASES", "valid", "reference", "check", "largest", "run"}


def _defined(code: str) -> set[str]:
    return set().union(*map(syntax.names_bound, syntax.statements(code)))


def _unsolved(problem: Problem) -> Problem:
    """A stub may be the very file that is being verified, and a harness must not copy its bugs."""
    if not (function := problem.function):
        return problem
    statement, stub = problem.statement, function.stub
    bodies = map(stubs.written_body, stubs.methods(function) or [function])
    for body in sorted(filter(None, bodies), key=len, reverse=True):
        blank = body[: len(body) - len(body.lstrip())] + "..."
        statement, stub = statement.replace(body, blank), stub.replace(body, blank)
    return replace(problem, statement=statement, function=replace(function, stub=stub))
