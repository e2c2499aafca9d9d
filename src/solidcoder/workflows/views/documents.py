"""The objects that `--json` prints. Fields may be added, and never removed."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from solidcoder.core.outcomes import Outcome
from solidcoder.core.results import Finding, Result, Verification
from solidcoder.core.usage import Usage

_FINDING_FIELDS = ("path", "status", "reason", "counterexample", "search", "notes", "denied")


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, indent=2))


def solved(result: Result | None, usage: Usage, error: str | None) -> dict[str, Any]:
    """With no result there is no status: a provider's failure is not a wrong answer."""
    return {
        "status": result and result.status,
        "reason": result and result.reason,
        "code": result and result.code,
        "language": result and result.language,
        "tests": [_test(outcome) for outcome in result.tests] if result else [],
        "search": asdict(result.search) if result and result.search else None,
        "notes": result.notes if result else [],
        "diff": result and result.diff,
        "pytest_file": result and result.pytest_file,
        "usage": asdict(usage),
        "model": result and result.model,
        "strategy": result and result.strategy,
        "stopped": result and result.stopped,
        "error": error,
    }


def verified(found: Verification | None, usage: Usage, error: str | None) -> dict[str, Any]:
    return {
        "programs": [*map(_finding, found.programs)] if found else [],
        "best": found and found.best,
        "groups": [asdict(group) for group in found.groups] if found else [],
        "harness": asdict(found.harness) if found and found.harness else None,
        "notes": found.notes if found else [],
        "pytest_file": found and found.pytest_file,
        "seed": found and found.seed,
        "usage": asdict(usage),
        "model": found and found.model,
        "stopped": found and found.stopped,
        "error": error,
    }


def tested(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    return {"passed": all(each.passed for each in outcomes), "tests": [*map(_test, outcomes)]}


def _finding(found: Finding) -> dict[str, Any]:
    fields = asdict(replace(found, outcomes=()))
    return {name: fields[name] for name in _FINDING_FIELDS}


def _test(outcome: Outcome) -> dict[str, Any]:
    return {
        "name": outcome.name,
        "kind": outcome.kind,
        "passed": outcome.passed,
        "verdict": outcome.verdict,
        "input": outcome.input,
        "expected": outcome.expected,
        "actual": outcome.actual,
        "detail": outcome.detail,
        "cpu_seconds": round(outcome.cpu_seconds, 3),
        "memory_mb": round(outcome.memory_mb, 1),
        "checked_cases": outcome.checked_cases,
    }
