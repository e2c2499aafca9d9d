"""Run a test script against a stand-in for the program, which lives in another process."""

import builtins
import functools
import random
import sys
from typing import Any, NoReturn

from solidcoder.execution.sandbox.guest import arrays, loading, units, values, wire

TEST_FILE = "test.py"
_compiled = functools.cache(loading.compile_source)


class _Program:
    """Sends each call to the worker, and returns or raises what the real program did."""

    def __init__(self, name: str, namespace: dict[str, Any], plain_only: bool) -> None:
        self.__name__ = name
        self._namespace, self._plain_only = namespace, plain_only
        self.raised: BaseException | None = None

    def __call__(self, *positional: Any, **named: Any) -> Any:
        if self._plain_only and not values.is_plain([positional, named]):
            raise NotImplementedError("only plain data can be passed to the program")
        request: wire.Message = {"call": values.encode(list(positional))}
        if not self._plain_only:
            request["arrays"] = True
        if named:
            request["named"] = {name: values.encode(value) for name, value in named.items()}
        arguments = [*positional, *named.values()]
        if any(isinstance(argument, list | dict | set) for argument in arguments):
            request["report_changes"] = True
        wire.send(wire.dump(request))

        reply = wire.receive()
        if "raised" in reply:
            self.raised = self._rebuild(reply)
            raise self.raised
        for argument, changed in zip(arguments, reply.get("changed", ()), strict=False):
            values.overwrite(argument, values.decode(changed))
        return values.decode(reply["value"])

    def _rebuild(self, reply: wire.Message) -> Exception:
        """The program's exception, as the nearest class that the test knows too."""
        known = [
            self._namespace.get(name, getattr(builtins, name, None)) for name in reply["raised"]
        ]
        kinds = [kind for kind in known if isinstance(kind, type) and issubclass(kind, Exception)]
        kind = kinds[0] if kinds else Exception
        error = kind.__new__(kind)
        error.args = tuple(reply.get("arguments", ()))
        return error


def run(task: wire.Message) -> NoReturn:
    while True:
        wire.send(wire.dump(_test(task)))
        wire.receive()  # the word to test another program
        random.seed(0)


def _test(task: wire.Message) -> wire.Message:
    name, namespace = task["name"], loading.new_module("__main__")
    program = _Program(name, namespace, task["plain_only"])
    namespace["_object"] = lambda: wire.send(wire.dump({"objection": True}))
    sys.modules["solution"] = sys.modules["__main__"]  # for `from solution import ...`
    try:
        exec(_compiled(task["prelude"], "stub.py"), namespace)
        namespace[name] = program
        if owner := task["owner"]:
            namespace[owner] = type(owner, (), {name: program})
        script = _compiled(task["source"], TEST_FILE)
        if task["plain_only"]:
            exec(script, namespace)
        else:
            arrays.carry()
            units.run(script, task["source"], namespace)
    except BaseException as error:
        if error is program.raised:
            return {"end": "program raised"}
        if isinstance(error, SystemExit) and not error.code:
            return {"end": "finished"}
        return failure(error)
    return {"end": "finished"}


def failure(error: BaseException) -> wire.Message:
    """The report of a script that an error of its own has ended."""
    frames = loading.frames_in(error, TEST_FILE)
    return {
        "end": "assertion failed" if isinstance(error, AssertionError) else "test raised",
        "line": frames[-1].lineno if frames else 0,
        **loading.describe(error, TEST_FILE),
    }
