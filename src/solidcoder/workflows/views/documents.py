"""The objects that `--json` prints. Fields may be added, and never removed."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Problem
from solidcoder.core.results import Finding, Result, Verification
from solidcoder.core.reviews import Review
from solidcoder.core.usage import Usage
from solidcoder.workflows.views.hints import checker_hint

_FINDING_FIELDS: tuple[str, ...] = (
    "path",
    "status",
    "reason",
    "counterexample",
    "search",
    "notes",
    "denied",
)
_FINDING_FIELDS += ("others", "questions", "slow")


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, indent=2))


def solved(result: Result | None, usage: Usage, error: str | None) -> dict[str, Any]:
    """With no result there is no status: a provider's failure is not a wrong answer."""
    return _fields(result, "status", "reason", "code", "language") | {
        "tests": [*map(_test, result.tests)] if result else [],
        "search": asdict(result.search) if result and result.search else None,
        "slow": asdict(result.slow) if result and result.slow else None,
        "notes": result.notes if result else [],
        "questions": [*map(asdict, result.questions)] if result else [],
        **_fields(result, "diff", "pytest_file", "model", "strategy", "stopped"),
        "usage": asdict(usage),
        "error": error,
    }


def verified(found: Verification | None, usage: Usage, error: str | None) -> dict[str, Any]:
    return {
        "programs": [*map(_finding, found.programs)] if found else [],
        "groups": [*map(asdict, found.groups)] if found else [],
        "harness": asdict(found.harness) if found and found.harness else None,
        "notes": found.notes if found else [],
        "saved_tests": found.saved_tests if found else [],
        **_fields(found, "best", "pytest_file", "seed", "model", "stopped"),
        "usage": asdict(usage),
        "error": error,
    }


def reviewed(found: Review | None, usage: Usage, error: str | None) -> dict[str, Any]:
    definitions = [asdict(each) for each in found.definitions] if found else []
    return {
        "definitions": [
            {k: v for k, v in each.items() if k != "is_caller"} for each in definitions
        ],
        "other_files": found.other_files if found else [],
        "notes": found.notes if found else [],
        **_fields(found, "against", "commit", "pytest_file", "seed", "seconds", "model", "stopped"),
        "usage": asdict(usage),
        "error": error,
    }


def tested(problem: Problem, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    return {
        "passed": all(each.passed for each in outcomes),
        "tests": [*map(_test, outcomes)],
        "hint": checker_hint(problem, outcomes),
    }


def _finding(found: Finding) -> dict[str, Any]:
    fields = asdict(replace(found, outcomes=()))
    return {name: fields[name] for name in _FINDING_FIELDS}


def _test(outcome: Outcome) -> dict[str, Any]:
    texts = ("name", "kind", "passed", "verdict", "input", "expected", "actual", "detail")
    cost = {"cpu_seconds": round(outcome.cpu_seconds, 3), "memory_mb": round(outcome.memory_mb, 1)}
    return _fields(outcome, *texts, "checked_cases") | cost


def _fields(source: object, *names: str) -> dict[str, Any]:
    return {name: source and getattr(source, name) for name in names}
