"""Interactive problems: guess a number from 1 to n in seven questions. The model is scripted."""

import json
from pathlib import Path

import pytest
from scripted import ScriptedModel, block

from solidcoder.search.fuzzing import waves

STATEMENT = """This is an interactive problem. Guess a number from 1 to n in seven questions.

Sample Input
```
4
>=
<
```
Sample Output
```
? 3
? 4
! 3
```
"""
PLAY = """\
    n, secret = map(int, case.split())
    say(n)
    for _ in range(8):
        kind, number = hear().split()
        if kind == "!":
            assert int(number) == secret, "that is not the number"
            return
        say("<" if secret < int(number) else ">=")
    assert False, "too many questions"
"""
INTERACTOR = f"""\
import sys
def play(case, say, hear):
{PLAY}
play(open(sys.argv[1]).read(), lambda line: print(line, flush=True), input)
"""
CASES = """\
def generate(rng, size):
    n = rng.randint(1, 5 * size)
    return f"{n} {rng.randint(1, n)}"
def valid(case):
    n, secret = map(int, case.split())
    return 1 <= secret <= n <= 100
"""
HARNESS = f"{CASES}def interact(case, say, hear):\n{PLAY}"
RIGHT = """\
import sys
low, high = 1, int(sys.stdin.readline())
while low < high:
    middle = (low + high + 1) // 2
    print("?", middle, flush=True)
    low, high = (low, middle - 1) if sys.stdin.readline() == "<\\n" else (middle, high)
print("!", low, flush=True)
"""
NEVER_THE_LAST = RIGHT.replace("readline())\n", "readline()) - 1\n")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(waves, "WAVES_A_CYCLE", 2)  # each case takes two processes
    write({"p/test/1.in": "100 37\n", "judge.py": INTERACTOR, "s.md": STATEMENT, "a.py": RIGHT})


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def tried(command, program, interactor=INTERACTOR):
    write({"a.py": program, "judge.py": interactor})
    return command("test", "p", "a.py", "--interactor=judge.py", "--time-limit=0.5")


@pytest.mark.parametrize(
    ("program", "verdict", "shown"),
    [
        (RIGHT, "passed", ""),
        ("import time; time.sleep(0.5)\n" + RIGHT, "passed", ""),
        (RIGHT.replace('"!", low', '"!", low + 1'), "wrong answer", "program: ! 38"),
        ("input(); print('? x')", "wrong answer", "invalid literal"),
        ("while True: print('? 1', flush=True)", "wrong answer", "too many questions"),
        ("input()", "wrong answer", "the program had ended"),
        (RIGHT.replace("middle, flush=True", "middle"), "missing flush", "? 51"),
        ("input(); input()", "deadlock", "judge:   100"),
        ("input(); print('? 5', flush=True); input(); 1 / 0", "runtime error", "judge:   >="),
        (RIGHT + "raise SystemExit(3)", "runtime error", "status 3"),
        ("while True: pass", "time limit", "CPU"),
        ("import time; time.sleep(99)", "time limit", "waited"),
    ],
)
def test_each_program_gets_its_verdict(command, program, verdict, shown):
    finished = tried(command, program)
    assert finished.out.startswith(f"1  {verdict} ")
    assert (finished.code, shown in finished.out) == (verdict != "passed", True)


@pytest.mark.parametrize(
    ("interactor", "said"),
    [
        ("print(100, flush=True); input(); [][0]", "IndexError"),
        ("int('x')", "ValueError"),
        (INTERACTOR + "undefined", "NameError"),
        ("raise SystemExit(3)", "status 3"),
        ("print(9, flush=True); raise SystemExit(1)", "before it read anything"),
        ("print(9, flush=True); import time; time.sleep(0.1); a, b = [1]", "unpack"),
        ("import sys; print(9, end='', flush=True); sys.stdin.readline()", "no line end"),
        ("print(1, flush=True); open(0).read()", "accepts wrong answers"),
        (INTERACTOR.replace(", flush=True), input", "), sys.stdin.readline"), "flushed"),
        ("import time; time.sleep(99)", "waited too long"),
    ],
)
def test_the_interactors_fault_is_never_the_programs(command, interactor, said):
    finished = tried(command, RIGHT, interactor)
    assert (finished.code, finished.out) == (2, "")
    assert "the interactor failed on 1" in finished.err
    assert said in finished.err


def test_what_a_lax_interactor_passes_on_is_compared_and_a_strict_ones_log_is_not(command):
    relay = "import sys; open(sys.argv[2], 'w').write(input())"
    assert "leaves the answers to a checker" in tried(command, "print(0)", relay).err
    write({"p/test/1.out": "37"})
    assert [tried(command, f"print({n})", relay).code for n in (37, 38)] == [0, 1]
    assert tried(command, RIGHT, INTERACTOR + "open(sys.argv[2], 'w').write('7')").code == 0


def test_a_judge_may_pause(command):
    assert tried(command, RIGHT, "import time; time.sleep(0.45)\n" + INTERACTOR).code == 0


def test_a_judge_of_only_the_last_of_several_answers_earns_nothing(command):
    judge = "def interact(case, say, hear):\n    print('for the author')\n"
    judge += "    for n in case.split():\n        say(n); said = hear()\n{}assert said == '! ' + n"
    write({"echo.py": "for _ in 'ab': print('!', input(), flush=True)"})
    for indent, status in ((8, "checked"), (4, "unchecked")):
        write({"h.py": CASES + judge.format(" " * indent)})
        finished = command("verify", "s.md", "echo.py", "--harness=h.py", "--json")
        assert finished.json["programs"][0]["status"] == status


def test_compiled_sides_talk_too(command):
    asker = (
        '#include <stdio.h>\nint main() { int n; scanf("%d", &n); puts("? 1"); FLUSH; char s[9];'
    )
    asker += 'scanf("%s", s); puts("! 37"); }'
    write({"a.c": asker.replace("FLUSH", "fflush(stdout)"), "b.c": asker.replace("FLUSH", "")})
    verdicts = [
        command("test", "p", name, "--interactor=judge.py", "--json").json["tests"][0]["verdict"]
        for name in ("a.c", "b.c")
    ]
    assert verdicts == ["passed", "missing flush"]


def test_a_kattis_package_brings_its_interactor(command):
    validator = INTERACTOR.replace("\nplay(", "\ntry: play(") + (
        "except AssertionError as error:\n"
        "    open(sys.argv[3] + 'judgemessage.txt', 'w').write(str(error)); sys.exit(43)\n"
        "sys.exit(43 if sys.stdin.read().strip() else 42)\n"
    )
    write(
        {
            "k/problem.yaml": "validation: custom interactive",
            "k/output_validators/v/v.py": validator,
            "k/data/sample/1.interaction": "<4\n>! 3\n",
            "k/data/secret/1.in": "9 9\n",
            "k/data/secret/1.ans": "",
            "b.py": NEVER_THE_LAST,
            "h.py": CASES,
        }
    )
    assert command("verify", "k", "a.py", "--harness=h.py", "-o", "out").code == 0
    for folder in ("k", "out"):
        wrong = command("test", folder, "b.py")
        assert (wrong.code, "that is not the number" in wrong.out) == (1, True)


def test_a_folder_with_an_interactor_is_graded(command):
    rows = [{"task_id": "p", "solution": code} for code in (RIGHT, "print('! 1')")]
    write({"p/interactor.py": INTERACTOR, "samples.json": json.dumps(rows)})
    assert command("grade", "p", "samples.json", "-o", "results.jsonl").code == 0
    results = map(json.loads, Path("results.jsonl").read_text().splitlines())
    assert [row["passed"] for row in results] == [True, False]


def test_a_companion_posts_dialogue_is_not_taken_for_the_secret(command):
    tests = [{"input": "4\n>=\n<\n", "output": "? 3\n? 4\n! 3\n"}, {"input": "9 2", "output": ""}]
    write({"post.json": json.dumps({"name": "G", "interactive": True, "tests": tests})})
    assert "--interactor" in command("test", "post.json", "a.py").err
    finished = command("test", "post.json", "a.py", "--interactor=judge.py")
    assert ("1 of 1 test passed" in finished.out, "dialogues" in finished.err) == (True, True)


@pytest.mark.parametrize(
    "flags",
    [
        ["--harness=harness.py"],
        ["--harness=cases.py", "--interactor=judge.py"],
        ["--generator=gen.py", "--interactor=judge.py"],
    ],
)
def test_verify_finds_the_secret_that_breaks_a_program(command, flags):
    generator = "import random; n = random.randint(1, 30); print(n, random.randint(1, n))"
    write({"harness.py": HARNESS, "cases.py": CASES, "gen.py": generator, "b.py": NEVER_THE_LAST})
    finished = command("verify", "s.md", "a.py", "b.py", *flags, "--json", "-o", "out")
    right, wrong = finished.json["programs"]
    assert (right["status"], wrong["status"]) == ("checked", "failed")
    n, secret = wrong["counterexample"]["input"].split()
    assert n == secret
    assert f"judge:   {n}" in wrong["counterexample"]["actual"]
    assert [command("test", "out", name).code for name in ("a.py", "b.py")] == [0, 1]


@pytest.mark.parametrize(
    ("harness", "said"),
    [
        (HARNESS.replace("int(number) == secret", "True"), "no oracle would have noticed"),
        (HARNESS.replace("return\n", "return 1 / (n % 7)\n"), "ZeroDivisionError"),
        (CASES + "def interact(case, say, hear): pass", "says nothing"),
        (CASES, "does not define interact"),
    ],
)
def test_a_lax_or_broken_judge_earns_nothing_and_blames_nobody(command, harness, said):
    write({"harness.py": harness})
    (found,) = command("verify", "s.md", "a.py", "--harness=harness.py", "--json").json["programs"]
    assert (found["status"], said in found["reason"]) == ("unchecked", True)


def test_solve_mends_a_program_from_the_dialogue(command):
    script = {"write": block(NEVER_THE_LAST), "harness": block(HARNESS), "repair": block(RIGHT)}
    with ScriptedModel(**script, weigh="VERDICT: FAIR") as model:
        finished = command("solve", "s.md", "--json", *model.flags)
        refused = command("solve", "s.md", "--strategy=solidcoder", *model.flags)
    assert (finished.json["status"], finished.json["code"].strip()) == ("checked", RIGHT.strip())
    assert "interact(case, say, hear)" in model.prompts("harness")[0]
    assert "program: ! 1" in model.prompts("repair")[0]
    assert (refused.code, "adaptive" in refused.err) == (2, True)
