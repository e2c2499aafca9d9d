"""Set a section's rows beside the papers' figures, and its ablations beside the whole method."""

from collections import Counter
from dataclasses import dataclass, replace

from solidcoder.bench import published
from solidcoder.bench.published import Figure
from solidcoder.bench.runs.plan import ABLATION
from solidcoder.bench.runs.summary import Pair, Row, Section
from solidcoder.core.program import PYTHON
from solidcoder.strategies.options import Part

_WHOLE = "solidcoder"
_PARTS = {part.value: part.name.lower().replace("_", " ") for part in Part}


@dataclass(frozen=True)
class Line:
    label: str
    row: Row | None  # None: only the papers ran it
    scores: list[float | None]  # one for each source


@dataclass(frozen=True)
class Published:
    sources: list[tuple[str, str, str]]  # paper, subset, model
    lines: list[Line]
    caveat: str | None

    @property
    def papers(self) -> Counter[tuple[str, str]]:
        """How many of the columns each paper and subset spans."""
        return Counter((paper, subset) for paper, subset, _ in self.sources)


@dataclass(frozen=True)
class Ablation:
    row: Row
    removed: str  # empty for the whole method
    pair: Pair | None  # this row less the whole method
    paper_score: float | None
    paper_difference: float | None


@dataclass(frozen=True)
class Ablations:
    lines: list[Ablation]
    paper: Figure  # of the whole method


def with_papers(section: Section) -> Published | None:
    format_name = section.facts["format"]
    in_python = all(row.run.language == PYTHON for row in section.rows)  # as the figures are
    if not in_python or not (figures := published.figures_for(format_name)):
        return None
    sources: dict[tuple[str, str, str], dict[str, float]] = {}
    for figure in figures:
        scores = sources.setdefault((figure.paper, figure.subset, figure.model), {})
        scores[figure.strategy] = figure.score

    def line(label: str, strategy: str, row: Row | None) -> Line:
        return Line(label, row, [scores.get(strategy) for scores in sources.values()])

    rows = [row for row in section.rows if not _is_ablation(row)]
    ran = {row.strategy for row in rows}
    others = dict.fromkeys(figure.strategy for figure in figures if figure.strategy not in ran)
    lines = [line(row.label, row.strategy, row) for row in rows]
    lines += [line(strategy, strategy, None) for strategy in others]
    return Published(list(sources), lines, published.caveat_for(format_name))


def ablations(section: Section) -> Ablations | None:
    if not (ablated := [(row, _whole(section, row)) for row in section.rows if _is_ablation(row)]):
        return None
    paper, *rest = published.ablation_figures()
    scores = {figure.strategy: figure.score for figure in rest}

    def line(row: Row, whole: Row | None) -> Ablation:
        removed = ", ".join(_PARTS[c] for c in row.strategy.removeprefix(ABLATION) if c in _PARTS)
        score = scores.get(row.strategy)
        change = None if score is None else score - paper.score
        pair = _pair(section, whole, row) if whole else None
        return Ablation(row, removed, pair, score, change)

    lines = []
    for whole in section.rows:
        if variants := [line(row, whole) for row, base in ablated if base is whole]:
            lines += [Ablation(whole, "", None, paper.score, None), *variants]
    return Ablations(lines + [line(row, None) for row, base in ablated if base is None], paper)


def _is_ablation(row: Row) -> bool:
    return row.strategy.startswith(ABLATION)


def _whole(section: Section, ablated: Row) -> Row | None:
    """From the same run if it can be. Against another model, the part's effect would be lost."""
    alike = [row for row in section.rows if (row.strategy, row.model) == (_WHOLE, ablated.model)]
    return max(alike, key=lambda row: row.run is ablated.run, default=None)


def _pair(section: Section, first: Row, second: Row) -> Pair | None:
    for pair in section.pairs:
        if pair.first is first and pair.second is second:
            return pair
        if pair.first is second and pair.second is first:
            low, high = pair.interval
            turned = replace(pair, first=first, second=second, wins=pair.losses, losses=pair.wins)
            return replace(turned, difference=-pair.difference, interval=(-high, -low))
    return None
