"""The statement for a definition: its outline, and what the project says around it.

A harness's writer never sees the body, except in the diff for `--against`.
"""

import ast
import functools
import os
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from solidcoder.core import syntax
from solidcoder.core.markdown import fenced
from solidcoder.project import definitions, layout, outlines
from solidcoder.project.trees import Tree

_MOST_TYPES, _LONGEST_TYPE, _LONGEST_BASES = 6, 3000, 9000
_LONGEST_ABOUT = 2500
_ROOM_FOR_RELATED, _ROOM_FOR_OTHERS, _LONGEST_NEIGHBOUR = 4000, 1500, 1200
_MOST_CALLERS, _MOST_SEARCHED, _MOST_HOPS = 4, 1000, 4


@dataclass(frozen=True)
class Module:
    file: Path
    base: Path  # from which it is imported
    tree: Tree

    @property
    def name(self) -> str:
        return layout.module_name(self.file, self.base)

    @functools.cached_property
    def body(self) -> list[ast.stmt]:
        return _parsed(self.text)

    @functools.cached_property
    def text(self) -> str:
        return layout.head_of(self.file) if is_readable(self.file, self.tree) else ""

    def origin(self, name: str, hops: int = _MOST_HOPS) -> tuple["Module", ast.ClassDef] | None:
        """The project's class that a name of this module stands for."""
        for node in reversed(definitions.named(self.body, name)):
            return (self, node) if isinstance(node, ast.ClassDef) else None
        for statement in outlines.flattened(self.body if hops else ()):
            for alias in statement.names if isinstance(statement, ast.ImportFrom) else ():
                is_it = (alias.asname or alias.name) in (name, "*")
                other = self._imported(statement) if is_it else None
                if other and (found := other.origin(alias.name.strip("*") or name, hops - 1)):
                    return found
        return None

    def _imported(self, statement: ast.stmt) -> "Module | None":
        assert isinstance(statement, ast.ImportFrom)
        package = self.file.relative_to(self.base).parent.parts
        above = package[: len(package) + 1 - statement.level] if statement.level else ()
        stem = self.base.joinpath(*above, *filter(None, (statement.module or "").split(".")))
        files = [stem.with_name(f"{stem.name}.py")] * (stem != self.base) + [stem / "__init__.py"]
        return next((Module(file, self.base, self.tree) for file in files if file.is_file()), None)

    def bases(
        self, node: ast.ClassDef, depth: int = _MOST_HOPS
    ) -> Iterator[tuple["Module", ast.ClassDef]]:
        for base in node.bases if depth else ():
            name = getattr(base.value if isinstance(base, ast.Subscript) else base, "id", "")
            if (found := self.origin(name)) and found[1] is not node:
                yield found
                yield from found[0].bases(found[1], depth - 1)


@functools.lru_cache(maxsize=64)
def _parsed(text: str) -> list[ast.stmt]:
    return syntax.statements(text)


def is_readable(file: Path, tree: Tree) -> bool:
    """By the sandbox's rules, since what is read here reaches a model."""
    granted = _granted(tree.readable, tree.environment.packages)
    real = Path(os.path.realpath(file))
    return any(str(path) in granted for path in (real, *real.parents))


@functools.lru_cache(maxsize=4)
def _granted(*lists: tuple[str, ...]) -> frozenset[str]:
    return frozenset().union(*lists)


def statement(module: Module, qualified: str, stub: str) -> str:
    node = definitions.named(module.body, qualified)[-1]
    parts = [
        f"`{qualified}` in `{module.name}`, as its docs, its types and its callers describe it."
    ]
    if about := ast.get_docstring(ast.Module(module.body, [])):
        about = _whole_lines(outlines.cut(about, _LONGEST_ABOUT), 2 * _LONGEST_ABOUT)
        parts.append(f"The module's docstring:\n\n{fenced(about)}")
    parts += [fenced(stub, "python"), *_types(module, qualified, stub)]
    if "." not in qualified and (neighbours := _neighbours(module, node, stub)):
        parts.append(f"Beside it in the module:\n\n{fenced(neighbours, 'python')}")
    if callers := [*_callers(module, qualified, node)]:
        parts.append(f"Some of its callers:\n\n{fenced(chr(10).join(callers), 'python')}")
    return "\n\n".join(parts)


def _types(module: Module, qualified: str, stub: str) -> Iterator[str]:
    """Its base classes, and the classes that it takes from the project's other modules."""
    classes = definitions.named(module.body, qualified.partition(".")[0])[-1:]
    bases = [b for node in classes if isinstance(node, ast.ClassDef) for b in module.bases(node)]
    room, shown = _LONGEST_BASES, set()
    for home, node in bases:
        if node.name not in shown and (home != module or "." not in qualified) and room > 0:
            shown.add(node.name)
            text = _whole_lines(outlines.shell(node), room)
            room -= len(text)
            yield f"It inherits from `{home.name}`:\n\n{fenced(text, 'python')}"
    names = sorted(set().union(*map(outlines.names_in, syntax.statements(stub))) - shown)
    origins = (found for name in names if (found := module.origin(name)) and found[0] != module)
    for _, (home, node) in zip(range(_MOST_TYPES), origins, strict=False):
        text = _whole_lines(outlines.summary(node, _LONGEST_TYPE // 3), _LONGEST_TYPE)
        yield f"From `{home.name}`:\n\n{fenced(text, 'python')}"


def _whole_lines(text: str, room: int) -> str:
    return text if len(text) <= room else text[:room].rpartition("\n")[0] + "\n..."


def _neighbours(module: Module, target: syntax.Definition, stub: str) -> str:
    """With whole docstrings for those that it mentions, that mention it, or that share a word."""
    own, shown = (
        ast.get_docstring(target) or "",
        {n for n, _ in definitions.members(syntax.statements(stub))},
    )
    words = {word for word in target.name.lower().split("_") if len(word) > 2}
    rooms, texts = [_ROOM_FOR_OTHERS, _ROOM_FOR_RELATED], []
    others = {s.name: s for s in outlines.flattened(module.body) if isinstance(s, syntax.Routine)}
    for node in sorted(others.values(), key=lambda node: abs(node.lineno - target.lineno)):
        if node.name in shown or not definitions.is_public(node.name):
            continue
        is_related = bool(
            re.search(rf"\b{node.name}\b", own)
            or re.search(rf"\b{target.name}\b", ast.get_docstring(node) or "")
            or words & {*node.name.lower().split("_")}
        )
        text = outlines.summary(node, _LONGEST_NEIGHBOUR * is_related)
        if len(text) <= rooms[is_related]:
            rooms[is_related] -= len(text)
            texts.append(text)
    return "\n".join(texts)


def _callers(module: Module, qualified: str, target: syntax.Definition) -> Iterator[str]:
    if target.name.endswith("__"):
        return
    top, found = qualified.partition(".")[0], 0
    is_common = any(hasattr(kind, target.name) for kind in (str, list, dict, set))
    by_module = rf"\b(?:{'|'.join(map(re.escape, module.name.split('.')))})\."
    for other in (
        module,
        *_package(module.base / module.name.partition(".")[0], module.base, module.tree),
    ):
        is_own = other.file == module.file
        if "." in qualified:
            before = rf"\b(?:self|\w*{top.lower()})\." if is_common else r"\."
        elif not is_own and re.search(rf"(?m)^(def|class) {top}\b", other.text):
            before = by_module
        else:
            before = rf"(?:(?<!def )(?<!class )(?<![\w.])|{by_module})"
        call = re.compile(rf"{before}{re.escape(target.name)}\(")
        knows_it = is_own or (
            top in other.text
            and re.search(rf"import[^\n]*\b{top}\b|\n +{top},|\.{top}\(", other.text)
        )
        if (is_own and other is not module) or not knows_it or not call.search(other.text):
            continue
        lines = other.text.split("\n")
        for name, node in definitions.members(other.body):
            if isinstance(node, ast.ClassDef) or (
                is_own and f"{name}.".startswith(f"{qualified}.")
            ):
                continue
            simple = (
                s
                for s in ast.walk(node)
                if isinstance(s, ast.stmt) and s is not node and not definitions.is_text(s)
            )
            if use := next((s for s in simple if call.search(lines[s.lineno - 1])), None):
                last = min(use.lineno + 2, node.end_lineno or 0)
                text = textwrap.dedent("\n".join(lines[use.lineno - 1 : last]))[:400]
                yield f"# {other.name}.{name}\n{text}\n"
                if (found := found + 1) == _MOST_CALLERS:
                    return


def _package(folder: Path, base: Path, tree: Tree) -> list[Module]:
    files = layout.modules_in(folder if folder.is_dir() else base, most=_MOST_SEARCHED)
    return [Module(file, base, tree) for file in files]
