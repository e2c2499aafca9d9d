"""New scripts from known ones."""

import ast
import contextlib
import random
from collections.abc import Iterator, Sequence
from typing import Any

from solidcoder.core.problem import Function, Problem
from solidcoder.project import scripts
from solidcoder.project.guest.looks import plain_text
from solidcoder.project.guest.messages import Member
from solidcoder.search.fuzzing.mutation import Mutator

_OPERATIONS = {
    "__call__": "{on}({all})",
    "__getitem__": "{on}[{all}]",
    "__setitem__": "{on}[{first}] = {last}",
    "__delitem__": "del {on}[{all}]",
    "__contains__": "{first} in {on}",
    "__len__": "len({on})",
    "__reversed__": "reversed({on})",
    "__hash__": "{last} in {{{on}}}",
    "__eq__": "{on} == {last}",
    "__lt__": "{on} < {last}",
    "__add__": "{on} + {last}",
    "__or__": "{on} | {last}",
    "__and__": "{on} & {last}",
}
_MOST_CALLS = 6
_ABSENT = object()


def value_of(node: ast.AST) -> Any:
    """`_ABSENT` unless it is a literal."""
    if isinstance(node, ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Set | ast.UnaryOp):
        with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError):
            return ast.literal_eval(node)
    return _ABSENT


def literals(node: ast.AST) -> Iterator[tuple[ast.expr, Any]]:
    """At every depth."""
    for each in ast.walk(node):
        if isinstance(each, ast.expr) and (value := value_of(each)) is not _ABSENT:
            yield each, value


class Varier:
    def __init__(self, rng: random.Random, known: Sequence[str], text: str = "") -> None:
        """Its material is the literals of the `known` scripts, and those in the `text`."""
        self._rng = rng
        values = [value for script in known for _, value in literals(ast.parse(script))]
        self._mutator = Mutator(rng, Problem(text, Function("", "")), values)

    def near(self, value: Any) -> str:
        """A value of the same type, as source."""
        return plain_text(self._mutator.mutate([value])[0]) or "None"

    def with_other_argument(self, script: str) -> str:
        """Only a plain argument of its last call: `valid` may not look inside an object."""
        tree = ast.parse(script)
        call: Any = getattr(tree.body[-1], "value", None)
        given = [*getattr(call, "args", ()), *(k.value for k in getattr(call, "keywords", ()))]
        if not (plain := [node for node in given if value_of(node) is not _ABSENT]):
            return script
        node = self._rng.choice(plain)
        return scripts.joined(
            scripts.replaced(tree, node, ast.Name(self.near(value_of(node)))).body
        )

    def with_more_calls(self, script: str, members: Sequence[Member]) -> str:
        """Their arguments are mostly values that the script has, since those are what it holds."""
        tree = ast.parse(script)
        atoms = [value for _, value in literals(tree) if not isinstance(value, list | dict | set)]
        variables = [*filter(None, map(scripts.assigned, tree.body))]

        def argument() -> str:
            value, way = self._rng.choice(atoms or [0, "a"]), self._rng.random()
            if way < 0.1 and variables:
                return self._rng.choice(variables)
            return self.near(value) if way < 0.45 else plain_text(value) or "None"

        lines = [script]
        for member in self._rng.choices(members, k=self._rng.randint(1, _MOST_CALLS)):
            given = [argument() for _ in range(member.required)]
            if member.optional and member.name not in _OPERATIONS and self._rng.random() < 0.2:
                given.append(f"{self._rng.choice(member.optional)}={argument()}")
            form = _OPERATIONS.get(member.name, f"{{on}}.{member.name}({{all}})")
            ends = {"first": (given or ["0"])[0], "last": (given or [member.variable])[-1]}
            lines.append(form.format(on=member.variable, all=", ".join(given), **ends))
        with contextlib.suppress(SyntaxError):  # a process may name any member
            return scripts.normalized("\n".join(lines))
        return script
