"""What the value that a `check` returns says. A pytest file gets a copy of this function."""

from typing import Any


def accepts(verdict: Any) -> bool:
    """Nothing, as after assertions, or something true. A message may follow in a tuple."""
    if isinstance(verdict, tuple) and verdict:
        verdict = verdict[0]
    if isinstance(verdict, str) or hasattr(verdict, "send"):  # a coroutine has not even run
        raise TypeError(f"check must assert, or return True or False, not {verdict!r:.80}")
    if isinstance(verdict, list) or hasattr(verdict, "__next__"):
        answers = list(verdict)
        return all(type(each).__name__.startswith("bool") and each for each in answers)
    while hasattr(verdict, "all") and getattr(verdict, "shape", None):  # an array or a data frame
        verdict = verdict.all()
    return verdict is None or bool(verdict)
