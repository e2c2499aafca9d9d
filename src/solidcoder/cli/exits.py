"""How a command ends."""

import sys
from collections.abc import Iterable
from enum import IntEnum

from solidcoder.core.errors import InputError
from solidcoder.core.inert import inert


class Exit(IntEnum):
    OK = 0
    AGAINST = 1  # something stands against the program
    BAD_INPUT = 2
    BROKE_DOWN = 3  # the provider or the sandbox
    UNTESTED = 4  # there was something to test, and no generated case ran
    INTERRUPTED = 130


def exit_for(error: BaseException) -> Exit:
    if isinstance(error, KeyboardInterrupt):
        return Exit.INTERRUPTED
    return Exit.BAD_INPUT if isinstance(error, InputError) else Exit.BROKE_DOWN


def conclude(stop: BaseException | None, statuses: Iterable[str], *, denied: bool = False) -> Exit:
    if stop:
        complain(str(stop))
        return exit_for(stop)
    if {"failed", "suspect"}.intersection(statuses):
        return Exit.AGAINST
    if denied:
        complain("The sandbox denied a program something, so there is no verdict on it.")
    return Exit.BROKE_DOWN if denied else Exit.OK


def complain(message: str) -> None:
    print(f"solidcoder: {inert(' '.join(message.splitlines()))}", file=sys.stderr)
