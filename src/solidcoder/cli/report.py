"""`solidcoder report`."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from solidcoder.cli import arguments
from solidcoder.cli.arguments import option
from solidcoder.cli.exits import Exit

_PAGE_MARK = b'<meta name="generator" content="solidcoder">'


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="Files that bench wrote.")],
    html: Annotated[
        Path | None, option("FILE", "Also write one self-contained page, with every timeline.")
    ] = None,
    as_json: arguments.Json = False,
) -> Exit:
    """Show the scores, costs and paired differences in one or more runs."""
    from solidcoder.bench.runs.database import for_reading
    from solidcoder.bench.runs.records import read_run, read_statement, read_steps
    from solidcoder.bench.runs.summary import summarise
    from solidcoder.bench.views import scoreboard
    from solidcoder.core.writing import write_whole
    from solidcoder.workflows.views import documents
    from solidcoder.workflows.views.terminal import Terminal

    with ExitStack() as stack:
        databases, found = {}, []
        for name, path in _by_name(runs).items():
            databases[name] = stack.enter_context(for_reading(path))
            found.append(read_run(databases[name], name))
        sections = summarise(found)
        if html:
            from solidcoder.bench.views.page import render

            pieces = render(
                sections,
                lambda run, record: read_steps(databases[run.name], record.id),
                lambda run, task: read_statement(databases[run.name], task),
            )
            write_whole(html, pieces, "--html", _is_page)
    if as_json:
        documents.print_json(scoreboard.document(sections))
    else:
        scoreboard.show(Terminal(stderr=False), sections)
    if html:
        Terminal(stderr=True).say(f"The page is in {html}.")
    return Exit.OK


def _by_name(paths: list[Path]) -> dict[str, Path]:
    """Each file once, by its base name where that tells them apart."""
    distinct = {os.path.realpath(path): path for path in paths}.values()
    short = {path.name: path for path in distinct}
    return short if len(short) == len(distinct) else {str(path): path for path in distinct}


def _is_page(path: Path) -> bool:
    with path.open("rb") as file:
        return _PAGE_MARK in file.read(300)
