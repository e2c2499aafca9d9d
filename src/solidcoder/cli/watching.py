"""Run with progress on stderr, and keep what there is when the run is stopped."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, redirect_stdout
from typing import TypeVar, cast

from solidcoder.core.errors import InputError, Interrupted, SolidcoderError
from solidcoder.core.events import Listener
from solidcoder.core.usage import Usage
from solidcoder.workflows.views.progress import Progress
from solidcoder.workflows.views.terminal import Terminal

R = TypeVar("R")


def stdout_kept_clear() -> AbstractContextManager[object]:
    """Ray prints its news there, where only the result may stand."""
    return redirect_stdout(sys.stderr)


def watch(
    run: Callable[[Listener], R], *, with_verdicts: bool = True
) -> tuple[R | None, Usage, BaseException | None]:
    """The result if there is one, what was spent, and the error that stopped the run."""
    progress = Progress(Terminal(stderr=True), with_verdicts=with_verdicts)
    try:
        with progress, stdout_kept_clear():
            return run(progress), progress.usage, None
    except (SolidcoderError, Interrupted) as stop:
        if isinstance(stop, InputError) and not stop.result:
            raise
        return cast("R | None", stop.result), progress.usage, stop
