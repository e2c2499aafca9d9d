"""`verify` on compiled programs, and with a contestant's own generator and brute force."""

import pytest
from polyglot import SUM, SUM_HARNESS, needs, summing
from scripted import ScriptedModel, block

import solidcoder

OVERFLOWS = summing("int")
# It reads one past its array where n is 3 or more, and prints the right sum all the same.
STRAYS = summing(step="total += value; volatile int seen = values[i];", room=2)
GENERATOR = """#include <stdio.h>
#include <stdlib.h>
int main(int count, char **arguments) {
    srand(atoi(arguments[1]));
    int n = 1 + rand() % 12;
    printf("%d\\n", n);
    while (n--) printf("%d%c", rand() % 1000000001, n ? ' ' : '\\n');
}
"""
BRUTE = "input()\nprint(sum(map(int, input().split())))\n"


@pytest.fixture
def verify(command, tmp_path, monkeypatch):
    needs("c", "cpp")
    monkeypatch.chdir(tmp_path)
    files = {"sum.md": SUM, "harness.py": SUM_HARNESS, "gen.c": GENERATOR, "brute.py": BRUTE}
    files |= {"right.c": summing(), "overflows.cpp": OVERFLOWS, "strays.cpp": STRAYS}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return lambda *arguments: command("verify", "sum.md", *arguments, "--json")


def numbers(finding):
    return [int(word) for word in finding["counterexample"]["input"].split()]


@pytest.mark.whole_search
def test_an_overflow_is_found_shrunk_and_explained(verify):
    (found,) = verify("overflows.cpp", "--harness=harness.py").json["programs"]
    count, *values = numbers(found)
    assert (found["status"], found["counterexample"]["kind"]) == ("failed", "reference")
    assert (count, sum(values)) == (3, 2**31)
    assert "line 10: signed integer overflow" in found["counterexample"]["detail"]


def test_a_stray_read_is_found_though_the_output_is_right(verify, command):
    (found,) = verify("strays.cpp", "--harness=harness.py", "-o", "out").json["programs"]
    assert (found["status"], found["counterexample"]["kind"]) == ("failed", "crash")
    assert numbers(found) == [3, 0, 0, 0]
    assert "undefined behaviour" in found["reason"]
    assert "line 10: " in found["counterexample"]["detail"]
    assert command("test", "out", "strays.cpp").code == 1
    assert command("test", "out", "right.c").code == 0


@pytest.mark.parametrize(
    ("declaration", "words"),
    [
        ("#include <vector>\nstd::vector<int> seen(2);", "operator[] was used out of its bounds"),
        ("int *seen = new int[2];", "line 11: invalid read (heap-buffer-overflow)"),
    ],
)
def test_each_kind_of_report_is_read(verify, tmp_path, declaration, words):
    step = "total += value; volatile int last = seen[i];"
    (tmp_path / "a.cpp").write_text(f"{declaration}\n{summing(step=step)}")
    (found,) = verify("a.cpp", "--harness=harness.py").json["programs"]
    assert words in found["counterexample"]["detail"]


def test_own_programs_need_no_model_and_languages_mix(verify, command):
    own = ("--generator=gen.c", "--reference=brute.py")
    result = verify("overflows.cpp", "right.c", *own, "-o", "out").json
    wrong, right = result["programs"]
    assert (result["model"], result["best"], result["harness"]) == (None, "right.c", None)
    assert wrong["reason"].endswith("disagrees with your reference on a generated case")
    assert numbers(wrong)[0] <= 4
    assert right["status"] == "checked"
    assert right["search"]["sanitized_cases"] > 10
    assert command("test", "out", "overflows.cpp").code == 1
    assert command("test", "out", "brute.py").code == 0


def test_a_generator_that_takes_no_seed_still_varies(verify, tmp_path):
    generator = "import random\nprint(3)\nprint(*(random.randint(0, 10**9) for _ in 'abc'))"
    found = solidcoder.verify(
        SUM, tmp_path / "overflows.cpp", generator=generator, reference=tmp_path / "right.c"
    )
    assert found.programs[0].counterexample.kind == "reference"


def test_a_generator_alone_finds_crashes_and_claims_no_more(verify):
    strays, brute = verify("strays.cpp", "brute.py", "--generator=gen.c", "--seconds=1").json[
        "programs"
    ]
    assert (strays["status"], brute["status"]) == ("failed", "examples-only")


def test_a_reference_alone_takes_its_cases_from_a_model(verify):
    harness = SUM_HARNESS.replace("str(sum(", "str(1 + sum(")  # its own reference is never asked
    harness += "\ndef valid(case): return int(case.split()[0]) == len(case.split()) - 1"
    with ScriptedModel(harness=[block(harness)]) as model:
        result = verify("overflows.cpp", "--reference=brute.py", *model.flags).json
    assert (result["programs"][0]["status"], result["usage"]["calls"]) == ("failed", 1)
    assert sum(numbers(result["programs"][0])[1:]) == 2**31


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("brute.py", "print(8)", "Your reference fails an example; input: 2 3 4 expected: 7"),
        ("brute.py", "print(1 / 0)", "ZeroDivisionError"),
        ("brute.py", "assert input() + input() == '23 4'; print(7)", "your reference failed on"),
        ("gen.c", "int main() { return 1; }", "your generator failed"),
        ("gen.c", 'int main() { __builtin_puts("1\\n5"); }', "seed it from its first argument"),
    ],
)
def test_own_programs_that_do_not_work_are_bad_input(verify, tmp_path, name, code, words):
    (tmp_path / name).write_text(code)
    finished = verify("right.c", "--generator=gen.c", "--reference=brute.py")
    assert (finished.code, words in finished.err.splitlines()[-1]) == (2, True), finished.err


def test_cases_that_the_reference_fails_on_are_counted(verify, tmp_path):
    (tmp_path / "brute.py").write_text(BRUTE.replace("input()\n", "assert input() != '7'\n", 1))
    flags = ("--generator=gen.c", "--reference=brute.py", "--seconds=1")
    (found,) = verify("right.c", *flags).json["programs"]
    assert "your reference failed on '7 " in found["notes"][-1]


def test_a_saved_input_that_nothing_vouches_for_is_named(verify, tmp_path):
    (tmp_path / "bad.py").write_text("import random; print(1); print(1, random.randrange(1, 999))")
    flags = ("--reference=brute.py", "--seconds=0.2", "-o", "out")
    assert verify("right.c", "--generator=bad.py", *flags).code == 1
    (found,) = verify("right.c", "--generator=gen.c", *flags).json["programs"]
    assert "delete that if it is invalid" in found["notes"][-1]


def test_a_crash_on_an_example_gains_its_cause(verify, tmp_path):
    (tmp_path / "a.c").write_text(summing(step="total += value / (n - 2);"))
    (found,) = verify("a.c", "--harness=harness.py").json["programs"]
    assert "sanitizer: line 10: division by zero" in found["counterexample"]["detail"]


def test_a_generator_that_does_not_compile_is_bad_input(verify, tmp_path):
    (tmp_path / "gen.c").write_text("int main() { return nothing; }")
    finished = verify("brute.py", "--generator=gen.c")
    assert finished.code == 2
    assert "The generator does not compile: solution.c:1" in finished.err
