"""`solidcoder test`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from solidcoder.cli import arguments
from solidcoder.cli.exits import Exit
from solidcoder.errors import InputError


def replay(
    problem: arguments.ProblemSource,
    program: Annotated[Path, typer.Argument(metavar="PROGRAM", help="A source file.")],
    time_limit: arguments.TimeLimit = None,
    memory_limit: arguments.MemoryLimit = None,
    tolerance: arguments.Tolerance = None,
    checker: arguments.Checker = None,
    as_json: arguments.Json = False,
) -> Exit:
    """Run PROGRAM on PROBLEM's examples and saved tests, with no model."""
    from solidcoder import blocking, readers
    from solidcoder.investigation.saved import run_saved_tests
    from solidcoder.program import Verdict, count
    from solidcoder.reports import documents
    from solidcoder.reports.terminal import Terminal
    from solidcoder.running import check_languages
    from solidcoder.sandbox.pool import Pool

    stated = arguments.load_problem(problem, time_limit, memory_limit, tolerance, checker)
    given = readers.read_program(program, "program")
    stated = replace(stated, language=given.language)
    check_languages(stated, [given.language])
    Terminal(stderr=True).notes(stated.notes)
    if not (tests := stated.examples + stated.secret + stated.attacks + stated.kept_cases):
        raise InputError(f"There is nothing to run: no example or saved test is in {problem}.")
    with Pool() as pool:
        outcomes = blocking.run(run_saved_tests(pool, stated, given.code))

    passes = sum(outcome.passed for outcome in outcomes)
    passed = passes == len(outcomes)
    if as_json:
        documents.print_json(documents.tested(outcomes, passed=passed))
    else:
        terminal = Terminal(stderr=False)
        for outcome in outcomes:
            terminal.test(outcome, max(len(test.name) for test in tests))
            if outcome.verdict is Verdict.COMPILE_ERROR:  # every test would say the same
                break
        score = f"{passes} of {count(len(outcomes), 'test')} passed"
        terminal.say((score, "bold green" if passed else "bold red"))
    return Exit.OK if passed else Exit.AGAINST
