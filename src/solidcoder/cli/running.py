"""`solidcoder run`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solidcoder.cli import arguments
from solidcoder.cli.exits import Exit, conclude
from solidcoder.core.errors import InputError

if TYPE_CHECKING:
    from solidcoder.workflows.run import Execution

_INPUT_MB = 256


def run(
    program: Annotated[Path, typer.Argument(metavar="PROGRAM", help="A source file.")],
    language: Annotated[
        str | None, arguments.option("L", "Where several share the suffix, such as pypy for .py.")
    ] = None,
    time_limit: Annotated[float | None, arguments.option("S", "CPU seconds. Default: 5.")] = None,
    memory_limit: Annotated[int | None, arguments.option("MB", "Default: 1024.")] = None,
    as_json: arguments.Json = False,
) -> Exit:
    """Build PROGRAM and run it in the sandbox, on standard input."""
    from dataclasses import asdict

    from solidcoder import readers
    from solidcoder.core import blocking
    from solidcoder.core.outcomes import Verdict
    from solidcoder.core.problem import Rules
    from solidcoder.workflows.run import execute, read_source
    from solidcoder.workflows.views.documents import print_json

    rules = readers.make_rules(Rules(), time_limit=time_limit, memory_limit=memory_limit)
    source = read_source(program, language)
    ran = blocking.run(execute(source, _read_input(), rules))
    if as_json:
        print_json(asdict(ran))
    else:
        _show(ran)
    denied = ran.ended == Verdict.DENIED
    return conclude(None, ["failed"] * (ran.ended != "normally" and not denied), denied=denied)


def _read_input() -> str:
    if sys.stdin is None:
        return ""
    if sys.stdin.isatty():
        print("Type the input, and end it with Ctrl-D.", file=sys.stderr)
    data = sys.stdin.buffer.read((_INPUT_MB << 20) + 1)
    if len(data) > _INPUT_MB << 20:
        raise InputError(f"standard input is too large: the limit is {_INPUT_MB} MB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("standard input is binary or not UTF-8; give UTF-8 text") from None


def _show(ran: "Execution") -> None:
    from solidcoder.core.inert import inert
    from solidcoder.workflows.views.terminal import print_program

    print_program(ran.stdout)
    if sys.stdout.isatty() and not ran.stdout.endswith("\n") and ran.stdout:
        print(flush=True)
    said, how = ran.stderr.strip(), ran.detail.rpartition("\n")[2]
    ending = "ended normally" if ran.ended == "normally" else ran.ended
    if how.startswith("the program "):  # what stands before that is its stderr again
        ending += f": {how}"
    elif ran.detail not in said:  # a traceback, or a compiler's words
        said = f"{said}\n{ran.detail}".strip()
    if ran.exit_code is not None:
        ending += f", {ran.cpu_seconds:.2f} s, {ran.memory_mb:.0f} MB"
    print(inert(f"{said}\n{ending}".lstrip()), file=sys.stderr)
