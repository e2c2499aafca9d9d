"""What `grade` says: notices before the run, progress during it, and the score."""

import time
from collections import Counter
from collections.abc import Collection, Generator, Iterable
from itertools import islice
from typing import Any, TypeVar

from rich import progress as bars

from solidcoder.bench.benchmark import Benchmark
from solidcoder.bench.scores import Tally
from solidcoder.bench.survey import Survey
from solidcoder.core.outcomes import Verdict
from solidcoder.core.wording import count
from solidcoder.workflows.views.terminal import Terminal, one_line

T = TypeVar("T")

_NAMED = 8
_SECONDS_BETWEEN_LINES = 10


def notices(survey: Survey, ks: list[int], unwrap: bool) -> list[str]:
    lines = reading_notices(survey.benchmark)
    if survey.fenced and not unwrap:
        share = f"{survey.fenced:,} of {count(survey.total, 'sample')}"
        lines += [f"Markdown fences will be run as code, in {share}; for replies, add --unwrap."]
    if missing := survey.without_samples():
        share = f"{len(missing):,} of {count(len(survey.benchmark.ids), 'task')}"
        lines += [f"No sample, so left out of the score, for {share}: {some(missing)}."]
    for obstacle, tasks in survey.unscored().items():
        lines += [f"Not scored, as {obstacle.reason}: {_samples_of(tasks)}."]
    for k in ks:
        if short := [task for task, samples in survey.scorable().items() if samples < k]:
            fewer = f"there are fewer for {count(len(short), 'task')}: {some(short)}"
            lines += [f"No pass@{k}: it takes {k} samples of every task, and {fewer}."]
    return lines


def reading_notices(benchmark: Benchmark) -> list[str]:
    rows, tasks = count(len(benchmark.repeated), "repeated row"), dict.fromkeys(benchmark.repeated)
    repeats = f"Each task counts once; the benchmark has {rows}: {some(tasks)}."
    return [*benchmark.notes, repeats] if tasks else [*benchmark.notes]


def nothing_to_score(survey: Survey) -> str:
    obstacle, tasks = next(iter(survey.unscored().items()))
    hint = "" if survey.benchmark.tasks else f" Its ids look like {survey.benchmark.ids[0]!r}."
    return f"No sample can be scored, as {obstacle.reason}: {_samples_of(tasks)}.{hint}"


def _samples_of(tasks: Counter[str]) -> str:
    return f"{count(tasks.total(), 'sample')} of {some(tasks)}"


def some(names: Collection[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(map(one_line, islice(names, _NAMED))) + more


def with_progress(
    terminal: Terminal, items: Iterable[T], total: int, label: str
) -> Generator[T, None, None]:
    """A live bar on a terminal, and in a log a line now and then."""
    if not total:
        return
    if terminal.console.is_interactive:
        columns = bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()
        with bars.Progress(
            label, *columns, console=terminal.console, transient=True, redirect_stdout=False
        ) as live:
            yield from live.track(items, total)
        return
    shown = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if done == total or time.monotonic() - shown > _SECONDS_BETWEEN_LINES:
            terminal.say(f"{label}: {done:,} of {total:,}")
            shown = time.monotonic()


def document(survey: Survey, tally: Tally, ks: list[int]) -> dict[str, Any]:
    """The object that `--json` prints. Fields may be added, and never removed."""
    scores = tally.scores(ks, tally.passed)
    return {
        **scores,
        **({"base": tally.scores(ks, tally.passed_base)} if tally.passed_base else {}),
        "format": survey.benchmark.format,
        "tasks": len(tally.scored),
        "samples": tally.scored.total(),
        "passed": tally.passed.total(),
        "verdicts": {verdict: tally.verdicts[verdict] for verdict in _seen(tally)},
        "shared_process": tally.shared_process,
        "fenced": survey.fenced,
        "not_scored": dict(tally.unscored),
        "tasks_without_samples": survey.without_samples(),
        "too_few_samples_for": [k for k in ks if f"pass@{k}" not in scores],
    }


def show_score(terminal: Terminal, survey: Survey, tally: Tally, ks: list[int]) -> None:
    base = tally.scores(ks, tally.passed_base) if tally.passed_base else {}
    for name, score in tally.scores(ks, tally.passed).items():
        aside = f"  (base tests alone: {base[name]:.4f})" if base else ""
        terminal.say((f"{name}: {score:.4f}", "bold"), aside)
    tasks = f"{len(tally.scored):,} of {count(len(survey.benchmark.ids), 'task')}"
    verdicts = ", ".join(f"{tally.verdicts[verdict]:,} {verdict}" for verdict in _seen(tally))
    terminal.say(f"{count(tally.scored.total(), 'sample')} of {tasks}: {verdicts or 'none scored'}")
    if shared := tally.shared_process:
        terminal.say(f"For {count(shared, 'sample')}, the tests ran in the sample's own process.")
    for reason, samples in tally.unscored.items():
        terminal.say((f"{count(samples, 'sample')} not scored, as {reason}", "yellow"))


def _seen(tally: Tally) -> list[Verdict]:
    return [verdict for verdict in Verdict if tally.verdicts[verdict]]
