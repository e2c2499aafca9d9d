"""`solidcoder grade`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solidcoder.cli import arguments
from solidcoder.cli.arguments import option
from solidcoder.cli.exits import Exit, complain, exit_for
from solidcoder.core.errors import InputError, SandboxError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from solidcoder.bench.grading import Graded
    from solidcoder.bench.scores import Tally
    from solidcoder.bench.survey import Survey
    from solidcoder.execution.sandbox.pool import Workers
    from solidcoder.workflows.views.terminal import Terminal

_USUAL_KS = [1, 10, 100]


def grade(
    context: typer.Context,
    benchmark: Annotated[
        str,
        typer.Argument(metavar="BENCHMARK", help="A name such as humaneval, a file, or a folder."),
    ],
    samples: Annotated[
        Path,
        typer.Argument(metavar="SAMPLES", help="Rows of task_id, and completion or solution."),
    ],
    output: Annotated[
        Path | None, option("RESULTS", "Write each sample and its verdict here.", "--output", "-o")
    ] = None,
    k: Annotated[
        str | None, option("1,10", "For pass@k. Default: 1, 10 and 100, as samples allow.", "-k")
    ] = None,
    jobs: Annotated[int | None, option("N", "Programs at once. Default: one a core.")] = None,
    time_limit: Annotated[
        float | None, option("S", "CPU seconds. Default: the benchmark's limit.")
    ] = None,
    language: Annotated[
        str, option("L", "For samples with no `language` field. Default: python.")
    ] = "python",
    unwrap: Annotated[
        bool, typer.Option("--unwrap", help="Samples are whole replies: find the program in each.")
    ] = False,
    all_tests: Annotated[
        bool, typer.Option("--all-tests", help="Go on after a failure, and count tests in RESULTS.")
    ] = False,
    cluster: arguments.Cluster = None,
    as_json: arguments.Json = False,
) -> Exit:
    """Score SAMPLES on BENCHMARK's hidden tests, as pass@k."""
    asked = _ks(k)
    arguments.check_counts(jobs=jobs)

    from solidcoder.execution.sandbox.pool import Pool

    local = context.with_resource(Pool(jobs, pinned=True))
    if cluster is None:
        local.warm_up("solidcoder.bench.judging.jobs")

    from solidcoder.bench.dealing import Manner
    from solidcoder.bench.grading import grade_samples, limit_time
    from solidcoder.bench.results import check_destination
    from solidcoder.bench.samples import read_samples
    from solidcoder.bench.scores import Tally
    from solidcoder.bench.survey import take_survey
    from solidcoder.bench.views import grades
    from solidcoder.cli.watching import stdout_kept_clear
    from solidcoder.core import languages
    from solidcoder.execution.pools import open_pool
    from solidcoder.workflows.views import documents
    from solidcoder.workflows.views.progress import Progress
    from solidcoder.workflows.views.terminal import Terminal

    language = languages.named(language).name
    if output:
        check_destination(output, [Path(benchmark), samples])
    tally, terminal = Tally(), Terminal(stderr=True)
    with Progress(terminal) as progress:
        survey = take_survey(benchmark, samples, progress, language)
    limit_time(survey.benchmark, time_limit)
    with stdout_kept_clear():
        pool = local if cluster is None else open_pool(cluster, progress, jobs)
    try:
        with stdout_kept_clear(), pool:
            _prepare(pool, survey, asked, unwrap, terminal)
            read, manner = read_samples(samples, language), Manner(unwrap, all_tests)
            graded = grade_samples(pool, survey.benchmark, read, manner)
            _record(graded, survey.total, output, tally, terminal)
    except (KeyboardInterrupt, SandboxError) as stop:
        done = tally.scored.total() + tally.unscored.total()
        kept = f"; their rows are in {output}" if output and done else ""
        cause = str(stop).rstrip(".") or "Interrupted"
        complain(f"{cause}. {done:,} of {survey.total:,} samples were graded{kept}.")
        return exit_for(stop)

    ks = asked or [k for k in _USUAL_KS if k <= min(tally.scored.values(), default=1)]
    if as_json:
        documents.print_json(grades.document(survey, tally, ks))
    else:
        grades.show_score(Terminal(stderr=False), survey, tally, ks)
    return Exit.OK


def _ks(text: str | None) -> list[int]:
    if text is None:
        return []
    try:
        ks = sorted({int(word) for word in text.replace(",", " ").split()})
    except ValueError:
        ks = []
    if not ks or ks[0] < 1:
        raise InputError(f"-k takes numbers from 1 up, such as 1,10, not {text!r}.")
    return ks


def _prepare(
    pool: "Workers", survey: "Survey", ks: list[int], unwrap: bool, terminal: "Terminal"
) -> None:
    """Run the canonical solutions that give expected outputs, then say what won't be scored."""
    from solidcoder.bench.grading import needs_reference, with_references
    from solidcoder.bench.views import grades

    tasks = list(filter(needs_reference, survey.benchmark.tasks.values()))
    answered = with_references(pool, tasks)
    for task in grades.with_progress(terminal, answered, len(tasks), "Expected outputs"):
        survey.benchmark.add(task)
    if not survey.scorable():
        raise InputError(grades.nothing_to_score(survey))
    terminal.notes(grades.notices(survey, ks, unwrap))


def _record(
    graded: "Iterable[Graded]",
    total: int,
    output: Path | None,
    tally: "Tally",
    terminal: "Terminal",
) -> None:
    from contextlib import closing

    from solidcoder.bench.results import results_writer
    from solidcoder.bench.views import grades

    shown = grades.with_progress(terminal, graded, total, "Graded")
    with results_writer(output) as write, closing(shown):
        for sample, task_id, result in shown:
            write(sample, result)
            tally.add(task_id, result)
