"""`solidcoder solve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solidcoder.cli import arguments, outlets
from solidcoder.cli import defaults as standing
from solidcoder.cli.arguments import option
from solidcoder.cli.exits import Exit, conclude
from solidcoder.core import stopping

if TYPE_CHECKING:
    from solidcoder.workflows.solve import Request


def solve(
    context: typer.Context,
    problem: arguments.ProblemSource,
    output: Annotated[
        Path | None,
        option("DIR", "Keep the program, its tests and a transcript here.", "--output", "-o"),
    ] = None,
    strategy: Annotated[
        str | None, option("NAME", arguments.STRATEGIES, values=arguments.strategies)
    ] = None,
    start: Annotated[
        Path | None, option("PROGRAM", "Repair this program, and show the diff.", "--from")
    ] = None,
    without: Annotated[
        list[str] | None, option("S,O,L,I,D", "Parts of solidcoder to switch off.")
    ] = None,
    plans: arguments.Plans = None,
    repairs: arguments.Repairs = None,
    attacks: arguments.Attacks = None,
    language: arguments.Language = None,
    tests: arguments.ProjectTests = None,
    python: arguments.ProjectPython = None,
    write: Annotated[
        bool, typer.Option("--write", help="For module.py::function: apply the diff.")
    ] = False,
    time_limit: arguments.TimeLimit = None,
    memory_limit: arguments.MemoryLimit = None,
    tolerance: arguments.Tolerance = None,
    checker: arguments.Checker = None,
    model: arguments.ModelName = None,
    base_url: arguments.BaseUrl = None,
    harness_model: arguments.HarnessModel = None,
    temperature: arguments.Temperature = None,
    reasoning_effort: arguments.ReasoningEffort = None,
    price: arguments.Price = None,
    max_cost: arguments.MaxCost = None,
    max_tokens: arguments.MaxTokens = None,
    max_time: arguments.MaxTime = None,
    as_json: arguments.Json = False,
) -> Exit:
    """Write a program for PROBLEM, then run, attack and repair it.

    The program goes to stdout, or for module.py::function a diff; all else goes to stderr.
    """
    stated = arguments.load_problem(
        problem, time_limit, memory_limit, tolerance, checker, python=python, tests=tests or ()
    )

    from solidcoder import readers
    from solidcoder.models import Budget, model_options
    from solidcoder.strategies.method import Method
    from solidcoder.workflows import loading
    from solidcoder.workflows import solve as solving

    options = model_options(
        model, base_url, temperature, reasoning_effort, arguments.parse_price(price)
    )
    named = strategy.lower() if strategy else standing.strategy(context, stated)
    draft = readers.read_source(start, with_headers=False) if start else None
    language = language or standing.language(context, stated)
    request = solving.Request(
        problem=solving.in_language(stated, language, draft),
        source=loading.path_of(problem),
        output=output,
        method=Method(named, tuple(without or ()), plans, repairs, attacks),
        model=options,
        budget=Budget(max_cost, max_tokens, max_time),
        harness_model=options.named(harness_model) if harness_model else None,
        start=draft,
        write=write,
    )
    return _solve_and_show(request, as_json)


@stopping.held()  # the run acts on a stop, and its result is then printed whole
def _solve_and_show(request: "Request", as_json: bool) -> Exit:
    from solidcoder.cli.watching import watch
    from solidcoder.workflows import solve as solving
    from solidcoder.workflows.views import documents
    from solidcoder.workflows.views.terminal import Terminal, print_program

    result, usage, stop = watch(solving.solve, request)
    terminal = Terminal(stderr=True)
    in_project = request.problem.project
    shown = result and (result.diff if in_project else result.code)
    if as_json:
        documents.print_json(documents.solved(result, usage, str(stop) if stop else None))
    elif shown:
        terminal.say("")
        print_program(shown)
    if shown and outlets.stdout_error(even_if_unread=True):
        terminal.say("Stdout did not take the result, so here it is:\n")
        terminal.say(shown, whole=True)
    if result and result.diff is not None and not (in_project and result.diff):
        terminal.say("")
        terminal.diff(result.diff or "Your program is unchanged.")
    if result:
        terminal.say("")
        terminal.status(result, with_stop=not stop)
    return conclude(stop, [result.status] if result else [], denied=bool(result and result.denied))
