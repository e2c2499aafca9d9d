"""`solidcoder review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from solidcoder.cli import arguments
from solidcoder.cli.arguments import flag, switch
from solidcoder.cli.exits import Exit, complain, conclude
from solidcoder.core import stopping
from solidcoder.core.errors import InputError

if TYPE_CHECKING:
    from solidcoder.workflows.review import ReviewRequest

_FORMATS = ["text", "markdown", "github"]
_FLAGS = {
    "against": flag(
        str,
        "REV",
        "Default: HEAD if anything is uncommitted, else the merge base with the default branch.",
    ),
    "seconds": flag(float, "N", "Total time, not counting model calls. Default: 120."),
    "seed": flag(int, "N", "Picks the random cases. Default: 0."),
    "format": flag(str, "F", "text (the default), markdown or github.", values=lambda: _FORMATS),
    "output": flag(Path, "DIR", "Keep the report and the pytest file here.", "--output", "-o"),
    "write": switch("--write", "Add the pytest file to the project's tests."),
    "tests": flag(list[str], "PATH", "Record calls from these tests. Default: the likeliest."),
    "python": flag(Path, "PATH", "Your project's Python or environment."),
    "env": flag(list[str], "NAME", "A variable, or NAME=VALUE, to pass to your project."),
    "tolerance": flag(float, "E", "Error allowed in numbers. Default: none."),
}
_MODEL = arguments.MODEL | {
    "model": flag(str, "PROVIDER:NAME", "Adds cases, and spots intended changes. Default: none."),
    "harness_model": flag(str, "PROVIDER:NAME", "Overrides --model."),
}


@arguments.taking(_FLAGS, _MODEL)
def review(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Only the changes there.")
    ] = None,
    *,
    as_json: arguments.Json = False,
    **keywords: Any,
) -> Exit:
    """Run the code before and after your changes, and show what behaves differently."""
    from solidcoder.workflows.review import review_request

    if (form := (keywords.pop("format") or "text").lower()) not in _FORMATS:
        raise InputError(f"--format takes text, markdown or github, not {form[:40]!r}.")
    return _review_and_show(review_request(paths or (), **keywords), "json" if as_json else form)


@stopping.held()  # the run acts on a stop, and its result is then printed whole
def _review_and_show(request: "ReviewRequest", form: str) -> Exit:
    from solidcoder.cli.watching import watch
    from solidcoder.core.reviews import Standing
    from solidcoder.workflows.review import Reviewing
    from solidcoder.workflows.views import documents, review_markup
    from solidcoder.workflows.views.review import show_review
    from solidcoder.workflows.views.terminal import Terminal, print_program

    found, usage, stop = watch(lambda heard: Reviewing(request, heard).finish())
    if form == "json":
        documents.print_json(documents.reviewed(found, usage, str(stop) if stop else None))
    elif found and form == "markdown":
        print_program(review_markup.markdown(found))
    elif found and form == "github":
        lines = review_markup.annotations(found, request.changed.earlier.top)
        print_program("".join(f"{line}\n" for line in lines))
    elif found:
        if found.definitions:
            Terminal(stderr=True).say("")
        show_review(terminal := Terminal(stderr=False), found, with_stop=not stop)
        if found.pytest_file and not (request.write or request.output):
            terminal.say("For a pytest file of this, add --write or -o DIR.")
    differs = found and any(each.status is Standing.DIFFERS for each in found.definitions)
    if (
        (ending := conclude(stop, ["failed"] * bool(differs))) is Exit.OK
        and found
        and found.is_untested
    ):
        complain("Nothing was tested: no case reached a change.")
        return Exit.UNTESTED
    return ending
