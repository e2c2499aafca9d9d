"""Fill the page's templates."""

import base64
import functools
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.resources import files

import jinja2
from markupsafe import Markup

from solidcoder.bench.runs.records import Record, Run, State, Statement
from solidcoder.bench.runs.summary import Section
from solidcoder.bench.views import scoreboard
from solidcoder.bench.views.page import comparisons, grid, numbers, plot, timeline
from solidcoder.core.inert import inert
from solidcoder.core.wording import count
from solidcoder.workflows.views import wording

StepsOf = Callable[[Run, Record], Iterable[timeline.Step]]
StatementOf = Callable[[Run, str], Statement | None]


def render(
    sections: Sequence[Section], steps_of: StepsOf, statement_of: StatementOf
) -> Iterator[str]:
    """The page in pieces, to be written as UTF-8. One timeline at a time is in memory."""
    style, script = _asset("page.css"), _asset("page.js")
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = _templates().get_template("page.html.j2")
    return page.generate(
        sections=sections,
        blocks=_blocks(sections, steps_of, statement_of),
        policy=Markup(policy),
        style=Markup(style),
        script=Markup(script),
    )


def _blocks(
    sections: Sequence[Section], steps_of: StepsOf, statement_of: StatementOf
) -> Iterator[tuple[str, str]]:
    """What the script unpacks on demand, by id: each task's statement, and each timeline."""
    for number, section in enumerate(sections):
        for place, line in enumerate(grid.lines(section)):
            key = f"statement-{number}-{place}"
            known = filter(None, (statement_of(run, line.task) for run in section.runs))
            best = min(known, key=lambda statement: statement.is_prompt, default=None)
            yield key, timeline.packed_statement(best)
            for row, records in zip(section.rows, line.cells, strict=True):
                for record in records:
                    packed = timeline.packed(row, record, steps_of(row.run, record), key)
                    yield grid.link(row, record), packed


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _shown(value: object) -> object:
    """Escaping stops markup, but not the characters that reorder text or cannot be encoded."""
    return inert(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(numbers.FILTERS, counted=count, spending=wording.spending)
    environment.globals.update(State=State, comparisons=comparisons, grid=grid, plot=plot)
    environment.globals.update(chance=scoreboard.chance, not_scored=scoreboard.not_scored)
    return environment
