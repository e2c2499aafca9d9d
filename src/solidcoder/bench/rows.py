"""The one reader of benchmark, samples and results files."""

import gzip
import json
import marshal
import math
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from solidcoder.core.errors import InputError
from solidcoder.readers.files import reading


class Row(NamedTuple):
    place: str  # for messages: "samples.jsonl, line 3"
    fields: dict[str, Any]

    def content(self) -> bytes:
        """The same for equal rows, however their file was laid out, compressed or encoded."""
        try:
            return json.dumps(self.fields, sort_keys=True, default=str).encode()
        except (ValueError, TypeError, RecursionError):  # a huge integer, odd keys, deep nesting
            return marshal.dumps(self.fields, 2)  # later versions record which objects are shared


def read_rows(path: Path, what: str) -> Iterator[Row]:
    """JSON Lines or a JSON array, gzipped or not, or Parquet. `what` names the file in errors."""
    with reading(f"the {what} {str(path)!r}"):
        items = _parquet(path) if path.suffix.lower() == ".parquet" else _json(path)
        for place, item in items:
            if not isinstance(item, dict):
                raise InputError(f"{path}, {place}: a row must be a JSON object")
            yield Row(f"{path}, {place}", item)


def rows_in(items: Iterable[Any]) -> Iterator[Row]:
    """Tasks that a caller holds in memory."""
    if isinstance(items, Mapping) or not isinstance(items, Iterable):
        raise InputError("give a benchmark's name or path, or a list with a dict for each task")
    for number, item in enumerate(items, 1):
        if not isinstance(item, Mapping):
            raise InputError(f"task {number}: give a dict, not a {type(item).__name__}")
        yield Row(f"task {number}", {k: None if is_gap(v) else plain(v) for k, v in item.items()})


def is_gap(value: Any) -> bool:
    """Is it what a table puts in a field that only other rows have?"""
    return value is None or (isinstance(value, float) and math.isnan(value))


def plain(value: Any) -> Any:
    """With lists in place of the NumPy arrays that a data frame holds."""
    if isinstance(value, str | int):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return list(map(plain, value)) if isinstance(value, list) else value


def read_json(path: Path, what: str) -> Any:
    with reading(f"the {what} {str(path)!r}"), _open(path) as stream:
        return _parse(stream.read(), path, 1)


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        raise
    except ValueError:  # APPS has integers with more digits than `int` agrees to read
        return json.loads(text, parse_int=lambda digits: int(Decimal(digits)))


def _open(path: Path) -> TextIO:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig")
    return path.open(encoding="utf-8-sig")


def _json(path: Path) -> Iterator[tuple[str, Any]]:
    with _open(path) as stream:
        filled = ((number, line) for number, line in enumerate(stream, 1) if not line.isspace())
        for count, (number, line) in enumerate(filled):
            if count == 0 and line.lstrip().startswith("["):
                items = _parse(line + stream.read(), path, number)
                yield from ((f"item {n}", item) for n, item in enumerate(items, 1))
            else:
                yield f"line {number}", _parse(line.rstrip(), path, number)


def _parse(text: str, path: Path, first_line: int) -> Any:
    try:
        return parse_json(text)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{path}, {place}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"{path}, line {first_line}: the JSON is nested too deeply") from None


def _parquet(path: Path) -> Iterator[tuple[str, Any]]:
    with path.open("rb") as stream:
        try:
            import pyarrow.parquet
        except ImportError:
            raise InputError(
                f"to read {path}, add the parquet extra: pip install pyarrow"
            ) from None
        try:
            batches = pyarrow.parquet.ParquetFile(stream).iter_batches(batch_size=16)
            items = (item for batch in batches for item in batch.to_pylist())
            yield from ((f"row {number}", item) for number, item in enumerate(items, 1))
        except pyarrow.ArrowException as error:
            raise InputError(f"{path} cannot be read as Parquet: {error}") from None
