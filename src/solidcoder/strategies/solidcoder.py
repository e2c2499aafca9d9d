"""SolidCoder (arXiv 2604.19825): CodeSIM, with attacks that are executed and not imagined."""

from collections.abc import Iterator

from solidcoder.agents import coding, debugging, testing
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Attack
from solidcoder.search.candidate import Candidate
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.codesim import simulated_plan
from solidcoder.strategies.options import Options, Part


async def run(attempt: Attempt, options: Options) -> None:
    problem, model = attempt.problem, attempt.model
    if not options.uses(Part.LIVE_EXECUTION):
        attempt.suite.clear()
    for _ in attempt.rounds(options.plans):
        plan = await simulated_plan(
            attempt, edge_cases_first=options.uses(Part.SHIFT_LEFT_PLANNING)
        )
        program = await attempt.test(await coding.write(model, problem, plan))
        if program is None:
            continue
        if options.uses(Part.INTERMEDIATE_SIMULATION) and (
            revised := await coding.trace(model, problem, program.code)
        ):
            program = await attempt.test(revised) or program

        # As in the paper's diagram, debugged code is attacked again, with this plan's attacks.
        attacks = iter(range(options.attacks))
        program = await _harden(attempt, options, program, attacks)
        for _ in range(options.repairs):
            if not program.failure:
                break
            code = await debugging.debug(model, problem, plan, program.code, program.failure)
            if debugged := await attempt.test(code):
                program = await _harden(attempt, options, debugged, attacks)
        if not program.failure:
            return


async def _harden(
    attempt: Attempt, options: Options, program: Candidate, attacks: Iterator[int]
) -> Candidate:
    """Attack and fix, until the program survives an attack or none is left."""
    problem, model = attempt.problem, attempt.model
    for _ in attacks:
        attack = await _fair_attack(attempt, options, program)
        if attack is None:
            continue
        happened: Outcome | str | None
        if options.uses(Part.LIVE_EXECUTION):
            happened = await attempt.attack(program, attack)
            if happened.verdict is Verdict.BROKEN_TEST:
                continue
            if happened.passed:
                break
            if options.uses(Part.DEFENSIVE_ACCUMULATION):
                await attempt.keep(attack)
        elif not (happened := await testing.imagine(model, problem, program.code, attack)):
            break
        code = await debugging.fix(model, problem, program.code, attack, happened)
        program = await attempt.test(code) or program
    return program


async def _fair_attack(attempt: Attempt, options: Options, program: Candidate) -> Attack | None:
    problem, model = attempt.problem, attempt.model
    assertions = options.uses(Part.ORACLE_ASSERTIONS)
    script = await testing.attack(model, problem, program.code, assertions=assertions)
    if script is None:
        attempt.note("The reply held no attack.")
        return None
    attack = attempt.new_attack(script)
    if not await testing.is_fair(model, problem, attack):
        attempt.note(f"The review did not find {attack.name} fair, so it is dropped.")
        return None
    return attack
