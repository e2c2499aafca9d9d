"""From `path/to/module.py::function` to a problem."""

import ast
import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from solidcoder.core import outlines, reach, stubs, syntax
from solidcoder.core.errors import InputError
from solidcoder.core.markdown import fenced
from solidcoder.core.problem import Function, Problem, Rules
from solidcoder.core.project import ProjectFunction, Revision
from solidcoder.project import git, layout
from solidcoder.project.doctests import examples_in
from solidcoder.project.environments import find_environment
from solidcoder.project.visibility import Visible, visible
from solidcoder.readers.conditions import stated_comparison
from solidcoder.readers.files import read_text

_MOST_TYPES, _LONGEST_TYPE = 6, 3000


@dataclass(frozen=True)
class ProjectOptions:
    python: Path | None = None
    tests: Sequence[str] = ()
    against: str | None = None  # a git revision


def names_a_function(source: str) -> bool:
    return ".py::" in source.lower() and not os.path.lexists(source)


def read_function(reference: str, options: ProjectOptions, pointer: Path | None = None) -> Problem:
    """`pointer` is the file that holds the reference, if the user did not type it."""
    split = reference.lower().index(".py::") + len(".py")
    given, qualified = Path(reference[:split]), reference[split + 2 :].replace("::", ".").strip()
    _check_place(given, pointer)
    source = read_text(given, "module")
    tree = _parsed(source, str(given))
    definition, owner = _definition(tree, qualified, given)
    project = _project_function(given.resolve(), source, tree, qualified, options)
    project = _with_shape(project, definition, is_member=bool(owner))
    function = Function(definition.name, "", owner, project)
    function = replace(function, stub=outlines.outline(source, function))
    docstring = ast.get_docstring(definition) or ""
    parts = [f"`{qualified}`, as its docstring and its types describe it."]
    parts += [fenced(function.stub, "python"), *_imported_types(project, tree, function.stub)]
    notes = _unvaried(definition.args)
    notes += () if docstring or project.earlier else (f"{qualified} has no docstring to go by.",)
    rules = Rules() if project.earlier else stated_comparison(docstring, function=True)
    examples = tuple(
        examples_in(docstring, definition.name, tree, project.module.partition(".")[0])
    )
    return Problem("\n\n".join(parts), function, examples, rules=rules, notes=notes)


def _check_place(given: Path, pointer: Path | None) -> None:
    reach.check(given)
    file, typed = reach.real_path(given), Path(os.path.abspath(given))
    links = [path for path in (typed, *typed.parents) if path.is_symlink()]
    for each in filter(None, (pointer, *links)):
        if layout.leads_elsewhere(each, file):
            raise InputError(
                f"{each} leads out of its project; if you trust it, work from {file.parent}."
            )


def _unvaried(given: ast.arguments) -> tuple[str, ...]:
    names = [each.arg for each in given.kwonlyargs if given.vararg]
    names += [f"**{given.kwarg.arg}"] if given.kwarg else []
    return (f"No case can vary {', '.join(names)}.",) if names else ()


def _parsed(source: str, name: str) -> ast.Module:
    try:
        return syntax.parse_or_raise(source)
    except SyntaxError as error:
        raise InputError(f"{name} is not valid Python: {syntax.describe(error)}") from None


def _definition(tree: ast.Module, qualified: str, file: Path) -> tuple[ast.FunctionDef, str | None]:
    found: dict[str, ast.FunctionDef | ast.AsyncFunctionDef] = {}
    for node in tree.body:
        is_class = isinstance(node, ast.ClassDef)
        for member in node.body if isinstance(node, ast.ClassDef) else [node]:
            if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef) and not _sets(member):
                found[f"{getattr(node, 'name', '')}." * is_class + member.name] = member
    if not (definition := found.get(qualified)):
        close = [name for name in found if qualified in name.split(".")]
        close += get_close_matches(qualified, found, n=1)
        hint = f"did you mean {close[0]}?" if close else "name a function, or Class.method"
        raise InputError(f"{file} defines no function {qualified!r} at its top level; {hint}")
    if isinstance(definition, ast.AsyncFunctionDef) or definition.name in ("__init__", "__new__"):
        kind = "async" if isinstance(definition, ast.AsyncFunctionDef) else "a constructor"
        raise InputError(
            f"{qualified} is {kind}, which is not supported; name a plain function that calls it."
        )
    return definition, qualified.rpartition(".")[0] or None


def _marks(definition: ast.FunctionDef | ast.AsyncFunctionDef) -> set[str]:
    return {ast.unparse(mark).rpartition(".")[2] for mark in definition.decorator_list}


def _sets(definition: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return bool(_marks(definition) & {"setter", "deleter"})


def _with_shape(
    project: ProjectFunction, definition: ast.FunctionDef, *, is_member: bool
) -> ProjectFunction:
    marks, given = _marks(definition), definition.args
    return replace(
        project,
        on_instance=is_member and not marks & {"staticmethod", "classmethod"},
        is_property=is_member and bool(marks & {"property", "cached_property"}),
        positional=len(given.posonlyargs + given.args) - ("classmethod" in marks),
        keywords=() if given.vararg else tuple(each.arg for each in given.kwonlyargs),
    )


def _project_function(
    file: Path, source: str, tree: ast.Module, qualified: str, options: ProjectOptions
) -> ProjectFunction:
    whole = layout.project_root(file)
    environment = find_environment(file, whole, options.python)
    reach.check(file.parent)
    root = min(f for f in file.parents if f.is_relative_to(whole) and reach.includes(f))
    base = layout.import_base(file, root, tree)
    editable = list(map(Path, environment.editable))
    tests = tuple(_test(given, root) for given in options.tests)
    seen = Visible((), ())
    if not any(map(file.is_relative_to, environment.packages)):
        named = [file, *(Path(test.partition("::")[0]) for test in tests)]
        seen = visible(root, [path for path in editable if not file.is_relative_to(path)], named)
    searched = [path for path in editable if not layout.is_python(path)]
    return ProjectFunction(
        file=str(file),
        source=source,
        module=layout.module_name(file, base),
        qualified=qualified,
        root=str(root),
        imports_from=tuple(dict.fromkeys(map(str, (base, root, *searched)))),
        readable=seen.paths,
        links=seen.links,
        environment=environment,
        tests=tests,
        earlier=_revision(file, options.against, qualified) if options.against else None,
    )


def _test(given: str, root: Path) -> str:
    path, separator, name = given.partition("::")
    reach.check(Path(path))
    if not os.path.exists(path) or not Path(path).resolve().is_relative_to(root):
        raise InputError(f"--tests takes a file or a folder inside {root}, not {given!r}.")
    return f"{Path(path).resolve()}{separator}{name}"


def _revision(file: Path, name: str, qualified: str) -> Revision:
    for store in git.paths(file.parent, "rev-parse", "--git-path", "objects", separator="\n"):
        reach.check(reach.real_path(store))
    try:
        blob = git.ask(file.parent, "cat-file", "blob", "--end-of-options", f"{name}:./{file.name}")
    except git.GitFailed as reason:
        raise InputError(f"git cannot show {file.name} at {name!r}: {reason}") from None
    source = io.TextIOWrapper(io.BytesIO(blob), "utf-8-sig", "replace").read()
    place = f"{file.name} at {name}"
    _definition(_parsed(source, place), qualified, Path(place))
    return Revision(name, source)


def _imported_types(project: ProjectFunction, tree: ast.Module, stub: str) -> list[str]:
    """Outlines of the classes that come from the project's other modules."""
    wanted = set().union(*map(syntax.names_read, syntax.statements(stub)))
    found = []
    for module, path, names in _imports(project, tree):
        if names & wanted and os.path.isfile(path) and path.resolve().is_relative_to(project.root):
            body = syntax.statements(path.read_text("utf-8-sig", "replace"))
            classes = [s for s in body if isinstance(s, ast.ClassDef) and s.name in names & wanted]
            texts = (outlines.summary(each)[:_LONGEST_TYPE] for each in classes)
            found += [f"From `{module}`:\n\n{fenced(text, 'python')}" for text in texts]
    return found[:_MOST_TYPES]


def _imports(project: ProjectFunction, tree: ast.Module) -> Iterator[tuple[str, Path, set[str]]]:
    base = Path(project.imports_from[0])
    package = Path(project.file).relative_to(base).parent.parts
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else ()
            if parts := [*above, *filter(None, (node.module or "").split("."))]:
                stem, names = base.joinpath(*parts), {alias.name for alias in node.names}
                for path in (stem.with_suffix(".py"), stem / "__init__.py"):
                    yield ".".join(parts), path, names


def is_written(function: Function) -> bool:
    assert function.project
    definition = stubs.signature(replace(function, stub=function.project.source))
    return bool(definition and not stubs.has_no_body(definition))
