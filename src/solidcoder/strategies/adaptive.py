"""Adaptive: one harness buys thousands of tests, and tokens are spent only on what they break.

SolidCoder, by contrast, pays two calls for each single test. The call for inputs is the only one
that both sees the code and adds tests, so it gives no outputs: the harness judges them.
"""

from solidcoder.agents import coding, debugging, testing
from solidcoder.agents.revisions import readings
from solidcoder.core import syntax
from solidcoder.core.diffs import diff
from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Attack
from solidcoder.core.results import Search, Status
from solidcoder.search import status
from solidcoder.search.candidate import Candidate
from solidcoder.search.fuzzing import coverage
from solidcoder.search.fuzzing.replaying import kind_of
from solidcoder.search.together import side_by_side
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.codesim import simulated_plan
from solidcoder.strategies.options import Options

_REPAIRS_FOR_SPEED, _FEW_CASES, _MOST_FURTHER, _LONGEST_FURTHER = 2, 30, 2, 400


async def run(attempt: Attempt, options: Options) -> None:
    has_aimed = False
    for number in attempt.rounds(options.plans):
        program = await (_draft(attempt) if number == 1 else _planned(attempt))
        if program:
            await attempt.examine()
            await _repair(attempt, options.repairs, program)
        if options.repairs and not attempt.model.small:
            await _speed_up(attempt, options)
            has_aimed = has_aimed or await _aim(attempt, options)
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
    attempt: Attempt, program: Candidate, failure: Outcome, undone: debugging.Undone | None
) -> list[str]:
    shown, is_users = attempt.engine.shown_to_repair(program.code), bool(_users_code(attempt))
    evidence = failure, await attempt.judge.trace(program.code, failure), _further(program, failure)
    slow = program.examination.slow if program.examination else None
    revised = await debugging.repair(
        attempt.model, attempt.problem, shown, *evidence, slow, undone, is_users=is_users
    )
    return _readings(attempt, revised, program.code)


def _further(program: Candidate, first: Outcome) -> list[Outcome]:
    """The smallest failure of each other kind."""
    failed = [*program.tests, *(program.examination.further if program.examination else ())]
    smallest = {kind_of(first): first}
    for each in sorted(failed, key=lambda each: len(each.input)):
        is_plain = not isinstance(each.test, Attack) and 0 < len(each.input) <= _LONGEST_FURTHER
        if each.failed and is_plain and each.input != first.input:
            smallest.setdefault(kind_of(each), each)
    return [*smallest.values()][1 : 1 + _MOST_FURTHER]


def _readings(attempt: Attempt, revised: str | None, code: str) -> list[str]:
    own = _users_code(attempt)
    base = code if own and syntax.parse(code) else own  # a reply that is not Python was not fitted
    return readings(revised, attempt.problem.function, base, attempt.engine.shown_to_repair(base))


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


async def _repair(attempt: Attempt, repairs: int, program: Candidate) -> Candidate:
    undone = None
    for _ in range(repairs):
        if not (failure := program.failure):
            break
        codes = await _repaired(attempt, program, failure, undone)
        seen = [code for code in codes if attempt.has_seen(code)]
        passed_before = [outcome.test for outcome in program.tests if outcome.passed]
        if not (fixed := await _first_to_hold(attempt, codes)):
            continue
        if fixed.code in seen:
            break
        await attempt.examine()
        if broken := [o for o in fixed.tests if o.failed and o.test in passed_before]:
            attempt.note(f"  {fixed.name} breaks {broken[0].test.name}, so that fix is undone")
            undone = debugging.Undone(diff(program.code, fixed.code), broken[0])
        else:
            program, undone = fixed, None
    return program


async def _speed_up(attempt: Attempt, options: Options) -> None:
    if not (slow := attempt.best) or slow.failure or not slow.examination:
        return
    if not (slowness := slow.examination.slow):
        return
    shares, lines = await attempt.examiner.hottest(slow.program), ["", *slow.code.split("\n")]
    hottest = (f"{s:.0%}: {lines[n].strip()}" for n, s in shares.items() if 0 < n < len(lines))
    shown, is_users = attempt.engine.shown_to_repair(slow.code), bool(_users_code(attempt))
    revised = await debugging.speed_up(
        attempt.model, attempt.problem, shown, slowness, "\n".join(hottest), is_users=is_users
    )
    fast = revised and await _first_to_hold(attempt, _readings(attempt, revised, slow.code))
    if not fast or fast is slow:
        return
    await attempt.examine()
    fast = await _repair(attempt, min(options.repairs, _REPAIRS_FOR_SPEED), fast)
    if where := attempt.examiner.disagreement(fast.program, slow.program):
        attempt.note(f"  {fast.name} differs from {slow.name} on {where}, so it is not kept")
    fast.is_withdrawn = bool(where) or fast.merit() <= slow.merit()


async def _aim(attempt: Attempt, options: Options) -> bool:
    """Ask a reader of the code for inputs, where the search was thin. False: it was not asked."""
    best, examiner = attempt.best, attempt.examiner
    if not (best and best.examination and examiner.takes_inputs) or best.failure or best.denial:
        return False
    search = best.examination.search or Search()
    code = coverage.marked(best.code, search)
    if code == best.code and search.checked_cases >= _FEW_CASES:
        return False
    shown, is_marked = attempt.engine.shown_to_repair(code), code != best.code
    inputs = await testing.propose(attempt.model, attempt.problem, shown, is_marked=is_marked)
    if inputs:
        await examiner.follow(best.program, inputs)
        await attempt.examine()
        await _repair(attempt, options.repairs, best)
    return True
