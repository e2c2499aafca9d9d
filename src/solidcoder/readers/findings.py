"""What a search for examples turns up, and how that becomes examples and notes."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from solidcoder.core.problem import Example
from solidcoder.core.wording import brief

MAX_FINDINGS = 500
_MAX_DOUBTS_SHOWN = 5


class Doubtful(Exception):
    """An example cannot be read with confidence. The message says why."""


@dataclass(frozen=True)
class Found:
    input: str
    output: str


@dataclass(frozen=True)
class LeftOut:
    text: str
    reason: str


Finding = Found | LeftOut


def collect(findings: Iterable[Finding]) -> tuple[tuple[Example, ...], tuple[str, ...]]:
    """Number the examples, without repeats or contradictions, and say what was left out."""
    taken = list(islice(findings, MAX_FINDINGS + 1))
    outputs: dict[str, set[str]] = {}
    doubts = []
    for finding in taken[:MAX_FINDINGS]:
        if isinstance(finding, Found):
            outputs.setdefault(finding.input, set()).add(finding.output)
        else:
            doubts.append(finding)

    examples: list[Example] = []
    for given, answers in outputs.items():
        if len(answers) == 1:
            examples.append(Example(f"sample-{len(examples) + 1}", given, answers.pop()))
        else:
            doubts.append(LeftOut(given, "it is given with different outputs"))

    notes = _describe(list(dict.fromkeys(doubts)))
    if len(taken) > MAX_FINDINGS:
        notes.append(f"Only the first {MAX_FINDINGS} examples were read.")
    return tuple(examples), tuple(notes)


def _describe(doubts: list[LeftOut]) -> list[str]:
    notes = [
        f"Left out the example `{brief(doubt.text)}`: {brief(doubt.reason, 200)}."
        for doubt in doubts[:_MAX_DOUBTS_SHOWN]
    ]
    if len(doubts) > _MAX_DOUBTS_SHOWN:
        notes.append(f"Left out {len(doubts) - _MAX_DOUBTS_SHOWN} more.")
    return notes
