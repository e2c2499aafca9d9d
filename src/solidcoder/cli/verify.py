"""`solidcoder verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from solidcoder.cli import arguments
from solidcoder.cli.arguments import flag, switch
from solidcoder.cli.exits import Exit, complain, conclude
from solidcoder.core import stopping

if TYPE_CHECKING:
    from solidcoder.workflows.verify import VerifyRequest


_FLAGS = {
    "output": flag(Path, "DIR", "Keep the harness and the counterexamples here.", "--output", "-o"),
    "harness": flag(Path, "FILE", "Your own harness. No model is asked."),
    "generator": flag(Path, "PROGRAM", "Prints an input, given a seed. No model is asked."),
    "reference": flag(Path, "PROGRAM", "Your brute force, which gives the right outputs."),
    "seconds": flag(
        float, "N", "Search this long for each program. Default: a fixed set of cases."
    ),
    "seed": flag(int, "N", "Picks the random cases. Default: 0."),
    "save_tests": flag(int, "N", "With -o: keep N cases and the reference's outputs as tests."),
    "against": flag(str, "REV", "For module.py::function: compare with that git revision."),
    "write": switch("--write", "For module.py::function: add the pytest file."),
    "cluster": arguments.Cluster,
}


@arguments.taking(_FLAGS, arguments.PROBLEM, arguments.MODEL)
def verify(
    problem: Annotated[
        str | None,
        typer.Argument(
            metavar="PROBLEM",
            help="A statement (.md, .txt, or - for stdin), a Python stub, a folder, "
            "module.py::function, or BENCHMARK#TASK_ID. With --generator it may be left out.",
        ),
    ] = None,
    programs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PROGRAM",
            help="Source files. With none, PROBLEM may be module.py, module.py::name or package/.",
        ),
    ] = None,
    *,
    as_json: arguments.Json = False,
    **keywords: Any,
) -> Exit:
    """Search for the smallest input that breaks each PROGRAM, and name the best."""
    from solidcoder.workflows.survey import request_for

    first = None if problem is None else arguments.problem_named(problem)
    request = request_for(first, programs or (), **keywords)
    return _verify_and_show(request, as_json)


@stopping.held()  # the run acts on a stop, and its result is then printed whole
def _verify_and_show(request: "VerifyRequest", as_json: bool) -> Exit:
    from solidcoder.cli.watching import watch
    from solidcoder.core import syntax
    from solidcoder.workflows.survey import workflow_for
    from solidcoder.workflows.views import documents
    from solidcoder.workflows.views.terminal import Terminal
    from solidcoder.workflows.views.verification import show_verification

    found, usage, stop = watch(
        lambda heard: workflow_for(request, heard).finish(), with_verdicts=False
    )
    if as_json:
        documents.print_json(documents.verified(found, usage, str(stop) if stop else None))
    elif found:
        Terminal(stderr=True).say("")
        show_verification(Terminal(stderr=False), found, with_stop=not stop)
        if found.pytest_file and not (request.write or request.output):
            Terminal(stderr=False).say("For a pytest file of this, add --write or -o DIR.")
    programs = found.programs if found else ()
    ending = conclude(stop, [p.status for p in programs], denied=any(p.denied for p in programs))
    enough = any if programs and found and not found.groups else all  # of a module's definitions
    lacks_suite = bool(request.save_tests and not (found and found.suite))
    if ending is not Exit.OK or (enough(p.is_tested for p in programs) and not lacks_suite):
        return ending
    problem = request.problem
    harness = problem.harness
    own = (
        "harness"
        if harness and not harness.by_model and syntax.statements(harness.source)
        else None
    )
    own = "generator" if problem.generator else own
    if lacks_suite:
        complain("No tests were saved.")
        return Exit.BAD_INPUT if own else Exit.UNTESTED
    if own:
        complain(f"Nothing was tested: your {own} gave no usable case.")
        return Exit.BAD_INPUT
    complain("Nothing was tested: no generated case ran.")
    return Exit.UNTESTED
