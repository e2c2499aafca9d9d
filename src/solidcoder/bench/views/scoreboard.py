"""What `bench` and `report` print: tables for a person, or one JSON object."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from solidcoder.bench.runs.plan import ABLATION
from solidcoder.bench.runs.records import State
from solidcoder.bench.runs.summary import SIGNIFICANT, Pair, Row, Section
from solidcoder.core.wording import count
from solidcoder.workflows.views import wording
from solidcoder.workflows.views.terminal import Terminal, one_line

_PAIRS_SHOWN = 15  # every pair of six strategies
_CAUSES_SHOWN = 3


def show(terminal: Terminal, sections: Sequence[Section]) -> None:
    for number, section in enumerate(sections):
        models = ", ".join(dict.fromkeys(row.model for row in section.rows))
        title = "\n" * bool(number) + section.facts["benchmark"]
        terminal.say((title, "bold"), f", with {models}")
        if len({row.model for row in section.rows}) > 1:
            _table(terminal, [{"strategy": row.label, "model": row.model} for row in section.rows])
        _table(terminal, [_scores(row) for row in section.rows])
        _table(terminal, [_costs(row) for row in section.rows])
        _pairs(terminal, section)
        terminal.say("")
        for row in section.rows:
            for tally, causes in not_scored(row):
                terminal.say((tally, "yellow"))
                for cause in causes:
                    terminal.say((f"  {cause}", "dim"))
        terminal.say((f"In all: {wording.spending(section.spent)}", "dim"))


def _scores(row: Row) -> dict[str, str]:
    wrong, checked = row.checked
    return {
        "strategy": row.label,
        "tasks": f"{len(row.shares):,}",
        "pass@1": _percent(row.score),
        "95% interval": " to ".join(map(_percent, row.interval or ())) or "-",
        "last": _percent(row.last_score),
        **{f"pass@{k}": _percent(score) for k, score in row.pass_at.items()},
        **({} if row.spread is None else {"spread": f"{100 * row.spread:.1f}"}),
        "checked, wrong": f"{wrong:,} of {checked:,}" if checked else "-",
    }


def _costs(row: Row) -> dict[str, str]:
    calls, tokens, cost = map(row.each, (row.usage.calls, row.usage.tokens, row.usage.cost))
    return {
        "each attempt": row.label,
        "calls": "-" if calls is None else f"{calls:,.1f}",
        "tokens": "-" if tokens is None else f"{'about ' * row.usage.estimated}{tokens:,.0f}",
        "cost": "-" if calls is None else wording.dollars(cost),
        "replies cut off or empty": f"{row.spoilt_replies:,} of {row.usage.calls:,}",
    }


def _pairs(terminal: Terminal, section: Section) -> None:
    pairs = section.pairs
    if len(pairs) > _PAIRS_SHOWN:
        pairs = [pair for pair in pairs if pair.first is pairs[0].first or _is_ablation(pair)]
    _table(terminal, [_difference(pair) for pair in pairs])
    if len(pairs) < len(section.pairs):
        terminal.say((f"--json and --html have all {len(section.pairs)} pairs.", "dim"))
    if warning := chance(section.pairs):
        terminal.say(warning)


def chance(pairs: Sequence[Pair]) -> str:
    """The warning that goes with these differences, here and in the page."""
    if not (doubtful := sum(pair.could_be_chance for pair in pairs)):
        return ""
    if doubtful == len(pairs):
        return f"Any of these could be chance: no adjusted p is below {SIGNIFICANT}."
    share = f"{doubtful:,} of the {len(pairs):,} differences"
    return f"{share} could be chance, with an adjusted p of {SIGNIFICANT} or more."


def _is_ablation(pair: Pair) -> bool:
    whole, part = sorted((pair.first.strategy, pair.second.strategy))
    return whole == "solidcoder" and part.startswith(ABLATION)


def _difference(pair: Pair) -> dict[str, str]:
    return {
        "difference": f"{pair.second.label} - {pair.first.label}",
        "tasks": f"{pair.tasks:,}",
        "points": f"{100 * pair.difference:+.1f}",
        "95% interval": " to ".join(f"{100 * end:+.1f}" for end in pair.interval),
        "won": f"{pair.wins:,}",
        "lost": f"{pair.losses:,}",
        "p": f"{pair.p:.2g}",
        "adjusted": f"{pair.adjusted_p:.2g}",
    }


def not_scored(row: Row) -> Iterator[tuple[str, list[str]]]:
    """A tally for each state, and its commonest causes."""
    for state in (State.ERROR, State.SKIPPED, State.UNFINISHED):
        if notes := Counter(record.note for record in row.records if record.state is state):
            tally = f"{row.label}: {count(notes.total(), 'attempt')} not scored ({state})"
            causes = notes.most_common(_CAUSES_SHOWN * (state is not State.UNFINISHED))
            yield tally, [f"{times:,}: {one_line(note, 200)}" for note, times in causes]


def _table(terminal: Terminal, rows: list[dict[str, str]]) -> None:
    """Cells are never cut short, as they would be in a table fitted to the screen."""
    if not rows:
        return
    first, *others = dict.fromkeys(name for row in rows for name in row)
    lines = [{name: name for name in (first, *others)}, *rows]
    widths = {name: max(len(line.get(name, "")) for line in lines) for name in lines[0]}
    terminal.say("")
    for line in lines:
        cells = [line.get(name, "-").rjust(widths[name]) for name in others]
        text = "  ".join([line[first].ljust(widths[first]), *cells])
        terminal.say((text, "bold" if line is lines[0] else ""), whole=True)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def document(sections: Sequence[Section]) -> dict[str, Any]:
    """The object that `--json` prints. Fields may be added, and never removed."""
    return {
        "strategies": [_row(row) for section in sections for row in section.rows],
        "pairs": [_pair(pair) for section in sections for pair in section.pairs],
        "usage": asdict(sum((section.spent for section in sections[1:]), sections[0].spent)),
    }


def _row(row: Row) -> dict[str, Any]:
    wrong, checked = row.checked
    return {
        "label": row.label,
        "strategy": row.strategy,
        "run": row.run.name,
        "benchmark": row.run.facts["benchmark"],
        "model": row.model,
        "tasks": len(row.shares),
        "pass@1": row.score,
        **{f"pass@{k}": score for k, score in row.pass_at.items()},
        "interval": row.interval,
        "last_pass@1": row.last_score,
        "spread": row.spread,
        "checked": checked,
        "checked_but_wrong": wrong,
        "replies_cut_off_or_empty": row.spoilt_replies,
        "attempts": {state: row.states[state] for state in State},
        "usage": asdict(row.usage),
    }


def _pair(pair: Pair) -> dict[str, Any]:
    names = ("tasks", "wins", "losses", "difference", "interval", "p", "adjusted_p")
    sides = {"first": pair.first.label, "second": pair.second.label}
    benchmark = {"benchmark": pair.first.run.facts["benchmark"]}
    return benchmark | sides | {name: getattr(pair, name) for name in names}
