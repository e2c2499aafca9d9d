"""Counterexamples as a pytest file that needs only the project."""

import ast
import inspect
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from solidcoder.core import syntax
from solidcoder.execution.sandbox.guest import tape
from solidcoder.execution.sandbox.guest.accepting import accepts
from solidcoder.execution.sandbox.guest.sameness import same
from solidcoder.project.definitions import Definition
from solidcoder.project.guest import helpers

_FROM = {"inf": "math", "nan": "math", "deque": "collections", "Decimal": "decimal"}
_FROM |= {"Fraction": "fractions", "Any": "typing"}
_FROM |= dict.fromkeys(("Iterator", "AsyncIterator", "MappingView"), "collections.abc")
_MODULES = {"asyncio", "contextlib", "dataclasses", "hashlib", "itertools", "math", "pytest"}
_MODULES |= {"random", "signal"}
_COPIED = (same, accepts, helpers.collected, helpers.rebuilt, helpers.ending_within)
_HELPERS = {function.__name__: inspect.getsource(function) for function in _COPIED}
_HELPERS["replaying"] = inspect.getsource(tape).split('"""', 2)[2].partition("\ndef skewed")[0]
_HANG_SECONDS = 10


@dataclass(frozen=True)
class Test:
    body: str
    needs_database: bool = False
    may_hang: bool = False

    def written(self, name: str) -> str:
        body = textwrap.indent(self.body, "    ")
        if self.may_hang:
            body = f"    with ending_within({_HANG_SECONDS}):\n{textwrap.indent(body, '    ')}"
        # A fixture, since without pytest-django a mark would let it write to the real database.
        fixtures = ["db"] * self.needs_database + ["capsys"] * ("capsys." in body)
        return f"def {name}({', '.join(fixtures)}):\n{body}\n"


def pytest_file(definition: Definition, harness: str, tests: Sequence[Test]) -> str | None:
    """None where there is nothing to write."""
    name = slug(definition.qualified)
    written = [test.written(f"test_{name}_{number}") for number, test in enumerate(tests, 1)]
    if not (body := "\n\n".join(filter(syntax.parse, written))):
        return None
    title = f"Inputs on which {definition.module}.{definition.qualified} once went wrong."
    top = definition.qualified.partition(".")[0]
    offered = [s for s in syntax.statements(harness) if not _is_module_named(s, top)]
    body = syntax.with_what_it_needs(body, harness, offered)
    return assembled(title, body, definition.module, definition.source)


def slug(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name.lower()))


def named_tests(title: str, tests: Sequence[tuple[str, Test]]) -> str | None:
    """Of scripts that have their own imports."""
    written = [test.written(f"test_{slug(name)}_{n}") for n, (name, test) in enumerate(tests, 1)]
    body = "\n\n".join(filter(syntax.parse, written))
    return assembled(title, body) if body else None


def assembled(title: str, body: str, module: str = "", source: str = "") -> str:
    """With the helpers and the imports that it lacks. `source` is the module's."""
    own = set().union(*map(syntax.names_bound, syntax.statements(source)))
    body = "\n\n".join(
        [*(_HELPERS[n] for n in sorted(_lacking(body) & _HELPERS.keys() - own)), body]
    )
    imports = [s for s in syntax.statements(body) if isinstance(s, ast.Import | ast.ImportFrom)]
    lines = _gathered([*map(ast.unparse, imports), *_imports(body, module, own)])
    rest = body.split("\n")
    for statement in reversed(imports):
        del rest[syntax.lines_of(statement)]
    text = "\n".join(
        [f'"""{title}"""', *[""] * bool(lines), *sorted(lines, key=_import_order), "", "", ""]
    )
    return text + "\n".join(rest).lstrip("\n")


def _gathered(lines: list[str]) -> set[str]:
    """With one line for each module that names are taken from."""
    taken: dict[str, set[str]] = {}
    for line in lines:
        head, is_from, names = line.partition(" import ")
        if is_from and names != "*":
            taken.setdefault(head, set()).update(names.split(", "))
    others = {line for line in lines if " import " not in line or line.endswith("*")}
    return others | {f"{head} import {', '.join(sorted(names))}" for head, names in taken.items()}


def merged(title: str, files: Sequence[str]) -> str | None:
    """As one. Where they give a name different meanings, the later ones get a number."""
    if len(files) < 2:
        return next(iter(files), None)
    meanings: dict[str, str] = {}
    parts = []
    for number, text in enumerate(files, 1):
        body = [part for whole in syntax.statements(text)[1:] for part in _singly(whole)]
        own = {name: ast.dump(s) for s in body for name in syntax.names_bound(s) - {"*"}}
        is_harness = {n for s in body if not _is_shared(s) for n in syntax.names_bound(s)}
        clashes = {n for n in own if n in meanings and (meanings[n] != own[n] or n in is_harness)}
        for statement in body:
            if (bound := syntax.names_bound(statement)) and bound <= meanings.keys() - clashes:
                continue
            renamed = _renamed(statement, {name: f"{name}_{number}" for name in clashes})
            parts.append(renamed + "\n" * 2 * isinstance(statement, syntax.Definition))
        meanings = own | meanings
    return assembled(title, "\n".join(parts).rstrip() + "\n")


def _singly(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.ImportFrom):
        return [ast.ImportFrom(statement.module, [name], 0) for name in statement.names]
    return [statement]


def _is_shared(statement: ast.stmt) -> bool:
    return (
        isinstance(statement, ast.Import | ast.ImportFrom)
        or getattr(statement, "name", "") in _HELPERS
    )


def _renamed(statement: ast.stmt, names: dict[str, str]) -> str:
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            node.asname = names.get(node.asname or node.name, node.asname)
        for field in ("id", "name" if node is statement else "", "arg" * isinstance(node, ast.arg)):
            if getattr(node, field, None) in names:
                setattr(node, field, names[getattr(node, field)])
    return ast.unparse(statement)


def with_search_path(text: str, folders: Sequence[str]) -> str:
    """For a copy outside the project; the `folders` lead from there to its packages."""
    title, _, rest = text.partition("\n\n")
    future, found, later = (
        rest.partition("\n") if rest.startswith("from __future__") else ("", "", rest)
    )
    insert = (
        f"sys.path[:0] = [str(Path(__file__).resolve().parent / each) for each in {[*folders]!r}]"
    )
    return f"{title}\n\n{future}{found}import sys\nfrom pathlib import Path\n\n{insert}\n\n{later}"


def _is_module_named(statement: ast.stmt, name: str) -> bool:
    return isinstance(statement, ast.Import) and name in syntax.names_bound(statement)


def _import_order(line: str) -> tuple[bool, bool, bool, str]:
    return "__future__" not in line, " = " in line, line.startswith("from "), line


def _lacking(body: str) -> set[str]:
    return syntax.globals_read(body).difference(*map(syntax.names_bound, syntax.statements(body)))


def _imports(body: str, module: str, defined: set[str]) -> list[str]:
    lacking, tree = _lacking(body), ast.parse(body)
    own = lacking & defined - _MODULES
    lacking -= own | syntax.BUILTINS
    modules = {
        ast.unparse(node.value)
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and _is_module(node.value, lacking - _FROM.keys())
    }
    lines = [f"import {name}" for name in modules]
    lines += [f"from {_FROM[name]} import {name}" for name in lacking & _FROM.keys()]
    own |= lacking - _FROM.keys() - {name.partition(".")[0] for name in modules}  # by a star
    if not (own and module) or (any(_is_starred(s) for s in tree.body) and not own & defined):
        return lines
    if not all(map(str.isidentifier, module.split("."))):
        loading = (f"{name} = importlib.import_module({module!r}).{name}" for name in own)
        return [*lines, "import importlib", *loading]
    own = own & defined if any(map(_is_starred, tree.body)) else own
    return [*lines, f"from {module} import {', '.join(sorted(own))}"]


def _is_starred(statement: ast.stmt) -> bool:
    return "*" in syntax.names_bound(statement)


def _is_module(node: ast.expr, roots: set[str]) -> bool:
    """By convention: a class's name has a capital. `datetime.date` is the known exception."""
    if isinstance(node, ast.Attribute):
        return node.attr.islower() and _is_module(node.value, roots - {"datetime"})
    return isinstance(node, ast.Name) and node.id in roots and node.id.islower()
