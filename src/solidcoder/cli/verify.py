"""`solidcoder verify`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solidcoder.cli import arguments
from solidcoder.cli.arguments import option
from solidcoder.cli.exits import Exit, complain, conclude
from solidcoder.core import stopping

if TYPE_CHECKING:
    from solidcoder.workflows.verify import Request


def verify(
    problem: arguments.ProblemSource,
    programs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PROGRAM", help="Source files. For module.py::function, default: the module."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        option("DIR", "Keep the harness and the counterexamples here.", "--output", "-o"),
    ] = None,
    harness: Annotated[
        Path | None, option("FILE", "Your own harness; then no model is asked.")
    ] = None,
    generator: Annotated[
        Path | None, option("PROGRAM", "Yours: prints an input, given a seed. No model is asked.")
    ] = None,
    reference: Annotated[
        Path | None, option("PROGRAM", "Your brute force, which gives the right outputs.")
    ] = None,
    seconds: Annotated[
        float | None,
        option("N", "Search this long for each program. Default: a fixed set of cases."),
    ] = None,
    seed: Annotated[int, option("N", "Picks the random cases. Default: 0.")] = 0,
    against: Annotated[
        str | None, option("REV", "For module.py::function: compare with that git revision.")
    ] = None,
    tests: arguments.ProjectTests = None,
    python: arguments.ProjectPython = None,
    write: Annotated[
        bool, typer.Option("--write", help="For module.py::function: add the pytest file.")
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
    cluster: arguments.Cluster = None,
    as_json: arguments.Json = False,
) -> Exit:
    """Search for the smallest input that breaks each PROGRAM, and name the best."""
    stated = arguments.load_problem(
        problem,
        time_limit,
        memory_limit,
        tolerance,
        checker,
        python=python,
        tests=tests or (),
        against=against,
    )

    from solidcoder import readers
    from solidcoder.models import Budget, model_options
    from solidcoder.readers.overrides import with_helpers
    from solidcoder.search.examiner import Effort
    from solidcoder.workflows import loading
    from solidcoder.workflows import verify as verifying

    stated = with_helpers(
        stated,
        readers.read_program(generator, "generator") if generator else None,
        readers.read_program(reference, "reference") if reference else None,
    )
    options = None
    if harness:
        stated = replace(stated, harness=readers.read_harness(harness))
    elif not stated.generator:
        rates = arguments.parse_price(price)
        options = model_options(
            model or harness_model, base_url, temperature, reasoning_effort, rates
        )
        options = options.named(harness_model) if harness_model else options
    request = verifying.Request(
        problem=stated,
        programs=tuple(map(readers.read_source, programs or ())),
        source=loading.path_of(problem),
        output=output,
        effort=Effort(seed, seconds),
        model=options,
        budget=Budget(max_cost, max_tokens, max_time),
        write=write,
        cluster=cluster,
    )
    return _verify_and_show(request, as_json)


@stopping.held()  # the run acts on a stop, and its result is then printed whole
def _verify_and_show(request: "Request", as_json: bool) -> Exit:
    from solidcoder.cli.watching import watch
    from solidcoder.workflows import verify as verifying
    from solidcoder.workflows.views import documents
    from solidcoder.workflows.views.terminal import Terminal, print_program
    from solidcoder.workflows.views.verification import show_verification

    found, usage, stop = watch(verifying.verify, request, with_verdicts=False)
    if as_json:
        documents.print_json(documents.verified(found, usage, str(stop) if stop else None))
    elif found:
        Terminal(stderr=True).say("")
        show_verification(Terminal(stderr=False), found, with_stop=not stop)
        if found.pytest_file and not (request.write or request.output):
            Terminal(stderr=False).say("\nAs a pytest file, which --write or -o would save:\n")
            print_program(found.pytest_file)
    programs = found.programs if found else ()
    ending = conclude(stop, [p.status for p in programs], denied=any(p.denied for p in programs))
    if ending is not Exit.OK or all(program.is_tested for program in programs):
        return ending
    problem = request.problem
    own = "harness" if problem.harness and not problem.harness.by_model else None
    if own := "generator" if problem.generator else own:
        complain(f"Nothing was tested: your {own} gave no usable case.")
        return Exit.BAD_INPUT
    complain("Nothing was tested: no generated case ran.")
    return Exit.UNTESTED
