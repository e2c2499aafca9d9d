"""Is this printed output the expected one? It is read in pieces, since it may have many MB."""

import itertools
import math
import operator
import re
import string
from collections.abc import Iterator

from solidcoder.core.problem import Rules
from solidcoder.execution.judge.excerpts import side_by_side

CONTEST_TOLERANCE = 1e-6
_NUMBER = re.compile(r"[-+]?(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_TOKEN = re.compile(r"\S+")
_TOKEN_START = re.compile(r"(?<=\s)\S")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_PIECE = 1 << 16
_LINES_SEEN, _CHARACTERS_SEEN = 10, 200  # in less, the eye finds the difference


def outputs_match(expected: str, actual: str, rules: Rules) -> bool:
    if expected == actual:
        return True
    if rules.exact:
        return _lines(expected) == _lines(actual)
    return not _wrong_token(expected, actual, rules) and _spacing_matches(expected, actual, rules)


def first_difference(expected: str, actual: str, rules: Rules) -> str:
    """Where two outputs that do not match part, if that is hard to see."""
    if not (wrong := _wrong_token(expected, actual, rules)):
        return "only the spacing differs" if expected.split(None, 1) else ""
    if expected.count("\n") <= _LINES_SEEN and len(expected) <= _CHARACTERS_SEEN:
        return ""
    index, wanted, given = wrong
    if not given:
        return f"the output ends early, where {_place(expected, index)} should be {wanted[:40]!r}"
    if not wanted:
        return f"the output goes on too long, with {given[:40]!r} at {_place(actual, index)}"
    return f"{_place(actual, index)} is the first to differ: {side_by_side(wanted, given)}"


def _pieces(text: str) -> Iterator[str]:
    """Each but the first begins with a token, so neither a token nor a gap is ever cut."""
    start = 0
    while found := _TOKEN_START.search(text, start + _PIECE):
        yield text[start : found.start()]
        start = found.start()
    yield text[start:]


def _tokens(text: str) -> Iterator[str]:
    return itertools.chain.from_iterable(map(str.split, _pieces(text)))


def _wrong_token(expected: str, actual: str, rules: Rules) -> tuple[int, str, str] | None:
    """Its index, and the two tokens, of which a missing one is empty."""
    pairs = itertools.zip_longest(_tokens(expected), _tokens(actual), fillvalue="")
    pairs, again = itertools.tee(pairs)  # type: ignore[assignment]
    unequal = itertools.compress(enumerate(pairs), itertools.starmap(operator.ne, again))
    return next(((n, a, b) for n, (a, b) in unequal if not _tokens_match(a, b, rules)), None)


def _place(text: str, index: int) -> str:
    start = next(itertools.islice(_TOKEN.finditer(text), index, None)).start()
    line_start = text.rfind("\n", 0, start) + 1
    before = sum(1 for _ in _TOKEN.finditer(text, line_start, start))
    line = 1 + text.count("\n", 0, start)
    return f"line {line}" + f", token {before + 1}" * bool(before)


def _lines(text: str) -> str:
    return text.replace("\r\n", "\n").rstrip("\n")


def _spacing_matches(expected: str, actual: str, rules: Rules) -> bool:
    if rules.spacing == "any":
        return True

    def layout(text: str) -> str:
        pieces = (_TOKEN.sub("x", piece.replace("\r\n", "\n")) for piece in _pieces(text))
        if rules.spacing == "exact":
            return "".join(pieces)
        return "".join(re.sub(r"[^x\n]+", "", piece) for piece in pieces).rstrip("\n")

    wanted = layout(expected)
    return layout(actual) in (wanted, wanted.removesuffix("\n") + "\n")  # an editor may drop one


def _tokens_match(expected: str, actual: str, rules: Rules) -> bool:
    if rules.letter_case == "any":
        expected, actual = expected.translate(_ASCII_LOWER), actual.translate(_ASCII_LOWER)
    if expected == actual:
        return True
    if rules.letter_case == "yes-no" and expected.lower() in ("yes", "no"):
        return expected.lower() == actual.lower()
    numbers = rules.numbers or ("all" if rules.has_tolerance else "decimals")
    if rules.exact or numbers == "text":
        return False
    if numbers == "decimals" and expected.lstrip("+-").isdigit():
        return False
    if not rules.numbers and all(token.lstrip("+-").isdigit() for token in (expected, actual)):
        return False  # both sides take it for a whole number, so the tolerance is for others
    if not (_NUMBER.fullmatch(expected) and _NUMBER.fullmatch(actual)):
        return False
    relative, absolute = rules.tolerances(CONTEST_TOLERANCE, CONTEST_TOLERANCE)
    wanted = float(expected)
    allowed = max(absolute, relative * abs(wanted))
    # The last term keeps an error of exactly the tolerance from failing by binary rounding.
    allowed += 2 * math.ulp(wanted) if allowed else 0
    return math.isfinite(wanted) and abs(wanted - float(actual)) <= allowed
