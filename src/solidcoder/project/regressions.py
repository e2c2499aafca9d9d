"""Counterexamples as a pytest file that needs only the project."""

import ast
import inspect
from collections import deque

from solidcoder.core import syntax
from solidcoder.core.project import ProjectFunction
from solidcoder.execution.judge.excerpts import show
from solidcoder.execution.judge.functions import Answer
from solidcoder.execution.judge.results import allowance
from solidcoder.execution.sandbox.guest.accepting import accepts
from solidcoder.execution.sandbox.guest.objects import rebuilt
from solidcoder.execution.sandbox.guest.sameness import same
from solidcoder.execution.sandbox.guest.values import Expression
from solidcoder.search.examiner import Examiner
from solidcoder.search.fuzzing.audited import AuditedHarness, Case
from solidcoder.search.fuzzing.harness import check_matches

_FROM = {"inf": "math", "nan": "math", "deque": "collections", "Decimal": "decimal"}
_FROM |= {"Fraction": "fractions", "Iterator": "collections.abc", "Any": "typing"}
_FROM |= {"MappingView": "collections.abc"}
_MODULES = {"math", "dataclasses", "pytest"}
_HELPERS = {
    "rebuilt": inspect.getsource(rebuilt).replace("  # type: ignore[no-untyped-def]", ""),
    "same": inspect.getsource(same),
    "accepts": inspect.getsource(accepts),
    "drained": "def drained(result):\n"
    "    return list(result) if isinstance(result, Iterator | MappingView) else result\n",
}


def pytest_file(examiner: Examiner) -> str | None:
    """None where there is no case to write, or no project."""
    audited, cases = examiner.answered_cases() or (None, [])
    if not audited or not (project := audited.project):
        return None
    tests = [_test(audited, project, number, case) for number, case in enumerate(cases, 1)]
    if not (body := "\n\n".join(filter(syntax.parse, tests))):
        return None
    if "check" in syntax.globals_read(body):
        body = syntax.with_what_it_needs(body, audited.source, syntax.statements(audited.source))
    helpers = [text for name, text in _HELPERS.items() if name in syntax.globals_read(body)]
    body = "\n\n".join([*helpers, body])
    title = f'"""Inputs on which {project.module}.{project.qualified} once went wrong."""'
    imports = [s for s in syntax.statements(body) if isinstance(s, ast.Import | ast.ImportFrom)]
    lines = sorted({*map(ast.unparse, imports), *_imports(project, body)}, key=_import_order)
    for statement in imports:  # the harness's
        body = body.replace(f"{ast.unparse(statement)}\n", "", 1)
    return "\n".join([title, "", *lines, "", "", body.lstrip("\n")])


def _import_order(line: str) -> tuple[bool, bool, bool, str]:
    return "__future__" not in line, " = " in line, line.startswith("from "), line


def with_search_path(text: str, folder: str) -> str:
    """For a copy outside the project; `folder` leads from there to the module's package."""
    title, _, rest = text.partition("\n\n")
    insert = f"sys.path.insert(0, str(Path(__file__).resolve().parent / {folder!r}))"
    return f"{title}\n\nimport sys\nfrom pathlib import Path\n\n{insert}\n\n{rest}"


def _test(audited: AuditedHarness, project: ProjectFunction, number: int, case: Case) -> str:
    arguments = [*map(show, case.value)]
    answer = Answer(case.expected) if case.expected else None
    whole = f"({', '.join(arguments)}{',' * (len(arguments) == 1)})"
    call, lines = project.call(arguments), []
    if audited.in_place:
        lines = [f"case = {whole}", project.call([f"case[{n}]" for n in range(len(arguments))])]
        call = ", ".join(f"case[{n}]" for n in audited.in_place)
        call = f"({call})" if len(audited.in_place) > 1 else call
    result = call if audited.wants_container else f"drained({call})"
    if answer and answer.raised:
        lines = _raising(project, answer.raised.kinds[0], project.call(arguments))
    elif answer and not (audited.may_differ and "check" in audited.parts):
        allowed = allowance(audited.problem.rules, audited.noise(case))
        actual = result if isinstance(answer.value(), list) else call
        lines.append(f"assert {_comparison(actual, answer.value(), allowed)}")
    elif "check" in audited.parts:
        verdict = f"check({whole}, {result})"
        lines.append(
            f"assert {verdict if check_matches(audited.source) else f'accepts({verdict})'}"
        )
    elif audited.wants_container:
        lines.append(f"assert not isinstance({call}, Iterator | MappingView)")
    elif not audited.in_place:
        lines.append(f"drained({call})  # it must not raise")
    name = project.qualified.replace(".", "_").lower()
    return "".join([f"def test_{name}_{number}():\n", *(f"    {line}\n" for line in lines)])


def _raising(project: ProjectFunction, kind: str, call: str) -> list[str]:
    if kind in syntax.BUILTINS or kind in _names_in(project):
        return [f"with pytest.raises({kind}):", f"    drained({call})"]
    by_name = f"assert {kind!r} in [kind.__name__ for kind in raised.type.__mro__]"
    return ["with pytest.raises(Exception) as raised:", f"    drained({call})", by_name]


def _comparison(call: str, expected: object, allowed: tuple[float | None, float]) -> str:
    if _needs_care(expected):
        return f"same({call}, {show(expected)}, {allowed[0]}, {allowed[1]:.3g})"
    return f"{call} {'is' if expected is None or type(expected) is bool else '=='} {show(expected)}"


def _needs_care(value: object) -> bool:
    if isinstance(value, list | tuple | set | frozenset | deque | dict):
        return any(map(_needs_care, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float | complex | Expression)


def _names_in(project: ProjectFunction) -> set[str]:
    return set().union(*map(syntax.names_bound, syntax.statements(project.source)))


def _imports(project: ProjectFunction, body: str) -> list[str]:
    tree = ast.parse(body)
    lacking = syntax.globals_read(body).difference(*map(syntax.names_bound, tree.body))
    own = lacking & _names_in(project) - _MODULES
    lacking -= own | syntax.BUILTINS
    modules = {
        ast.unparse(node.value)
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and _is_module(node.value, lacking - _FROM.keys())
    }
    lines = sorted(f"import {name}" for name in modules)
    lines += sorted(f"from {_FROM[name]} import {name}" for name in lacking & _FROM.keys())
    own |= lacking - _FROM.keys() - {name.partition(".")[0] for name in modules}  # by a star
    if not all(map(str.isidentifier, project.module.split("."))):
        loading = (f"{name} = importlib.import_module({project.module!r}).{name}" for name in own)
        return [*lines, "import importlib", *loading]
    return lines + [f"from {project.module} import {', '.join(sorted(own))}"] * bool(own)


def _is_module(node: ast.expr, roots: set[str]) -> bool:
    """By convention: a class's name has a capital."""
    if isinstance(node, ast.Attribute):
        return node.attr.islower() and _is_module(node.value, roots)
    return isinstance(node, ast.Name) and node.id in roots and node.id.islower()
