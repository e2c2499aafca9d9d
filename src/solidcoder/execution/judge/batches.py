"""Many calls in one request. The program answers each in turn, and never waits for the judge."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from solidcoder.execution.judge.functions import Answer, FunctionProgram
from solidcoder.execution.sandbox.guest import values, wire


def request(calls: Iterable[Sequence[Any]], *, brief: bool = False) -> bytes:
    """Each call is its positional arguments. With `brief`, a long result comes as a fingerprint."""
    encoded = [values.encode(list(arguments)) for arguments in calls]
    return wire.dump({"calls": encoded, "brief": brief})


def is_fingerprint(answer: Answer) -> bool:
    return "fingerprint" in answer.message


def calls_in(batch: bytes) -> list[list[Any]]:
    calls: list[list[Any]] = values.decode(json.loads(batch)["calls"])
    return calls


def answers(program: FunctionProgram, batch: bytes, seconds: Iterable[float]) -> Iterator[Answer]:
    """`seconds` has a time limit for each call."""
    for number, allowance in enumerate(seconds):
        program.allow(allowance)
        yield program.answer() if number else program.ask(batch)


def timings(program: FunctionProgram) -> list[float]:
    """The seconds that each call of the last batch took, by the program's own word."""
    seconds: list[float] = program.ask(wire.dump({"timings": True})).value()
    return seconds
