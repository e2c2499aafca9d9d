"""Rules that the user gives beside a problem."""

from dataclasses import replace
from pathlib import Path

from solidcoder.core.problem import Checker, Problem
from solidcoder.core.program import Program
from solidcoder.readers.checkers import read_checker, with_checker
from solidcoder.readers.rules import make_rules


def with_rules(
    problem: Problem,
    time_limit: float | None,
    memory_limit: int | None,
    tolerance: float | None,
    checker: Path | None,
) -> Problem:
    """None keeps the problem's own rule."""
    rules = make_rules(
        problem.rules, time_limit=time_limit, memory_limit=memory_limit, tolerance=tolerance
    )
    problem = replace(problem, rules=rules)
    return with_checker(problem, Checker(read_checker(checker))) if checker else problem


def with_helpers(problem: Problem, generator: Program | None, reference: Program | None) -> Problem:
    """None keeps the one in the problem's folder."""
    return replace(
        problem, generator=generator or problem.generator, reference=reference or problem.reference
    )
