"""Step through a failing run as with a debugger: judge its blocks, then mend the wrong ones."""

from solidcoder.agents.asking import ask
from solidcoder.agents.extraction import program_in
from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Problem
from solidcoder.execution.judge.blocks import BlockRun
from solidcoder.models import Model


async def judge(model: Model, problem: Problem, code: str, failure: Outcome, run: BlockRun) -> str:
    """A verdict on each block, with its reason. Only the model reads them, so any form will do."""
    return await ask(
        model, "judge_blocks", problem, brief=True, code=code, failure=failure, attack=None, run=run
    )


async def regenerate(
    model: Model, problem: Problem, code: str, failure: Outcome, run: BlockRun, verdicts: str
) -> str | None:
    """None: the reply holds no program."""
    evidence = {"failure": failure, "attack": None, "run": run, "verdicts": verdicts}
    reply = await ask(model, "regenerate", problem, brief=False, code=code, **evidence)
    return program_in(reply, problem.function)
