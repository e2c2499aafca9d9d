"""`verify` of a module, a class or a package. The model is scripted."""

from pathlib import Path

from scripted import ScriptedModel, block

from solidcoder.workflows.request import read_problem

MODULE = '''
"""Sums for a till."""

def double(n):
    """Twice the number, whatever its sign."""
    return 2 * abs(n)

def half(n):
    """Half of it, rounded down."""
    return int(n / 2)

def sign(n):
    """Whether it is positive."""
    return n >= 0

def _hidden(n):
    return n
'''
SMALL = "def generate(rng, size): return (rng.randint(-9, 9),)\n"
ANSWERS = {"double": "2 * case[0]", "half": "case[0] // 2", "sign": "case[0] > 0"}


def subject(request):
    return request.prompt.partition("The subject is ")[2].split("`")[1]


def harness(request):
    return block(f"{SMALL}def reference(case): return {ANSWERS[subject(request)]}")


def dispute(request):
    if (name := subject(request)) == "sign":
        return "VERDICT: BOTH"
    right = {"double": "-2", "half": "-1"}[name]
    side = (
        "FIRST"
        if right in request.prompt.partition("The first gave")[2].partition("The second")[0]
        else "SECOND"
    )
    quote, odds = {"double": ("Doubles it.", 4), "half": ("Half of it, rounded down.", 9)}[name]
    return f"CONTRADICTS: {quote}\nLIKELIHOOD: {odds}\nVERDICT: {side}"


def test_findings_are_ranked_and_quoted_and_an_open_case_is_a_question(project):
    project.write({"till/__init__.py": "", "till/sums.py": MODULE})
    narrowed = block(SMALL + "def valid(c): return c[0] != 0\ndef reference(c): return c[0] > 0")
    with ScriptedModel(harness=harness, settle=dispute, rework=narrowed) as model:
        finished = project.command("verify", "till", "--json", "-o", "out", *model.flags)
    half, double, sign = finished.json["programs"]
    assert [p["path"].partition("::")[2] for p in (half, double, sign)] == [
        "half",
        "double",
        "sign",
    ]
    assert half["counterexample"]["contradicts"] == "Half of it, rounded down."
    assert double["counterexample"]["contradicts"] == ""  # the docs have no such sentence
    assert (sign["status"], sign["questions"][0]["input"]) == ("checked", "sign(0)")
    assert any("double(1)  # 2" in prompt for prompt in model.prompts("settle"))
    assert (finished.code, project.run_tests(finished.json["pytest_file"])) == (1, 1)
    assert finished.json["pytest_file"].count("def test_") == 2
    assert project.command("test", "out/till.sums.half").code == 1


def test_one_budget_serves_them_all(project):
    project.write({"sums.py": MODULE})
    with ScriptedModel(harness=harness) as model:
        finished = project.command("verify", "sums.py", "--max-tokens=1", *model.flags)
    assert (finished.code, model.prompts("harness")) == (4, [])
    assert "--max-tokens" in finished.out


def test_a_method_that_the_classs_harness_leaves_out_gets_its_own(project):
    project.write(
        {"m.py": "class Pair:\n    def a(self, n): return n\n    def b(self, n): return -n"}
    )
    replies = {
        "Pair": "from m import Pair\n" + SMALL + "def run(case): return Pair().a(*case)\n",
        "Pair.b": "from m import Pair\ndef generate(rng, size): return Pair(), rng.randint(0, 9)\n",
    }
    answer = "def reference(case): return case[-1]"
    script = {"harness": lambda request: block(replies[subject(request)] + answer)}
    with ScriptedModel(**script) as model:
        finished = project.command("verify", "m.py::Pair", *model.flags)
    assert "1. m.py::Pair.b\n  input     Pair().b(1)" in finished.out
    assert "m.py::Pair  checked" in finished.out


def test_the_harnesss_writer_is_told_what_lies_around_it(project):
    project.write(
        {
            "p/__init__.py": "",
            "p/kinds.py": 'class Coin:\n    """Has a `value`."""\n\nclass Base:\n    def undo(self): ...',
            "p/use.py": "from p.m import Purse\ndef pay(purse): return purse.add(None)",
            "p/m.py": '''
            """About purses."""
            from typing import TYPE_CHECKING
            from .kinds import Base
            if TYPE_CHECKING:
                from .kinds import Coin

            class Purse(Base):
                """Holds coins.

                It is never negative."""
                def add(self, coin: "Coin"):
                    return "the body"
                def take(self):
                    """Takes one.

                    The newest goes first."""
            ''',
        }
    )
    statement = read_problem(Path("p/m.py::Purse.add"), {}).statement
    told = ("About purses", "never negative", "newest goes", "Has a `value`", "undo", "add(None)")
    assert [words for words in told if words not in statement] == []
    assert "the body" not in statement
