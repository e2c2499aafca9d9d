"""`solidcoder bench`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from solidcoder.cli import arguments
from solidcoder.cli.arguments import option
from solidcoder.cli.exits import Exit, complain, exit_for
from solidcoder.core.errors import InputError, Interrupted, SolidcoderError

if TYPE_CHECKING:
    from solidcoder.bench.runs.plan import Plan
    from solidcoder.bench.runs.store import Store
    from solidcoder.models import ModelKeywords

_USUAL_JOBS = 8


@arguments.taking(arguments.COUNTS, arguments.MODEL)
def bench(
    benchmark: Annotated[
        str,
        typer.Argument(metavar="BENCHMARK", help="A name such as humaneval, a file, or a folder."),
    ],
    run: Annotated[Path, option("FILE", "Keeps the run. The same command resumes it.")],
    strategy: Annotated[
        list[str] | None, option("NAME", "One or more, with commas; see solve --help.")
    ] = None,
    ablations: Annotated[
        bool, typer.Option("--ablations", help="Add solidcoder and its five ablations.")
    ] = False,
    repeats: Annotated[int, option("N", "Attempts at each task. Default: 1.")] = 1,
    limit: Annotated[int | None, option("N", "Take only the first N tasks.")] = None,
    jobs: Annotated[
        int | None, option("N", "Model calls at once. Default: 8; embedded model 1.")
    ] = None,
    language: arguments.Language = None,
    cluster: arguments.Cluster = None,
    *,
    as_json: arguments.Json = False,
    **keywords: Any,
) -> Exit:
    """Run strategies over BENCHMARK, and score them on its hidden tests.

    The caps are for the whole run; there is none by default.
    """
    arguments.check_counts(repeats=repeats, limit=limit, jobs=jobs)

    from solidcoder.bench.benchmark import load_benchmark
    from solidcoder.bench.runs.plan import Plan, methods
    from solidcoder.core import languages
    from solidcoder.models import chosen_budget, chosen_models
    from solidcoder.strategies.method import Method
    from solidcoder.workflows.views.progress import Progress
    from solidcoder.workflows.views.terminal import Terminal

    language = languages.named(language or "python").name
    counts = Method(**{name: keywords.pop(name) for name in ("plans", "repairs", "attacks")})
    model, other = chosen_models(given := cast("ModelKeywords", keywords))
    budget = chosen_budget(given, capped_by_default=False)
    chosen = methods(strategy or (), counts, ablations=ablations)
    with Progress(Terminal(stderr=True)) as progress:
        loaded = load_benchmark(benchmark, limit=limit, listener=progress)
    jobs = jobs or (1 if model.embedded else _USUAL_JOBS)
    plan = Plan(loaded, chosen, repeats, model, other, budget, jobs, language, cluster)
    return _run_and_show(plan, run, as_json)


def _run_and_show(plan: "Plan", path: Path, as_json: bool) -> Exit:
    from solidcoder.bench.runs.database import for_writing
    from solidcoder.bench.runs.records import State
    from solidcoder.bench.runs.store import Store
    from solidcoder.bench.runs.summary import summarise
    from solidcoder.bench.views import scoreboard
    from solidcoder.workflows.views import documents
    from solidcoder.workflows.views.terminal import Terminal

    with for_writing(path) as database:
        store = Store(database, path)
        store.begin(plan.settings(), plan.facts(), plan.attempts())
        stopped, error = _watch(plan, store)
        run = store.read()
    sections = summarise([run])
    if as_json:
        ending = {"stopped": stopped, "error": str(error) if error else None}
        documents.print_json(scoreboard.document(sections) | ending)
    elif not error or any(record.state is State.FINISHED for record in run.records):
        scoreboard.show(Terminal(stderr=False), sections)

    if error:
        is_begun = isinstance(error, Interrupted) or sections[0].spent.calls
        complain(f"{error} The same command resumes the run." if is_begun else str(error))
        return exit_for(error)
    if stopped:
        Terminal(stderr=True).say(("Stopped early: ", "yellow"), stopped, " The run then resumes.")
    if failures := sum(record.state is State.ERROR for record in run.records):
        complain(f"{failures:,} of the attempts met an error; the same command tries them again.")
        return Exit.BROKE_DOWN
    return Exit.OK


def _watch(plan: "Plan", store: "Store") -> tuple[str | None, BaseException | None]:
    """Why the budget stopped the run, and the error that did."""
    from solidcoder.bench.runs import runner
    from solidcoder.bench.views.run_progress import RunProgress
    from solidcoder.cli.watching import stdout_kept_clear
    from solidcoder.core import blocking
    from solidcoder.workflows.views.terminal import Terminal

    progress = RunProgress(Terminal(stderr=True), plan, store.read())
    try:
        with progress, stdout_kept_clear():
            return blocking.run(runner.run(plan, store, progress, progress.ended)), None
    except InputError:
        raise
    except (SolidcoderError, Interrupted) as error:
        return None, error
