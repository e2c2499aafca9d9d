"""Run a test script: in a process of its own with its calls carried across, or in the program's."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from solidcoder.execution.judge.failures import Cost, ProgramFailed, check_limits
from solidcoder.execution.judge.functions import Target
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import wire
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.scripts import MEDDLED, Raised, parse_message


class End(Enum):
    FINISHED = "finished"
    ASSERTION_FAILED = "assertion failed"
    PROGRAM_RAISED = "program raised"  # and the script let the exception through
    TEST_RAISED = "test raised"
    TEST_DIED = "test died"


@dataclass(frozen=True)
class ScriptEnd:
    end: End
    line: int = 0  # of the script
    traceback: str = ""
    kind: str = ""  # the class of the exception that ended it


def run_test_script(
    sandbox: Sandbox,
    source: str,
    target: Target,
    limits: Limits,
    answer: Callable[[bytes, wire.Message], bytes],
    *,
    objected: Callable[[], None] = lambda: None,
    from_benchmark: bool = False,
) -> ScriptEnd:
    """`answer` turns each call, raw and parsed, into the program's reply. It may raise.

    `objected` hears of each call of `_object()` in the script. A benchmark's own script is
    trusted further than a model's: one process may run it for program after program.
    """
    task = {"mode": "tester", "source": source, "plain_only": not from_benchmark, **vars(target)}
    with (sandbox.resume if from_benchmark else sandbox.start)(task, limits) as tester:
        while (payload := tester.receive()) is not None:
            message = parse_message(payload)
            if "call" in message:
                tester.send(answer(payload, message))
                continue
            if "objection" in message:
                objected()
                continue
            if end := _end_of(message):
                return end
            break
        return ScriptEnd(End.TEST_DIED, traceback=f"the test {tester.end().describe()}")


def run_beside_program(
    sandbox: Sandbox,
    source: str,
    helpers: str,
    target: Target,
    code: str,
    limits: Limits,
    cost: Cost,
) -> ScriptEnd:
    """The program can then read the script, and tamper with it. Raises ProgramFailed."""
    seal = secrets.token_hex(16)
    task = {"mode": "together", "source": source, "helpers": helpers, "program": code}
    with sandbox.start(task | vars(target) | {"seal": seal}, limits) as child:
        payload = child.receive()
    cost.add(child.end())
    check_limits(child.end(), limits)
    if payload is None:
        raise ProgramFailed.by_ending(child.end(), limits)
    message = parse_message(payload)
    if message.get("seal") != seal or not (end := _end_of(message)):
        raise ProgramFailed.by_raising(MEDDLED)
    if end.end is End.PROGRAM_RAISED:
        raise ProgramFailed.by_raising(Raised.of(message) or MEDDLED)
    return end


def _end_of(message: wire.Message) -> ScriptEnd | None:
    try:
        end, line = End(message["end"]), int(message.get("line", 0))
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    if (raised := Raised.of(message)) and raised.kinds:
        return ScriptEnd(end, line, raised.traceback, raised.kinds[0])
    return ScriptEnd(end)
