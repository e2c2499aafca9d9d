"""The comparison that Kattis's default output validator makes under its flags."""

import math
import reprlib
from collections.abc import Sequence
from dataclasses import replace

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Rules

_UNFLAGGED = Rules(tolerance=0, letter_case="any", numbers="text")


def rules_for(flags: Sequence[str]) -> Rules:
    rules, words = _UNFLAGGED, iter(flags)
    for flag in words:
        if flag == "case_sensitive":
            rules = replace(rules, letter_case="exact")
        elif flag == "space_change_sensitive":
            rules = replace(rules, spacing="exact")
        elif flag in ("float_tolerance", "float_absolute_tolerance", "float_relative_tolerance"):
            amount = _amount(flag, next(words, ""))
            if flag != "float_relative_tolerance":
                rules = replace(rules, numbers="all", absolute_tolerance=amount)
            if flag != "float_absolute_tolerance":
                rules = replace(rules, numbers="all", relative_tolerance=amount)
        else:
            raise InputError(f"the default output validator has no flag {reprlib.repr(flag)}")
    return rules


def _amount(flag: str, word: str) -> float:
    try:
        amount = float(word)
    except ValueError:
        amount = math.nan
    if not 0 <= amount < 1e300:
        raise InputError(f"{flag} takes a number from 0 up, not {reprlib.repr(word)}")
    return amount
