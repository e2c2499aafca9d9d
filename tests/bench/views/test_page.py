"""The HTML report, as a real browser shows it."""

import itertools
import os
import shutil
from contextlib import ExitStack
from dataclasses import dataclass, field

import pytest
from bench.runs import toys
from bench.runs.toys import Bench, answer, program
from playwright.sync_api import expect, sync_playwright
from scripted import ScriptedModel

from solidcoder.bench import published
from solidcoder.bench.formats import formats
from solidcoder.bench.runs import database, summary
from solidcoder.bench.runs.journal import Journal
from solidcoder.bench.runs.plan import methods
from solidcoder.bench.runs.records import Record, Run, State, read_statement, read_steps
from solidcoder.bench.runs.store import Store
from solidcoder.bench.views.page import plot, render
from solidcoder.core import events
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Attack, Example
from solidcoder.core.results import Counterexample, Finding, Kind, Search, Status
from solidcoder.core.usage import Usage
from solidcoder.strategies import STRATEGIES
from solidcoder.strategies.method import Method

MARKUP = (
    '</script><script>window.ran = 1</script>"\'><img src=x onerror="window.ran = 1">'
    "</title></style>&amp; {{ 7 * 7 }} <!-- <script>"
)
FACTS = {"benchmark": "contests", "digest": "1", "format": "CodeContests", "examples": "its own"}
EXAMPLE, ATTACK = Example("example 1", "3 9", "9"), Attack("attack-1", "assert f([-4]) == -4")
THREE_PROGRAMS = ["program 1", "program 2", "scored", "program 3"]
MARKS = {"+": "solved", "-": "unsolved", "!": "error", "?": "unfinished", "s": "skipped"}


def run_of(results, name="night.db", model="m", usage=None, **facts):
    """`results` has a mark for each task, and a space between repeats: {"direct": "++- +--"}."""
    ids, records = itertools.count(1), []
    for number, (strategy, marks) in enumerate(results.items(), 1):
        spent = usage or Usage(number, 100 * number**2, 0, 0.01 * number**2)
        for repeat, tasks in enumerate(marks.split(), 1):
            for task, mark in enumerate(tasks):
                state = State.FINISHED if mark in "+-" else State(MARKS[mark])
                ending = (state, f"why it is {MARKS[mark]}", "checked", mark == "+", mark == "+")
                place = (next(ids), f"task/{task}", strategy, repeat)
                records.append(Record(*place, *ending, usage=spent))
    return Run(name, {"--model": model}, FACTS | facts, records)


def html_of(*runs, steps_of=lambda run, record: [], statement_of=lambda run, task: None):
    return "".join(render(summary.summarise(runs), steps_of, statement_of))


def recorded(path, happenings, task="task/0", note="", settings=None, **facts):
    """The page of one attempt that went through a real journal and run file."""
    with database.for_writing(path) as connection:
        store = Store(connection, path)
        store.begin(settings or {"--model": "m"}, FACTS | facts, [(task, "solidcoder", 1)])
        store.add_statement(task, note)
        journal, code = Journal(store, 1, lambda event: None), None
        for event in happenings:
            if isinstance(event, events.CallFinished):
                number = store.add_call(1, None, event, 0)
                journal.steps.append(("call", {"stage": event.stage, "call": number}))
            elif isinstance(event, events.Entered):
                code = event.code
            journal(event)
        ending = (State.FINISHED, note, "suspect", False, True, f"time limit: {note}")
        store.end(Record(1, task, "solidcoder", 1, *ending), journal.steps, code, None)
        return html_of(
            store.read(),
            steps_of=lambda _, record: read_steps(connection, record.id),
            statement_of=lambda _, task: read_statement(connection, task),
        )


def reply(stage, text, cut_off=False):
    return events.CallFinished(stage, "", text, cut_off, Usage(1, 10, 20))


def found(program, reason, outcome):
    case = Counterexample(Kind.REFERENCE, outcome.verdict, outcome.input)
    search = Search(412, 412, ("reference",), (2,))
    return events.Examined(
        program, Finding(Status.SUSPECT, reason, case, search, outcomes=(outcome,))
    )


@dataclass
class Tab:
    page: object
    folder: object
    requests: list = field(default_factory=list)
    errors: list = field(default_factory=list)
    files: list = field(default_factory=list)

    def open(self, html, fragment=""):
        path = self.folder / f"{len(self.files)}.html"
        path.write_text(html, encoding="utf-8")
        self.files.append(path.as_uri())
        self.page.goto(path.as_uri() + fragment)
        return self.page

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def table(self, name):
        """The body's cells, by the first in each row."""
        read = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
        rows = self.page.locator(f"table.{name} tbody tr").evaluate_all(read)
        return {first.split("\n")[0]: rest for first, *rest in rows}

    @property
    def link(self):
        return self.page.evaluate("location.hash")

    def timeline(self, selector="button.mark"):
        self.page.locator(selector).first.dispatch_event("click")
        self.page.wait_for_selector("dialog[open]")


def first_installed(*browsers):
    if not (program := next(filter(None, map(shutil.which, browsers)), None)):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("there is no browser: install Chrome, or run `playwright install chromium`")
    return program


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    """`chromium` comes last, because on Ubuntu it is a snap that cannot read these files."""
    with ExitStack() as stack:
        playwright = stack.enter_context(sync_playwright())
        program = first_installed("google-chrome", playwright.chromium.executable_path, "chromium")
        browser = stack.enter_context(playwright.chromium.launch(executable_path=program))
        tab = Tab(browser.new_context(offline=True).new_page(), tmp_path_factory.mktemp("pages"))
        tab.page.on("request", lambda request: tab.requests.append(request.url))
        tab.page.on("console", lambda message: tab.errors.append(message.text))
        tab.page.on("pageerror", lambda error: tab.errors.append(str(error)))
        yield tab


@pytest.fixture
def tab(window):
    """Every test also shows that its page asks for nothing and logs nothing."""
    window.page.set_viewport_size({"width": 1280, "height": 720})
    window.errors.clear()
    window.requests.clear()
    yield window
    assert window.errors == []
    assert {url.partition("#")[0] for url in window.requests} <= set(window.files)


def test_the_page_says_early_who_wrote_it():
    html = html_of(run_of({"direct": "+"}, benchmark="b" * 500))
    assert b'<meta name="generator" content="solidcoder">' in html.encode()[:300]


def test_timelines_are_read_as_the_page_is_written():
    asked = []
    sections = summary.summarise([run_of({"direct": "+-+"})])
    pieces = render(sections, lambda run, record: asked.append(record.id) or [], lambda *_: None)
    assert {len(asked) for _ in pieces} == {0, 1, 2, 3}


def test_markup_in_an_attempt_is_text(tab, tmp_path):
    failure = Outcome(Attack("attack-1", MARKUP), Verdict.WRONG_ANSWER, *[MARKUP] * 4)
    happenings = [
        reply("plan", MARKUP),
        events.Notice(MARKUP),
        events.Entered("program 1", MARKUP),
        events.Entered("program 2", f"{MARKUP}\n{MARKUP}"),
        events.Tested("program 2", (failure,)),
        found("program 2", MARKUP, failure),
    ]
    html = recorded(
        tmp_path / "<img src=x onerror=ran=1><!--<script>.db",
        happenings,
        task=MARKUP,
        note=MARKUP,
        settings={"--model": MARKUP},
        benchmark=MARKUP,
        examples=MARKUP,
    )
    page = tab.open(html)
    tab.timeline()

    assert page.evaluate("window.ran") is None
    assert page.locator("img, script:not([type='text/plain'])").count() == 1
    assert page.title() == f"solidcoder report: {MARKUP}"
    assert tab.texts("section h2, .grid tbody th") == [MARKUP] * 2
    assert tab.texts(".run summary") == ["Settings of <img src=x onerror=ran=1><!--<script>.db"]
    assert tab.texts("#timeline-title") == [f"{MARKUP} unsolved"]
    assert tab.texts(".call pre, .note b, .tests pre, .search pre") == [MARKUP] * 11
    assert tab.texts(".program pre.code") == [MARKUP, f"{MARKUP}\n{MARKUP}"]
    assert tab.texts(".statement pre") == [MARKUP]
    assert tab.texts(".verdict p")[1] == f"time limit: {MARKUP}"
    assert tab.texts(".added") == [f"+{MARKUP}\n"]


def test_markup_in_a_file_name_is_text_in_the_tables_and_the_plot(tab):
    page = tab.open(html_of(run_of({"cot": "+"}, "<img src=x>"), run_of({"cot": "-"}, MARKUP)))
    labels = ["cot (<img src=x>)", f"cot ({MARKUP})"]
    assert page.locator("img").count() == 0
    assert tab.texts(".scores tbody th") == tab.texts(".grid thead th")[1:] == labels
    assert tab.texts(".point text")[0] == labels[0]


def test_the_policy_stops_a_script_that_got_in(tab):
    html = html_of(run_of({"direct": "+"}))
    page = tab.open(html.replace("<main>", "<main><script>window.ran = 1</script>"))
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in tab.errors.pop()


def test_characters_that_hide_or_reorder_text_are_spelled_out(tab, tmp_path):
    code = events.Entered("program 1", "é 日本 \ud800 \u202e \x00")
    tab.open(recorded(tmp_path / "run.db", [code], task="a\u202eb"))
    tab.timeline()
    assert tab.texts(".grid tbody th, .program pre") == [r"a\u202eb", r"é 日本 \ud800 \u202e \x00"]
    assert tab.texts(".program .badge") == ["scored"]


def test_a_timeline_tells_the_attempt_in_order(tab, tmp_path):
    passed = Outcome(EXAMPLE, Verdict.PASSED)
    broke = Outcome(ATTACK, Verdict.WRONG_ANSWER, "[-4]", "-4", "0")
    case = Outcome(Example("case 1", "", ""), Verdict.RUNTIME_ERROR, "[]", detail="ValueError")
    happenings = [
        events.RoundStarted(1, 5),
        reply("plan", "Look at each value."),
        reply("write code", "Here it", cut_off=True),
        events.Entered("program 1", "def f(v):\n    return max([0, *v])"),
        events.Tested("program 1", (passed,)),
        events.Tested("program 1", (broke,)),
        events.Entered("program 2", "def f(v):\n    return max(v)\n"),
        events.Tested("program 2", (passed, Outcome(ATTACK, Verdict.PASSED))),
        found("program 2", "it crashes", case),
    ]
    page = tab.open(recorded(tmp_path / "run.db", happenings, note="on test 7"))
    assert tab.texts("#timeline li") == []
    tab.timeline()

    assert [text.strip() for text in tab.texts(".step")] == [
        "The task",
        "Round 1 of 5",
        "plan 30 tokens",
        "write code 30 tokens, cut off",
        "program 1",
        "program 1 passes example 1",
        "program 1: wrong answer on attack-1",
        "program 2 +1 \N{MINUS SIGN}1 scored",
        "program 2 passes 2 tests passed: example 1, attack-1",
        "search on program 2: suspect 412 distinct cases; oracle: reference; line never reached: 2",
        "program 2 is scored, with the status suspect "
        "the best of 2, chosen without the hidden tests",
        "program 2 fails the hidden tests",
    ]
    assert tab.texts(".removed, .added") == ["-    return max([0, *v])\n", "+    return max(v)\n"]
    assert tab.texts(".tests .evidence > *") == ["input", "[-4]", "expected", "-4", "actual", "0"]
    assert tab.texts(".search pre") == ["[]", "ValueError"]
    assert tab.texts(".verdict p")[1:] == [
        "time limit: on test 7",
        "The strategy ended with another program, which the papers would score. "
        "It passes the hidden tests.",
    ]
    assert tab.texts(".call pre:visible") == ["Look at each value."]
    assert tab.texts(".tests pre.code:visible") == [ATTACK.code]
    page.get_by_text("Unfold all").click()
    assert tab.texts(".call pre:visible") == ["Look at each value.", "Here it"]


def with_models(*runs):
    """Each timeline's one step names the run's model."""
    return html_of(
        *runs, steps_of=lambda run, _: [{"kind": "note", "text": run.settings["--model"]}]
    )


def test_a_link_survives_another_order_of_runs(tab):
    names = {"a": "a.db", "b": "b &id=1#%41+\udcff.db", "c": "c.db"}
    runs = [
        run_of({"cot": "+", "cot+ldb": "-"}, names[m], m, digest=d) for m, d in ("a1", "b1", "c2")
    ]
    page = tab.open(with_models(*runs))
    page.locator("#benchmark-1 button.mark").nth(3).click()
    expect(page.locator(".note b")).to_have_text("b")
    for link, model in [(tab.link, "b"), ("#task=task/0&run=c.db&strategy=cot+ldb&repeat=1", "c")]:
        tab.open(with_models(*runs[::-1]), link)
        expect(page.locator(".note b")).to_have_text(model)
        expect(page.locator("#timeline-facts")).to_contain_text("cot+ldb")


@pytest.mark.parametrize(
    "link", ["#attempt-1-1-1", "#run=night.db&task=task/0&strategy=cot&repeat=2", "#%E0%", "#close"]
)
def test_an_unknown_link_says_so(tab, link):
    page = tab.open(html_of(run_of({"cot": "+"})), link)
    expect(page.get_by_role("alert")).to_contain_text(f"not found in the page: {link}")
    expect(page.locator("dialog")).to_be_hidden()
    page.evaluate("location.hash = 'benchmark-1'")
    expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize("link", ["", "#run=night.db&task=task/0&strategy=cot&repeat=1"])
def test_back_closes_a_timeline_and_forward_opens_it_again(tab, link):
    page = tab.open(html_of(run_of({"cot": "+"})), link)
    if not link:
        page.locator("button.mark").click()
    for close in (
        page.go_back,
        page.locator("#close").click,
        lambda: page.keyboard.press("Escape"),
    ):
        expect(page.locator("#timeline-title")).to_be_visible()
        close()
        expect(page.locator("dialog")).to_be_hidden()
        expect(page).to_have_url(tab.files[-1])
        page.go_forward()
    expect(page.locator("#timeline-title")).to_be_visible()


def three_rounds(folder, command):
    """Program 2 is the best, as the only one that passes an example."""
    folder.mkdir()
    bench = Bench(folder, command)
    row = toys.task(0) | {"task_id": "a b/é&repeat=2#%41+"}
    bench.write(row | {"prompt": row["prompt"].replace(">>>", ">>> add_0(5)\n    5\n    >>>")})
    with ScriptedModel(write=[program(0, e) for e in ("x * 2", "1", "x * 3")], debug="") as model:
        bench(model, "--strategy", "codesim", "-p3", "-d1")
    return bench


def test_a_run_of_several_rounds_marks_the_scored_program(tab, tmp_path, command):
    bench = three_rounds(tmp_path / "a", command)
    printed = command("report", bench.run, "--html", tmp_path / "page.html").out
    tab.open((tmp_path / "page.html").read_text())
    assert tab.table("scores")["codesim"][-4] == "3 of 12"
    assert "3 of 12" in printed
    assert tab.texts(".spoilt") == ["codesim: 3 of 12 replies cut off or empty"]
    tab.timeline()

    assert tab.texts(".round b") == [f"Round {number} of 3" for number in (1, 2, 3)]
    assert tab.texts(".program b, .program .badge") == THREE_PROGRAMS
    assert tab.texts(".claim .quiet")[0].endswith("the newest is program 3")
    assert tab.texts(".claim b, .verdict b") == [
        "program 2 is scored, with the status failed",
        "program 2 fails the hidden tests",
    ]
    assert tab.texts(".verdict p")[-1].startswith("The strategy ended with program 3,")
    assert tab.texts(".claim pre") == [bench.query("SELECT code FROM attempts")[0][0].rstrip()]
    (statement,) = tab.texts(".statement pre:visible")
    assert statement.startswith('def add_0(x):\n    """Add 0.')


def test_a_link_tells_two_files_of_one_name_apart(tab, tmp_path, command):
    first, second = (three_rounds(tmp_path / name, command).run for name in "ab")

    def page_of(*runs):
        command("report", *runs, "--html", tmp_path / "page.html")
        return (tmp_path / "page.html").read_text()

    page = tab.open(page_of(first))
    tab.timeline()
    link = tab.link
    assert link.startswith(
        "#run=toys.db&task=a%20b/%C3%A9%26repeat%3D2%23%2541%2B&strategy=codesim&repeat=1&"
    )
    tab.open(page_of(second, first), link)
    expect(page.locator("#timeline-facts")).to_contain_text(str(first))
    assert page.locator("script[id^=statement]").count() == 1
    tab.open(page_of(second), link)
    expect(page.get_by_role("alert")).to_be_visible()


def test_a_run_file_of_format_1_shows_what_it_can(tab, tmp_path, command):
    bench = three_rounds(tmp_path / "a", command)
    bench.back_to_format_1()
    command("report", bench.run, "--html", tmp_path / "page.html")
    tab.open((tmp_path / "page.html").read_text())
    tab.timeline()
    assert tab.texts(".program b, .program .badge") == THREE_PROGRAMS
    assert tab.texts(".claim .quiet")[0].endswith("the newest is program 3")
    assert tab.texts(".statement summary") == ["as the first prompt quotes it"]
    assert '"""Add 0.' in tab.texts(".statement pre")[0]


def test_the_page_warns_of_chance_as_the_terminal_does(tab, tmp_path, command):
    bench = Bench(tmp_path, command)
    with ScriptedModel(write=answer) as model:
        bench(model, "--strategy", "solidcoder,solidcoder-without-S", "--limit", 1, "--repeats", 2)
    printed = command("report", bench.run, "--html", tmp_path / "page.html").out
    tab.open((tmp_path / "page.html").read_text())
    (warning,) = (line for line in printed.splitlines() if "could be chance" in line)
    assert tab.texts(".chance") == [warning] * 2


def test_the_filters(tab):
    page = tab.open(html_of(run_of({"direct": "++-+", "cot": "+--!"})))
    wanted = {"mixed": "1", "unsolved": "12", "never": "2", "overclaimed": "12", "unscored": "3"}
    for choice, tasks in (wanted | {"": "0123"}).items():
        page.locator("select").select_option(choice)
        assert tab.texts(".grid tbody th:visible") == [f"task/{task}" for task in tasks]
    page.get_by_role("searchbox").fill("TASK/2")
    assert tab.texts(".grid tbody th:visible, output") == ["Tasks shown: 1 of 4", "task/2"]


def test_the_keyboard_reaches_a_timeline_and_comes_back(tab):
    page = tab.open(html_of(run_of({"direct": "-+-", "cot": "-+!"})))
    page.locator("select").select_option("unsolved")
    page.locator("select").focus()
    for key in ("Tab", "ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#timeline-title")).to_have_text("task/2 error")
    assert tab.texts(".verdict p")[1] == "why it is error"
    page.keyboard.press("Escape")
    expect(page.locator("button.error")).to_be_focused()


def test_attempts_that_are_not_scored_stand_apart(tab):
    tab.open(html_of(run_of({"direct": "+++-!??s"})))
    scores = ["4", "75.0%", "30.1 to 95.4", "75.0%", "1.0", "100", "$0.0100", "1 of 4", "0 of 4"]
    assert tab.table("scores") == {"direct": [*scores, "1", "2", "1"]}
    assert tab.texts(".apart > *")[:2] == [
        "direct: 1 attempt not scored (error)",
        "1: why it is error",
    ]


def test_repeats_add_pass_at_k_and_spread(tab):
    tab.open(html_of(run_of({"direct": "++-- +---", "cot": "++++"})))
    assert tab.texts(".scores thead tr + tr th")[5:7] == ["pass@2", "Spread"]
    scores = tab.table("scores")
    assert scores["direct"][4:6] == ["50.0%", "17.7"]
    assert scores["cot"][4:6] == ["\N{EN DASH}"] * 2


def test_published_figures_say_whose_they_are(tab):
    tab.open(html_of(run_of({"codesim": "+-"})))
    assert tab.table("published")["codesim"] == [
        "50.0%\n2 tasks",
        "72.7%",
        "87.9%",
        "95.2%",
        "29.1%",
        "16.4%",
    ]
    assert tab.table("published")["direct"][:2] == ["not run", "42.4%"]
    ours, theirs, *_ = tab.texts(".published .groups th")
    assert ours == "Measured here"
    assert "SolidCoder (arXiv 2604.19825)CodeContests, 165 rows (25 distinct)" in theirs
    assert "not like for like" in tab.texts("section .caution")[0]


@pytest.mark.parametrize("order", [1, -1])
def test_an_ablation_is_the_change_from_the_whole_method(tab, order):
    results = [("solidcoder", "++++++++"), ("solidcoder-without-S", "++------")]
    tab.open(html_of(run_of(dict(results[::order]))))
    shown = " | ".join(tab.table("ablations")["solidcoder-without-S"][1:])
    expected = "25.0% | 25.0% | 8 | 0 | 6 | -75.0 | -96.1 to -23.9 | 0.031 | 0.031 | 53.3% | -23.7"
    assert shown.replace("\N{MINUS SIGN}", "-") == expected
    ((tasks, *counts, _, _, p, holm),) = tab.table("pairs").values()
    assert (tasks, counts[::order], p, holm) == ("8", ["0", "6"], "0.031", "0.031")
    assert tab.texts(".chance") == []


def test_differences_that_could_be_chance_are_told_from_the_rest(tab):
    tab.open(html_of(run_of({"direct": "-" * 9, "cot": "+" * 9, "sample": "+" * 8 + "-"})))
    (warning,) = tab.texts(".chance")
    assert warning.startswith("1 of the 3 differences could be chance")
    assert tab.texts(".pairs .firm") == ["+100.0", "0.012", "+88.9", "0.016"]


def test_an_ablation_is_not_set_against_another_model(tab):
    tab.open(
        html_of(run_of({"solidcoder": "++"}), run_of({"solidcoder-without-SL": "--"}, model="n"))
    )
    ((_, _, _, change, *_),) = tab.table("ablations").values()
    assert change.startswith("no task")


@pytest.mark.parametrize("results", [{}, {"direct": "??", "solidcoder-without-D": "!s"}])
def test_a_run_with_no_finished_attempt(tab, results):
    page = tab.open(html_of(run_of(results, format="LiveCodeBench")))
    assert tab.texts(".caution:visible") == ["No attempt has finished, so there is no score yet."]
    assert page.locator("svg, .published, .unsolved:is(button)").count() == 0
    assert not any("%" in cell for row in tab.table("scores").values() for cell in row)


@pytest.mark.parametrize("usage", [None, Usage(1, 50, 0, 0.0)], ids=["apart", "on-one-spot"])
@pytest.mark.parametrize(("width", "size"), [(1280, "wide"), (390, "narrow")])
def test_every_point_is_in_sight_and_labels_do_not_collide(tab, usage, width, size):
    tab.page.set_viewport_size({"width": width, "height": 720})
    names = methods(list(STRATEGIES), Method(), ablations=True)
    page = tab.open(html_of(run_of(dict.fromkeys(names, "++++"), usage=usage)))
    read = "all => all.map(each => each.getBoundingClientRect().toJSON())"
    frame, *boxes = page.locator(f"svg.{size}, .{size} .point text").evaluate_all(read)
    assert 0 <= frame["left"] < frame["right"] <= width
    assert len(tab.texts(".legend li:visible")) == len(names) * (size == "narrow")
    assert len(boxes) == len(names)
    for box in boxes:
        assert frame["left"] < box["left"] < box["right"] < frame["right"]
        assert frame["top"] < box["top"] < box["bottom"] < frame["bottom"]
    for a, b in itertools.combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) < 1


def test_a_narrow_screen_scrolls_tables_and_not_the_page(tab):
    page = tab.open(html_of(run_of({"solidcoder": "+-", "solidcoder-without-S": "--"}, "n" * 200)))
    page.set_viewport_size({"width": 340, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    for name in ("pairs", "ablations"):
        row = page.locator(f".{name} tbody tr").last
        row.evaluate("row => row.scrollIntoView({block: 'center', inline: 'start'})")
        for cell in (row.locator("th"), row.locator("[data-label='Adjusted p']")):
            expect(cell).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize(
    ("usage", "title"),
    [
        (Usage(1, 90, 0, 0.02), "US dollars an attempt"),
        (Usage(1, 90, 0, 3e-7), "US dollars an attempt (log scale)"),
        (Usage(1, 90, 0, None), "Tokens an attempt"),
        (Usage(1, 90_000, 0, 0.0), "Tokens an attempt (log scale)"),
        (Usage(), "Tokens an attempt"),
    ],
)
def test_the_plot_counts_tokens_unless_every_row_has_a_price(usage, title):
    (section,) = summary.summarise([run_of({"direct": "+"}), run_of({"cot": "-"}, usage=usage)])
    chart = plot.lay_out(section.rows)
    assert chart.x_title == title
    for point in chart.points:
        assert chart.frame.left < point.x < chart.frame.right
        assert chart.frame.top < point.top <= point.y <= point.bottom < chart.frame.bottom


def test_published_figures_go_by_our_names_for_formats_and_strategies(tmp_path):
    figures = {form.name: published.figures_for(form.name) for form in formats(tmp_path)}
    without = {name for name, known in figures.items() if not known}
    assert without == {"EvalPlus", "HumanEval-ET", "xCodeEval", "LiveCodeBench", "solidcoder"}
    names = methods(list(STRATEGIES), Method(), ablations=True)
    for figure in itertools.chain(published.ablation_figures(), *figures.values()):
        assert figure.strategy in names
        assert 0 < figure.score < 1
