"""Run a benchmark's script so that each of its unittest cases runs, and each failure counts."""

import functools
from types import CodeType
from typing import Any


def run(script: CodeType, source: str, namespace: dict[str, Any]) -> None:
    """Raises what the script does, or an AssertionError for the first case that fails."""
    if "unittest" not in source:
        exec(script, namespace)
        return
    import unittest

    results = _results_by_class()
    results.clear()
    exec(script, namespace)
    waiting = [
        kind
        for kind in namespace.values()
        if isinstance(kind, type) and issubclass(kind, unittest.TestCase)
        if kind.__module__ == "__main__" and kind not in results
    ]
    last = unittest.TestResult()
    unittest.TestSuite(map(unittest.defaultTestLoader.loadTestsFromTestCase, waiting)).run(last)

    for result in (*(each for found in results.values() for each in found), last):
        # Where the script skips nothing, a skip is the program's doing.
        skipped = [] if "skip" in source.lower() else result.skipped
        for case, report in (*result.errors, *result.failures, *skipped):
            if not case.id().startswith("solution."):  # the program's own tests do not count
                lines = (line for line in report.splitlines()[1:] if not line.startswith(" "))
                raise AssertionError(f"{case.id().removeprefix('__main__.')}: {next(lines, '')}")


@functools.cache
def _results_by_class() -> dict[type, set[Any]]:
    """From now on, keep the result of every case: a script's own runner may only print it."""
    import unittest

    results: dict[type, set[Any]] = {}
    run_case, main = unittest.TestCase.run, unittest.main

    def run_and_keep(case: unittest.TestCase, result: Any = None) -> Any:
        result = run_case(case, result)
        if isinstance(result, unittest.TestResult):
            results.setdefault(type(case), set()).add(result)
        return result

    def main_without_exit(*positional: Any, **named: Any) -> Any:
        named.update(argv=["test"], exit=False)
        return main(*positional, **named)

    unittest.TestCase.run = run_and_keep  # type: ignore[method-assign, assignment]
    unittest.main = main_without_exit  # type: ignore[assignment]
    return results
