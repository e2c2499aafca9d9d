"""The results file: each sample's fields, and its grade in human-eval's and EvalPlus's words."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from solidcoder.bench.grade import Grade
from solidcoder.bench.rows import read_rows
from solidcoder.bench.samples import Sample
from solidcoder.bench.task import Unscored
from solidcoder.core.errors import InputError
from solidcoder.core.locks import alone
from solidcoder.core.outcomes import Verdict

_STATUSES = {Verdict.PASSED: "pass", Verdict.TIME_LIMIT: "timeout"}
_RESULTS = {Verdict.PASSED: "passed", Verdict.TIME_LIMIT: "timed out"}


def result_row(sample: Sample, grade: Grade | Unscored) -> dict[str, Any]:
    if isinstance(grade, Unscored):
        result = f"not scored: {grade.reason}"
        return sample.fields | {"passed": None, "result": result, "verdict": None}
    return sample.fields | {
        "passed": grade.passed,
        "result": _RESULTS.get(grade.verdict, f"failed: {grade.reason}"),
        "verdict": grade.verdict,
        "cpu_seconds": round(grade.cpu_seconds, 3),
        "memory_mb": round(grade.memory_mb, 1),
        "shared_process": grade.shared_process,
        **{f"{name}_status": _STATUSES.get(part, "fail") for name, part in grade.parts.items()},
        **({} if grade.tests_total is None else _counts(grade)),
    }


def _counts(grade: Grade) -> dict[str, Any]:
    return {
        "tests_passed": grade.tests_passed,
        "tests_total": grade.tests_total,
        "first_failure": grade.first_failure and vars(grade.first_failure),
    }


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    """Only earlier results may be written over."""
    if path.suffix.lower() in (".gz", ".parquet"):
        raise InputError(f"results are plain JSON Lines; give -o a .jsonl file, not {path}")
    if os.path.isdir(path) or not os.path.isdir(path.parent):
        raise InputError(f"-o must name a file in a folder that exists, not {path}")
    if not os.path.isfile(path):
        return
    if any(os.path.exists(given) and path.samefile(given) for given in inputs):
        raise InputError(f"-o would overwrite {path}, which is an input; name another file")
    if not _holds_results(path):
        raise InputError(f"-o would overwrite {path}, which is not a results file; name another")


def _holds_results(path: Path) -> bool:
    try:
        first = next(read_rows(path, "results file"), None)
    except InputError:
        return False
    return first.fields.keys() >= {"passed", "result"} if first else not path.stat().st_size


@contextmanager
def results_writer(path: Path | None) -> Iterator[Callable[[Sample, Grade | Unscored], None]]:
    """Each row reaches the file at once, so that whatever ends a run keeps the rows so far."""
    if path is None:
        yield lambda *_: None
        return

    kept = 0  # the bytes of whole rows

    def write(sample: Sample, grade: Grade | Unscored) -> None:
        nonlocal kept
        unwritten = row = (_json(result_row(sample, grade)) + "\n").encode()
        with _writing(path):
            try:
                while unwritten:
                    unwritten = unwritten[file.write(unwritten) :]
                kept += len(row)
            finally:
                if is_file:  # drops the earlier results, or a row that a full disk cut
                    file.truncate(kept)

    with ExitStack() as stack:
        with _writing(path):
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
            file = stack.enter_context(open(descriptor, "wb", buffering=0))
        if is_file := path.is_file():  # and not a pipe, or /dev/null
            stack.enter_context(alone(path))
        yield write


def _json(value: object) -> str:
    try:
        return json.dumps(value, default=str)  # Parquet has values that JSON lacks, such as dates
    except ValueError:  # an integer with more digits than `int` agrees to print
        match value:
            case dict():
                return "{" + ", ".join(f"{_json(k)}: {_json(v)}" for k, v in value.items()) + "}"
            case list():
                return "[" + ", ".join(map(_json, value)) + "]"
            case int():
                return str(Decimal(value))
        raise


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"the results cannot be written to {path}: {error.strerror}") from None
