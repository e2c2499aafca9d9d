"""The keys of a settings file, and the values that each takes."""

import difflib
import os
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

from solidcoder.core import languages
from solidcoder.core.errors import InputError
from solidcoder.models import ModelOptions
from solidcoder.models.options import check_url

Values = dict[str, Any]  # by the names of the commands' parameters, as their flags would give them

_RULES = ("time-limit", "memory-limit", "tolerance", "checker", "interactor")
_LARGEST = 10**15


def checked(table: Mapping[str, object]) -> Values:
    """Raises InputError, with a message that starts with the key."""
    values: Values = {}
    for written, value in table.items():
        key = written.lower().replace("_", "-")
        name = key.replace("-", "_")
        try:
            if key not in _KEYS:
                raise _unknown(key)
            if name in values:
                raise InputError("is given twice; delete one.")
            values[name] = _KEYS[key](value)
        except InputError as error:
            reason = str(error).removeprefix(f"--{key} ")
            raise InputError(f"{written[:60]}: {reason[:300]}") from None
    return values


def _unknown(key: str) -> InputError:
    if key in _RULES:
        return InputError(f"belongs to one problem; put it in its problem.toml, or pass --{key}.")
    if close := difflib.get_close_matches(key[:60], _KEYS, n=1):
        return InputError(f"unknown key; did you mean {close[0]}?")
    return InputError(f"unknown key; the keys are {', '.join(_KEYS)}.")


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError("must be text, in quotes, and not empty.")
    return value.strip()


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f"must be a number, without quotes, not {reprlib.repr(value)}.")
    if not 0 <= value < _LARGEST:
        raise InputError(f"must be at least 0, and below {_LARGEST:.0e}.")
    return value


def _count(value: object) -> int:
    number = _number(value)
    if number < 1 or number != int(number):
        raise InputError(f"must be a whole number from 1 up, not {number}.")
    return int(number)


def _amount(value: object) -> float:
    if not (number := _number(value)):
        raise InputError("must be above 0.")
    return float(number)


def _model(value: object) -> str | None:
    return ModelOptions(_text(value)).name


def _base_url(value: object) -> str:
    check_url(url := _text(value), "--base-url")
    return url


def _temperature(value: object) -> float | None:
    return ModelOptions(temperature=float(_number(value))).temperature


def _reasoning_effort(value: object) -> str | None:
    return ModelOptions(reasoning_effort=_text(value).lower()).reasoning_effort


def _price(value: object) -> str:
    try:
        rates = list(map(float, value.split(","))) if isinstance(value, str) else value
        per_input, per_output = map(_number, rates if isinstance(rates, list) else ())
    except (ValueError, InputError):
        raise InputError("must be US dollars per million tokens in and out: [2.5, 10].") from None
    return f"{per_input},{per_output}"


def _strategy(value: object) -> str:
    from solidcoder.strategies.method import Method

    method = Method(_text(value).lower())
    method.check()
    return method.strategy


def _folders(value: object) -> list[str]:
    folders = [os.path.expanduser(_text(each)) for each in value] if isinstance(value, list) else []
    if not isinstance(value, list) or not all(f[0] == "/" and "\0" not in f for f in folders):
        raise InputError('must be a list of whole paths, such as ["~/work"].')
    return list(map(os.path.realpath, folders))


_KEYS: dict[str, Callable[[object], object]] = {
    "model": _model,
    "base-url": _base_url,
    "harness-model": _model,
    "temperature": _temperature,
    "reasoning-effort": _reasoning_effort,
    "price": _price,
    "max-cost": _amount,
    "max-tokens": _count,
    "max-time": _amount,
    "strategy": _strategy,
    "language": lambda value: languages.named(_text(value)).name,
    "languages": lambda tables: tables,  # `core/languages` reads and checks them
    "jobs": _count,
    "seconds": _amount,
    "trusted-projects": _folders,
}
