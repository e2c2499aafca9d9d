"""`verify --against`: two whole trees."""

import pytest
from scripted import ScriptedModel, block

SMALL = "def generate(rng, size): return (rng.randint(0, 30),)\n"
LISTS = "def generate(rng, size): return ([rng.randint(0, 9) for _ in range(size)],)\n"
CACHE = """
class Cache:
    def __init__(self):
        self._items = {}

    def put(self, key):
        self._items[key] = True
        if len(self._items) > 2:
            del self._items[next(iter(self._items))]

    def has(self, key):
        if key in self._items:
            self._items[key] = self._items.pop(key)
        return key in self._items
"""
CACHES = """
from m import Cache
def generate(rng, size):
    cache = Cache()
    for _ in range(size % 4): cache.put(rng.randint(0, 3))
    return cache, rng.randint(0, 3)
"""
CHANGES = {
    "a type": ("def f(n): return n // 1", ("//", "/"), SMALL, ("f(0)", "0", "0.0")),
    "an argument": (
        "def f(values): return min(values)",
        ("return", "values.sort(); return"),
        LISTS,
        ("values = [1, 0]\nf(values)\nvalues", "[1, 0]", "[0, 1]"),
    ),
    "what is printed": (
        "def f(n): print(n)",
        ("(n)\n", "(n + 1)\n"),
        SMALL,
        ("f(0)\ncapsys.readouterr().out", "'0\\n'", "'1\\n'"),
    ),
    "laziness": (
        "def f(n): return [n]",
        ("[n]", "iter([n])"),
        SMALL,
        ("f(0)", "[0]", "iter([0])"),
    ),
    "a refusal": (
        "def f(n):\n    if n > 9: raise ValueError\n    return n",
        ("> 9", "> 10"),
        SMALL,
        ("f(10)", "raises ValueError", "10"),
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_difference_is_shown_with_a_test_that_passed_before(project, name):
    module, change, harness, shown = CHANGES[name]
    project.commit({"m.py": module + "\n"})
    project.edit("m.py", *change)
    found = project.verify("m.py::f", harness, "--against=HEAD")
    case = found["counterexample"]
    assert (case["input"], case["expected"], case["actual"]) == shown
    assert case["sides"] == ["HEAD", "working tree"]
    assert project.run_tests(found["pytest_file"]) == 1
    project.git("checkout", ".")
    assert project.run_tests(found["pytest_file"]) == 0


def test_the_old_side_has_its_own_helpers_and_what_was_built(project):
    files = {"p/__init__.py": "", "p/rates.py": "RATE = 2", "p/_built.py": "ONE = 1"}
    module = "from p import rates, _built\ndef f(n): return n * rates.RATE * _built.ONE"
    project.commit(files | {"p/m.py": module, ".gitignore": "_built.py"})
    project.edit("p/rates.py", "2", "3")
    status = project.git("status", "--porcelain")
    found = project.verify(
        "p/m.py::f", SMALL, "--against=HEAD", "-o", out := project.root.parent / "out"
    )
    assert (found["counterexample"]["expected"], found["counterexample"]["actual"]) == ("2", "3")
    assert project.git("status", "--porcelain") == status
    project.commit()
    replayed = project.command("test", out)
    assert (replayed.code, "working tree  3" in replayed.out) == (1, True)


def test_private_state_is_judged_by_what_it_later_does(project):
    project.commit({"m.py": CACHE})
    project.edit("m.py", "_items", "_keys")
    assert project.verify("m.py::Cache.has", CACHES, "--against=HEAD")["status"] == "checked"
    project.edit("m.py", "self._keys[key] = self._keys.pop(key)", "pass")
    found = project.verify("m.py::Cache.has", CACHES, "--against=HEAD")
    assert (found["status"], project.run_tests(found["pytest_file"])) == ("failed", 1)


def test_clocks_dice_and_addresses_raise_no_alarm(project):
    module = """
    import datetime, random, time, uuid
    def f(n: int): return [n, time.time(), datetime.datetime.now(), uuid.uuid4(), random.random(), object(), __file__]
    """
    project.commit({"m.py": module})
    project.edit("m.py", "[n,", "[n + 0,")
    assert project.verify("m.py::f", SMALL, "--against=HEAD")["status"] == "checked"


def test_a_model_sees_the_diff_and_only_its_cases_are_used(project):
    project.commit({"m.py": "def f(n):\n    return n + n\n"})
    project.edit("m.py", "n + n", "2 * n")
    harness = SMALL + "def valid(case): return False\ndef check(case, output): assert False"
    with ScriptedModel(harness=block(harness)) as model:
        finished = project.command("verify", "m.py::f", "--against=HEAD", *model.flags)
    (prompt,) = model.prompts("harness")
    assert "-    return n + n\n+    return 2 * n" in prompt
    assert (finished.code, "agreed with the function at HEAD" in finished.out) == (0, True)
