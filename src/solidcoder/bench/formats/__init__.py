"""A module for each family of benchmarks, and the fields by which its rows are known."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solidcoder.bench.formats import (
    apps,
    codecontests,
    evalplus,
    humaneval,
    livecodebench,
    mbpp,
    own,
    xcodeeval,
)
from solidcoder.bench.task import Task

_PROMPT = "those that the prompt states"
_FIRST_ASSERT = "the first assert of the tests, which is also scored"
_STATEMENT = "those that the statement shows"
_SAMPLE_IO = "the papers' `sample_io`"
_TYPED_SAMPLE_IO = f"{_SAMPLE_IO}, nearly always an assert that is also scored"


@dataclass(frozen=True)
class Format:
    name: str
    marks: str  # the fields that tell its rows from those of the formats listed after it
    read: Callable[[dict[str, Any]], Task]  # raises ValueError for a bad row
    examples: str  # where the public examples come from
    sample_io: str = ""  # the same, for a row with that field, if the format reads it
    whole: Callable[[dict[str, Any]], dict[str, Any]] = dict  # adds what another file holds

    def examples_from(self, fields: dict[str, Any]) -> str:
        return (fields.get("sample_io") is not None and self.sample_io) or self.examples


def formats(tests: Path | None) -> list[Format]:
    """`tests` is the file in which xCodeEval keeps those."""
    return [
        Format("EvalPlus", "base_input plus_input", evalplus.read, _PROMPT, _SAMPLE_IO),
        Format(
            "HumanEval-ET",
            "entry_point test_case_list",
            humaneval.read_extended,
            _PROMPT,
            _SAMPLE_IO,
        ),
        Format("MBPP", "task_id test_list", mbpp.read, _FIRST_ASSERT),
        Format("HumanEval", "task_id prompt entry_point", humaneval.read, _PROMPT, _SAMPLE_IO),
        Format(
            "MBPP (typed)", "name prompt test", humaneval.read_typed_mbpp, _PROMPT, _TYPED_SAMPLE_IO
        ),
        Format("APPS", "question input_output", apps.read, _STATEMENT),
        Format(
            "APPS (flattened)",
            "description test_list starter_code",
            apps.read_flattened,
            _SAMPLE_IO,
        ),
        Format("CodeContests", "description public_tests", codecontests.read, "`public_tests`"),
        Format(
            "CodeContests (flattened)",
            "description test_list",
            codecontests.read_flattened,
            _SAMPLE_IO,
        ),
        Format(
            "xCodeEval",
            "src_uid description",
            xcodeeval.read,
            "`sample_inputs`",
            whole=xcodeeval.Tests(tests).joined,
        ),
        Format(
            "LiveCodeBench",
            "question_id public_test_cases",
            livecodebench.read,
            "`public_test_cases`",
        ),
        Format("solidcoder", "tests", own.read, f"`examples`, or else {_STATEMENT}"),
    ]
