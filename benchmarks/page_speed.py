"""The HTML report at 2,000 attempts, beside itself at 200 and the same text as static HTML."""

import argparse
import html
import inspect
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from pydoc_data.topics import topics

from playwright.sync_api import Browser, sync_playwright

from solidcoder.bench.runs import database, summary
from solidcoder.bench.runs.journal import Journal
from solidcoder.bench.runs.plan import ABLATION
from solidcoder.bench.runs.records import Record, State, read_run, read_statement, read_steps
from solidcoder.bench.runs.store import Store
from solidcoder.bench.views.page import render
from solidcoder.core import events
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Attack, Example
from solidcoder.core.usage import Usage

# For each strategy, its chance of solving a task and the programs that it writes on the way.
STRATEGIES = {"direct": (0.5, 1), "cot": (0.55, 1), "codesim": (0.7, 2), "adaptive": (0.8, 2)}
STRATEGIES |= {"solidcoder": (0.77, 4)} | {ABLATION + part: (0.7, 3) for part in "SOLID"}
# Real prose and code, since repeated filler would deflate to nothing and flatter the page.
PROSE = "\n".join(topics.values())
CODE = inspect.getsource(argparse).splitlines(keepends=True)

PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
OPEN = f"""async (number) => {{
    const dialog = document.querySelector("dialog"), began = performance.now();
    const opened = new Promise(done =>
        new MutationObserver(done).observe(dialog, {{attributes: true}}));
    document.querySelectorAll("button.mark")[number].click();
    await opened;
    await {PAINTED};
    const taken = performance.now() - began;
    const closed = new Promise(done => addEventListener("popstate", done, {{once: true}}));
    document.getElementById("close").click();
    await closed;
    await {PAINTED};
    return taken;
}}"""


def write_attempt(store: Store, record: Record, rng: random.Random) -> None:
    journal = Journal(store, record.id, lambda _: None)
    chance, programs = STRATEGIES[record.strategy]

    def call(stage: str, letters: int, code: str = "") -> None:
        start = rng.randrange(len(PROSE) - letters)
        reply = PROSE[start : start + letters] + (f"\n```python\n{code}```" if code else "")
        usage = Usage(1, 900, len(reply) // 4, (900 + len(reply)) * 2.5e-6)
        number = store.add_call(
            record.id, None, events.CallFinished(stage, "", reply, False, usage), 0
        )
        journal.steps.append(("call", {"stage": stage, "call": number}))

    def code(lines: int) -> list[str]:
        start = rng.randrange(len(CODE) - lines)
        return CODE[start : start + lines]

    journal(events.RoundStarted(1, 5))
    call("plan", 2500)
    call("simulate plan", 2000)
    lines = code(35)
    for number in range(1, programs + 1):
        name, attack = f"program {number}", Attack(f"attack-{number}", "".join(code(10)))
        lines[rng.randrange(len(lines))] = code(1)[0]
        call("fix" if number > 1 else "write code", 1200, "".join(lines))
        journal(events.Entered(name, "".join(lines)))
        journal(events.Tested(name, (Outcome(Example("example 1", "3", "9"), Verdict.PASSED),)))
        call("attack", 900, attack.code)
        call("review attack", 700)
        verdict = Verdict.WRONG_ANSWER if number < programs else Verdict.PASSED
        journal(events.Tested(name, (Outcome(attack, verdict, "-4 -2", "result in values", "0"),)))
    passed = rng.random() < chance
    ended = Record(
        **vars(record)
        | {"state": State.FINISHED, "status": "examples-only", "note": "it passes 1 example"}
        | {"passed": passed, "last_passed": passed, "verdict": "passed" if passed else "time limit"}
    )
    store.end(ended, journal.steps, "".join(lines), None)


def write_run(path: Path, attempts: int) -> None:
    tasks, rng = range(attempts // len(STRATEGIES)), random.Random(0)
    facts = {"benchmark": "synthetic", "digest": "0", "format": "CodeContests", "examples": "none"}
    with database.for_writing(path) as connection:
        store = Store(connection, path)
        planned = [(f"task/{task}", strategy, 1) for task in tasks for strategy in STRATEGIES]
        store.begin({"--model": "synthetic"}, facts, planned)
        for task in tasks:
            store.add_statement(f"task/{task}", PROSE[1000 * task % 200_000 :][:1500])
        for record in store.read().records:
            write_attempt(store, record, rng)


def write_page(run_file: Path, page: Path) -> float:
    """Seconds, with the reading of the run file and the statistics."""
    began = time.perf_counter()
    with database.for_reading(run_file) as connection, page.open("w", encoding="utf-8") as out:
        sections = summary.summarise([read_run(connection, run_file.name)])
        pieces = render(
            sections,
            lambda _, record: read_steps(connection, record.id),
            lambda _, task: read_statement(connection, task),
        )
        out.writelines(pieces)
    return time.perf_counter() - began


def write_static(run_file: Path, page: Path) -> None:
    """The usual way, at its best: replies and programs only, each attempt folded away."""
    with database.for_reading(run_file) as connection, page.open("w", encoding="utf-8") as out:
        out.write('<!DOCTYPE html><meta charset="utf-8">')
        for record in read_run(connection, "").records:
            out.write(f"<details><summary>{record.task} {record.strategy}</summary>")
            for step in read_steps(connection, record.id):
                if text := step.get("reply") or step.get("code"):
                    out.write(f"<pre>{html.escape(text)}</pre>")
            out.write("</details>")


def in_browser(browser: Browser, page: Path, attempts: int) -> tuple[float, list[float]]:
    """Milliseconds until the loaded page is painted, and from each click to a painted timeline."""
    with browser.new_context(offline=True) as context:
        tab = context.new_page()
        tab.goto(page.as_uri(), timeout=0)
        loaded = tab.evaluate(f"{PAINTED}.then(() => performance.now())")
        chosen = random.Random(0).sample(range(attempts), min(attempts, 5))
        return loaded, [tab.evaluate(OPEN, number) for number in chosen]


def measure(folder: Path, attempts: int, repeats: int, browser: Browser) -> None:
    pages, seconds = {}, {}
    for size in (attempts, attempts // 10):
        run_file, page = folder / f"{size}.db", folder / f"{size}.html"
        run_file.unlink(missing_ok=True)
        write_run(run_file, size)
        pages[f"{size:,} attempts"] = page, size - size % len(STRATEGIES)
        seconds[page] = write_page(run_file, page)
    write_static(folder / f"{attempts}.db", folder / "static.html")
    pages[f"{attempts:,} as static HTML"] = folder / "static.html", 0

    # In turns, so that a busy moment on the machine falls on them all.
    turns = [[in_browser(browser, *page) for page in pages.values()] for _ in range(repeats)]
    print(f"{'':24}{'MB':>7}{'render s':>10}{'load ms':>9}{'timeline ms':>13}")
    loads = []
    for (label, (page, _)), timings in zip(pages.items(), zip(*turns, strict=True), strict=True):
        loads.append(statistics.median(loaded for loaded, _ in timings))
        opens = [taken for _, each in timings for taken in each]
        rendered = f"{seconds[page]:.1f}" if page in seconds else "-"
        opened = f"{statistics.median(opens):.0f}" if opens else "-"
        print(
            f"{label:24}{page.stat().st_size / 1e6:7.1f}{rendered:>10}{loads[-1]:9.0f}{opened:>13}"
        )
    print(
        f"Load: {loads[0] / loads[1]:.1f} times that of a tenth of the attempts, "
        f"and {loads[0] / loads[2]:.2f} times that of static HTML (medians of {repeats})."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--attempts", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="an existing folder for the runs and pages")
    options = parser.parse_args()
    if options.attempts < 10 * len(STRATEGIES):
        parser.error(f"--attempts must be at least {10 * len(STRATEGIES)}")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browsers = ("google-chrome", playwright.chromium.executable_path, "chromium")
        if not (program := next(filter(None, map(shutil.which, browsers)), None)):
            sys.exit("Install Chrome, or run `playwright install chromium`.")
        browser = playwright.chromium.launch(executable_path=program)
        folder = Path(options.keep or scratch).resolve()
        measure(folder, options.attempts, options.repeats, browser)


if __name__ == "__main__":
    main()
