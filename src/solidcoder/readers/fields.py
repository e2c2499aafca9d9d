"""JSON and YAML from other tools, checked against the fields that we use."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from solidcoder.core.errors import InputError
from solidcoder.core.wording import brief, first_fault

M = TypeVar("M", bound=BaseModel)

YAML_LIMIT = 64 * 1024
_DEEPEST = 20
_MOST_ALIASES = 12  # each one may double the work of a merge


def parse_json(text: str | bytes, model: type[M]) -> M:
    with _one_line():
        return model.model_validate_json(text)


def parse_yaml(text: str, model: type[M]) -> M:
    try:
        _check_bounds(text)
        table = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        place = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"not valid YAML: {place}{brief(str(error.problem), 120)}") from None
    # PyYAML lets these through from a value that does not fit its tag, such as a 13th month.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, OverflowError) as error:
        raise InputError(f"not valid YAML: {brief(str(error), 120)}") from None
    if not isinstance(table, dict | None):
        raise InputError("it must hold lines of the form `key: value`")
    with _one_line():
        return model.model_validate({k: v for k, v in (table or {}).items() if v is not None})


def _check_bounds(text: str) -> None:
    depth = aliases = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > _DEEPEST or aliases > _MOST_ALIASES:
            raise InputError(f"YAML may have at most {_DEEPEST} levels and {_MOST_ALIASES} aliases")


@contextmanager
def _one_line() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError(first_fault(error)) from None
