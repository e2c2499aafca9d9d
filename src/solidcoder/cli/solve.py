"""`solidcoder solve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from solidcoder.cli import arguments, outlets
from solidcoder.cli.arguments import flag, switch
from solidcoder.cli.exits import Exit, conclude
from solidcoder.core import stopping

if TYPE_CHECKING:
    from solidcoder.workflows.solve import SolveRequest


_FLAGS = {
    "output": flag(
        Path, "DIR", "Keep the program, its tests and a transcript here.", "--output", "-o"
    ),
    "strategy": flag(str, "NAME", arguments.STRATEGIES, values=arguments.strategies),
    "start": flag(Path, "PROGRAM", "Repair this program, and show the diff.", "--from"),
    "without": flag(list[str], "S,O,L,I,D", "Parts of the solidcoder strategy to drop."),
    "language": arguments.Language,
    "write": switch("--write", "For module.py::function: apply the diff."),
}


@arguments.taking(_FLAGS, arguments.COUNTS, arguments.PROBLEM, arguments.MODEL)
def solve(
    context: typer.Context,
    problem: arguments.ProblemSource,
    *,
    as_json: arguments.Json = False,
    **keywords: Any,
) -> Exit:
    """Write a program for PROBLEM, then run, attack and repair it.

    The program goes to stdout, or for module.py::function a diff; all else goes to stderr.
    """
    from solidcoder.workflows.solve import solve_request

    request = solve_request(arguments.problem_named(problem), context.obj, **keywords)
    return _solve_and_show(request, as_json)


@stopping.held()  # the run acts on a stop, and its result is then printed whole
def _solve_and_show(request: "SolveRequest", as_json: bool) -> Exit:
    from solidcoder.cli.watching import watch
    from solidcoder.workflows.solve import Solve
    from solidcoder.workflows.views import documents
    from solidcoder.workflows.views.terminal import Terminal, print_program

    result, usage, stop = watch(lambda listener: Solve(request, listener).finish())
    terminal = Terminal(stderr=True)
    as_diff = bool(request.changes)
    shown = result and (result.diff if as_diff else result.code)
    if as_json:
        documents.print_json(documents.solved(result, usage, str(stop) if stop else None))
    elif shown:
        terminal.say("")
        print_program(shown)
    if shown and outlets.stdout_error(even_if_unread=True):
        terminal.say("Stdout did not take the result, so here it is:\n")
        terminal.say(shown, whole=True)
    if result and result.diff is not None and not (as_diff and result.diff):
        terminal.say("")
        terminal.diff(result.diff or "Your program is unchanged.")
    if result:
        terminal.say("")
        terminal.status(result, with_stop=not stop)
    return conclude(stop, [result.status] if result else [], denied=bool(result and result.denied))
