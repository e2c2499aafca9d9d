"""The examples of a function problem, in every form that they take."""

from collections.abc import Iterator
from itertools import islice

from solidcoder.core.problem import Example
from solidcoder.core.wording import brief
from solidcoder.readers import operations, prose, scripts
from solidcoder.readers.findings import MAX_FINDINGS, Finding, collect
from solidcoder.readers.sections import find_pairs, split_sections
from solidcoder.readers.stub import Stub


def find_examples(text: str, stub: Stub) -> tuple[tuple[Example, ...], tuple[str, ...]]:
    """The examples in `text` and in the stub's own asserts, and notes on those left out."""
    findings = list(islice(_findings(text, stub), MAX_FINDINGS + 1))
    if not (findings or stub.whole) and (misnamed := prose.read_misnamed(text, stub)):
        name, found = misnamed
        examples, notes = collect(found)
        return examples, (f"The examples call {brief(name)}, taken to mean {stub.name}.", *notes)
    return collect(findings)


def _findings(text: str, stub: Stub) -> Iterator[Finding]:
    doctests, text = scripts.take_doctests(text)
    asserts, text = scripts.take_asserts(text)
    yield from scripts.read_doctests(doctests, stub)
    for statements in [*asserts, *stub.scripts()]:
        yield from scripts.read_asserts(statements, stub)
    if stub.whole:
        yield from operations.read_operations(text, stub)
        return

    labelled = False
    for pair in find_pairs(split_sections(text)):
        for finding in prose.read_pair(pair, stub):
            labelled = True
            yield finding
    # The explanations under labelled examples speak of steps on the way, in the same words.
    if not labelled:
        yield from prose.read_conditions(text, stub)
    if not (labelled and stub.owner):
        yield from prose.read_claims(text, stub)
