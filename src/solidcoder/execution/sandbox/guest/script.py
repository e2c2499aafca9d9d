"""Run a program as `python solution.py` would."""

import atexit
import contextlib
import gc
import marshal
import sys
from collections.abc import Iterator
from types import CodeType

from solidcoder.execution.sandbox.guest import denials, loading, watch, wire

_LONGEST_KEPT = 1_000_000


def run(task: wire.Message) -> int:
    sys.argv = [loading.PROGRAM_FILE, *task["arguments"]]
    namespace = loading.new_module("__main__")
    namespace["__file__"] = loading.PROGRAM_FILE

    if (compiled := task["compiled"]) is None:
        wire.send((compiled := _compile(task)).encode())

    seen = task["watch"] and watch.start(task["watch"])

    def report() -> None:
        if seen:
            wire.send(wire.dump({"seen": seen()}))

    exit_code, denied = 0, _watch_threads() if "threading" in task["source"] else []
    try:
        loading.remember(task["source"], loading.PROGRAM_FILE)
        for code in marshal.loads(bytes.fromhex(compiled)) if compiled else _codes(task):
            exec(code, namespace)
    except SystemExit as stop:
        exit_code = _exit_code(stop)
    except BaseException as error:
        last_words = wire.dump(loading.describe(error))
        _flush()
        report()
        wire.send(last_words)
        return 1

    # What the interpreter does on its way out; a forked child must do it by hand.
    if threading := sys.modules.get("threading"):
        threading._shutdown()
    atexit._run_exitfuncs()
    _flush()
    namespace.clear()  # closes files that the program left open, such as open(1, "w")
    gc.collect()
    _flush()
    report()
    if denied:
        wire.send(wire.dump(denied[0]))
    return exit_code


def _codes(task: wire.Message) -> Iterator[CodeType]:
    if task["prelude"]:
        yield compile(task["prelude"], "<string>", "exec", dont_inherit=True)
    yield loading.compile_source(task["source"], loading.PROGRAM_FILE)


def _compile(task: wire.Message) -> str:
    """Empty if it cannot be done; the error is then met again, and reported."""
    try:
        codes = [*_codes(task)] if len(task["source"]) < _LONGEST_KEPT else []
        return marshal.dumps(codes).hex() if codes and not any(map(_has_sets, codes)) else ""
    except Exception:
        return ""


def _has_sets(constant: object) -> bool:
    """`marshal` sorts a set's items, which can change the order in which they come out."""
    inner = constant.co_consts if isinstance(constant, CodeType) else constant
    return type(inner) is frozenset or (type(inner) is tuple and any(map(_has_sets, inner)))


def _watch_threads() -> list[wire.Message]:
    """A denial that ends a thread, where programs run for its deep stack, leaves no exit status."""
    import threading

    denied, usual = [], threading.excepthook

    def hook(ending: threading.ExceptHookArgs) -> None:
        if ending.exc_value and denials.evidence(ending.exc_value):
            denied.append(loading.describe(ending.exc_value))
        usual(ending)

    threading.excepthook = hook
    return denied


def _exit_code(stop: SystemExit) -> int:
    if stop.code is None or isinstance(stop.code, int):
        return (stop.code or 0) & 0xFF
    print(stop.code, file=sys.stderr)
    return 1


def _flush() -> None:
    for stream in (sys.stdout, sys.__stdout__, sys.stderr):
        with contextlib.suppress(Exception):  # the program may have closed or replaced it
            stream.flush()  # type: ignore[union-attr]
