"""Fields that benchmarks and samples share, and what is said of a row that has them wrong."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from solidcoder.bench.rows import Row, parse_json
from solidcoder.bench.task import Unscored
from solidcoder.core import languages
from solidcoder.core.errors import InputError
from solidcoder.core.wording import first_fault

_PYTHON_2 = re.compile(r"(?:py|python|pypy) ?2", re.IGNORECASE)


class Fields(BaseModel):
    model_config = ConfigDict(defer_build=True)  # a run needs one format, and builds no other


def _task_id(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # as a data frame with gaps writes it
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int | str) or not str(value).strip():
        raise ValueError("must be a string or a whole number")
    return str(value).strip()


def _nested_json(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return parse_json(value) if value.strip() else None
    except (ValueError, RecursionError):
        raise ValueError("must hold valid JSON") from None


TaskId = Annotated[str, BeforeValidator(_task_id)]
NESTED_JSON = BeforeValidator(_nested_json)  # JSON in a string, or already parsed; "" is None


@contextmanager
def checking(row: Row) -> Iterator[None]:
    """Turn a ValueError about the row's contents into one line that names the row."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{row.place}: {first_fault(error)}") from None
    except ValueError as error:
        raise InputError(f"{row.place}: {error}") from None


def language_of(row: Row) -> str | Unscored | None:
    """The language that the row names, if it names one."""
    if not (label := str(row.fields.get("language") or row.fields.get("lang") or "").strip()):
        return None
    language = None if _PYTHON_2.match(label) else languages.find(label)
    return language.name if language else Unscored(f"the language is {label}")
