"""Load a program as a module, and answer calls to its function."""

import ast
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from solidcoder.execution.sandbox.guest import (
    arrays,
    awaiting,
    driving,
    fingerprints,
    loading,
    nodes,
    state,
    values,
    watch,
    wire,
)


def run(task: wire.Message) -> NoReturn:
    namespace = loading.new_module("solution")
    seen = watch.start(task["watch"]) if task["watch"] else list
    modules = [sys.modules["solution"]]
    describe: Callable[[BaseException], wire.Message] = loading.describe
    remarks: Callable[[], wire.Message] = dict
    try:
        name, defined = task["name"], _load(task, namespace)
        function = defined
        if task["awaits"] and not isinstance(defined, type):
            function = awaiting.blocking(defined, task["must_be_async"])
        names = {name: function}
        if source := task["run"]:
            subjects = {name: defined} | {k: namespace[k] for k in {task["owner"]} & {*namespace}}
            function = driver = driving.Driver(source, namespace, subjects, task["hollow"])
            names[driving.RUN], describe, remarks = driver, driving.describe, driver.remarks
            modules.append(driver.module)
        wire.send(wire.dump({"value": None}))
    except BaseException as error:
        wire.send(wire.dump(loading.describe(error)))
        raise SystemExit from None

    def reply(work: Callable[..., wire.Message], *arguments: Any) -> float:
        """Send the result of the work, or its exception, and return the seconds that it took."""
        began = time.perf_counter()
        try:
            payload = wire.dump(work(*arguments) | remarks())
        except BaseException as error:
            payload = wire.dump(describe(error) | remarks())
        seconds = time.perf_counter() - began
        wire.send(payload)
        return seconds

    def example(code: str) -> wire.Message:
        return {"value": values.encode(evaluate(code, namespace | names))}

    timings: list[float] = []
    has_changed: Callable[[], bool] = bool
    while True:
        request = wire.receive()
        if "calls" in request:
            if request.get("watch_state"):
                has_changed = state.watch(modules)
            how = request.get("brief"), request.get("in_place")
            timings = [reply(_call_in_batch, function, call, *how) for call in request["calls"]]
        elif "seen" in request:
            wire.send(wire.dump({"value": seen()}))
        elif "keeps_state" in request:
            reply(lambda ask: {"value": ask()}, has_changed)
        elif "timings" in request:
            wire.send(wire.dump({"value": timings}))
        elif "evaluate" in request:
            reply(example, request["evaluate"])
        else:
            reply(_call, function, request)


def _load(task: wire.Message, namespace: dict[str, Any]) -> Callable[..., Any]:
    name, owner, shapes = task.get("defined_as") or task["name"], task["owner"], task["shapes"]
    if shapes:
        namespace.update(ListNode=nodes.ListNode, TreeNode=nodes.TreeNode)
    exec(loading.compile_source(task["prelude"], "stub.py"), namespace)
    imported = namespace.get(name)  # such as math's `gcd`, which is not the program's answer
    exec(loading.compile_source(task["source"], loading.PROGRAM_FILE), namespace)

    function: Callable[..., Any]
    if isinstance(cls := namespace.get(owner), type) and hasattr(cls, name):

        def function(*positional: Any, **named: Any) -> Any:
            return getattr(cls(), name)(*positional, **named)

    elif not task["owner_required"] and namespace.get(name, imported) is not imported:
        function = namespace[name]
    else:
        wanted = f"{owner}.{name}" if task["owner_required"] else name
        raise NameError(f"the program does not define {wanted}")
    return nodes.with_plain_lists(function, shapes) if shapes else function


def evaluate(code: str, namespace: dict[str, Any]) -> Any:
    """Run an example's code, and return the value of its last line."""
    tree = ast.parse(code, "example")
    if "await" in code or "asyncio" in code:
        tree = ast.fix_missing_locations(awaiting.Unawait().visit(tree))
        namespace[awaiting.SETTLE] = awaiting.settled
    *setup, last = tree.body
    if not isinstance(last, ast.Expr):
        raise SyntaxError("the example's last line is not an expression")
    exec(compile(ast.Module(setup, []), "example", "exec"), namespace)
    return eval(compile(ast.Expression(last.value), "example", "eval"), namespace)


def afterwards(arguments: Sequence[Any], in_place: Sequence[int]) -> Any:
    """The output of a function that works in place: the argument, or a tuple of several."""
    changed = tuple(arguments[index] for index in in_place)
    return changed[0] if len(changed) == 1 else changed


def _call_in_batch(
    function: Callable[..., Any], call: list[Any], brief: bool, in_place: list[int] | None
) -> wire.Message:
    arguments = values.decode(call)
    result = function(*arguments)
    if in_place:
        result = afterwards(arguments, in_place)
    if brief and (fingerprint := fingerprints.fingerprint(result)):
        return {"value": None, "fingerprint": fingerprint}
    return {"value": values.encode(result)}


def _call(function: Callable[..., Any], request: wire.Message) -> wire.Message:
    if request.get("arrays"):
        arrays.carry()
    positional = values.decode(request["call"])
    named = {name: values.decode(data) for name, data in request.get("named", {}).items()}
    reply = {"value": values.encode(function(*positional, **named))}
    if request.get("report_changes"):
        after = values.encode([*positional, *named.values()])
        before = [*request["call"], *request.get("named", {}).values()]
        if after != before:
            reply["changed"] = after
    return reply
