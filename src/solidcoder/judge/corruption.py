"""Make a right output wrong while keeping its type, to see whether an oracle notices."""

import re
from typing import Any

from solidcoder.sandbox.guest.values import Expression

VARIANTS = 3
_OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}


def corrupt(value: Any, variant: int) -> Any:
    """Variant 0 changes the first part upwards, 1 the last downwards, and 2 the length."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + (1, -1, abs(value) + 7)[variant]
    if isinstance(value, float):
        return value + (1, -1, 7)[variant] * max(1, abs(value))
    if isinstance(value, str):
        return _corrupt_text(value, variant)
    if isinstance(value, list | tuple):
        return type(value)(_corrupt_items(list(value), variant))
    if isinstance(value, set | frozenset):
        return type(value)(_corrupt_items(sorted(value, key=repr), variant))
    if isinstance(value, dict):
        changed = _corrupt_items(list(value.values()), variant)
        return dict(zip(value or [0], changed, strict=False))
    if isinstance(value, Expression):
        return Expression(_corrupt_expression(value.text, variant))
    return 0 if value is None else value


def _corrupt_expression(text: str, variant: int) -> str:
    """Change a number or a truth value among an object's arguments, or else a word."""
    found = list(re.finditer(r"\b(?:[0-9]{1,100}|True|False)\b", text))
    if not (found := found or list(re.finditer(r"(?<=')\w+(?=')", text))):
        return text
    token = found[-1 if variant else 0]
    return text[: token.start()] + _corrupt_token(token[0], variant) + text[token.end() :]


def _corrupt_items(items: list[Any], variant: int) -> list[Any]:
    if not items:
        return [0]
    if variant == 2:
        return items[:-1]
    items[-variant] = corrupt(items[-variant], variant)
    return items


def _corrupt_text(text: str, variant: int) -> str:
    tokens = list(re.finditer(r"\S+", text))
    if not tokens:
        return text + "0"
    token = tokens[-1 if variant else 0]
    if variant == 2 and len(tokens) > 1:
        return text[: token.start()]
    return text[: token.start()] + _corrupt_token(token[0], variant) + text[token.end() :]


def _corrupt_token(token: str, variant: int) -> str:
    if re.fullmatch(r"-?[0-9]{1,1000}", token):
        return str(corrupt(int(token), variant))
    if re.fullmatch(r"-?[0-9]{1,100}\.[0-9]+", token):
        return f"{corrupt(float(token), variant):f}"
    if opposite := _OPPOSITES.get(token.lower()):
        return (
            opposite.upper()
            if token.isupper()
            else opposite.title()
            if token.istitle()
            else opposite
        )
    other = "b" if token[-1] == "a" else "a"
    return token + other if variant == 2 else token[:-1] + other
