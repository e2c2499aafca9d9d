"""Whether a call that a text shows can be an example of the stub's function."""

import ast
from collections.abc import Set

from solidcoder.core import syntax
from solidcoder.readers import leetcode, values
from solidcoder.readers.findings import Doubtful, Found
from solidcoder.readers.stub import Stub


def make_example(
    stub: Stub, call: ast.expr, output: str, *, setup: str = "", defined: Set[str] = frozenset()
) -> Found:
    """The example `call` → `output`, after `setup`, which binds the names `defined`."""
    used = syntax.names_read(call) - syntax.names_bound_within(call)
    if unknown := sorted(name for name in used if name not in stub.names and name not in defined):
        raise Doubtful(f"{unknown[0]} is not defined")
    if is_direct(call, stub) and not output.startswith("raises "):
        assert isinstance(call, ast.Call)
        _check_arguments(stub, call)
        if stub.returns_nothing and output != "None":
            raise Doubtful(f"{stub.name} is declared to return None")
        _check_type(stub.target.returns, syntax.expression(output))
    return Found(setup + ast.unparse(call), output)


def from_bindings(stub: Stub, bindings: list[tuple[str | None, str]], output: str) -> Found:
    """The example in which the function, given these named or unnamed values, gives `output`."""
    arguments = [values.literal(text) for text in _in_order(stub, bindings)]
    call = ast.Call(ast.Name(stub.name, ast.Load()), arguments, [])
    if not (stub.returns_nothing and arguments) or output == "None" or output.startswith("raises "):
        return make_example(stub, call, output)

    _check_arguments(stub, call)
    changed = leetcode.modified_parameter(stub)
    index = stub.parameters.index(changed)
    if index >= len(arguments) or not isinstance(arguments[index], ast.List | ast.Dict | ast.Set):
        raise Doubtful(f"{stub.name} returns None and cannot change {changed.arg} in place")
    setup = f"{changed.arg} = {ast.unparse(arguments[index])}"
    call.args[index] = ast.Name(changed.arg, ast.Load())
    return Found(f"{setup}\n{ast.unparse(call)}\n{changed.arg}", output)


def is_direct(node: ast.expr, stub: Stub) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) == stub.name


def _in_order(stub: Stub, bindings: list[tuple[str | None, str]]) -> list[str]:
    expected = [parameter.arg for parameter in stub.parameters]
    given = dict(bindings)
    first = expected[: len(bindings)]
    if stub.required <= len(bindings) <= len(expected):
        if set(given) == set(first):
            return [given[name] for name in first]
        # Texts often name a parameter loosely; a name that belongs elsewhere is another matter.
        places = zip(bindings, first, strict=True)
        if all(name == wanted or name not in expected for (name, _), wanted in places):
            return [text for _, text in bindings]
    raise Doubtful(f"its inputs do not match the parameters of {stub.name}({', '.join(expected)})")


def _check_arguments(stub: Stub, call: ast.Call) -> None:
    if any(isinstance(argument, ast.Starred) for argument in call.args):
        return
    too_many = len(call.args) > len(stub.parameters) and not stub.target.args.vararg
    too_few = len(call.args) < stub.required and not call.keywords
    if too_many or too_few:
        raise Doubtful(f"{stub.name} takes another number of arguments")
    for parameter, argument in zip(stub.parameters, call.args, strict=False):
        _check_type(parameter.annotation, argument)


def _check_type(annotation: ast.expr | None, value: ast.expr | None) -> None:
    """Catch the shorthands of statements: a node named by its value, a string with no quotes."""
    if annotation is None or not isinstance(value, ast.Constant | ast.UnaryOp):
        return
    if isinstance(value, ast.Constant) and value.value is None:
        return
    is_string = isinstance(value, ast.Constant) and isinstance(value.value, str)
    if leetcode.holds_nodes(annotation) or (
        getattr(annotation, "id", "") == "str" and not is_string
    ):
        raise Doubtful(f"{ast.unparse(value)} does not spell out a {ast.unparse(annotation)}")
