"""LiveCodeBench's tests. They unpack to gigabytes, so they stay packed until a worker runs them."""

import base64
import io
import pickle
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from solidcoder.bench.rows import parse_json
from solidcoder.bench.suites import HiddenTest


@dataclass(frozen=True)
class PackedCases:
    texts: tuple[str, ...]  # each is JSON, or base64 of zlib of a pickle of a string of JSON
    functional: bool

    def __iter__(self) -> Iterator[HiddenTest]:
        """Raises ValueError where a text is anything else."""
        for text in self.texts:
            try:
                yield from [self._case(test["input"], test["output"]) for test in unpack(text)]
            except (TypeError, LookupError, AttributeError, RecursionError):
                raise ValueError("each test must have an `input` and an `output`") from None

    def _case(self, given: str, wanted: str) -> HiddenTest:
        if not (isinstance(given, str) and isinstance(wanted, str)):
            raise TypeError
        if not self.functional:
            return HiddenTest(given, wanted)
        return HiddenTest(list(map(parse_json, given.strip().split("\n"))), parse_json(wanted))


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        """A pickle runs code only through the classes and functions that it names."""
        raise pickle.UnpicklingError(f"it would call {module}.{name}")


def unpack(text: str) -> Any:
    if text.lstrip()[:1] in ("[", ""):
        return parse_json(text.strip() or "[]")
    try:
        content = _DataOnly(io.BytesIO(zlib.decompress(base64.b64decode(text)))).load()
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise ValueError(f"its packed tests were refused: {error}") from None
    if not isinstance(content, str):
        raise ValueError("its packed tests were refused: they do not hold a string")
    return parse_json(content)
