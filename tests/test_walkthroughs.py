"""The README and the walkthroughs print what they show.

Each `sh` block is run, and a `text` block after it is its output, stderr included. The exit status
is 0, unless the block opens with `sh exit=N`. In the output, `...` stands for any lines, or for any
text within a line. Times, memory and counts of cases may be any number.
"""

import contextlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from polyglot import needs
from scripted import ScriptedModel, block

from solidcoder import cli
from solidcoder.project.reviewing import reviewer
from solidcoder.search.fuzzing import waves

ROOT = Path(__file__).parents[1]
PAGES = ROOT / "docs/walkthroughs"
COMMAND = re.compile(r".*<<'END'\n(?s:.*?)\nEND|.+")
MEASURED = re.compile(r" *\b\d[\d,.]* (s|MB|cases|distinct cases)\b")


@dataclass
class Step:
    commands: list[str]
    status: int
    shown: str | None = None


def steps_in(markdown):
    steps = []
    for token in MarkdownIt().parse(markdown):
        if opening := re.fullmatch(r"sh(?: exit=(\d+))?", token.info):
            steps.append(Step(COMMAND.findall(token.content), int(opening[1] or 0)))
        elif token.info == "text":
            assert steps[-1].shown is None, f"no command prints this:\n{token.content}"
            steps[-1].shown = token.content
        elif token.type == "fence":
            assert token.info == "json", f"a {token.info!r} block would not be checked"
    return steps


def matches(shown, printed):
    shown, printed = (MEASURED.sub(r" N \1", text) for text in (shown, printed))
    lines = (
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )
    return bool(re.fullmatch("".join(lines), printed))


def run(line, model):
    """solidcoder runs in this process, where searches are short and its imports are done."""
    program, _, rest = line.partition(" ")
    if program == "cd":
        os.chdir(rest)
        return 0, ""
    if program == "solidcoder":
        rest = rest.replace("--model PROVIDER:NAME", shlex.join(model.flags))
        printed = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            return cli.run(shlex.split(rest)), printed.buffer.getvalue().decode()
    line = re.sub(r"^uv run (--extra \w+ )?", "python ", line).removeprefix("uvx ")
    ended = subprocess.run(
        ["bash", "-c", line], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    return ended.returncode, ended.stdout


def reply_with(spread):
    def reply(request):
        if "two integers" in request.prompt:
            return block("print(sum(map(int, input().split())))")
        return block(f"def spread(values):\n    return {spread}")

    return reply


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Take steps as a reader does, from a checkout."""
    shutil.copytree(ROOT / "examples", tmp_path / "checkout/examples")
    monkeypatch.chdir(tmp_path / "checkout")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setattr(reviewer, "MOST_CASES", 300)
    monkeypatch.setattr(waves, "RUNS_A_WAVE", 8)
    monkeypatch.setattr(waves, "CALLS_A_WAVE", 50)
    draft = (ROOT / "examples/long_words/draft.py").read_text()
    model = ScriptedModel(
        repair=block(draft.replace(" or limit <= 0", "")),
        write=reply_with("values[-1] - values[0]"),
        reason=reply_with("max(values) - min(values)"),
    )

    def take(*steps):
        assert steps
        for step in steps:
            statuses, outputs = zip(*(run(line, model) for line in step.commands), strict=True)
            printed = "".join(outputs)
            story = "\n".join([*step.commands, "printed:", printed])
            assert statuses == (*[0] * (len(statuses) - 1), step.status), story
            assert step.shown is None or matches(step.shown, printed), story

    with model:
        yield take


@pytest.mark.parametrize("page", sorted(PAGES.glob("*.md")), ids=lambda page: page.stem)
def test_a_walkthrough_prints_what_it_shows(page, follow):
    if page.stem == "contestant":
        needs("cpp")
    follow(*steps_in(page.read_text()))


def test_the_readme_shows_real_findings(follow):
    review, solve = (step for step in steps_in((ROOT / "README.md").read_text()) if step.shown)
    tidy_up = steps_in((PAGES / "maintainer.md").read_text())[0]
    follow(solve, tidy_up, review)


@pytest.mark.parametrize(
    ("commands", "shown"),
    [
        ("echo after 0", "after 499"),
        ("echo a; echo b", "a"),
        ("echo b; echo a", "...\na\n...\nb\n..."),
        ("echo 1 of 2 tests", "2 of 2 tests"),
        ("echo a; false", "a"),
        ("false\necho a", "a"),
        ("solidcoder review --no-such-flag", "..."),
    ],
)
def test_a_page_that_is_wrong_fails(commands, shown, follow):
    steps = steps_in(f"```sh\n{commands}\n```\n```text\n{shown}\n```")
    with pytest.raises(AssertionError, match="printed:"):
        follow(*steps)
