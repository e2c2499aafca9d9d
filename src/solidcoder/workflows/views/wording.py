"""Phrases that the terminal and the transcript share."""

from collections.abc import Sequence

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Attack, Problem
from solidcoder.core.results import Counterexample, Search
from solidcoder.core.usage import Usage
from solidcoder.core.wording import count
from solidcoder.execution.judge.excerpts import excerpt

_LINES_LISTED = 15


def spending(usage: Usage) -> str:
    tokens = f"{'about ' if usage.estimated else ''}{count(usage.tokens, 'token')}"
    cost = "cost unknown" if usage.cost is None else dollars(usage.cost)
    return f"{count(usage.calls, 'call')}, {tokens}, {cost}"


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:.4f}" if cost else "$0"


def interface(problem: Problem) -> str:
    if problem.rules.interactive:
        return "interactive"
    return problem.function.title if problem.function else "stdin to stdout"


def testing(program: str, outcomes: Sequence[Outcome]) -> str:
    if any(outcome.verdict is Verdict.COMPILE_ERROR for outcome in outcomes):
        return f"{program} does not compile"
    if len(outcomes) == 1:
        (only,) = outcomes
        if only.verdict is Verdict.BROKEN_TEST:
            return f"{only.test.name} is faulty, and says nothing about {program}"
        if only.passed:
            verb = "survives" if isinstance(only.test, Attack) else "passes"
            return f"{program} {verb} {only.test.name}"
    passed = sum(outcome.passed for outcome in outcomes)
    if failures := [outcome for outcome in outcomes if outcome.failed]:
        score = f" ({passed} of {len(outcomes)} pass)" if len(outcomes) > 1 else ""
        return f"{program}: {failures[0].verdict} on {failures[0].test.name}{score}"
    return f"{program} passes {count(passed, 'test')}"


def evidence(outcome: Outcome | Counterexample) -> list[tuple[str, str]]:
    """A failure as labelled texts."""
    is_wrong = outcome.verdict is Verdict.WRONG_ANSWER
    fields = [
        ("input", excerpt(outcome.input)),
        ("calls", outcome.calls),
        (outcome.sides[0], outcome.expected),
        (
            outcome.sides[1],
            outcome.actual if outcome.actual.strip() or not is_wrong else "(nothing)",
        ),
        ("detail", outcome.detail),
        ("contradicts", getattr(outcome, "contradicts", "")),
    ]
    return [(label, text.rstrip()) for label, text in fields if text.strip()]


def effort(search: Search) -> str:
    """How hard a search looked."""
    facts = [count(search.cases, "distinct case")]
    facts.append(f"oracle: {' and '.join(search.oracles) or 'none'}")
    if search.sanitized_cases:
        facts.append(f"{search.sanitized_cases:,} with sanitizers")
    if search.largest_seconds is not None:
        facts.append(f"largest case: {search.largest_seconds:.2f} s")
    if lines := search.unreached_lines:
        listed = ", ".join(map(str, lines[:_LINES_LISTED])) + ", ..." * (len(lines) > _LINES_LISTED)
        facts.append(f"line{'s' * (len(lines) > 1)} never reached: {listed}")
    elif lines is not None:
        facts.append("every line reached")
    if forks := search.always_true[:_LINES_LISTED]:
        facts.append(f"never false: line{'s' * (len(forks) > 1)} {', '.join(map(str, forks))}")
    return "; ".join(facts)
