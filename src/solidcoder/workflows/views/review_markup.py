"""A review for a pull request: as Markdown, or as GitHub's annotations. Its texts stay text."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from solidcoder.core.inert import inert
from solidcoder.core.markdown import fenced
from solidcoder.core.reviews import Review, Reviewed, Shown, Sort, Standing
from solidcoder.core.wording import count, last_line

_HEADINGS = {
    Sort.CRASH: "now fails",
    Sort.RESULT: "gives another result",
    Sort.EFFECT: "has another effect",
    Sort.REJECTED: "differs on an input that it used to reject",
}
_MOST_FINDINGS, _MOST_ROWS, _MOST_FILES = 20, 100, 30  # a comment holds 65,536 characters
_LONGEST_SIDE, _LONGEST_TESTS = 400, 15_000


def heading(shown: Shown) -> str:
    return _HEADINGS[shown.kind] + ", as intended" * bool(shown.intended)


def names(definitions: Sequence[Reviewed]) -> str:
    own = [f"{each.path}::{each.name}" for each in definitions if not each.is_caller]
    return ", ".join(own[:2]) + f" and {len(own) - 2} more" * (len(own) > 2)


def tally(review: Review) -> str:
    if not review.definitions:
        return f"No Python definition has changed since {review.against}."
    counts = Counter(each.status for each in review.definitions)
    listed = ", ".join(f"{counts[status]} {status}" for status in Standing if counts[status])
    return f"{count(len(review.definitions), 'definition')} against {review.against}: {listed}."


def other_files(review: Review) -> str:
    files, more = review.other_files[:_MOST_FILES], len(review.other_files) - _MOST_FILES
    return (
        f"Changed, and not run: {', '.join(files)}{f' and {more} more' * (more > 0)}."
        if files
        else ""
    )


def markdown(review: Review) -> str:
    parts = ["## What this change really changed", _plain(tally(review))]
    for number, (shown, definitions) in enumerate(review.findings[:_MOST_FINDINGS], 1):
        parts += [f"### {number}. {_plain(names(definitions))} {heading(shown)}"]
        parts += [fenced(_evidence(shown), "python"), _plain(shown.intended or "")]
    if (more := len(review.findings) - _MOST_FINDINGS) > 0:
        parts.append(f"And {count(more, 'more difference')}.")
    rows = [
        f"| {_plain(f'{each.path}::{each.name}')} | {each.status} | {_plain(each.reason)} |"
        for each in review.definitions[:_MOST_ROWS]
    ]
    if (more := len(review.definitions) - _MOST_ROWS) > 0:
        rows.append(f"| and {more} more | | |")
    parts += ["\n".join(["| Definition | Status | Why |", "|---|---|---|", *rows])] * bool(rows)
    parts += map(_plain, [other_files(review), *review.notes, review.stopped or ""])
    if review.pytest_file and len(review.pytest_file) < _LONGEST_TESTS:
        tests = fenced(review.pytest_file, "python")
        parts.append(f"<details><summary>As a pytest file</summary>\n\n{tests}\n\n</details>")
    return inert("\n\n".join(filter(None, parts))) + "\n"


def _evidence(shown: Shown) -> str:
    sides = {"before": shown.before, "after": last_line(shown.detail) or shown.after}
    lines = (
        f"# {label}: {' '.join(text[:_LONGEST_SIDE].splitlines())}" for label, text in sides.items()
    )
    return "\n".join([shown.input[: 4 * _LONGEST_SIDE], *lines])


def _plain(text: str) -> str:
    """A zero-width space keeps `@name` and `#1` from notifying or linking."""
    text = re.sub(r"[\\`*_\[\]<>&$|~!#]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"(?<=[@#])(?=\w)", "\u200b", text)


def annotations(review: Review, top: str) -> Iterator[str]:
    """Their paths are from `top`, the repository's."""

    def command(level: str, where: Reviewed, title: str, text: str) -> str:
        path = os.path.relpath(where.path, top)
        line = (
            where.unreached_lines[0] if level == "warning" and where.unreached_lines else where.line
        )
        return (
            f"::{level} file={_property(path)},line={line},title={_property(title)}::{_data(text)}"
        )

    for shown, (first, *_) in review.findings:
        text = "\n".join(filter(None, [_evidence(shown), shown.intended]))
        yield command(
            "notice" if shown.intended else "error", first, f"{first.name} {heading(shown)}", text
        )
    for each in review.definitions:
        if each.status is Standing.NOT_CHECKED and not each.is_caller:
            yield command("warning", each, f"{each.name} was not checked", each.reason)
    lines = [tally(review), other_files(review), *review.notes, review.stopped or ""]
    yield f"::notice title=solidcoder review::{_data(chr(10).join(filter(None, lines)))}"


def _data(text: str) -> str:
    return inert(text).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
