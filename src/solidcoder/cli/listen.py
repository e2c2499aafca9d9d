"""`solidcoder listen`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from solidcoder.cli import arguments
from solidcoder.cli.exits import Exit, complain
from solidcoder.core.errors import InputError
from solidcoder.core.inert import inert


def listen(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Where to make a folder for each problem.")
    ] = Path(),
    port: Annotated[
        int | None,
        arguments.option("N", "Default: one that Companion posts to. 0 takes any."),
    ] = None,
) -> Exit:
    """Save the problems that the Competitive Companion browser extension sends."""
    from solidcoder.core.wording import brief, count
    from solidcoder.readers import listener
    from solidcoder.readers.companion import Posted
    from solidcoder.readers.conditions import with_file_note
    from solidcoder.workflows.output import inbox

    def take(posted: Posted) -> None:
        path, is_new = inbox.save(folder, posted)
        tests = count(len(posted.problem.examples), "test")
        _say(f"{brief(posted.name)}: {tests if is_new else 'already saved'}")
        for note in with_file_note(posted.problem).notes if is_new else ():
            _say(f"  {note}")
        print(inert(str(path)), flush=True)

    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"--port takes a number from 0 to 65535, not {port}.")
    ports = listener.PORTS if port is None else [port]
    with (
        contextlib.suppress(KeyboardInterrupt),
        listener.open_listener(ports, take, complain) as server,
    ):
        inbox.prepare(folder)
        _say(f"Listening on http://{listener.ADDRESS}:{server.port}")
        if server.port not in listener.PORTS:
            _say("Add this port under Custom ports in Competitive Companion's options.")
        _say(f"Click Companion's plus on a problem's page to save it in {folder.resolve()}.")
        _say("Ctrl-C stops.")
        server.serve_forever()
    return Exit.INTERRUPTED


def _say(line: str) -> None:
    print(inert(line), file=sys.stderr, flush=True)
