"""MapCoder (arXiv 2405.11403): a plan from each recalled problem, tried in order of confidence.

Checked against the abstract, and `src/promptings/MapCoder.py` in Md-Ashraful-Pramanik/MapCoder,
whose k and t are `plans` and `repairs`. Departures:
- A malformed reply does not end the run. Unmarked recollections count as one, and a plan with no
  rating gets 0.
- Every amendment is tested; the authors' loop does not test a plan's last one.
- An amendment sees the shortest failing example, not a report of them all.
"""

from solidcoder.agents import coding, recalling
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options


async def run(attempt: Attempt, options: Options) -> None:
    problem, model = attempt.problem, attempt.model
    exemplars, tutorial = await recalling.recall(model, problem, options.plans)
    rated = []
    for exemplar in exemplars:
        plan = await recalling.adapt(model, problem, exemplar, tutorial)
        rated.append((plan, await recalling.rate(model, problem, plan)))
    rated.sort(key=lambda pair: pair[1], reverse=True)

    for _, (plan, _) in zip(attempt.rounds(len(rated)), rated, strict=True):
        code = await coding.write(model, problem, f"{tutorial}\n\n{plan}".strip())
        if not (program := await attempt.test(code)):
            continue
        for _ in range(options.repairs):
            if not program.failure:
                break
            plan, code = await recalling.amend(
                model, problem, tutorial, plan, program.code, program.failure
            )
            program = await attempt.test(code) or program
        if not program.failure:
            return
