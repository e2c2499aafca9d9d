"""SolidCoder (arXiv 2604.19825): CodeSIM, with attacks that are executed and not imagined.

Departures:
- The authors' code never attacks a debugged program, while the paper's diagram does. This follows
  the diagram, within the same number of attacks for each plan.
- Attacks feed stdin, so a stdin program does not "crash" on every one.
- An attack that crashes in its own code, never runs the program or disputes an example is dropped,
  and costs no repair. A crash on an output unlike any example's counts against the program.

With all five parts off the imagined attack remains, so that is not CodeSIM. Without live execution
no attack is ever run, saved ones included.
"""

from collections.abc import Iterator

from solidcoder.agents import coding, debugging, testing
from solidcoder.agents.asking import LONGEST_EXAMPLE
from solidcoder.agents.testing import Rejected
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Attack, Example
from solidcoder.search.candidate import Candidate
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.codesim import simulated_plan
from solidcoder.strategies.options import Options, Part

_MOST_WEIGHED = 8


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
            revised := await coding.trace(
                model, problem, program.code, await _telling(attempt, program)
            )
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


async def _telling(attempt: Attempt, program: Candidate) -> Example | None:
    """One that it fails, or else the one that runs most of its lines."""
    short = [e for e in attempt.problem.examples if len(e.input + e.output) <= LONGEST_EXAMPLE]
    if failed := [e for e in short if (outcome := program.outcome_of(e)) and outcome.failed]:
        return min(failed, key=lambda example: len(example.input))
    lines = {e: await attempt.judge.lines_run(program.code, e) for e in short[:_MOST_WEIGHED]}
    return max(lines, key=lambda example: (lines[example], len(example.input)), default=None)


async def _harden(
    attempt: Attempt, options: Options, program: Candidate, attacks: Iterator[int]
) -> Candidate:
    """Attack and fix, until the program survives an attack or none is left."""
    problem, model, rejected = attempt.problem, attempt.model, None
    for _ in attacks:
        attack, rejected = await _fair_attack(attempt, options, program, rejected), None
        if isinstance(attack, Rejected):
            rejected = attack
            continue
        happened: Outcome | str | None
        if options.uses(Part.LIVE_EXECUTION):
            happened = await attempt.attack(program, attack)
            if happened.verdict is Verdict.BROKEN_TEST:
                rejected = Rejected(attack.code, f"The test itself is faulty: {happened.detail}")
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


async def _fair_attack(
    attempt: Attempt, options: Options, program: Candidate, rejected: Rejected | None
) -> Attack | Rejected:
    problem, model = attempt.problem, attempt.model
    assertions = options.uses(Part.ORACLE_ASSERTIONS)
    script = await testing.attack(model, problem, program.code, rejected, assertions=assertions)
    if script is None:
        attempt.note("The reply held no attack.")
        return Rejected("", "The reply held no test that calls the solution.")
    attack = attempt.new_attack(script)
    if objection := await testing.objection(model, problem, attack):
        attempt.note(f"The review did not find {attack.name} fair, so it is dropped.")
        return Rejected(script, objection)
    return attack
