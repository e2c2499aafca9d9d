"""Load a harness, and carry out the worker's orders on it. Each order gets one reply."""

import opcode
import random
from collections import deque
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

from solidcoder.execution.sandbox.guest import (
    awaiting,
    denials,
    function,
    loading,
    tape,
    values,
    wire,
)
from solidcoder.execution.sandbox.guest.accepting import accepts
from solidcoder.execution.sandbox.guest.driving import HARNESS_FILE

PARTS = ("generate", "valid", "reference", "check", "largest")
_REPR_NAMES = {"inf": float("inf"), "nan": float("nan"), "deque": deque}
_REPR_NAMES |= {"Decimal": Decimal, "Fraction": Fraction}
_GIVING_UP = (AssertionError, NotImplementedError, MemoryError, RecursionError, TimeoutError)


def run(task: wire.Message) -> NoReturn:
    try:
        harness = _Harness(task)
        wire.send(wire.dump({"parts": list(harness.parts), "edges": len(harness.edges)}))
    except BaseException as error:
        wire.send(wire.dump(loading.describe(error, HARNESS_FILE)))
        raise SystemExit from None
    while True:
        orders = wire.receive()["orders"]
        random.seed(repr(orders[0]))  # for a harness that ignores the `rng` that it is given
        for name, *arguments in orders:
            harness.reply = {}
            try:
                getattr(harness, name)(*arguments)
            except BaseException as error:
                harness.reply |= {"part": harness.part, **loading.describe(error, HARNESS_FILE)}
            wire.send(wire.dump(harness.reply))


class _Harness:
    """The public methods are the orders. Each fills `reply`, which an exception leaves as it is."""

    def __init__(self, task: wire.Message) -> None:
        self._name, self._in_place = task["name"], task["in_place"]
        self._valid_asserts, self._check_matches = task["valid_asserts"], task["check_matches"]
        # With `run`, a case is its one argument; without one of the harness's, a list of calls.
        self._has_run, self._callable = task.get("has_run"), task.get("callable")
        self.part = "generate"  # the one that is running
        self._enter_stub(task)
        namespace = loading.new_module("harness")
        exec(loading.compile_source(task["source"], HARNESS_FILE), namespace)
        wanted = [part for part in PARTS if part not in task["dropped"]]
        self.parts = {part: namespace[part] for part in wanted if callable(namespace.get(part))}
        self.edges = list(namespace.get("EDGE_CASES") or ())
        self.reply: wire.Message = {}
        self._rng = random.Random()

    def _enter_stub(self, task: wire.Message) -> None:
        stub = dict(_REPR_NAMES)
        exec(loading.compile_source(task["prelude"], "stub.py"), stub)
        self._bind = self._complete = eval(task["binder"], stub)

        def evaluate(code: str, stand_in: Callable[..., Any]) -> Any:
            return function.evaluate(code, stub | {self._name: stand_in})

        self._evaluate: Callable[..., Any] = evaluate

    def generate(self, seed: int, size: int, skewed: bool) -> None:
        self._rng.seed(seed)
        self._offer(self._call("generate", tape.skewed(seed) if skewed else self._rng, size))

    def record(self, seed: int, size: int, skewed: bool) -> None:
        self._generate_on(tape.skewed(seed) if skewed else tape.Tape(seed), size)

    def replay(self, choices: list[float], size: int) -> None:
        self._generate_on(tape.replaying(choices), size)

    def edge(self, index: int) -> None:
        self.part = "EDGE_CASES"
        self._offer(self.edges[index])

    def largest(self, seed: int) -> None:
        self.admit(self._encode(self._call("largest", random.Random(seed))))

    def grow(self, seed: int, size: int) -> None:
        self.admit(self._encode(self._call("generate", random.Random(seed), size)))

    def admit(self, data: Any) -> bool:
        self.reply["case"] = data
        return self.validate(data)

    def vet(self, data: Any) -> None:
        if self.admit(data):
            self.answer(data)

    def validate(self, data: Any) -> bool:
        if self._callable:
            _check_calls(self._copy(data), *self._callable)
        if "valid" in self.parts:
            try:
                verdict = self._call("valid", self._copy(data))
            except AssertionError:
                verdict = False
            if not verdict and not (verdict is None and self._valid_asserts):
                self.reply["invalid"] = True
        return "invalid" not in self.reply

    def answer(self, data: Any) -> None:
        if "reference" not in self.parts:
            return
        case = self._copy(data)
        try:
            result = awaiting.settled(self._call("reference", case))
        except Exception as error:
            if not self._name or not is_deliberate(error):
                raise
            self.reply["expected"] = {"raised": [type(error).__name__]}
            return
        if isinstance(result, Iterator):
            result = list(result)
        if not self._name:
            if result is not None:
                self.reply["expected"] = {"value": _printed(result)}
            return
        if result is None and self._in_place:
            result = function.afterwards(case, self._in_place)
        elif result is None and not self._has_run:
            after = values.encode(list(case))
            self.reply["changed"] = [n for n, before in enumerate(data) if before != after[n]]
        self.reply["expected"] = {"value": values.encode(result)}

    def check(self, data: Any, output: Any) -> None:
        try:
            verdict = self._call("check", self._copy(data), values.decode(output))
        except Exception as error:
            self.reply["objects"] = is_deliberate(error)
            raise
        if not self._is_acceptance(verdict):
            raise AssertionError(f"check returned {verdict!r:.200}")

    def doubt(self, data: Any, wrong_outputs: list[Any]) -> None:
        """For each output that can be built, whether `check` lets it pass."""
        passes = []
        for wrong in wrong_outputs:
            try:
                output = values.decode(wrong)
            except Exception:
                continue
            try:
                passes.append(self._is_acceptance(self._call("check", self._copy(data), output)))
            except Exception:
                passes.append(False)
        self.reply["passes"] = passes

    def _is_acceptance(self, verdict: Any) -> bool:
        return accepts(verdict) and not (verdict is None and self._check_matches)

    def read(self, code: str) -> None:
        """The calls that an example makes, and whether its value is a result or an argument."""
        result, calls, encoded = object(), [], []

        def record(*positional: Any, **named: Any) -> object:
            calls.append(self._bind(*positional, **named))
            encoded.append(values.encode(list(calls[-1])))
            return result

        self.reply["calls"] = encoded
        value = self._evaluate(code, record)
        if len(calls) == 1:
            self.reply["is_result"] = value is result
            self.reply["is_argument"] = [n for n, item in enumerate(calls[0]) if item is value]

    def imitate(self, code: str) -> None:
        """An example's value, with the reference in the function's place."""

        def stand_in(*positional: Any, **named: Any) -> Any:
            case = self._bind(*positional, **named)
            result = awaiting.settled(self._call("reference", case[0] if self._has_run else case))
            if len(self._in_place) != 1:
                return result
            return values.overwrite(case[self._in_place[0]], result)

        value = self._evaluate(code, stand_in)
        self.reply["expected"] = {"value": values.encode(value)}

    def _generate_on(self, rng: tape.Tape, size: int) -> None:
        case = self._call("generate", rng, size)
        self.reply["choices"] = rng.made
        self._offer(case)

    def _offer(self, case: Any) -> None:
        self.vet(self._encode(case))

    def _encode(self, case: Any) -> Any:
        kind = type(case).__name__
        if not self._name:
            if not isinstance(case, str):
                raise TypeError(f"a case must be the program's input as a string, not {kind}")
            return case if case.endswith("\n") else case + "\n"
        if self._has_run:
            return values.encode([case])
        if not isinstance(case, tuple):
            raise TypeError(f"a case must be a tuple of arguments, such as (x,), not {kind}")
        try:
            return values.encode(list(self._complete(*case)))
        except TypeError:
            raise TypeError(f"{self._name} does not take {len(case)} arguments") from None

    def _copy(self, data: Any) -> Any:
        if self._has_run:
            return values.decode(data)[0]
        return tuple(values.decode(data)) if self._name else data

    def _call(self, part: str, *arguments: Any) -> Any:
        self.part = part
        return self.parts[part](*arguments)


def _check_calls(case: Any, name: str, methods: list[str]) -> None:
    calls = case if isinstance(case, list | tuple) else ()
    called = [call[0] if isinstance(call, list | tuple) and call else None for call in calls]
    if called[:1] != [name] or not all(method in methods for method in called[1:]):
        raise TypeError(
            f"with no `run`, a case must be a list such as [({name!r}, *arguments), "
            "(method, *arguments), ...]"
        )


def _printed(result: object) -> str:
    if isinstance(result, list | tuple):
        has_rows = any(isinstance(item, list | tuple) for item in result)
        return ("\n" if has_rows else " ").join(map(_printed, result))
    if not isinstance(result, str | int | float | Decimal):
        raise TypeError(
            f"reference must return the output as a string, not {type(result).__name__}"
        )
    return str(result)


def is_deliberate(error: BaseException) -> bool:
    """Did a `raise` in the harness itself throw it, as the answer?"""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not last or isinstance(error, _GIVING_UP) or "denied" in denials.evidence(error):
        return False
    code = last.tb_frame.f_code
    raising = code.co_code[last.tb_lasti] == opcode.opmap["RAISE_VARARGS"]
    return raising and code.co_filename == HARNESS_FILE
