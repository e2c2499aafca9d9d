"""`review`, from a diff to what it prints."""

import asyncio
import os
import re
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
import yaml
from mcp import Client
from scripted import ScriptedModel

import solidcoder
from solidcoder.cli.mcp_server.server import Server
from solidcoder.cli.mcp_server.tools import Setup

ROOT = Path(__file__).parents[2]
PRICES = '''
_RATE = 10

def _share(cents, percent):
    return cents * percent // 100

def tax(cents: int) -> int:
    """In cents."""
    return _share(cents, _RATE)

def mean(values: list[int]) -> float:
    if not values:
        return 0.0
    return sum(values) / len(values)
'''
GUARD = "    if not values:\n        return 0.0\n"


@pytest.fixture
def prices(project):
    project.commit({"prices.py": PRICES})
    return project


def review(project, *flags):
    finished = project.command("review", "--json", *flags)
    assert finished.out, finished.err
    named = {each["name"]: each for each in finished.json["definitions"]}
    return finished.code, named, finished.json


def statuses(named):
    return {name: each["status"] for name, each in named.items()}


def test_running_out_of_memory_is_no_behaviour_to_keep(project):
    source = "def zeros(n: int):\n    return {} if n > 0 else 0\n"
    project.commit({"m.py": source.format("len([0] * (1 << 50))")})
    project.write({"m.py": source.format("1 << 50")})
    code, named, _ = review(project)
    assert (code, named["zeros"]["differences"]) == (0, [])


def test_a_regression_is_a_test_that_passes_before_and_fails_after(prices):
    prices.edit("prices.py", GUARD, "")
    prices.edit("prices.py", "cents * percent // 100", "round(cents * percent / 100)")
    prices.write({"notes.txt": "new"})
    prices.git("add", "notes.txt")
    before = prices.git("status", "--porcelain"), (prices.root / ".git/index").read_bytes()
    code, named, whole = review(prices)
    assert (code, statuses(named)) == (1, dict.fromkeys(("_share", "mean", "tax"), "differs"))
    crash = named["mean"]["differences"][0]
    assert (crash["input"], crash["before"]) == ("import prices\nprices.mean([])", "0.0")
    assert (crash["after"], crash["kind"]) == ("raises ZeroDivisionError", "crash")
    assert whole["other_files"] == ["notes.txt"]
    assert before[1] == (prices.root / ".git/index").read_bytes()
    assert before[0] == prices.git("status", "--porcelain")
    assert prices.run_tests(whole["pytest_file"]) == 1
    prices.git("checkout", "prices.py")
    assert prices.run_tests(whole["pytest_file"]) == 0


def test_comments_and_layout_are_no_change(prices):
    prices.edit("prices.py", '"""In cents."""', '"""Rounded down."""  # by law\n')
    prices.edit("prices.py", "sum(values) / len", "(sum(values))  /  len")
    assert review(prices)[:2] == (0, {})


def test_refactorings_are_the_same_and_a_constant_is_judged_by_its_readers(prices):
    moved = "def mean(values: list[int]) -> float:\n" + GUARD
    prices.write({"stats.py": f"{moved}    return sum(v for v in values) / len(values)\n"})
    prices.write({"prices.py": PRICES.partition("def mean")[0] + "def free(): return 0\n"})
    prices.edit("prices.py", "_RATE = 10", "_RATE = 5 * 2")
    code, named, _ = review(prices)
    assert statuses(named) == {"mean": "same", "_RATE": "same", "tax": "same", "free": "new"}
    assert (code, named["mean"]["reason"].partition(";")[0]) == (0, "it was prices.py::mean")


def test_a_line_that_nothing_reached_is_not_the_same(project):
    module = "import zlib\ndef f(n: int):\n    if zlib.crc32(b'%d' % n) == 7:\n        return 1\n"
    project.commit({"m.py": module})
    project.edit("m.py", "return 1", "return 2")
    code, named, _ = review(project)
    assert (code, named["f"]["status"], named["f"]["unreached_lines"]) == (4, "not-checked", [4])


def test_a_class_with_no_types_gets_sequences_from_its_tests(project):
    module = """
    class Recent:
        def __init__(self, room): self._room, self._items = room, {}
        def put(self, key, value):
            self._items[key] = value
            if len(self._items) > self._room: del self._items[next(iter(self._items))]
        def get(self, key):
            if key in self._items: self._items[key] = self._items.pop(key)
            return self._items.get(key)
    """
    test = """
    from m import Recent
    def test_it():
        recent = Recent(2)
        recent.put("a", 1)
        recent.put("b", 2)
        recent.put("c", 3)
        assert recent.get("b") == 2
    """
    project.commit({"m.py": module, "tests/test_m.py": test})
    project.edit("m.py", "self._items.pop(key)", "self._items[key]")
    code, named, _ = review(project)
    assert (code, statuses(named)) == (1, {"Recent.get": "differs"})
    assert named["Recent.get"]["differences"][0]["input"].count(".put(") >= 3


def test_types_are_guessed_from_their_use_and_subclasses_are_tried(project):
    module = """
    def year_after(day): return day.year + (day.month > 12) + 1
    class Plain:
        def size(self): return 1
    class Double(Plain):
        def size(self): return 2
    def weigh(thing: Plain): return thing.size()
    """
    project.commit({"m.py": module})
    project.edit("m.py", "> 12", "> 11")
    project.edit("m.py", "thing.size()", "1")
    named = review(project)[1]
    assert "datetime" in named["year_after"]["differences"][0]["input"]
    assert "m.Double()" in named["weigh"]["differences"][0]["input"]


def test_only_a_changed_test_that_notices_makes_it_intended(prices):
    prices.edit("prices.py", "return 0.0", "return -1.0")
    test = "from prices import mean\ndef test_none():\n    assert mean([]) {}\n"
    prices.write({"tests/test_prices.py": test.format("<= 0")})
    assert statuses(review(prices)[1]) == {"mean": "differs"}
    prices.write({"tests/test_prices.py": test.format("== -1")})
    code, named, whole = review(prices)
    assert (code, statuses(named), whole["pytest_file"]) == (0, {"mean": "intended"}, None)
    assert "test_none" in named["mean"]["differences"][0]["intended"]


def test_a_model_adds_cases_and_cannot_invent_an_intention(project):
    module = f"""
    import zlib
    def f(word: str):
        if zlib.crc32(word.encode()) == {zlib.crc32(b"sesame")}:
            return 1
        return 0
    """
    project.commit({"m.py": module})
    project.edit("m.py", "return 1", "return 2")
    project.git("checkout", "-b", "work")
    project.commit(message="Give two for the password")
    for quote, status in (
        ("Nobody ever wrote this", "differs"),
        ("two for the password", "intended"),
    ):
        replies = {
            "cases": "```python\nimport m\nm.f('sesame')\n```",
            "sort": f"1 INTENDED {quote}",
        }
        with ScriptedModel(**replies) as model:
            named = review(project, *model.flags)[1]
        assert (named["f"]["status"], named["f"]["differences"][0]["after"]) == (status, "2")


def test_texts_stay_text_in_every_format(project):
    nasty = "\x1b[2J\n::error::x\n```\n@all <b>"
    project.commit({"m.py": f"def f(): raise ValueError({nasty!r})\ndef g(): return 1\n"})
    project.edit("m.py", "return 1", "return f()")
    text, markdown, github = (
        project.command("review", f"--format={form}").out for form in ("text", "markdown", "github")
    )
    assert "\x1b[2J" not in text + markdown + github
    assert re.findall(r"(?m)^::\S+ \S+", github) == [
        "::error file=m.py,line=2,title=g",
        "::notice title=solidcoder",
    ]
    assert "@all" not in re.sub(r"(?s)(`{3,})python.*?\1\n", "", markdown)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--against=nothing"], "name a commit"),
        (["--format=html"], "text, markdown or github"),
        (["absent.py"], "check the path"),
    ],
)
def test_bad_input_gets_one_line(prices, words, advice):
    finished = prices.command("review", *words)
    assert (finished.code, finished.err.count("\n"), advice in finished.err) == (2, 1, True)


def test_no_repository_a_shallow_one_and_a_broken_tree_each_say_the_way_out(project, monkeypatch):
    assert "git init" in project.command("review").err
    project.commit({"m.py": "def f(): return 1\n"})
    project.commit({"m.py": "import absent\ndef f(): return 2\n"})
    finished = project.command("review", "--against=HEAD~")
    assert (finished.code, "absent" in finished.err, "--python" in finished.err) == (2, True, True)
    project.git("clone", "--depth=1", project.root.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    assert "--unshallow" in project.command("review", "--against=HEAD~").err


def test_from_python_and_against_one_definition_with_no_harness(prices):
    prices.edit("prices.py", GUARD, "")
    (found,) = solidcoder.review(write=True).definitions
    assert (found.name, found.status) == ("mean", "differs")
    assert len([*prices.root.rglob("test_review_*.py")]) == 1
    finished = prices.command("verify", "prices.py::mean", "--against=HEAD", "--json")
    assert (finished.code, finished.json["model"]) == (1, None)
    assert finished.json["programs"][0]["counterexample"]["input"].endswith("mean([])")


def test_the_actions_script_annotates_and_fails(prices, tmp_path):
    prices.edit("prices.py", GUARD, "")
    (tmp_path / "solidcoder").symlink_to(sys.prefix)  # in the place of its first steps
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    given = {"AGAINST": "HEAD", "PYTHON": sys.executable, "PATHS": "", "SECONDS": "60", "SEED": "0"}
    variables = {f"REVIEW_{name}": value for name, value in given.items()}
    assert variables.keys() == step["env"].keys()
    variables |= {f"GITHUB_{name}": str(tmp_path / name) for name in ("OUTPUT", "STEP_SUMMARY")}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]],
        env=os.environ | variables | {"RUNNER_TEMP": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout[:22]) == (1, "::error file=prices.py"), done.stderr
    assert "prices.mean([])" in (tmp_path / "STEP_SUMMARY").read_text()


def test_an_agent_can_review_and_run_code_that_imports_the_project(prices):
    async def ask():
        async with Client(Server(Setup())) as client:
            schema = (await client.list_tools()).tools[3].output_schema
            found = (await client.call_tool("review", {})).structured_content
            assert found.keys() == schema["properties"].keys()
            script = found["definitions"][0]["differences"][0]["input"]
            arguments = {"program": {"text": f"print(input())\n{script}"}, "stdin": "hi"}
            return (await client.call_tool("run", arguments | {"project": "."})).structured_content

    prices.edit("prices.py", GUARD, "")
    ran = asyncio.run(ask())
    assert (ran["ended"], ran["stdout"]) == ("runtime error", "hi\n")
    assert "ZeroDivisionError" in ran["detail"]


def test_a_rename_that_leaves_a_user_behind_is_not_the_same(project):
    module = "def _old(n: int): return n * 7 + 1\ndef a(n: int): return _old(n)\n"
    project.commit({"m.py": module + "def b(n: int): return _old(n) + 1\n"})
    project.edit("m.py", module, module.replace("_old", "_new"))
    named = review(project)[1]
    assert (named["a"]["status"], named["b"]["differences"][0]["after"]) == (
        "same",
        "raises NameError",
    )
    project.commit({"user.py": "from m import a\n"})
    project.edit("m.py", "def a(", "def c(")
    finished = project.command("review")
    assert (finished.code, "user could be imported at HEAD" in finished.err) == (2, True)


def test_a_pinned_edit_does_not_excuse_another_on_its_line(project):
    test = "from m import slug\ndef test_it(): assert slug('a b') == 'a-b'\n"
    project.commit({"m.py": "def slug(s: str): return s.replace(' ', '-')\n", "test_m.py": test})
    project.edit("m.py", "'-')", "'_').rstrip()[:8]")
    project.edit("test_m.py", "a-b", "a_b")
    code, named, _ = review(project)
    assert (
        code,
        [bool(each["intended"]) for each in named["slug"]["differences"]].count(True),
    ) == (1, 1)


SUBTLE = """
import contextlib, dataclasses, functools
def one(): return 1
def two(): return 2
alias = {one|two}
TABLE = dict(go={one|two})
@dataclasses.dataclass
class Money:
    cents: int
    unit: int = dataclasses.field(compare={True|False})
class Absent({KeyError|Exception}): pass
class Refusal(Exception):
    def __init__(self, status): self.status = status
def fetch(): raise Refusal({404|500})
class Box:
    _size = 0
    @property
    def size(self): return self._size
    @size.setter
    def size(self, size: int): self._size = {max(size, 0)|size}
@contextlib.contextmanager
def pushed(stack: list[int]):
    stack.append(1)
    try: yield
    {finally|except EOFError: pass
    else}: stack.pop()
def copied(items: list[int]): return {list(items)|items}
{|@functools.cache}
def fresh(n: int): return [n]
def bump():
    global count
    count = {1|2}
async def doubles(n: int): yield {n * 2|n + n}
"""


def test_what_one_call_does_not_show_is_found_or_not_called_the_same(project):
    old, new = (re.sub(r"(?s)\{(.*?)\|(.*?)\}", side, SUBTLE) for side in (r"\1", r"\2"))
    project.commit({"m.py": old})
    project.write({"m.py": new})
    _, named, whole = review(project)
    differing = ("alias", "Money", "Absent", "fetch", "Box.size", "pushed", "copied")
    expected = dict.fromkeys(differing, "differs") | {"doubles": "same"}
    assert statuses(named) == expected | dict.fromkeys(("TABLE", "fresh", "bump"), "not-checked")
    project.write({"m.py": old})
    assert project.run_tests(whole["pytest_file"]) == 0


def test_a_test_that_names_its_data_by_a_whole_path_serves_both_trees(project):
    test = "import m, os\ndef test_it(): assert m.size(os.path.dirname(__file__) + '/data.txt')\n"
    module = "def size(path: str): return len(open(path).read())\n"
    project.commit({"m.py": module, "tests/test_m.py": test, "tests/data.txt": "abc"})
    project.edit("m.py", "read())", "read()) + 0")
    assert statuses(review(project)[1]) == {"size": "same"}
