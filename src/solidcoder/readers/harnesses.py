"""A harness as a file. Its first line says if a model wrote it."""

from pathlib import Path

from solidcoder.core import syntax
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Harness
from solidcoder.readers.files import read_text

BY_MODEL = "# Written by a model. Delete this line once you trust it: it then has the last word.\n"


def read_harness(path: Path) -> Harness:
    text = read_text(path, "harness")
    try:
        syntax.parse_or_raise(text)
    except SyntaxError as error:
        reason = syntax.describe(error)
        raise InputError(f"the harness {str(path)!r} is not valid Python: {reason}") from None
    return parse_harness(text)


def parse_harness(text: str) -> Harness:
    mark = BY_MODEL.partition(".")[0]
    return Harness(text.removeprefix(BY_MODEL), by_model=mark in text.lstrip()[: len(mark)])


def harness_text(harness: Harness) -> str:
    is_marked = parse_harness(harness.source).by_model
    return BY_MODEL * (harness.by_model and not is_marked) + harness.source
