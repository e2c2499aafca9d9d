"""Run all the tests that a problem came with. No model is asked."""

from solidcoder.investigation.investigator import Effort, Investigator
from solidcoder.judge.service import Judge
from solidcoder.problem import Problem, Program
from solidcoder.program import Outcome
from solidcoder.sandbox.pool import Jobs


async def run_saved_tests(pool: Jobs, problem: Problem, code: str) -> list[Outcome]:
    judge = Judge(pool, problem)
    outcomes = await judge.test(code, (*problem.examples, *problem.secret, *problem.attacks))
    outcomes += await judge.project_tests(code)
    if problem.kept_cases:
        investigator = Investigator(pool, problem, None, Effort(), lambda event: None)
        outcomes += await investigator.replay(Program(code, problem.language), problem.kept_cases)
    return outcomes
