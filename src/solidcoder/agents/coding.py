"""Write a program. Each function returns None where the reply holds none."""

import re

from solidcoder.agents import replies
from solidcoder.agents.asking import ask
from solidcoder.agents.extraction import answer_in
from solidcoder.core.problem import Example, Problem
from solidcoder.models import Model

_ANSWER_HEADING = re.compile(r"^(?:##+ *\**|\*\*)answer\b", re.IGNORECASE | re.MULTILINE)


async def write(model: Model, problem: Problem, plan: str = "") -> str | None:
    return answer_in(await ask(model, "write_code", problem, plan=plan), problem)


async def reason(model: Model, problem: Problem) -> str | None:
    """Think step by step, then write, in one reply."""
    return answer_in(await ask(model, "reason", problem), problem)


async def by_analogy(model: Model, problem: Problem) -> str | None:
    """Teach the algorithm, solve related problems, then write, in one reply."""
    reply = await ask(model, "analogy", problem)
    answer = _ANSWER_HEADING.split(reply)[-1]  # the related problems have programs too
    return answer_in(answer, problem) or answer_in(reply, problem)


async def trace(model: Model, problem: Problem, code: str, example: Example | None) -> str | None:
    """Follow the code through an example by hand; a fixed program if that shows a fault."""
    reply = await ask(model, "trace_code", problem, code=code, example=example)
    if replies.verdict(reply, "keep", "revise") != "revise":
        return None  # a trace quotes code, which must not be taken for a fix
    return answer_in(reply, problem)
