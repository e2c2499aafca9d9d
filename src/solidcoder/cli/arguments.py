"""Arguments that several commands take."""

import functools
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from solidcoder.cli.exits import Exit
from solidcoder.core.errors import InputError

if TYPE_CHECKING:
    from solidcoder.core.problem import Problem

Command = Callable[..., Exit]


def option(
    metavar: str, text: str, *names: str, values: Callable[[], list[str]] | None = None
) -> Any:
    """`values` are offered by the shell's completion."""
    return typer.Option(
        *names, metavar=metavar, help=text, show_default=False, autocompletion=values
    )


def flag(kind: Any, *described: str, values: Callable[[], list[str]] | None = None) -> Any:
    return Annotated[kind | None, option(*described, values=values)]


def switch(name: str, text: str) -> Any:
    return Annotated[bool, typer.Option(name, help=text)]


def strategies() -> list[str]:
    from solidcoder import strategies

    return list(strategies.STRATEGIES)


def _languages() -> list[str]:
    from solidcoder.core.languages import LANGUAGES

    return list(LANGUAGES)


ProblemSource = Annotated[
    str,
    typer.Argument(
        metavar="PROBLEM",
        help="A statement (.md, .txt, or - for stdin), a Python stub, a folder, "
        "module.py::function, or BENCHMARK#TASK_ID.",
    ),
]
Cluster = Annotated[
    str | None, option("ADDRESS", "Run programs on this Ray cluster: HOST:PORT, or auto.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]

STRATEGIES = (
    "adaptive (the default), solidcoder, codesim, direct, cot, self-planning, analogical, "
    "mapcoder, reflexion, ldb, mgdebugger, lats or sample. "
    "Add +ldb or +mgdebugger for a second pass."
)
Language = Annotated[
    str | None,
    option(
        "L",
        "python (the default), cpp, c, java, javascript, rust, go, pypy, or your own.",
        values=_languages,
    ),
]
ModelName = Annotated[
    str | None,
    option(
        "PROVIDER:NAME",
        "openai, anthropic, google, openrouter or embedded. "
        "Default: $SOLIDCODER_MODEL, or a small model that runs here.",
    ),
]
BaseUrl = Annotated[
    str | None, option("URL", "An OpenAI-compatible server. Default: $SOLIDCODER_BASE_URL.")
]


COUNTS = {
    "plans": flag(
        int, "N", "Plans or samples to try. Default: the strategy's own.", "--plans", "-p"
    ),
    "repairs": flag(int, "N", "Repairs per plan. Default: the strategy's own.", "--repairs", "-d"),
    "attacks": flag(
        int,
        "N",
        "Attacks per plan, for solidcoder. Default: 3; embedded model 1.",
        "--attacks",
        "-a",
    ),
}


PROBLEM = {
    "tests": flag(list[str], "PATH", "For module.py::function: pytest tests that it must pass."),
    "python": flag(Path, "PATH", "Your project's Python or environment."),
    "env": flag(list[str], "NAME", "A variable, or NAME=VALUE, to pass to your project."),
    "time_limit": flag(float, "S", "CPU seconds per test. Default: the problem's, or 5."),
    "memory_limit": flag(int, "MB", "Memory per test. Default: the problem's, or 1024."),
    "tolerance": flag(
        float, "E", "Error allowed in numbers. Default: the problem's; else 1e-6 in stdout."
    ),
    "checker": flag(Path, "PROGRAM", "A program that judges outputs, as testlib's do."),
    "interactor": flag(Path, "PROGRAM", "The judge of an interactive problem, as testlib's are."),
}


MODEL = {
    "model": ModelName,
    "base_url": BaseUrl,
    "harness_model": flag(
        str, "PROVIDER:NAME", "Writes the harness and settles disputes. Default: --model."
    ),
    "temperature": flag(float, "T", "Default: the provider's."),
    "reasoning_effort": flag(str, "E", "Such as low, medium or high."),
    "price": flag(str, "IN,OUT", "US dollars per million tokens, where not known."),
    "max_cost": flag(float, "USD", "Stop before spending more. Default, except in bench: 10."),
    "max_tokens": flag(
        int, "N", "Stop before using more. Default, with no known price: 2,000,000."
    ),
    "max_time": flag(float, "SECONDS", "Stop after this long."),
}


def taking(*groups: dict[str, Any]) -> Callable[[Command], Command]:
    """Give a command the groups' flags, which reach it as the keywords of the Python API."""

    def decorate(command: Command) -> Command:
        def run(**flags: Any) -> Exit:
            if flags.get("price") is not None:
                flags["price"] = _price(flags["price"])
            return command(**flags)

        *own, _ = signature(command).parameters.values()
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for group in groups
            for name, kind in group.items()
        ]
        functools.update_wrapper(run, command)
        vars(run)["__signature__"] = Signature(sorted([*added, *own], key=lambda p: p.kind))
        return run

    return decorate


def problem_named(source: str) -> "Path | Problem":
    from solidcoder import readers
    from solidcoder.cli import problems
    from solidcoder.workflows.views.progress import Progress
    from solidcoder.workflows.views.terminal import Terminal

    if source == "-":
        return readers.parse_problem(readers.read_stdin())
    with Progress(Terminal(stderr=True)) as progress:
        return problems.named(source, progress)


def _price(text: str) -> tuple[float, float]:
    try:
        per_input, per_output = map(float, text.split(","))
    except ValueError:
        raise InputError(f"--price takes IN,OUT, such as 2.5,10, not {text!r}.") from None
    return per_input, per_output


def check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"--{name} takes a number from 1 up, not {count}.")
