"""The difference between two programs, as `patch` and `git apply` read it."""

import difflib
import io


def diff(old: str | None, new: str, name: str = "solution.py") -> str:
    """None: the file is new."""
    sides = (io.StringIO(text).readlines() for text in (old or "", new))
    before = "/dev/null" if old is None else f"a/{name}"
    lines = difflib.unified_diff(next(sides), next(sides), before, f"b/{name}")
    ending = "\n\\ No newline at end of file\n"
    return "".join(line if line.endswith("\n") else line + ending for line in lines)
