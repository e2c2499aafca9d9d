"""A problem as the files of a folder that reads back as the same problem."""

import shlex
from collections.abc import Mapping

import tomli_w

from solidcoder.core.languages import LANGUAGES
from solidcoder.core.problem import Checker, Problem, Rules
from solidcoder.core.program import PYTHON
from solidcoder.readers.rules import RULE_KEYS


def problem_files(problem: Problem, first_settings: Mapping[str, object]) -> dict[str, str]:
    """Without a statement there is no statement.md, so that the user can add one."""
    files = {"statement.md": problem.statement} if problem.statement else {}
    settings = {**first_settings, **_rule_settings(problem.rules)}
    if problem.language != PYTHON:
        settings["language"] = problem.language
    if function := problem.function:
        files["stub.py"] = function.stub
        settings["function"] = ".".join(filter(None, (function.owner, function.name)))
    for role in ("checker", "interactor"):
        if checker := getattr(problem.rules, role):
            if checker.program:
                name = role + LANGUAGES[checker.program.language].suffixes[0]
                files[name] = checker.program.code
                settings |= {role: name} if role == "checker" else {}
            settings |= _calling_settings(checker)
    files["problem.toml"] = tomli_w.dumps(settings)
    return {name: _ended(text) for name, text in files.items()} | pair_files(problem)


def pair_files(problem: Problem) -> dict[str, str]:
    tests = {f"test/{example.name.replace('/', '-')}": example for example in problem.examples}
    tests |= {test.name: test for test in problem.secret}  # such a name begins with its folder
    files = {}
    for stem, test in tests.items():
        files[f"{stem}.in"] = _ended(test.input)
        # Where spacing counts, an added line end would change the answer.
        files[f"{stem}.out"] = _ended(test.output) if problem.function else test.output
        if test.flags is not None:
            files[f"{stem}.flags"] = shlex.join(test.flags) + "\n"
    return files


def _rule_settings(rules: Rules) -> dict[str, object]:
    defaults = Rules()
    values = {key: getattr(rules, key) for key in RULE_KEYS}
    return {key: value for key, value in values.items() if value != getattr(defaults, key)}


def _calling_settings(checker: Checker) -> dict[str, object]:
    settings: dict[str, object] = {}
    if checker.convention != "testlib":
        settings["checker_convention"] = checker.convention
    if checker.flags:
        settings["checker_flags"] = checker.flags
    return settings


def _ended(text: str) -> str:
    return text if text[-1:] in "\n" else text + "\n"
