"""Write tests and attacks, and give an opinion of an attack."""

import ast
from typing import NamedTuple

from solidcoder.agents import guesses, replies
from solidcoder.agents.asking import ask
from solidcoder.agents.extraction import blocks_in
from solidcoder.core import syntax
from solidcoder.core.problem import Attack, Example, Problem
from solidcoder.execution.judge.driving import entry
from solidcoder.models import Model

_MOST_PROPOSED, _LONGEST_OBJECTION = 20, 800


async def guess(model: Model, problem: Problem, count: int) -> list[Example]:
    """Up to `count` tests with guessed outputs, none on the input of an example."""
    reply = await ask(model, "guess_tests", problem, brief=True, count=count)
    function = problem.function
    tests = guesses.calls_in(reply, entry(function)) if function else guesses.runs_in(reply)
    return guesses.distinct(tests, known=problem.examples)[:count]


async def propose(model: Model, problem: Problem, code: str, *, is_marked: bool) -> list[str]:
    """Inputs alone, as an example's would be written. Nothing here says what is right."""
    reply = await ask(model, "propose_inputs", problem, brief=True, code=code, is_marked=is_marked)
    found = blocks_in(reply)
    if problem.function:
        lines = (line.strip() for block in found for line in block.split("\n"))
        found = [ast.unparse(call) for call in map(syntax.expression, lines) if call]
    return [*dict.fromkeys(found)][:_MOST_PROPOSED]


class Rejected(NamedTuple):
    """An attack that came to nothing."""

    code: str
    reason: str


async def attack(
    model: Model, problem: Problem, code: str, rejected: Rejected | None, *, assertions: bool
) -> str | None:
    """A script aimed at the code's weakest assumption, or None where the reply holds none."""
    reply = await ask(model, "attack", problem, code=code, rejected=rejected, assertions=assertions)
    name = entry(problem.function) if problem.function else "run"
    provided = {name, problem.function and (problem.function.owner or problem.function.name)}
    for block in reversed(blocks_in(reply)):
        body = syntax.statements(block)
        # A pasted copy of the program would be tested in place of the program.
        kept = [s for s in body if not (isinstance(s, syntax.Definition) and s.name in provided)]
        script = ast.Module(kept, [])
        if provided & syntax.names_used(script):
            if not assertions:
                return ast.unparse(_Unassert().visit(script)) + "\n"
            return block if kept == body else ast.unparse(script) + "\n"
    return None


class _Unassert(ast.NodeTransformer):
    """Keeps the calls that an assertion makes, and drops its claim."""

    def visit_Assert(self, node: ast.Assert) -> ast.Expr:
        return ast.Expr(node.test)

    def visit_Raise(self, node: ast.Raise) -> ast.Pass:
        return ast.Pass()


async def objection(model: Model, problem: Problem, attack: Attack) -> str | None:
    """The reviewer never sees the program. A reply with no verdict approves nothing."""
    reply = await ask(model, "review_attack", problem, brief=True, attack=attack)
    is_fair = replies.verdict(reply, "fair", "unfair") == "fair"
    return None if is_fair else reply[-_LONGEST_OBJECTION:].strip() or "It was not found fair."


async def imagine(model: Model, problem: Problem, code: str, attack: Attack) -> str | None:
    """The model's account of the failure, if it thinks that the attack breaks the code."""
    reply = await ask(model, "imagine_attack", problem, brief=True, code=code, attack=attack)
    return reply if replies.verdict(reply, "pass", "fail") == "fail" else None
