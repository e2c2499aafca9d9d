"""The part of a large module that one definition needs, at a size that a prompt can take."""

import ast
import copy
import inspect
import re
import textwrap
from collections.abc import Iterator, Sequence

from solidcoder.core import syntax
from solidcoder.project.definitions import MAKERS, is_public, is_text, named

_LONGEST_STATEMENT = 3000  # a table, say; it is then shown by its name alone
_LONGEST_CONTEXT, _LONGEST_DOCS = 12_000, 4000
_ROOM_FOR_DOCS = 5000  # of a class's other members; beyond it they get their first paragraphs
_HOPS = 2  # from an annotation to its alias, and on to that one's imports


def outline(module: str, qualified: str) -> str:
    """What the definition refers to, and then its own heading and docstring. No body shows."""
    return _part(module, qualified, with_bodies=False)


def working_part(module: str, qualified: str) -> str:
    """The definition as it is written, after the helpers that it reaches."""
    return _part(module, qualified, with_bodies=True) or module[:_LONGEST_CONTEXT]


def summary(statement: ast.stmt, docs: int = 0, *, with_makers: bool = True) -> str:
    """Without its bodies, but for those that show how an object is made.

    A docstring is cut to its first paragraph, or else to `docs` characters.
    """
    return ast.unparse(_emptied(statement, docs, with_makers)) + "\n"


def flattened(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """With what stands under `if TYPE_CHECKING` or `try` as if it did not."""
    for statement in body:
        if isinstance(statement, ast.If | ast.Try):
            yield from flattened(statement.body)
        else:
            yield statement


def names_in(node: ast.AST) -> set[str]:
    """Those in quoted annotations too."""
    notes = (getattr(n, field, None) for n in ast.walk(node) for field in ("annotation", "returns"))
    quoted = " ".join(ast.unparse(note) for note in notes if note)
    return syntax.names_read(node) | {*re.findall(r"\w+", quoted)}


def _part(module: str, qualified: str, *, with_bodies: bool) -> str:
    whole = syntax.statements(module)
    if not (found := named(whole, qualified)):
        return ""
    target, body, top = found[-1], [*flattened(whole)], qualified.partition(".")[0]
    owners = [s for s in named(whole, qualified.rpartition(".")[0]) if isinstance(s, ast.ClassDef)]
    is_outlined_class = isinstance(target, ast.ClassDef) and not with_bodies
    wanted = names_in(_emptied(target, 0, False) if is_outlined_class else target)
    for owner in owners[-1:]:
        wanted |= names_in(_emptied(owner, 0, True))
    if with_bodies:
        wanted = syntax.names_reached(wanted, body)
    if isinstance(target, ast.ClassDef) and not with_bodies:  # its bases are shown apart
        wanted -= _ancestors(target, body)
    wanted -= {top}
    for _ in range(_HOPS):
        needed = [s for s in body if syntax.names_bound(s) & wanted]
        wanted |= {name for s in needed for name in names_in(_emptied(s, 0, True))}
    parts, room = [], _LONGEST_CONTEXT
    for statement in body:
        names = syntax.names_bound(statement)
        if names & wanted and top not in names:
            is_whole = with_bodies and isinstance(statement, syntax.Routine)
            text = _written(statement, module) if is_whole else _brief(statement, wanted)
            if len(text) > min(_LONGEST_STATEMENT, room):
                text = f"# Also defined: {', '.join(sorted(names & wanted))}\n"
            room -= len(text)
            parts.append(text if text.count("\n") == 1 else f"\n{text}\n")
    if with_bodies:
        own = _written(target, module)
    else:
        own = shell(target) if isinstance(target, ast.ClassDef) else _heading(target, module)
    for owner in owners[-1:]:
        own = shell(owner, target, module if with_bodies else "") + textwrap.indent(own, "    ")
    return f"{''.join(parts)}\n\n{own}".replace("\n\n\n\n", "\n\n\n").lstrip("\n")


def _ancestors(node: ast.ClassDef, body: list[ast.stmt]) -> set[str]:
    names = set().union(*map(names_in, node.bases))
    bases = [
        s
        for s in body
        if isinstance(s, ast.ClassDef) and s.name in names and s.lineno < node.lineno
    ]
    return {base.name for base in bases}.union(*(_ancestors(base, body) for base in bases))


def _written(statement: ast.stmt, module: str) -> str:
    margin = " " * statement.col_offset
    lines = syntax.text_of(statement, module).splitlines(keepends=True)
    return "".join(
        line[len(margin) :] if line[: len(margin)].isspace() and line.strip() else line
        for line in lines
    )


def _brief(statement: ast.stmt, wanted: set[str]) -> str:
    if isinstance(statement, ast.ImportFrom):
        statement = copy.copy(statement)
        statement.names = [name for name in statement.names if (name.asname or name.name) in wanted]
    return summary(statement)


def _heading(target: syntax.Routine, module: str) -> str:
    """As it is written, since its docstring is the statement."""
    first = target.body[0]
    if ast.get_docstring(target) is None or first.lineno == target.lineno:
        return summary(target, with_makers=False)
    head = copy.copy(target)
    head.end_lineno = first.end_lineno
    indent = module.split("\n")[first.lineno - 1][target.col_offset : first.col_offset]
    return f"{_written(head, module)}{indent}...\n"


def shell(owner: ast.ClassDef, target: syntax.Definition | None = None, module: str = "") -> str:
    """The class without the `target`. Given its `module`, what the target uses is whole."""
    used = {n.attr for n in ast.walk(target) if isinstance(n, ast.Attribute)} if target else set()
    mentioned = {*re.findall(r"\w+", ast.get_docstring(target) or "")} if target else set()
    shows_makers = bool(target) and getattr(target, "name", "") not in MAKERS
    head = copy.copy(owner)
    head.body = [ast.Pass()]
    room, room_for_docs = _LONGEST_CONTEXT, _ROOM_FOR_DOCS if target else _LONGEST_CONTEXT
    texts: dict[ast.stmt, str] = {}

    def nearness(member: ast.stmt) -> tuple[bool, ...]:
        name = getattr(member, "name", "")
        return (
            not is_text(member),
            name not in MAKERS,
            name not in used | mentioned,
            not is_public(name),
        )

    for member in sorted(flattened(owner.body), key=nearness):
        name = getattr(member, "name", "")
        is_hidden = not is_public(name) and (not target or name not in used) and not module
        if (target and name == target.name) or is_hidden or "overload" in _marks(member):
            continue
        is_whole = module and (name in used or not is_public(name))  # which has no docs to go by
        docs = (
            _LONGEST_DOCS
            if is_text(member)
            else min(room_for_docs, _LONGEST_DOCS // 3) * (not module)
        )
        text = (
            _written(member, module)
            if is_whole
            else summary(member, docs, with_makers=shows_makers)
        )
        if len(text) <= room or name in (*used, *MAKERS):
            room, room_for_docs = room - len(text), max(0, room_for_docs - len(text) * bool(name))
            texts[member] = textwrap.indent(text, "    ") + "\n"
    members = "".join(texts[member] for member in flattened(owner.body) if member in texts)
    return ast.unparse(head).removesuffix("    pass") + (members or "    ...\n" * (not target))


def _marks(statement: ast.stmt) -> set[str]:
    return syntax.marks(statement) if isinstance(statement, syntax.Definition) else set()


def cut(docstring: str, room: int) -> str:
    """To whole paragraphs, and at least one."""
    first, *rest = docstring.strip().split("\n\n")
    text = first if room else " ".join(first.split())
    for paragraph in rest:
        if len(text) + len(paragraph) > room:
            break
        text += f"\n\n{paragraph}"
    return text


def _emptied(statement: ast.stmt, docs: int, with_makers: bool) -> ast.stmt:
    if isinstance(statement, ast.ClassDef):
        statement = copy.copy(statement)
        statement.body = [_emptied(s, docs * is_text(s), with_makers) for s in statement.body]
    elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        text = cut(inspect.cleandoc(str(statement.value.value)), docs)
        statement = ast.Expr(_quoted(text))
    elif isinstance(statement, syntax.Routine) and not (with_makers and statement.name in MAKERS):
        text = cut(ast.get_docstring(statement) or "", docs)
        statement = copy.copy(statement)
        statement.body = [ast.Expr(_quoted(text.replace("\n", "\n    ")))] * bool(text)
        statement.body += [ast.Expr(ast.Constant(...))]
    return statement


def _quoted(text: str) -> ast.expr:
    """What is written as a docstring, wherever it stands."""
    return ast.Name(ast.unparse(ast.Module([ast.Expr(ast.Constant(text))], [])), ast.Store())
