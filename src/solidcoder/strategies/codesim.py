"""CodeSIM (arXiv 2502.05664): try the plan by hand, then debug by tracing."""

from solidcoder.agents import coding, debugging, planning
from solidcoder.core.outcomes import Outcome
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options


async def run(attempt: Attempt, options: Options) -> None:
    problem, model = attempt.problem, attempt.model
    for _ in attempt.rounds(options.plans):
        plan = await simulated_plan(attempt)
        program = await attempt.test(await coding.write(model, problem, plan))
        if program is None:
            continue
        for _ in range(options.repairs):
            if not program.failure:
                break
            code = await debugging.debug(model, problem, plan, program.code, program.failure)
            program = await attempt.test(code) or program
        if not program.failure:
            return


async def simulated_plan(
    attempt: Attempt, *, edge_cases_first: bool = False, setback: Outcome | None = None
) -> str:
    problem, model = attempt.problem, attempt.model
    plan = await planning.draft(model, problem, edge_cases_first=edge_cases_first, setback=setback)
    if critique := await planning.simulate(model, problem, plan):
        plan = await planning.refine(model, problem, plan, critique)
    return plan
