"""The command line. Commands import their work when they run, so that `--help` is quick."""

import atexit
import gc
import signal
import sys
import traceback
from typing import Annotated, NoReturn

import typer

from solidcoder.cli import (
    bench,
    doctor,
    export,
    grade,
    listen,
    mcp,
    outlets,
    report,
    review,
    running,
    solve,
    test,
    verify,
)
from solidcoder.cli.defaults import WithLanguages, WithSettings
from solidcoder.cli.exits import Exit, complain, exit_for
from solidcoder.core import stopping
from solidcoder.core.errors import SolidcoderError

app = typer.Typer(
    pretty_exceptions_enable=False,  # its tracebacks show local variables, keys among them
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command(cls=WithSettings)(solve.solve)
app.command(cls=WithSettings)(verify.verify)
app.command(cls=WithSettings)(review.review)
app.command("test", cls=WithLanguages)(test.replay)
app.command(cls=WithLanguages)(running.run)
app.command(cls=WithSettings)(grade.grade)
app.command(cls=WithSettings)(bench.bench)
app.command()(report.report)
app.command()(export.export)
app.command()(listen.listen)
app.command(cls=WithSettings)(mcp.mcp)
app.command(cls=WithSettings)(doctor.doctor)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"solidcoder {version('solidcoder')}")
        raise typer.Exit


@app.callback()
def _solidcoder(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Turn a problem statement into code that has been run, attacked and repaired."""


def main() -> NoReturn:
    gc.set_threshold(20_000)  # collecting during the imports would take a tenth of their time
    atexit.register(gc.freeze)  # and as much again at the end
    outlets.install()
    stop = stopping.Stop()
    for number in stopping.signals():
        signal.signal(number, stop)
        atexit.register(signal.signal, number, signal.SIG_IGN)  # the status is settled by then
    try:
        status = run(sys.argv[1:])
        stop.is_held = True
    except KeyboardInterrupt:
        status = Exit.INTERRUPTED
    except Exception:  # Python's own status for it, 1, would blame the program
        traceback.print_exc()
        status = Exit.BROKE_DOWN
    sys.exit(status)


def run(arguments: list[str]) -> int:
    try:
        status = app(arguments or ["--help"], prog_name="solidcoder", standalone_mode=False)
        if lost := outlets.stdout_error():
            raise lost
        return status or 0
    except typer.TyperException as error:
        complain(f"{error.format_message().rstrip('.')}. See --help.")
        return Exit.BAD_INPUT
    except SolidcoderError as error:
        complain(str(error))
        return exit_for(error)
    except OSError as error:  # such as a full disk under stdout, or a name that is too long
        place = f": {error.filename!s:.200}" if error.filename else ""
        complain(f"{error.strerror or error}{place}")
        return Exit.BAD_INPUT if error.filename else Exit.BROKE_DOWN
