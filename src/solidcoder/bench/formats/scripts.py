"""A row's test code, as a script that runs all of it."""

import re

from solidcoder.bench.suites import MEMORY_MB, ScriptSuite
from solidcoder.execution.sandbox.limits import Limits

UNSTATED_LIMITS = Limits(10, MEMORY_MB)  # for MBPP and the -ET sets, which come with no evaluator
_EVALPLUS_LIMITS = Limits(60, MEMORY_MB)

# Patterns, since parsing EvalPlus's megabytes of literals would take longer than grading them.
_BY_EVALPLUS = re.compile(r"^ *for i, \(?inp\b.* in enumerate\((?:zip\()?inputs\b", re.MULTILINE)
_CHECK = re.compile(r"^(?:def check\b|check *=)", re.MULTILINE)
_TEST_FUNCTION = re.compile(r"^def (test\w*)\((candidate)?\)", re.MULTILINE)


def suite(function: str, tests: str, limits: Limits, helpers: str, canonical: str) -> ScriptSuite:
    script = runnable(function, tests)
    if _BY_EVALPLUS.search(tests) and "def assertion(" in tests:
        return ScriptSuite(function, script, _EVALPLUS_LIMITS, helpers, (), canonical, True)
    return ScriptSuite(function, script, limits, helpers, (), canonical)


def runnable(function: str, tests: str) -> str:
    return "\n".join([tests.replace("\r\n", "\n"), *_calls_left_to_a_runner(function, tests)])


def _calls_left_to_a_runner(function: str, tests: str) -> list[str]:
    calls = [
        f"{name}({parameter and function})"
        for name, parameter in _TEST_FUNCTION.findall(tests)
        if len(re.findall(rf"\b{name}\b", tests)) == 1
    ]
    if _CHECK.search(tests) and not re.search(rf"^[ \t]*check\({function}\)", tests, re.MULTILINE):
        calls.insert(0, f"check({function})")
    return calls
