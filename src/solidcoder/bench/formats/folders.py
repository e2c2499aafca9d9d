"""A problem's folder as one task, whose tests are all those with an expected output."""

import os
from pathlib import Path

from solidcoder.bench.rows import Row
from solidcoder.bench.suites import ProblemSuite
from solidcoder.bench.task import NO_HIDDEN_TESTS, Task
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Problem, Rules
from solidcoder.core.wording import count
from solidcoder.readers import read_problem
from solidcoder.readers.conditions import SEVERAL_ANSWERS
from solidcoder.workflows.output.function_folder import POINTER
from solidcoder.workflows.preparing import check_judge


def read(folder: Path) -> tuple[Row, Task, tuple[str, ...]]:
    """The row stands for its contents. The notes say what is not graded as `test` would."""
    if (folder / POINTER).exists():
        raise InputError(f"{folder} is for a function in a project; run `solidcoder test` on it")
    problem = read_problem(folder)
    check_judge(problem)
    cases = (*problem.examples, *problem.secret)
    # A function's tests may call its harness's `run`, and a dialogue may need its `interact`.
    harness = problem.harness if problem.function or problem.rules.interactive else None
    judged = Problem("", problem.function, rules=problem.rules, harness=harness)
    task = Task(
        os.path.basename(os.path.abspath(folder)),
        lambda: _public(problem),
        ProblemSuite(judged, cases) if cases else NO_HIDDEN_TESTS,
        function=problem.function,
    )
    usual = vars(Rules())
    contents = {
        "statement": problem.statement,
        "rules": {key: rule for key, rule in vars(problem.rules).items() if rule != usual[key]},
        "tests": [(case.input, case.output, case.flags) for case in cases],
    }
    return Row(str(folder), contents), task, _notes(problem)


def _public(problem: Problem) -> Problem:
    if not problem.statement.strip():
        raise InputError("the folder has no statement")
    samples = tuple(test for test in problem.examples if test.name.lower().startswith("sample"))
    return Problem(problem.statement, problem.function, samples, rules=problem.rules)


def _notes(problem: Problem) -> tuple[str, ...]:
    notes = [note for note in problem.notes if note != SEVERAL_ANSWERS]
    if problem.rules.wants_checker:
        notes += ["Several answers may be right, but with no checker only the saved one passes."]
    if others := len(problem.attacks) + len(problem.kept_cases):
        notes += [f"Left out {count(others, 'test')} with no expected output; `test` runs those."]
    return tuple(notes)
