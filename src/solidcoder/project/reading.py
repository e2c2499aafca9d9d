"""From `path/to/module.py::name` to a problem."""

import ast
import io
import os
import tokenize
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from solidcoder.core import reach, stubs, syntax
from solidcoder.core.diffs import diff
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Problem, Rules
from solidcoder.project import briefing, definitions, history, layout, outlines
from solidcoder.project.briefing import Module
from solidcoder.project.definitions import MAKERS, Definition
from solidcoder.project.doctests import examples_in
from solidcoder.project.environments import find_environment
from solidcoder.project.setting_up import read_set_up
from solidcoder.project.trees import Revision, Tree
from solidcoder.project.visibility import Visible, visible
from solidcoder.readers.conditions import stated_comparison
from solidcoder.readers.files import MB, check_text, reading

_LARGEST_MODULE = 4 * MB
_LONGEST_CHANGE = 8000


@dataclass(frozen=True)
class ProjectOptions:
    python: Path | None = None
    tests: Sequence[str] = ()
    against: str | None = None  # a git revision
    env: Sequence[str] = ()


@dataclass(frozen=True)
class Project:
    tree: Tree
    tests: tuple[str, ...] = ()
    earlier: Revision | None = None

    def modules(self, files: Sequence[Path]) -> list[Module]:
        """They share one tree, whose import paths serve them all."""
        root, tree = Path(self.tree.root), self.tree
        stated = {
            *(root / path for path in tree.set_up.import_paths),
            *map(Path, tree.environment.editable),
        }
        bases = {file.parent: file for file in reversed(files)}
        bases = {folder: layout.import_base(file, root, stated) for folder, file in bases.items()}
        paths = _distinct(*(bases[file.parent] for file in files), *tree.imports_from)
        shared = replace(tree, imports_from=paths)
        return [Module(file, bases[file.parent], shared) for file in files]


def names_a_definition(source: str) -> bool:
    return ".py::" in source.lower() and not os.path.lexists(source)


def read_definition(
    reference: str, options: ProjectOptions, pointer: Path | None = None
) -> Problem:
    """`pointer` is the file that holds the reference, if the user did not type it."""
    split = reference.lower().index(".py::") + len(".py")
    given, qualified = Path(reference[:split]), reference[split + 2 :].replace("::", ".").strip()
    check_place(given, pointer)
    source = read_source(given)
    _find(source, qualified, str(given))
    project = open_project(given.resolve(), options)
    return problem_for(project, project.modules([given.resolve()])[0], source, qualified)


def check_place(given: Path, pointer: Path | None = None) -> None:
    reach.check(given)
    file, typed = reach.real_path(given), Path(os.path.abspath(given))
    links = [path for path in (typed, *typed.parents) if path.is_symlink()]
    for each in filter(None, (pointer, *links)):
        if layout.leads_elsewhere(each, file):
            raise InputError(
                f"{each} leads out of its project; if you trust it, work from {file.parent}."
            )


def read_source(file: Path) -> str:
    """As Python reads it."""
    with reading(subject := f"the module {str(file)!r}"), file.open("rb") as stream:
        text = decoded(stream.read(_LARGEST_MODULE + 1), subject)
    check_text(text, subject, limit=_LARGEST_MODULE, allow_empty=True)
    return text


def encoding_of(data: bytes) -> str:
    return tokenize.detect_encoding(io.BytesIO(data).readline)[0]


def decoded(data: bytes, subject: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding_of(data)).read()
    except (SyntaxError, UnicodeError, LookupError):
        raise InputError(f"{subject} is binary or not UTF-8; save it as UTF-8 text") from None


def _find(source: str, qualified: str, place: str) -> None:
    try:
        body = syntax.parse_or_raise(source).body
    except SyntaxError as error:
        raise InputError(f"{place} is not valid Python: {syntax.describe(error)}") from None
    if qualified not in (found := [name for name, _ in definitions.members(body)]):
        close = [name for name in found if qualified == name.rpartition(".")[2]]
        close += get_close_matches(qualified, found, n=1)
        hint = f"did you mean {close[0]}?" if close else "name a function, a class or Class.method"
        raise InputError(f"{place} defines no {qualified!r} at its top level; {hint}")


def open_project(file: Path, options: ProjectOptions, whole: Path | None = None) -> Project:
    """The one that holds the file, which need not exist."""
    whole = whole or layout.project_root(file)
    environment = find_environment(file, whole, options.python)
    reach.check(file.parent)
    root = min(f for f in file.parents if f.is_relative_to(whole) and reach.includes(f))
    editable = list(map(Path, environment.editable))
    tests = tuple(_test(given, root) for given in options.tests)
    seen = Visible((), ())
    if not any(map(file.is_relative_to, environment.packages)):
        named = [file, *(Path(test.partition("::")[0]) for test in tests)]
        seen = visible(root, [path for path in editable if not file.is_relative_to(path)], named)
    set_up = read_set_up(root, options.env)
    searched = [
        path.parent if layout.is_python(path) else path
        for path in editable
        if not layout.is_python(path) or path.is_relative_to(root)
    ]
    paths = _distinct(*(root / path for path in set_up.import_paths), *searched, root)
    tree = Tree(str(root), paths, seen.paths, environment, set_up, seen.links, seen.generated)
    return Project(
        tree, tests, history.revision(root, options.against) if options.against else None
    )


def _distinct(*paths: Path | str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, paths)))


def _test(given: str, root: Path) -> str:
    path, separator, name = given.partition("::")
    reach.check(Path(path))
    if not os.path.exists(path) or not Path(path).resolve().is_relative_to(root):
        raise InputError(f"--tests takes a file or a folder inside {root}, not {given!r}.")
    return f"{Path(path).resolve()}{separator}{name}"


def problem_for(project: Project, module: Module, source: str, qualified: str) -> Problem:
    vars(module)["text"] = source  # as it was read, in its own encoding
    node = definitions.named(module.body, qualified)[-1]
    owner, docs = qualified.rpartition(".")[0], ast.get_docstring(node) or ""
    called = owner.rpartition(".")[2] if node.name in MAKERS else node.name
    if node.name in MAKERS or isinstance(node, ast.ClassDef):  # either may say how to make one
        others = definitions.named(
            module.body, owner if node.name in MAKERS else f"{qualified}.__init__"
        )
        docs = "\n\n".join([docs, *(ast.get_docstring(each) or "" for each in others[-1:])]).strip()
    bases = module.bases(node) if isinstance(node, ast.ClassDef) else ()
    definition = Definition(
        node.name,
        outlines.outline(source, qualified),
        owner or None,
        tree=module.tree,
        file=str(module.file),
        base=str(module.base),
        module=module.name,
        source=source,
        shape=definitions.shape_of(node, qualified),
        is_async=isinstance(node, ast.AsyncFunctionDef),
        docs=docs,
        inherited=tuple((str(home.file), base.name) for home, base in bases),
        tests=project.tests,
        earlier=project.earlier,
        change=_change(project.earlier, module, qualified) if project.earlier else "",
    )
    notes = () if docs or project.earlier else (f"{qualified} has no docstring to go by.",)
    is_stated = not project.earlier and not definition.is_class
    rules = stated_comparison(docs, function=True) if is_stated else Rules()
    examples = examples_in(docs, called, ast.Module(module.body, []), module.name.partition(".")[0])
    statement = briefing.statement(module, qualified, definition.stub)
    return Problem(statement, definition, tuple(examples), rules=rules, notes=notes)


class NewSince(InputError):
    """The earlier revision does not have the definition."""


def _change(earlier: Revision, module: Module, qualified: str) -> str:
    """The diff of its own module, and then those of the project's others that fit."""
    root = Path(module.tree.root)
    old = history.changed_modules(earlier, root)
    if module.file not in history.entries(earlier, root):
        raise NewSince(f"git cannot show {module.file.name} at {earlier.name!r}: it is newer.")
    if module.file in old:
        place = f"{module.file.name} at {earlier.name}"
        try:
            _find(decoded(old[module.file], place), qualified, place)
        except InputError as error:
            raise NewSince(str(error)) from None
    text = ""
    for file in sorted(old, key=lambda file: (file != module.file, file.stem not in module.text)):
        if briefing.is_readable(file, module.tree) and not layout.is_test(file.relative_to(root)):
            was = io.TextIOWrapper(io.BytesIO(old[file]), "utf-8-sig", "replace").read()
            text += diff(was, layout.head_of(file), str(file.relative_to(root)))
        if len(text) > _LONGEST_CHANGE:
            return text[:_LONGEST_CHANGE].rpartition("\n")[0] + "\n..."
    return text


def is_written(definition: Definition) -> bool:
    node = definitions.named(syntax.statements(definition.source), definition.qualified)[-1]
    routines = [each for each in ast.walk(node) if isinstance(each, syntax.Routine)]
    return bool(definition.inherited) or not routines or not all(map(stubs.has_no_body, routines))
