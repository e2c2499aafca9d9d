"""What the tools return: the `--json` documents, cut to fit an agent's context."""

import json
from typing import Any

from mcp.types import CallToolResult, ContentBlock, TextContent
from pydantic import BaseModel, Field

from solidcoder.core.inert import inert
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Harness
from solidcoder.core.results import Counterexample, Finding, Group, Search, Slowness, Status
from solidcoder.core.reviews import Shown, Standing
from solidcoder.core.usage import Usage

MOST_PROGRAMS = 20
_MOST_CHARACTERS = 50_000  # of JSON, besides the program
_LONGEST_CODE = 100_000  # a cut program is of no use, so it has a limit of its own
_CUTS = ((20_000, 100), (2_000, MOST_PROGRAMS), (300, MOST_PROGRAMS), (60, MOST_PROGRAMS))


class _Document(BaseModel):
    shortened: bool = Field(description="Long texts lost their middle, or long lists their end.")


class _OnAProblem(_Document):
    problem_notes: list[str] = Field(description="What was left out or assumed in reading it.")


class _WithAModel(_OnAProblem):
    notes: list[str]
    pytest_file: str | None
    usage: Usage
    model: str | None
    stopped: str | None = Field(description="Why the work ended early.")
    error: str | None


class Ran(_Document):
    ended: str = Field(
        description="normally, compile error, runtime error, time limit, memory limit, "
        "output limit, or denied (by the sandbox)."
    )
    detail: str = Field(description="The traceback, the compiler's errors or the overrun limit.")
    exit_code: int | None = Field(description="Negative for a signal; null if it never ran.")
    stdout: str
    stderr: str = Field(description="Only a part, if it is long.")
    cpu_seconds: float
    memory_mb: float


class Outcome(BaseModel):
    name: str
    kind: str = Field(description="example, attack or counterexample.")
    passed: bool
    verdict: Verdict
    input: str
    expected: str
    actual: str
    detail: str
    cpu_seconds: float
    memory_mb: float
    checked_cases: int


class Tested(_OnAProblem):
    passed: bool = Field(description="Whether every test passed, listed or not.")
    tests: list[Outcome]
    hint: str | None = Field(description="Set where a wrong answer may be another right one.")


class Verified(_WithAModel):
    programs: list[Finding]
    best: str | None
    saved_tests: list[str]
    groups: list[Group]
    harness: Harness | None
    seed: int | None
    pytest_file: str | None


class Definition(BaseModel):
    path: str
    name: str
    line: int
    status: Standing
    reason: str
    cases: int
    differences: list[Shown]
    unreached_lines: list[int]


class Review(_Document):
    definitions: list[Definition] = Field(description="Those that differ come first.")
    other_files: list[str] = Field(description="Changed, and not run.")
    notes: list[str]
    against: str | None
    commit: str | None
    pytest_file: str | None
    seed: int | None
    seconds: float | None
    usage: Usage
    model: str | None
    stopped: str | None
    error: str | None


class Solved(_WithAModel):
    status: Status | None
    reason: str | None
    code: str | None
    language: str | None
    tests: list[Outcome]
    search: Search | None
    slow: Slowness | None
    questions: list[Counterexample]
    diff: str | None
    pytest_file: str | None
    strategy: str | None


def answer(document: dict[str, Any]) -> CallToolResult:
    """As data and as text. One with an `error` is a tool error that keeps what was reached."""
    fitted = _fitted(document)
    content: list[ContentBlock] = [TextContent(type="text", text=_as_json(fitted))]
    if error := document.get("error"):
        content.insert(0, _line(error))
    return CallToolResult(content=content, structured_content=fitted, is_error=bool(error))


def refusal(message: str) -> CallToolResult:
    return CallToolResult(content=[_line(message)], is_error=True)


def _line(message: str) -> TextContent:
    return TextContent(type="text", text=inert(" ".join(message.splitlines()))[:1000])


def _as_json(document: object) -> str:
    return json.dumps(document, ensure_ascii=False)


def _fitted(document: dict[str, Any]) -> dict[str, Any]:
    for longest, most in _CUTS:
        cutter = _Cutter(longest, most)
        fitted: dict[str, Any] = cutter.cut(document)
        if len(_as_json(fitted | {"code": None})) <= _MOST_CHARACTERS:
            break
    return fitted | {"shortened": cutter.has_cut}


class _Cutter:
    def __init__(self, longest_text: int, most_items: int) -> None:
        self._longest, self._most = longest_text, most_items
        self.has_cut = False

    def cut(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self.cut(item, name) for name, item in value.items()}
        if isinstance(value, list | tuple):
            if len(value) > self._most:
                self.has_cut = True
                if key == "tests":  # the failures are the news
                    value = sorted(value, key=lambda test: test["passed"])
            return [self.cut(item) for item in value[: self._most]]
        if isinstance(value, str):
            text = self._middle_out(value, _LONGEST_CODE if key == "code" else self._longest)
            return text.encode(errors="backslashreplace").decode()  # JSON has no lone surrogates
        return value

    def _middle_out(self, text: str, longest: int) -> str:
        if len(text) <= longest:
            return text
        self.has_cut = True
        half = longest // 2
        return f"{text[:half]} [... {len(text) - 2 * half:,} characters ...] {text[-half:]}"
