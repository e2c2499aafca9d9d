"""LDB (arXiv 2402.16906): judge the failing run block by block, from its real values.

Checked against the abstract, and `ldb.py`, `generators/py_generate.py` and `run_ldb.sh` in
FloridSleeves/LLMDebugger. One call judges the blocks: the first and last five of a long run.
Departures:
- The shortest failing example is traced, not a random one.
- Each repair starts a new conversation; the authors' code keeps the earlier ones.
- Stdin programs are traced too. An endless run is traced for its first 5,000 steps, where the
  authors' code gives no trace.
- A trace shows the locals that hold built-in data, shortened. With no trace, as for a syntax error
  or an input of over 2,000 characters, the code is regenerated from the failure alone.
"""

from solidcoder.agents import stepping
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options
from solidcoder.strategies.seeds import failed_example, seed


async def run(attempt: Attempt, options: Options) -> None:
    problem, model = attempt.problem, attempt.model
    if not (program := await seed(attempt)):
        return
    for _ in range(options.repairs):
        if not (failure := failed_example(program)):
            return
        trace, verdicts = await attempt.judge.trace_blocks(program.code, failure), ""
        if trace.blocks:
            verdicts = await stepping.judge(model, problem, program.code, failure, trace)
        code = await stepping.regenerate(model, problem, program.code, failure, trace, verdicts)
        program = await attempt.test(code) or program
