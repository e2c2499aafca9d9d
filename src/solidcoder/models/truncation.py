"""Notices that a server dropped part of a prompt, as Ollama does, from the tokens it counted."""

import re
from collections.abc import Iterator

from solidcoder.models.calls import CallFailed, Fault, Tokens

# Tokenizers split text about here before they merge, so a prompt has at least this many tokens.
_PIECE = re.compile(r"[^\r\n0-9]??[A-Za-z]+|[0-9]{1,3}|[^\x00-\x7f]{1,6}| ?[!-/:-@\[-`{-~]+\n*|\n+")
_SMALLEST_CUT = 500  # tokens. No context is so small that less is kept; such a count is made up.
_WINDOW_STEP = 512  # a context length, and the half of it that Ollama keeps, is a multiple
_WINDOW_SLACK = 8
_SMALLEST_DEFAULT_WINDOW = 2048


def cut_prompt(prompt: str, counted: Tokens) -> CallFailed | None:
    """A count that is too low for the prompt, and is where a context length would put it."""
    at_window = (counted.input + _WINDOW_SLACK) % _WINDOW_STEP <= 2 * _WINDOW_SLACK
    if at_window and _is_short(prompt, counted, 0.9):
        detail = f"it counted {counted.input:,} tokens in {len(prompt.encode()):,} bytes"
        return CallFailed(Fault.CUT_PROMPT, detail)
    return None


def doubts(prompt: str, counted: Tokens) -> Iterator[str]:
    """Any other low count may also come from a server that leaves out what it had cached."""
    fills_a_window = counted.input.bit_count() == 1 and counted.input >= _SMALLEST_DEFAULT_WINDOW
    if _is_short(prompt, counted, 1.5 if fills_a_window else 0.6):
        yield "may have cut a prompt short, by the tokens it counted: check its context length."


def _is_short(prompt: str, counted: Tokens, share: float) -> bool:
    return _SMALLEST_CUT < counted.input < share * sum(1 for _ in _PIECE.finditer(prompt))
