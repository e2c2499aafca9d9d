"""`verify module.py::function`."""

import os
import subprocess
import sys

import pytest
from shop import BUG, CART, GENERATE, ITEMS, MENDED, TOTAL

import solidcoder


def files_in(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def test_a_bug_is_found_and_nothing_is_changed(verify, shop):
    before = files_in(shop)
    finished = verify("total", TOTAL)
    (found,) = finished.json["programs"]
    assert (finished.code, found["path"]) == (1, "src/shop/cart.py")
    assert found["counterexample"]["input"] == "total([], discount=1)"
    assert "assert total([], discount=1) == 0" in finished.json["pytest_file"]
    assert files_in(shop) == before


def test_a_mended_function_raises_no_alarm(verify, shop):
    (shop / "src/shop/cart.py").write_text(MENDED)
    (found,) = verify("total", TOTAL, "--seconds=0.3").json["programs"]
    assert (found["status"], found["search"]["unreached_lines"]) == ("checked", [])
    assert found["reason"].startswith("passed 1 example;")


METHODS = {
    "Cart.where": (
        "def generate(rng, size):\n    least = rng.randint(0, 9)\n"
        "    return Cart(items(rng, size)), lambda item: item.cents >= least\n"
        "def reference(case): return [*filter(case[1], case[0].items)]",
        ("self.items[:3]", "self.items"),
    ),
    "Cart.drop_free": (
        "def generate(rng, size): return (Cart(items(rng, size)),)\n"
        "def reference(case): case[0].items = [i for i in case[0].items if i.cents]",
        ("in self.items:", "in self.items[:]:"),
    ),
    "Cart.dearest": (
        "def generate(rng, size): return (Cart(items(rng, size)),)\n"
        "def reference(case):\n    if not case[0].items: raise LookupError\n"
        "    return sorted(case[0].items, key=lambda item: -item.cents)[0]",
        ("key=lambda item: item.cents)", "key=lambda item: item.cents, default=0) or [][0]"),
    ),
    "Cart.where ": (
        "def generate(rng, size): return Cart(items(rng, size)), bool\n"
        "def check(case, output):\n"
        "    assert isinstance(case[0], Cart) and all(Item and Size for _ in output)\n"
        "    assert output == case[0].items",
        ("self.items[:3]", "self.items"),
    ),
    "total": (
        "def generate(rng, size): return items(rng, size), rng.randint(0, 200)\n"
        "LEAST = 0\ndef check(case, output): assert output >= LEAST",
        (BUG, f"max(0, {BUG})"),
    ),
}


@pytest.mark.parametrize("name", METHODS)
def test_the_pytest_file_fails_until_the_bug_is_mended(name, verify, shop, run_pytest):
    harness, mend = METHODS[name]
    finished = verify(name, ITEMS + harness, "--write")
    assert finished.json["programs"][0]["status"] == "failed"
    (written,) = set((shop / "tests").glob("*.py")) - {shop / "tests/test_cart.py"}
    assert (shop / "src/shop/cart.py").read_text() == CART
    assert run_pytest(written) == 1, written.read_text()
    (shop / "src/shop/cart.py").write_text(CART.replace(*mend))
    assert run_pytest(written) == 0, written.read_text()
    assert verify(name, ITEMS + harness, "--seconds=0.2").code == 0


def test_the_output_folder_is_a_problem_and_has_the_pytest_file(
    verify, shop, command, run_pytest, tmp_path
):
    assert verify("total", TOTAL, "-o", out := tmp_path / "out").code == 1
    assert (command("test", out, "src/shop/cart.py").code, run_pytest(out)) == (1, 1)
    (shop / "src/shop/cart.py").write_text(MENDED)
    assert command("verify", out, "-o", out, "--seconds=0.2").code == 0
    assert (command("test", out).code, run_pytest(out)) == (0, 0)


def test_a_rewrite_is_compared_with_a_revision(verify, shop):
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    (shop / "src/shop/cart.py").write_text(MENDED)
    (found,) = verify("total", GENERATE, "--against=HEAD").json["programs"]
    assert "disagrees with the function at HEAD" in found["reason"]
    assert (found["counterexample"]["expected"], found["counterexample"]["actual"]) == ("-1", "0")
    (shop / "src/shop/cart.py").write_text(CART.replace(BUG, f"int({BUG})"))
    (found,) = verify("total", GENERATE, "--against=HEAD", "--seconds=0.2").json["programs"]
    assert found["status"] == "checked"
    refused = verify("total", GENERATE, "--against=--output=x")
    assert (refused.code, "git cannot show" in refused.err) == (2, True)


def test_other_versions_may_hold_only_the_function(shop):
    mended = f"def total(items, *, discount=0):\n    return max(0, {BUG})\n"
    found = solidcoder.verify(
        shop / "src/shop/cart.py::total", CART, mended, harness=TOTAL, seconds=0.2
    )
    assert [program.status for program in found.programs] == ["failed", "checked"]


def test_the_projects_tests_that_call_it_are_examples(verify, shop):
    (found,) = verify("total", TOTAL, "--tests=tests").json["programs"]
    assert found["reason"].startswith("passed 2 examples;")
    (shop / "src/shop/cart.py").write_text(CART.replace(BUG, f"{BUG} + (items[0].cents == 2)"))
    (found,) = verify("total", TOTAL, "--tests=tests").json["programs"]
    assert found["reason"] == "wrong answer on tests/test_cart.py::test_one_item"
    assert "assert 3 == 2" in found["counterexample"]["detail"]
    refused = verify("Cart.where", TOTAL, "--tests=tests")
    assert (refused.code, "none of them calls Cart.where" in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"tests/test_b.py": "import nothing_here"}, "No module named 'nothing_here'"),
        (
            {
                "tests/test_b.py": "import pytest\nfrom shop.cart import total\n"
                "@pytest.fixture(scope='module')\ndef result(): return total([])\n"
                "def test_one(result): pass\ndef test_two(result): assert result == 1"
            },
            "wrong answer on tests/test_b.py::test_two",
        ),
        (
            {
                "pyproject.toml": "",
                "setup.cfg": "[tool:pytest]\npython_files = check_*.py",
                "tests/check_b.py": "from shop.cart import total\nimport sqlite3\n"
                "def test_denied(): total([]), sqlite3.connect('x.db')\n"
                "def test_it(): assert total([]) == 1",
            },
            'wrong answer on tests/check_b.py::test_it"',
        ),
    ],
)
def test_no_failing_test_goes_unseen(verify, shop, files, words):
    for name, text in files.items():
        (shop / name).write_text(text)
    finished = verify("total", TOTAL, "--tests=tests")
    assert words in finished.out + finished.err


AWKWARD = """
import numpy
from tools import faults

class Point:
    def __init__(self, x): self.x = x

def f(n):
    '''
    >>> seen = []
    >>> seen.append(1) or 5
    5
    >>> f(0) and len(seen)
    1
    '''
    if n == 8:
        raise faults.Fault
    return [Point(n * 0.1), numpy.array([n * 0.1, float("nan")])]
"""


@pytest.mark.parametrize("bug", [("n == 8", "n == 9"), ("Point(n * 0.1)", "Point(n % 7 * 0.1)")])
def test_awkward_values_raise_no_alarm_and_make_sound_tests(shop, command, run_pytest, bug):
    module = "tools/shapes.py"
    (shop / "tools").mkdir()
    (shop / "tools/faults.py").write_text("class Fault(Exception): pass")
    (shop / "own.py").write_text(
        "import numpy\nfrom tools import faults, shapes\n"
        "def generate(rng, size): return (rng.randint(0, 8),)\n"
        "def reference(case):\n    if case[0] == 8: raise faults.Fault\n"
        "    return [shapes.Point(case[0] / 10), numpy.array([case[0] / 10, numpy.nan])]"
    )
    verify = ("verify", f"{module}::f", "--harness=own.py", "--seconds=0.3", "-o", "out")
    (shop / module).write_text(AWKWARD.replace(*bug))
    assert (command(*verify).code, run_pytest("out")) == (1, 1)
    (shop / module).write_text(AWKWARD)
    assert ("checked: passed 1 example" in command(*verify).out, run_pytest("out")) == (True, 0)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("random.random() * n", "n * random.random()", "checked"),
        ("n * 1e-9", "n * 1e-8", "failed"),
        ("n or int('x')", "n or b'\\xff'.decode()", "failed"),
    ],
)
def test_a_rewrite_is_held_to_more(shop, command, run_pytest, old, new, status):
    module = shop / "my-script.py"
    module.write_text(f"import random\ndef f(n): return {old}\n")
    (shop / "own.py").write_text("def generate(rng, size): return (rng.randint(0, 9),)")
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    module.write_text(f"import random\ndef f(n): return {new}\n")
    flags = ("--harness=own.py", "--against=HEAD", "--seconds=0.2", "-o", "out", "--json")
    assert command("verify", "my-script.py::f", *flags).json["programs"][0]["status"] == status
    if "1e-8" in new:
        assert run_pytest("out") == 1


def test_a_reference_that_calls_the_function_earns_nothing(verify):
    harness = GENERATE + "from shop.cart import total\n"
    harness += "def reference(case): return total(case[0], discount=case[1])"
    (found,) = verify("total", harness, "--seconds=0.2").json["programs"]
    assert found["status"] == "examples-only"
    assert "must not call the function" in found["reason"]


@pytest.mark.parametrize("backend", ["landlock", "bubblewrap"])
def test_the_project_is_read_only_and_its_hidden_files_unread(backend, verify, shop, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("these back ends are Linux's")
    monkeypatch.setenv("SOLIDCODER_SANDBOX", backend)
    (shop.parent / "beside.txt").write_text("canary")
    (shop / "link.txt").symlink_to(shop.parent / "beside.txt")
    (shop / "env.link").symlink_to(".env")
    (shop / "self").symlink_to(".")
    probe = f"""
open({str(shop / "pyproject.toml")!r}).read()
for name, mode in [(".env", "r"), ("../beside.txt", "r"), ("link.txt", "r"), ("src/new", "w")]:
    try:
        open({str(shop)!r} + "/" + name, mode)
    except OSError:
        continue
    raise SystemError(name)
"""
    (shop / "src/shop/cart.py").write_text(MENDED + probe)
    finished = verify("total", TOTAL + probe, "--seconds=0.2")
    if finished.code == 3 and not os.environ.get("CI"):
        pytest.skip(finished.err)
    assert finished.json["programs"][0]["status"] == "checked"


def test_it_runs_in_the_projects_own_environment(verify, shop, tmp_path):
    (shop / "src/shop/cart.py").write_text(MENDED + "import only_here, elsewhere\n")
    refused = verify("total", TOTAL)
    assert (refused.code, "No module named 'only_here'" in refused.err) == (2, True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    (packages,) = shop.glob(".venv/lib/python*/site-packages")
    (packages / "only_here.py").touch()
    (tmp_path / "library/elsewhere").mkdir(parents=True)
    (tmp_path / "library/elsewhere/__init__.py").touch()
    escape = f"import os; os.system('touch {tmp_path}/ran')"
    (packages / "editable.pth").write_text(f"{tmp_path / 'library'}\n{escape}\n")
    assert verify("total", TOTAL, "--seconds=0.2").json["programs"][0]["status"] == "checked"
    assert not (tmp_path / "ran").exists()


def test_a_projects_own_interpreter_is_not_run_unasked(verify, shop):
    (shop / ".venv/bin").mkdir(parents=True)
    (shop / ".venv/pyvenv.cfg").touch()
    (shop / ".venv/bin/python").write_text(f"#!/bin/sh\ntouch '{shop}/ran'")
    (shop / ".venv/bin/python").chmod(0o755)
    refused = verify("total", TOTAL)
    assert (refused.code, "give it as --python" in refused.err) == (2, True)
    assert not (shop / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["src/shop/cart.py::totl"], "did you mean total?"),
        (["src/shop/cart.py::where"], "did you mean Cart.where?"),
        (["src/shop/cart.py", "--harness=src/shop/money.py"], "A harness is for one subject"),
        (["src/shop/__init__.py"], "no public function or class"),
        (["src/shop/cart.py::total", "--env=NOT_SET_HERE"], "is not set"),
        (["src/shop/cart.py::total", "--against=HEAD"], "in no git repository"),
        (["src/shop/none.py::f"], "does not exist"),
        (["src/shop/cart.py::total", "src/shop/money.py"], "does not define total"),
        (["src/shop/cart.py::total", "--tests=/"], "inside"),
        (["src/shop/cart.py::total", "--python=/none"], "There is no Python"),
        (["src/shop/cart.py", "src/shop/cart.py", "--against=HEAD"], "--against is for"),
        (["src/shop/cart.py", "src/shop/cart.py", "--write"], "--write is for"),
    ],
)
def test_bad_input_gets_one_line(shop, command, arguments, words):
    finished = command("verify", *arguments)
    assert (finished.code, finished.err.count("\n"), words in finished.err) == (2, 1, True)
