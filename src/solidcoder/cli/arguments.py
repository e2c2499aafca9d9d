"""Arguments that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from solidcoder.core.errors import InputError

if TYPE_CHECKING:
    from solidcoder.core.problem import Problem


def option(
    metavar: str, text: str, *names: str, values: Callable[[], list[str]] | None = None
) -> Any:
    """`values` are offered by the shell's completion."""
    return typer.Option(
        *names, metavar=metavar, help=text, show_default=False, autocompletion=values
    )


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
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]

STRATEGIES = (
    "adaptive (the default), solidcoder, codesim, direct, cot, self-planning, analogical, "
    "mapcoder, reflexion, ldb, mgdebugger, lats or sample. "
    "Add +ldb or +mgdebugger for a second pass."
)
Language = Annotated[
    str | None,
    option("L", "python (the default), cpp, c, java, javascript or rust.", values=_languages),
]
Plans = Annotated[
    int | None,
    option("N", "Plans or samples to try. Default: the strategy's own.", "--plans", "-p"),
]
Repairs = Annotated[
    int | None, option("N", "Repairs a plan. Default: the strategy's own.", "--repairs", "-d")
]
Attacks = Annotated[
    int | None,
    option("N", "Attacks a plan, for solidcoder. Default: 3; embedded model 1.", "--attacks", "-a"),
]

TimeLimit = Annotated[
    float | None, option("S", "CPU seconds a test. Default: the problem's limit, or 5.")
]
MemoryLimit = Annotated[
    int | None, option("MB", "Memory a test. Default: the problem's limit, or 1024.")
]
Tolerance = Annotated[
    float | None,
    option("E", "Error allowed in numbers. Default: the problem's; else 1e-6 in stdout."),
]
Checker = Annotated[
    Path | None, option("PROGRAM", "A program that judges outputs, as testlib's do.")
]

ProjectPython = Annotated[
    Path | None, option("PATH", "For module.py::function: the project's Python or environment.")
]
ProjectTests = Annotated[
    list[str] | None, option("PATH", "For module.py::function: pytest tests that it must pass.")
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
HarnessModel = Annotated[
    str | None,
    option("PROVIDER:NAME", "Writes the harness and settles disputes. Default: --model."),
]
Temperature = Annotated[float | None, option("T", "Default: the provider's own.")]
ReasoningEffort = Annotated[str | None, option("E", "Such as low, medium or high.")]
Price = Annotated[str | None, option("IN,OUT", "US dollars per million tokens, where not known.")]

MaxCost = Annotated[
    float | None, option("USD", "Stop before spending more. Default, except in bench: 10.")
]
MaxTokens = Annotated[
    int | None, option("N", "Stop before using more. Default, with no known price: 2,000,000.")
]
MaxTime = Annotated[float | None, option("SECONDS", "Stop after this long.")]


def parse_price(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        per_input, per_output = map(float, text.split(","))
    except ValueError:
        raise InputError(f"--price takes IN,OUT, such as 2.5,10, not {text!r}.") from None
    return per_input, per_output


def check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"--{name} takes a number from 1 up, not {count}.")


def load_problem(
    source: str,
    time_limit: float | None,
    memory_limit: int | None,
    tolerance: float | None,
    checker: Path | None,
    **project: Any,
) -> "Problem":
    """`project` has the options for a function in a project."""
    from solidcoder import readers
    from solidcoder.project.reading import ProjectOptions
    from solidcoder.readers.overrides import with_rules
    from solidcoder.workflows import loading
    from solidcoder.workflows.views.progress import Progress
    from solidcoder.workflows.views.terminal import Terminal

    options = ProjectOptions(**project)
    if source == "-":
        loading.refuse_options(options)
        problem = readers.parse_problem(readers.read_stdin())
    else:
        with Progress(Terminal(stderr=True)) as progress:
            problem = loading.load_problem(source, progress, options)
    return with_rules(problem, time_limit, memory_limit, tolerance, checker)
