"""When a wrong answer may be another right one, say how to give a checker."""

import re
from collections.abc import Sequence

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Example, Problem

_HOW = (
    "give --checker PROGRAM. It is run with the files INPUT OUTPUT ANSWER, and exits with 0 or 1."
)
_VERDICT = re.compile(r"(?i)yes|no|true|false|(?:im)?possible|-1")
_NUMBER = re.compile(r"(?![01]{4,}$)-?\d+")  # and not a string of bits
_ANY = re.compile(r"(?i)\b(?:print|output)[^.]*\bany\b|\bany\b[^.]*\b(?:answer|solution)")


def checker_hint(problem: Problem, outcomes: Sequence[Outcome]) -> str | None:
    rules = problem.rules
    wrong = [o for o in outcomes if o.verdict is Verdict.WRONG_ANSWER]
    wrong = [o for o in wrong if isinstance(o.test, Example) and not o.detail.startswith("`check`")]
    is_judged = rules.interactive or (rules.checker and rules.checker.program)
    if not wrong or is_judged or rules.several_answers is False:
        return None
    if rules.several_answers:
        return f"The problem allows several answers, so this one may be right: {_HOW}"
    is_open = not problem.function and (not problem.statement or _ANY.search(problem.statement))
    if is_open and all(_is_alternative(each.expected, each.actual) for each in wrong):
        return f'If the problem says "print any", this answer may be right: {_HOW}'
    return None


def _is_alternative(expected: str, actual: str) -> bool:
    """Do they differ only in what they construct, and not in a count, a value or a yes or no?"""
    ours, theirs = ([line.split() for line in t.strip().split("\n")] for t in (expected, actual))
    if ours == theirs or not actual.strip():
        return False
    if len(ours) != len(theirs):  # a construction of any length may follow a YES
        return min(len(ours), len(theirs)) > 1 and _words(ours) == _words(theirs) == ["yes"]
    if sorted(ours) == sorted(theirs):
        return _words(ours) == _words(theirs)
    differing = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
    return _words(ours) == _words(theirs) and all(_are_alike(*pair) for pair in differing)


def _words(lines: list[list[str]]) -> list[str]:
    return [line[0].lower() for line in lines if len(line) == 1 and _VERDICT.fullmatch(line[0])]


def _are_alike(ours: list[str], theirs: list[str]) -> bool:
    """Lists, or strings, of one length."""
    if len(ours) != len(theirs) or any(re.search(r"\d\.\d", word) for word in ours):
        return False
    return len(ours) > 1 or (len(ours[0]) == len(theirs[0]) and not _NUMBER.fullmatch(ours[0]))
