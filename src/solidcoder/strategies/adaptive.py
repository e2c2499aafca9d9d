"""Adaptive: one harness buys thousands of tests, and tokens are spent only on what they break."""

from solidcoder.agents import coding, debugging
from solidcoder.agents.revisions import fitted
from solidcoder.diffs import diff
from solidcoder.investigation.candidate import Candidate
from solidcoder.investigation.together import side_by_side
from solidcoder.program import Status
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.codesim import simulated_plan
from solidcoder.strategies.options import Options


async def run(attempt: Attempt, options: Options) -> None:
    for number in attempt.rounds(options.plans):
        program = await (_draft(attempt) if number == 1 else _planned(attempt))
        if program:
            await attempt.examine()
            await _repair(attempt, options, program)
        # A doubt that repairs did not lift is as likely the test's fault: not worth a new plan.
        if (best := attempt.best) and best.status()[0] is not Status.FAILED and not best.denial:
            return


async def _draft(attempt: Attempt) -> Candidate | None:
    async def program() -> Candidate | None:
        return await attempt.test(
            attempt.start or await coding.write(attempt.model, attempt.problem)
        )

    if attempt.model.small:  # the calls would share the cores; the harness can wait for a contender
        return await program()
    return (await side_by_side(program(), attempt.investigator.keeper.obtain()))[0]


async def _planned(attempt: Attempt) -> Candidate | None:
    setback = attempt.best.failure if attempt.best else None
    plan = await simulated_plan(attempt, edge_cases_first=True, setback=setback)
    code = await coding.write(attempt.model, attempt.problem, plan)
    return await attempt.test(fitted(code, attempt.problem.function, attempt.start or ""))


async def _repair(attempt: Attempt, options: Options, program: Candidate) -> None:
    undone, is_users = None, bool(attempt.start)
    for _ in range(options.repairs):
        if not (failure := program.failure):
            return
        values = await attempt.judge.trace(program.code, failure)
        code = await debugging.repair(
            attempt.model, attempt.problem, program.code, failure, values, undone, is_users=is_users
        )
        is_stuck = attempt.has_seen(code)
        passed_before = [outcome.test for outcome in program.tests if outcome.passed]
        fixed = await attempt.test(code)
        if is_stuck:
            return
        if not fixed:
            continue
        await attempt.examine()
        if broken := [o for o in fixed.tests if o.failed and o.test in passed_before]:
            attempt.note(f"  {fixed.name} breaks {broken[0].test.name}, so that fix is undone")
            undone = debugging.Undone(diff(program.code, fixed.code), broken[0])
        else:
            program, undone = fixed, None
