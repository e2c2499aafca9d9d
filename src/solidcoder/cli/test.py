"""`solidcoder test`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from solidcoder.cli import arguments
from solidcoder.cli.exits import Exit, conclude


@arguments.taking(arguments.PROBLEM)
def replay(
    problem: arguments.ProblemSource,
    program: Annotated[
        Path | None,
        typer.Argument(
            metavar="PROGRAM", help="A source file. For module.py::function, default: the module."
        ),
    ] = None,
    *,
    as_json: arguments.Json = False,
    **keywords: Any,
) -> Exit:
    """Run PROGRAM on PROBLEM's examples and saved tests, with no model."""
    from solidcoder.core import blocking
    from solidcoder.core.outcomes import Verdict
    from solidcoder.core.wording import count
    from solidcoder.workflows import test
    from solidcoder.workflows.views import documents, hints
    from solidcoder.workflows.views.terminal import Terminal

    request = test.replay_request(arguments.problem_named(problem), program, **keywords)
    Terminal(stderr=True).notes(notes := request.problem.notes)
    outcomes = blocking.run(test.replay(request))

    passes = sum(outcome.passed for outcome in outcomes)
    passed = passes == len(outcomes)
    if as_json:
        documents.print_json(documents.tested(request.problem, outcomes) | {"problem_notes": notes})
    else:
        terminal = Terminal(stderr=False)
        width = max(len(outcome.test.name) for outcome in outcomes)
        for outcome in outcomes:
            terminal.test(outcome, width)
            if outcome.verdict is Verdict.COMPILE_ERROR:  # every test would say the same
                break
        score = f"{passes} of {count(len(outcomes), 'test')} passed"
        terminal.say((score, "bold green" if passed else "bold red"))
        if hint := hints.checker_hint(request.problem, outcomes):
            terminal.notes([hint])
    is_against = any(o.verdict not in (Verdict.PASSED, Verdict.DENIED) for o in outcomes)
    return conclude(None, ["failed"] * is_against, denied=not passed)
