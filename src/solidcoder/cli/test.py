"""`solidcoder test`."""

from pathlib import Path
from typing import Annotated

import typer

from solidcoder.cli import arguments
from solidcoder.cli.exits import Exit, conclude


def replay(
    problem: arguments.ProblemSource,
    program: Annotated[
        Path | None,
        typer.Argument(
            metavar="PROGRAM", help="A source file. For module.py::function, default: the module."
        ),
    ] = None,
    tests: arguments.ProjectTests = None,
    python: arguments.ProjectPython = None,
    time_limit: arguments.TimeLimit = None,
    memory_limit: arguments.MemoryLimit = None,
    tolerance: arguments.Tolerance = None,
    checker: arguments.Checker = None,
    as_json: arguments.Json = False,
) -> Exit:
    """Run PROGRAM on PROBLEM's examples and saved tests, with no model."""
    from solidcoder import readers
    from solidcoder.core import blocking
    from solidcoder.core.outcomes import Verdict
    from solidcoder.core.wording import count
    from solidcoder.workflows import preparing
    from solidcoder.workflows import test as replaying
    from solidcoder.workflows.views import documents
    from solidcoder.workflows.views.terminal import Terminal

    stated = arguments.load_problem(
        problem, time_limit, memory_limit, tolerance, checker, python=python, tests=tests or ()
    )
    given = readers.read_source(program) if program else None
    stated = preparing.prepared_for([given] if given else [], stated)
    Terminal(stderr=True).notes(stated.notes)
    outcomes = blocking.run(replaying.replay(stated, given, problem))

    passes = sum(outcome.passed for outcome in outcomes)
    passed = passes == len(outcomes)
    if as_json:
        documents.print_json(
            documents.tested(outcomes, passed=passed) | {"problem_notes": stated.notes}
        )
    else:
        terminal = Terminal(stderr=False)
        width = max(len(outcome.test.name) for outcome in outcomes)
        for outcome in outcomes:
            terminal.test(outcome, width)
            if outcome.verdict is Verdict.COMPILE_ERROR:  # every test would say the same
                break
        score = f"{passes} of {count(len(outcomes), 'test')} passed"
        terminal.say((score, "bold green" if passed else "bold red"))
    is_against = any(o.verdict not in (Verdict.PASSED, Verdict.DENIED) for o in outcomes)
    return conclude(None, ["failed"] * is_against, denied=not passed)
