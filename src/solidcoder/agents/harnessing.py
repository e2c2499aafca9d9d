"""Write and repair a harness, and rule on what it finds. No prompt here shows a program."""

import re
from dataclasses import dataclass, replace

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


@dataclass(frozen=True)
class Grounds:
    contradicts: str = ""
    likelihood: int | None = None


async def choose(
    model: Model, problem: Problem, given: str, first: str, second: str, nearby: str
) -> tuple[str | None, Grounds]:
    """Which output is right: "first", "second", "both" or "neither"; or the input is "invalid"."""
    facts = {"given": given, "first": first, "second": second, "nearby": nearby}
    reply = await ask(model, "settle_dispute", _unsolved(problem), brief=True, **facts)
    verdict = replies.verdict(reply, "first", "second", "both", "neither", "invalid")
    return verdict, _grounds(reply, problem)


async def review(
    model: Model, problem: Problem, case: Counterexample, nearby: str
) -> tuple[str | None, Grounds]:
    """Is the complaint "fair", "unfair" or "open"? Or the input is "invalid"."""
    facts = {"case": case, "nearby": nearby}
    reply = await ask(model, "weigh_case", _unsolved(problem), brief=True, **facts)
    return replies.verdict(reply, "fair", "unfair", "open", "invalid"), _grounds(reply, problem)


def _grounds(reply: str, problem: Problem) -> Grounds:
    quotes = [q.strip(' *`"') for q in re.findall(r"(?m)^\W*CONTRADICTS\W*:(.*)", reply)]
    real = [q for q in quotes if is_quoted(q, problem.statement)]
    numbers = re.findall(r"LIKELIHOOD\W{0,8}(10|\d)\b", reply)
    return Grounds(real[-1][:500] if real else "", int(numbers[-1]) if numbers else None)


def is_quoted(quote: str, text: str) -> bool:
    """A model's quotation counts only if the text has those words."""
    wanted, words = (" ".join(re.findall(r"[^\W_]+", each.lower())) for each in (quote, text))
    return len(wanted) > 8 and wanted in words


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


_PARTS = {"EDGE_CASES", "valid", "reference", "check", "largest", "run", "interact"}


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
