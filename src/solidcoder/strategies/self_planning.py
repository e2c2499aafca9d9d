"""Self-planning (arXiv 2303.06689): outline the steps, then write code that follows them.

Checked against the abstract, and `SelfPlanning.py` in Md-Ashraful-Pramanik/MapCoder. That has
example outlines for each benchmark (eight for HumanEval). Here two short ones serve every problem,
and the embedded model is shown none.
"""

from solidcoder.agents import coding, planning
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options


async def run(attempt: Attempt, options: Options) -> None:
    problem, model = attempt.problem, attempt.model
    plan = await planning.outline(model, problem)
    await attempt.test(await coding.write(model, problem, plan))
