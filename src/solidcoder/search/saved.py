"""Run all the tests that a problem came with. No model is asked."""

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Example, Problem
from solidcoder.core.program import Program
from solidcoder.execution.judge.service import Judge
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.search.examiner import Effort, Examiner


async def run_saved_tests(pool: Jobs, problem: Problem, code: str) -> list[Outcome]:
    judge = Judge(pool, problem)
    outcomes = await judge.test(code, (*problem.examples, *problem.secret, *problem.attacks))
    outcomes += await judge.project_tests(code)
    examiner = Examiner(pool, problem, None, Effort(), lambda event: None)
    program = Program(code, problem.language)
    for index, outcome in enumerate(outcomes if problem.rules.wants_checker else ()):
        if isinstance(outcome.test, Example) and outcome.verdict is Verdict.WRONG_ANSWER:
            outcomes[index] = await examiner.second_opinion(program, outcome) or outcome
    if problem.kept_cases:
        outcomes += await examiner.replay(program, problem.kept_cases)
    return outcomes
