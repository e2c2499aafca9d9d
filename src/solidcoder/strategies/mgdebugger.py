"""MGDebugger (arXiv 2410.01215): split the program into functions, and debug from the leaves up.

Checked against the abstract, and `src/mg_debugger.py`, `src/debug_pipeline.py`, `src/config.py` and
the prompts of `main.py` in YerbaPage/MGDebugger. Departures:
- Hidden tests play no part. The authors' code uses them to decide when to stop retrying, so the
  scores do not compare directly.
- A helper gets at most three derived tests. They are really run, as in the authors' code; the
  paper's simulated execution is the trace by hand in each repair.
- The root is tested on the examples themselves, and its repair may change any function.
- Methods, nested functions, helpers that read or print, and those past `_MOST_HELPERS` are left to
  the root's repair.
"""

from solidcoder.agents import decomposing, hierarchy
from solidcoder.search.candidate import Candidate
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options
from solidcoder.strategies.seeds import failed_example, seed

_MOST_HELPERS, _SMALL_MODEL_HELPERS = 8, 2


async def run(attempt: Attempt, options: Options) -> None:
    problem, model = attempt.problem, attempt.model
    if not (original := await seed(attempt)) or original.passes_examples:
        return
    most_helpers = _SMALL_MODEL_HELPERS if model.small else _MOST_HELPERS
    for _ in attempt.rounds(options.plans):
        tree = await decomposing.decompose(model, problem, original.code)
        program = await attempt.test(tree) or original
        for name in hierarchy.helpers_bottom_up(program.code, problem.function)[:most_helpers]:
            program = await _debug_helper(attempt, options, program, name)
        for _ in range(options.repairs):
            if not (failure := failed_example(program)):
                break
            code = await decomposing.mend_root(model, problem, program.code, failure)
            program = await attempt.test(code) or program
        if program.passes_examples:
            return


async def _debug_helper(
    attempt: Attempt, options: Options, program: Candidate, name: str
) -> Candidate:
    problem, model = attempt.problem, attempt.model
    guesses = await decomposing.derive_tests(model, problem, program.code, name)
    for _ in range(options.repairs):
        if not (unit := hierarchy.unit(program.code, name)):
            break
        outcomes = await attempt.judge.test_helper(unit.function, unit.code, guesses)
        if not (failure := next((outcome for outcome in outcomes if outcome.failed), None)):
            break
        attempt.note(f"  {name} fails a test that the model derived for it")
        code = await decomposing.mend_helper(model, problem, program.code, unit.function, failure)
        program = await attempt.test(code) or program
    return program
