"""The worker's handle on a harness, which runs confined and may crash, hang or lie."""

import ast
import functools
import json
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, Self

from solidcoder.core import stubs, syntax
from solidcoder.core.problem import Function, Problem
from solidcoder.execution.judge.functions import Target
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.child import Child
from solidcoder.execution.sandbox.guest import values, wire
from solidcoder.execution.sandbox.guest.driving import RUN
from solidcoder.execution.sandbox.limits import Limits, Overrun
from solidcoder.execution.sandbox.scripts import Raised, parse_message
from solidcoder.search.fuzzing.audited import AuditedHarness, Case, Origin
from solidcoder.search.fuzzing.user_programs import UserPrograms, parts_of

Order = tuple[Any, ...]  # the name of a method in `guest.harness`, and its arguments

PATIENCE = 1.0  # CPU seconds for one order
_LIMITS = Limits(cpu_seconds=10, memory_mb=2048)
_NOT_PLAIN = ('{"opaque":', '{"iterator":')  # inside a string, the quotes would be escaped
_MATCHING = {"match", "fullmatch", "search"}
_TOO_MUCH = {"MemoryError", "RecursionError"}


@dataclass(frozen=True)
class Reading:
    calls: list[Any]  # the data of each case in it
    is_result: bool = False  # its value is the result of its one call
    is_argument: tuple[int, ...] = ()  # or these arguments, afterwards


class Unloadable(Exception):
    pass


class HarnessProcess:
    """It starts when it is first needed, and again after an order has ended it."""

    def __init__(self, sandbox: Sandbox, audited: AuditedHarness) -> None:
        self._sandbox, self._audited = sandbox, audited
        self._life = ExitStack()
        self._child: Child | None = None
        self.user_programs = UserPrograms(sandbox, audited)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._life.close()

    def load(self) -> tuple[Child, wire.Message]:
        """A new process, and its word on the parts that it found. Raises Unloadable."""
        self._life.close()
        function = self._audited.problem.function
        task: wire.Message = {
            "mode": "harness",
            "source": self._audited.source,
            "dropped": sorted(self._audited.dropped | parts_of(self._audited.problem)),
            "valid_asserts": valid_asserts(self._audited.source),
            "check_matches": check_matches(self._audited.source),
            "in_place": self._audited.in_place,
            "name": function and function.name,
            "prelude": Target.of(function).prelude if function else "",
            "binder": _binder(function),
        }
        if self._audited.run:
            task |= {"name": RUN, "binder": "lambda case: (case,)", "has_run": True}
            if not self._audited.has_own_run:
                task["callable"] = _callable(self._audited.problem)
        child = self._life.enter_context(self._sandbox.start(task, _LIMITS))
        child.meter.restart(_LIMITS.cpu_seconds)
        reply = _next_reply(child)
        if not isinstance(reply.get("parts"), list) or type(reply.get("edges")) is not int:
            child.end()
            raise Unloadable(trouble(reply) or "it wrote to the judge's channel")
        self._child = child
        return child, reply

    def warm_up(self) -> None:
        """Load it before a clock starts. If that fails, it does so again on the first order."""
        if self._audited.source.strip() and not (self._child and not self._child.ending):
            with suppress(Unloadable):
                self.load()

    def replies(
        self, orders: Sequence[Order], seconds: float = PATIENCE
    ) -> Generator[wire.Message, None, None]:
        """One for each order. An order that ends the process gets a reply that says so."""
        if not parts_of(self._audited.problem):
            yield from self._own_replies(orders, seconds)
            return
        for order in orders:
            yield self.user_programs.carry_out(
                order, seconds, lambda own: next(self._own_replies([own], seconds))
            )

    def _own_replies(self, orders: Sequence[Order], seconds: float) -> Iterator[wire.Message]:
        done, child = 0, None
        try:
            while done < len(orders):
                if not child or child.ending:
                    try:
                        alive = self._child if self._child and not self._child.ending else None
                        child = alive or self.load()[0]
                    except Unloadable as error:
                        yield from [{"ended": str(error)}] * (len(orders) - done)
                        return
                    child.send(wire.dump({"orders": orders[done:]}))
                child.meter.restart(seconds)
                done += 1
                yield _next_reply(child)
        finally:
            if child and done < len(orders):  # it is still at work on orders that nobody awaits
                child.end()

    def ask(self, *order: Any, seconds: float = PATIENCE) -> wire.Message:
        return next(self.replies([order], seconds))

    def case(
        self, reply: wire.Message, origin: Origin, recipe: tuple[int, int, bool] | None = None
    ) -> Case | None:
        """None unless the reply holds a valid case on which nothing went wrong."""
        if "case" not in reply or "invalid" in reply or "raised" in reply:
            return None
        data, expected = reply["case"], reply.get("expected")
        try:
            if type(values.decode(data)) is not (list if self._audited.problem.function else str):
                return None
            if expected is not None and not self._is_answer(expected):
                return None
        except ValueError:
            return None
        text, answer = json.dumps(data), json.dumps(expected) if expected else ""
        if any(mark in text or mark in answer for mark in _NOT_PLAIN):
            return None
        return Case(text, answer.encode() or None, origin, recipe)

    def read(self, text: str) -> Reading:
        """An example's input as the harness takes it."""
        if not self._audited.problem.function:
            return Reading([text if text.endswith("\n") else text + "\n"], is_result=True)
        reply = self.ask("read", self._audited.restated(text), seconds=_LIMITS.cpu_seconds)
        match reply:
            case {"calls": [list(call)], "is_result": bool(is_result), "is_argument": list(same)}:
                return Reading([call], is_result, tuple(n for n in range(len(call)) if n in same))
            case {"calls": list(calls)}:
                return Reading(calls)
        return Reading([])

    def _is_answer(self, expected: object) -> bool:
        match expected:
            case {"value": value, **others} if not others:
                return type(values.decode(value)) is str or bool(self._audited.problem.function)
            case {"raised": [str()], **others} if not others:
                return bool(self._audited.problem.function)
        return False


def trouble(reply: wire.Message) -> str | None:
    """The traceback of an order that crashed, or how it ended the process."""
    if raised := Raised.of(reply):
        return raised.traceback
    return str(reply["ended"]) if "ended" in reply else None


def is_overwhelmed(reply: wire.Message) -> bool:
    """Was the order too much for it? A brute force is not wrong for being one."""
    raised = Raised.of(reply)
    return bool(reply.get("overran") or (raised and _TOO_MUCH.intersection(raised.kinds)))


def _next_reply(child: Child) -> wire.Message:
    if (payload := child.receive()) is not None:
        if (reply := parse_message(payload)) or payload == b"{}":
            return reply
        child.end()  # its later replies would be out of step
        return {"ended": "it wrote to the judge's channel"}
    ending = child.end()
    overran = ending.overrun in (Overrun.CPU, Overrun.IDLE, Overrun.MEMORY, Overrun.OUTPUT)
    return {"ended": f"it {ending.describe()}", "overran": overran}


@functools.lru_cache(maxsize=8)
def valid_asserts(source: str) -> bool:
    """Does `valid` only assert? Then None means valid; from `re.match` it means the opposite."""
    functions = [s for s in syntax.statements(source) if isinstance(s, ast.FunctionDef)]
    nodes = [node for s in functions if s.name == "valid" for node in ast.walk(s)]
    return bool(nodes) and not any(isinstance(node, ast.Return) and node.value for node in nodes)


@functools.lru_cache(maxsize=8)
def check_matches(source: str) -> bool:
    """Does `check` end by returning a regular expression's match? Then None is an objection."""
    for statement in syntax.statements(source):
        match statement:
            case ast.FunctionDef(name="check", body=[*_, ast.Return(value=ast.expr() as value)]):
                called = {getattr(node, "attr", None) for node in ast.walk(value)}
                returns = [node for node in ast.walk(statement) if isinstance(node, ast.Return)]
                return bool(called & _MATCHING) and all(node.value for node in returns)
    return False


def _callable(problem: Problem) -> tuple[str, list[str]]:
    """A class, and its methods. A stub that was made from the examples may lack some."""
    assert problem.function
    named = re.findall(r"\b(\w++)\(", f"{problem.function.stub}\n{problem.statement}")
    return problem.function.name, sorted(set(named) - {problem.function.name, "__init__"})


def _binder(function: Function | None) -> str:
    """The source of a function that turns a call's arguments into a case, defaults included."""
    if not function or not (definition := stubs.signature(function)):
        return "lambda *case: case"
    given = definition.args
    names = [parameter.arg for parameter in (*given.posonlyargs, *given.args)]
    defaults = [""] * (len(names) - len(given.defaults))
    defaults += [f"={ast.unparse(default)}" for default in given.defaults]
    pairs = list(zip(names, defaults, strict=True))[
        bool(function.owner and names[:1] == ["self"]) :
    ]
    pairs += [(f"*{given.vararg.arg}", "")] if given.vararg else []
    parameters = ", ".join(name + default for name, default in pairs)
    return f"lambda {parameters}: ({''.join(f'{name}, ' for name, _ in pairs)})"
