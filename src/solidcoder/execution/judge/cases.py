"""The inputs that an attack gives a program, and how they relate to the examples."""

import ast
import contextlib
import re
from dataclasses import dataclass, replace

from solidcoder.core import stubs
from solidcoder.core.problem import Function, Problem
from solidcoder.execution.judge import driving
from solidcoder.execution.judge.excerpts import show
from solidcoder.execution.judge.functions import Target
from solidcoder.execution.judge.testscripts import run_test_script
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import values, wire
from solidcoder.execution.sandbox.limits import Limits


class Misuse(Exception):
    """The attack is at fault."""


@dataclass(frozen=True)
class AttackInput:
    text: str  # the stdin, or the call as Python
    key: int  # equal for inputs that differ only in spacing, or in naming their arguments


class AttackInputs:
    def __init__(self, sandbox: Sandbox, problem: Problem) -> None:
        self._problem = problem
        self._is_class = bool(problem.function and problem.function.is_class)
        self._name = driving.entry(problem.function) if problem.function else ""
        definition = problem.function and stubs.signature(problem.function)
        self._parameters = (
            [parameter.arg for parameter in definition.args.args] if definition else []
        )
        self.example_keys = self._find_example_keys(sandbox)

    def of(self, request: wire.Message) -> AttackInput:
        try:
            positional = list(values.decode(request["call"]))
            named = {name: values.decode(data) for name, data in request.get("named", {}).items()}
        except (AttributeError, TypeError, ValueError):
            raise Misuse("it wrote to the judge's channel") from None
        in_order = [name for name in self._parameters if name in named] or named
        arguments = positional + [named[name] for name in dict.fromkeys([*in_order, *named])]
        if self._problem.function:
            shown = [*map(show, positional), *(f"{k}={show(v)}" for k, v in named.items())]
            return AttackInput(f"{self._name}({', '.join(shown)})", self._key_of(arguments))
        if [type(argument) for argument in arguments] != [str]:
            raise Misuse("it must call run() with one string, the program's input")
        return AttackInput(arguments[0], _key(arguments[0]))

    def _key_of(self, arguments: list[object]) -> int:
        text = show(arguments)
        if self._is_class:  # a call may be a list or a tuple
            text = re.sub(r",?[])]", "]", text.replace("(", "["))
        return hash(text)

    def _find_example_keys(self, sandbox: Sandbox) -> set[int]:
        function, examples = self._problem.function, self._problem.examples
        if not function:
            return {_key(example.input) for example in examples}
        keys: set[int] = set()

        def record(payload: bytes, request: wire.Message) -> bytes:
            with contextlib.suppress(Misuse):
                keys.add(self.of(request).key)
            return wire.dump({"value": None})

        # An example is code, so the way to learn its arguments is to let it make its call.
        inputs = [example.input for example in examples]
        if self._is_class:
            inputs = [driving.as_run(text, function.name) for text in inputs]
        script = "".join(f"try: exec({text!r})\nexcept Exception: pass\n" for text in inputs)
        run_test_script(sandbox, script, as_attacks_see(function), Limits(), record)
        return keys


def as_attacks_see(function: Function) -> Target:
    """Only plain data leaves the program's process, so an attack cannot hold one of its objects."""
    target = Target.of(function)
    if not function.is_class:
        return target
    advice = f"an attack cannot make a {function.name}; call run([({function.name!r}, ...), ...])"
    refusal = f"def {function.name}(*_, **__): raise NotImplementedError({advice!r})"
    return replace(target, name=driving.entry(function), prelude=f"{target.prelude}\n{refusal}")


def is_malformed(problem: Problem, output: object) -> bool:
    """Is the output of a kind that no example has, such as None, or a word for a number?"""
    expected = [example.output.strip() for example in problem.examples]
    if problem.function:
        kinds = {type(ast.literal_eval(e)) for e in expected if not e.startswith("raises ")}
        return type(output) not in kinds and (output is None or bool(kinds))
    kind = _kind_of_text(str(output))
    return kind not in map(_kind_of_text, expected) and (kind == "empty" or bool(expected))


def _key(stdin: str) -> int:
    return hash(tuple(stdin.split()))


def _kind_of_text(text: str) -> str:
    if not text.strip():
        return "empty"
    if re.fullmatch(r"[-+0-9\s]*", text):
        return "integers"
    return "numbers" if re.fullmatch(r"[-+.eE0-9\s]*", text) else "words"
