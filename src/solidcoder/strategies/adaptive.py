"""Adaptive: one harness buys thousands of tests, and tokens are spent only on what they break."""

from solidcoder.agents import coding, debugging
from solidcoder.agents.revisions import readings
from solidcoder.core import syntax
from solidcoder.core.diffs import diff
from solidcoder.core.outcomes import Outcome
from solidcoder.core.results import Status
from solidcoder.search import status
from solidcoder.search.candidate import Candidate
from solidcoder.search.together import side_by_side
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
        best = attempt.best
        if not best or best.denial or not best.passes_examples:
            continue
        if status.of_candidate(best).status is not Status.FAILED:
            return


async def _draft(attempt: Attempt) -> Candidate | None:
    async def program() -> Candidate | None:
        codes = [attempt.start] if attempt.start else await _written(attempt)
        return await attempt.test(next(iter(codes), None))

    if attempt.model.small:  # the calls would share the cores; the harness can wait for a contender
        return await program()
    return (await side_by_side(program(), attempt.examiner.prepare()))[0]


async def _planned(attempt: Attempt) -> Candidate | None:
    setback = attempt.best.failure if attempt.best else None
    plan = await simulated_plan(attempt, edge_cases_first=True, setback=setback)
    return await _first_to_hold(attempt, await _written(attempt, plan))


async def _written(attempt: Attempt, plan: str = "") -> list[str]:
    problem, own = attempt.problem, _users_code(attempt)
    shown = attempt.engine.shown_to_write(own)
    return readings(await coding.write(attempt.model, problem, plan), problem.function, own, shown)


async def _repaired(
    attempt: Attempt, code: str, failure: Outcome, undone: debugging.Undone | None
) -> list[str]:
    problem, function, own = attempt.problem, attempt.problem.function, _users_code(attempt)
    part = attempt.engine.shown_to_repair
    values = await attempt.judge.trace(code, failure)
    revised = await debugging.repair(
        attempt.model, problem, part(code), failure, values, undone, is_users=bool(own)
    )
    base = code if own and syntax.parse(code) else own  # a reply that is not Python was not fitted
    return readings(revised, function, base, part(base))


def _users_code(attempt: Attempt) -> str:
    return attempt.start or attempt.engine.users_code


async def _first_to_hold(attempt: Attempt, codes: list[str]) -> Candidate | None:
    """Of a reply's readings. So the user's code is removed only where keeping it fails a test."""
    if len(codes) < 2:
        return await attempt.test(next(iter(codes), None))
    attempt.note("The reply may have left some of your code out, so it is first tried with it.")
    for code in codes:
        if not attempt.has_seen(code):
            await attempt.test(code)
            await attempt.examine()
        if not (candidate := attempt.enter(code)).failure:
            return candidate
    return attempt.enter(codes[0])


async def _repair(attempt: Attempt, options: Options, program: Candidate) -> None:
    undone = None
    for _ in range(options.repairs):
        if not (failure := program.failure):
            return
        codes = await _repaired(attempt, program.code, failure, undone)
        seen = [code for code in codes if attempt.has_seen(code)]
        passed_before = [outcome.test for outcome in program.tests if outcome.passed]
        if not (fixed := await _first_to_hold(attempt, codes)):
            continue
        if fixed.code in seen:
            return
        await attempt.examine()
        if broken := [o for o in fixed.tests if o.failed and o.test in passed_before]:
            attempt.note(f"  {fixed.name} breaks {broken[0].test.name}, so that fix is undone")
            undone = debugging.Undone(diff(program.code, fixed.code), broken[0])
        else:
            program, undone = fixed, None
