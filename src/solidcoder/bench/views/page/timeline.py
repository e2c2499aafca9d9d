"""Word an attempt's steps, so that the page's script has only to lay them out."""

import base64
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from solidcoder.bench.runs.records import Record, State, Statement
from solidcoder.bench.runs.summary import Row
from solidcoder.bench.views.page.grid import outcome
from solidcoder.core.diffs import diff
from solidcoder.core.inert import inert
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Attack, Example
from solidcoder.core.results import Search, Status
from solidcoder.core.wording import count
from solidcoder.workflows.views import wording

Step = dict[str, Any]
Entry = dict[str, Any]
Block = dict[str, Any]

# Other replies are mostly a program or an attack, which the entries after them show.
_PLANS = frozenset({"plan", "outline", "refine plan", "adapt plan", "reflect"})
_STATUS_TONES = {Status.CHECKED: "good", Status.SUSPECT: "bad", Status.FAILED: "bad"}


def packed(row: Row, record: Record, steps: Iterable[Step], statement: str) -> str:
    """`statement` is the id of the task's, which all its attempts share."""
    steps = list(steps)
    scored = next((step for step in steps if step.get("scored")), None)
    facts = [row.strategy, row.run.name, row.model, f"repeat {record.repeat}"]
    facts.append(wording.spending(record.usage))
    facts += [f"scored: {scored['program']}"] if scored else []
    timeline = {
        "title": inert(record.task),
        "facts": inert(" \N{MIDDLE DOT} ".join(facts)),
        "outcome": outcome(record),
        "statement": statement,
        "entries": [*_entries(steps), *_ending(record, steps, scored)],
    }
    return _pack(timeline)


def packed_statement(statement: Statement | None) -> str:
    if statement is None:
        block = _block("", "The run file does not hold it yet.", "line")
    else:
        label = "as the first prompt quotes it" if statement.is_prompt else "statement"
        block = _block(label, statement.text)
    return _pack(_entry("statement", "The task", blocks=[block]))


def _pack(data: dict[str, Any]) -> str:
    """Deflated JSON in base64: far smaller, and with no character that could end its element."""
    return base64.b64encode(zlib.compress(json.dumps(data).encode(), 4)).decode()


def _entries(steps: Iterable[Step]) -> Iterator[Entry]:
    before = None
    attacks_shown: set[str] = set()
    for step in steps:
        match step["kind"]:
            case "round":
                yield _entry("round", f"Round {step['number']} of {step['total']}")
            case "note":
                yield _entry("note", step["text"])
            case "call":
                yield _call(step)
            case "program":
                yield _program(step, before) | {"badge": "scored" if step["scored"] else ""}
                before = step
            case "tests":
                yield _tests(step, attacks_shown)
            case "search":
                yield _search(step)


def _call(step: Step) -> Entry:
    stage = step["stage"]
    aside = count(step["tokens"], "token") + ", cut off" * bool(step["cut_off"])
    reply = _block("reply", step["reply"].strip() or "(nothing)", shut=stage not in _PLANS)
    return _entry("call", stage, aside, [reply])


def _program(step: Step, before: Step | None) -> Entry:
    name, code = step["program"], step["code"]
    if before is None:
        return _entry("program", name, blocks=[_block("code", code, shut=False)])
    old, new = (text.rstrip("\n") + "\n" for text in (before["code"], code))
    lines = diff(old, new).split("\n")[2:]  # without the file names
    added, removed = (sum(line.startswith(sign) for line in lines) for sign in "+-")
    blocks = [_block("whole code", code, shut=bool(lines))]
    if lines:
        blocks.insert(0, _block(f"diff from {before['program']}", "\n".join(lines), "diff", False))
    return _entry("program", name, f"+{added} \N{MINUS SIGN}{removed}", blocks)


def _tests(step: Step, attacks_shown: set[str]) -> Entry:
    outcomes, blocks = [*map(_outcome, step["tests"])], []
    for tried in outcomes:
        if isinstance(test := tried.test, Attack):
            # A kept attack meets every later program, and needs reading only once.
            blocks.append(
                _block(f"code of {test.name}", test.code, shut=test.name in attacks_shown)
            )
            attacks_shown.add(test.name)
        if not tried.passed:
            blocks += _failure(tried, is_named=len(outcomes) > 1)
    passed = [tried.test.name for tried in outcomes if tried.passed]
    aside = f"passed: {', '.join(passed)}" if passed and len(outcomes) > 1 else ""
    tone = "bad" if any(tried.failed for tried in outcomes) else "good" if passed else ""
    return _entry("tests", wording.testing(step["program"], outcomes), aside, blocks, tone)


def _search(step: Step) -> Entry:
    blocks = [_block("", step["reason"], "line")]
    blocks += _failure(_outcome(step["failure"]), is_named=True) if step["failure"] else []
    effort = wording.effort(Search(**step["search"])) if step["search"] else ""
    title = f"search on {step['program']}: {step['status']}"
    return _entry("search", title, effort, blocks, _STATUS_TONES.get(step["status"], ""))


def _outcome(test: Step) -> Outcome:
    name = test["name"]
    texts = {key: test.get(key, "") for key in ("input", "expected", "actual", "detail")}
    source = Attack(name, test["code"]) if "code" in test else Example(name, "", "")
    return Outcome(source, Verdict(test["verdict"]), **texts)


def _failure(tried: Outcome, *, is_named: bool) -> list[Block]:
    heading = [_block("", f"{tried.test.name}: {tried.verdict}", "line")] if is_named else []
    return heading + [_block(label, text, "field") for label, text in wording.evidence(tried)]


def _ending(record: Record, steps: Sequence[Step], scored: Step | None) -> Iterator[Entry]:
    """The steps above may be about another program than the scored one, so each is named."""
    if record.state is not State.FINISHED:
        reason = _block("", record.note or "The run has not reached its end.", "line")
        yield _entry("verdict", f"not scored: {record.state}", blocks=[reason])
        return
    if scored is None:
        yield _entry("verdict", "there is no program, which counts as unsolved", tone="bad")
        return
    name, names = scored["program"], [s["program"] for s in steps if s["kind"] == "program"]
    blocks = [_block("", record.note, "line"), _block(f"code of {name}", scored["code"], shut=True)]
    aside = f"the best of {len(names)}, chosen without the hidden tests" if len(names) > 1 else ""
    aside += f"; the newest is {names[-1]}" if names[-1] != name else ""
    yield _entry("claim", f"{name} is scored, with the status {record.status}", aside, blocks)

    lines = [record.verdict] if record.verdict and not record.passed else []
    # Format 1 does not name the last program.
    last = next((step["program"] for step in steps if step["kind"] == "last"), None)
    if last not in (name, None) or record.last_passed != record.passed:
        subject = f"The strategy ended with {last or 'another program'}"
        lines.append(f"{subject}, which the papers would score. It {_does(record.last_passed)}.")
    blocks = [_block("", line, "line") for line in lines]
    tone = "good" if record.passed else "bad"
    yield _entry("verdict", f"{name} {_does(record.passed)}", "", blocks, tone)


def _does(passed: bool) -> str:
    return f"{'passes' if passed else 'fails'} the hidden tests"


def _entry(
    kind: str, title: str, aside: str = "", blocks: Iterable[Block] = (), tone: str = ""
) -> Entry:
    texts = {"title": inert(title), "aside": inert(aside)}
    return {"kind": kind, "tone": tone, **texts, "blocks": list(blocks)}


def _block(label: str, text: str, form: str = "code", shut: bool = False) -> Block:
    return {"label": inert(label), "text": inert(text).rstrip("\n"), "form": form, "shut": shut}
