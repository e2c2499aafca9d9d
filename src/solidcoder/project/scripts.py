"""A script is a few lines of Python, such as a counterexample. These functions only edit its text.

Confined processes use them too, so they need no more than Python 3.10.
"""

import ast
import copy
import functools
import keyword
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

_LONGEST_LINE = 88
_LINES_REMEMBERED = 4096  # a script and its variants share most of theirs
_STATEMENT = re.compile(r"(?m)^(?:@.*\n)*\S.*(?:\n+(?:[ \t]|(?:else|elif|except|finally)\b).*)*")


def statements(script: str) -> list[str]:
    """Of a script that `ast.unparse` wrote."""
    return _STATEMENT.findall(script)


def normalized(script: str) -> str:
    return joined(ast.parse(script).body)


def joined(body: list[ast.stmt]) -> str:
    for statement in body:
        vars(statement).setdefault("lineno", 1)  # which `unparse` asks of an assignment
    return "\n".join(map(ast.unparse, body))


def assigned(statement: ast.stmt) -> str | None:
    match statement:
        case (
            ast.Assign(targets=[ast.Name(id=name)])
            | ast.FunctionDef(name=name)
            | ast.ClassDef(name=name)
        ):
            return name
    return None


@functools.lru_cache(maxsize=_LINES_REMEMBERED)
def variable_of(line: str) -> str | None:
    return assigned(ast.parse(line).body[0])


def reads(node: ast.AST) -> list[str]:
    return [n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]


def free_name(wish: str, taken: Collection[str]) -> str:
    wish = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", wish).strip("_").lower()
    wish = wish if wish.isidentifier() else "value"
    names = (wish, *(f"{wish}{number}" for number in range(2, len(taken) + 3)))
    return next(name for name in names if name not in taken and not keyword.iskeyword(name))


def replaced(tree: Any, old: ast.AST, new: ast.AST) -> Any:
    """A copy of the tree, with one node for another."""
    return copy.deepcopy(tree, {id(old): new})


def hoisted(script: str) -> str:
    """With a variable for each argument that a call could change, so that it can be looked at."""
    taken, done = {*re.findall(r"(?<![\w.])\w+", script)}, []
    for line in statements(script):
        line, values = _with_gaps(line)
        for wish, value in values:
            taken.add(name := free_name(wish, taken))
            done.append(f"{name} = {value}")
            line = line.replace("\0", name, 1)
        done.append(line)
    return "\n".join(done)


@functools.lru_cache(maxsize=_LINES_REMEMBERED)
def _with_gaps(line: str) -> tuple[str, tuple[tuple[str, str], ...]]:
    """And for each gap a name, and what stood there."""
    (statement,) = ast.parse(line).body
    call, values = statement.value if isinstance(statement, ast.Expr | ast.Assign) else None, []
    if not isinstance(call, ast.Call):
        return line, ()
    places: list[tuple[Any, Any]] = [(vars(call.func), "value")] * isinstance(
        call.func, ast.Attribute
    )
    places += [(call.args, index) for index in range(len(call.args))]
    for holder, key in places + [(vars(named), "value") for named in call.keywords]:
        if wish := _name_for(holder[key]):
            values.append((wish, ast.unparse(holder[key])))
            holder[key] = ast.Name("\0")
    return ast.unparse(statement) if values else line, tuple(values)


def _name_for(node: ast.AST) -> str | None:
    if isinstance(node, ast.Call):
        made = getattr(node.func, "attr", getattr(node.func, "id", ""))
        return made if made[:1].isupper() else {"set": "members", "array": "array"}.get(made)
    return {ast.List: "items", ast.Dict: "table", ast.Set: "members"}.get(type(node))


def tidied(script: str, keep: Collection[str] = ()) -> str:
    """With each variable that is read once written where it is read, if the order allows."""
    body = ast.parse(script).body
    uses = Counter(name for statement in body for name in reads(statement))
    sets = Counter(map(assigned, body))
    for index in reversed(range(len(body) - 1)):
        statement, name = body[index], assigned(body[index])
        if not isinstance(statement, ast.Assign) or not name or name in keep or sets[name] > 1:
            continue
        if not uses[name]:
            body[index] = ast.Expr(statement.value)
        elif uses[name] == 1 and (place := _place_for(statement, name, body[index + 1 :])):
            offset, use = place
            merged = replaced(body[index + 1 + offset], use, statement.value)
            if len(ast.unparse(merged)) <= _LONGEST_LINE or (
                offset == 0 and _adds_little(statement, merged)
            ):
                body[index + 1 + offset] = merged
                del body[index]
    return joined(body)


def _adds_little(source: ast.Assign, merged: ast.stmt) -> bool:
    return _is_member(source) or len(ast.unparse(merged)) < len(ast.unparse(source.value)) + 20


def _is_member(statement: ast.Assign) -> bool:
    return isinstance(statement.value, ast.Attribute)


def _place_for(source: ast.Assign, name: str, later: list[ast.stmt]) -> tuple[int, ast.AST] | None:
    """Its one use, unless that is deferred, or something before it could change its value."""
    depends = set(reads(source.value))
    for offset, statement in enumerate(later):
        if use := next((n for n in eager(statement) if getattr(n, "id", None) == name), None):
            is_stored_in = any(
                isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
                and getattr(node, "value", None) is use
                for node in ast.walk(statement)
            )
            return None if is_stored_in and not _is_member(source) else (offset, use)
        if not assigned(statement) and depends & set(reads(statement)):
            return None
    return None


def eager(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that are evaluated at once."""
    yield node
    if not isinstance(node, ast.Lambda | ast.FunctionDef | ast.ClassDef | ast.With):
        for child in ast.iter_child_nodes(node):
            yield from eager(child)
