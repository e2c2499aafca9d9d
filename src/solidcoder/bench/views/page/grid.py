"""Every attempt of a section, by task and strategy."""

from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from solidcoder.bench.runs.records import Record, State
from solidcoder.bench.runs.summary import Row, Section
from solidcoder.core.results import Status

# A shape for each, so that colour is never the only sign.
MARKS = {
    "solved": "\N{CHECK MARK}",
    "unsolved": "\N{BALLOT X}",
    State.ERROR: "!",
    State.UNFINISHED: "\N{HORIZONTAL ELLIPSIS}",
    State.SKIPPED: "\N{EN DASH}",
}


@dataclass(frozen=True)
class Line:
    task: str
    cells: list[list[Record]]  # for each of the section's rows, its repeats

    @property
    def tags(self) -> str:
        """What the page's filter can ask for."""
        records = [record for cell in self.cells for record in cell]
        finished = [record for record in records if record.state is State.FINISHED]
        results = {record.passed for record in finished}
        holds = {
            "mixed": len(results) == 2,
            "unsolved": False in results,
            "never": results == {False},
            "overclaimed": any(r.status == Status.CHECKED and not r.passed for r in finished),
            "unscored": len(finished) < len(records),
        }
        return " ".join(tag for tag, is_so in holds.items() if is_so)


def lines(section: Section) -> list[Line]:
    cells: dict[str, list[list[Record]]] = defaultdict(lambda: [[] for _ in section.rows])
    for column, row in enumerate(section.rows):
        for record in row.records:
            cells[record.task][column].append(record)
    return [Line(*item) for item in cells.items()]


def outcome(record: Record) -> str:
    if record.state is not State.FINISHED:
        return record.state
    return "solved" if record.passed else "unsolved"


def link(row: Row, record: Record) -> str:
    """The attempt's address, in this page and in any other that holds it."""
    names = {"run": row.run.name, "task": record.task, "strategy": record.strategy}
    names["repeat"] = str(record.repeat)
    if record.fingerprint:
        names["id"] = record.fingerprint
    return urlencode(names, safe="/", errors="backslashreplace", quote_via=quote)
