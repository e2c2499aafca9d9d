"""Rules that the user gives beside a problem."""

from dataclasses import replace
from pathlib import Path

from solidcoder.problem import Problem, Program
from solidcoder.readers.conditions import SEVERAL_ANSWERS
from solidcoder.readers.files import read_text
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
        problem.rules,
        time_limit=time_limit,
        memory_limit=memory_limit,
        tolerance=tolerance,
        checker=checker and read_text(checker, "checker"),
    )
    notes = tuple(note for note in problem.notes if not (checker and note == SEVERAL_ANSWERS))
    return replace(problem, rules=rules, notes=notes)


def with_helpers(problem: Problem, generator: Program | None, reference: Program | None) -> Problem:
    """None keeps the one in the problem's folder."""
    return replace(
        problem, generator=generator or problem.generator, reference=reference or problem.reference
    )
