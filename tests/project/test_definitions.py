"""Each kind of definition is called as a user would, and its counterexample reads as one."""

import pytest

SMALL = "def generate(rng, size): return (rng.randint(0, 30),)\n"
SHELF = """
class Shelf:
    def __init__(self, room):
        self._room, self._books = room, []

    def put(self, book):
        if len(self._books) > self._room:
            raise OverflowError
        self._books.append(book)

    def __len__(self):
        return len(self._books)
"""
KINDS = {
    "fetch": (
        "async def fetch(n): return n * 2 if n != 7 else 0",
        SMALL + "def reference(case): return 2 * case[0]",
        (" if n != 7 else 0", ""),
        "asyncio.run(fetch(7))",
    ),
    "ticks": (
        "async def ticks(n):\n    for i in range(min(n, 2)): yield i",
        SMALL + "def reference(case): return [*range(case[0])]",
        ("min(n, 2)", "n"),
        "asyncio.run(collected(ticks(3)))",
    ),
    "tag": (
        "import functools\nif True:\n    @functools.singledispatch\n"
        "    def tag(name, /, **marks): return [name, *sorted(marks)[:1]]",
        "from m import tag\ndef generate(rng, size): return dict.fromkeys('ab'[:size], rng.randint(0, 9))\n"
        "async def run(case): return tag('p', **case)\ndef reference(case): return ['p', *case]",
        ("[:1]", ""),
        "asyncio.run(run({'a': 0, 'b': 0}))",
    ),
    "join": (
        "def join(*parts, sep=' ', **more): return sep.join([*parts, *more][:1])",
        "def generate(rng, size): return {'sep': '-', **dict.fromkeys('ab'[:size], rng.randint(0, 9))}\n"
        "def reference(case): return case.pop('sep').join(case)",
        ("[:1]", ""),
        "join(sep='-', a=0, b=0)",
    ),
    "Span.__init__": (
        "class Span:\n    def __init__(self, n): self.low, self.high = 0, n % 20",
        SMALL + "def check(case, output): assert (output.low, output.high) == (0, case[0])",
        (" % 20", ""),
        "Span(20)",
    ),
    "Shelf": (
        SHELF,
        "from m import Shelf\ndef generate(rng, size): return rng.randint(0, 9), rng.randint(0, size)\n"
        "def run(case):\n    shelf = Shelf(case[0])\n    for book in range(case[1]):\n"
        "        try: shelf.put(book)\n        except OverflowError: pass\n    return len(shelf)\n"
        "def reference(case): return min(case)",
        ("> self._room", ">= self._room"),
        "run((0, 1))",
    ),
    "count": (
        "class Node:\n    def __init__(self, parent=None):\n        self.parent, self.children = parent, []\n"
        "        if parent: parent.children.append(self)\n"
        "def count(node): return 1 + len(node.children[:1])",
        "from m import Node\ndef generate(rng, size):\n    root = Node()\n"
        "    for _ in range(rng.randint(0, size)): Node(root)\n    return (root,)\n"
        "def reference(case): return 1 + len(case[0].children)",
        ("[:1]", ""),
        "node = Node()\nNode(node)\nNode(node)\ncount(node)",
    ),
    "dump": (
        "def dump(n): return 'x' * n\ndef load(text): return 1 // (len(text) != 3) * len(text)",
        "from m import load\n" + SMALL + "def check(case, output): assert load(output) == case[0]",
        ("1 // (len(text) != 3) * ", ""),
        "dump(3)",
    ),
}


@pytest.mark.parametrize("name", KINDS)
def test_its_counterexample_is_what_a_person_would_write(project, name):
    module, harness, mend, script = KINDS[name]
    project.write({"m.py": module})
    found = project.verify(f"m.py::{name}", harness)
    assert (found["status"], found["counterexample"]["input"]) == ("failed", script)
    assert project.run_tests(found["pytest_file"]) == 1
    project.edit("m.py", *mend)
    assert project.run_tests(found["pytest_file"]) == 0, found["pytest_file"]


def test_the_calls_that_run_made_are_shown(project):
    project.write({"m.py": SHELF})
    calls = project.verify("m.py::Shelf", KINDS["Shelf"][1])["counterexample"]["calls"]
    assert calls == "shelf = Shelf(0)\nshelf.put(0)\nlen(shelf)  # 1"


@pytest.mark.parametrize(
    ("harness", "words"),
    [
        ("from m import f\ndef check(case, output): assert output == f(*case)", "near misses"),
        ("def run(case): return case[0] + 1\ndef reference(case): return case[0] + 1", "no oracle"),
        ("import m\ndef run(case): return [m.f(*case)][case[0] // 30]\n"
         "def reference(case): return case[0] + 1", "`run` crashed"),
    ],
)  # fmt: skip
def test_a_harness_that_judges_nothing_earns_nothing(project, harness, words):
    project.write({"m.py": "def f(n): return n + 1"})
    found = project.verify("m.py::f", SMALL + harness)
    assert (found["status"], words in found["reason"]) == ("unchecked", True)


def test_each_cause_is_reported(project):
    project.write({"m.py": "def f(n):\n    if n == 9:\n        return 0\n    return n * n // n"})
    found = project.verify("m.py::f", SMALL + "def reference(case): return case[0]")
    assert {c["input"] for c in (found["counterexample"], *found["others"])} == {"f(0)", "f(9)"}


def test_a_case_that_ends_the_process_is_found(project):
    project.write({"m.py": "import os\ndef f(n): return os._exit(0) if n == 9 else n"})
    found = project.verify("m.py::f", SMALL + "def reference(case): return case[0]")
    assert (found["status"], found["counterexample"]["input"]) == ("failed", "f(9)")


def test_a_cache_does_not_do_a_later_cases_work(project):
    project.write(
        {"m.py": "T = [0]\ndef f(n):\n    T.append(len(T))\n    return n if n < 9 * len(T) else 0"}
    )
    harness = "def generate(rng, size): return (rng.randint(0, size),)\n"
    assert (
        project.verify("m.py::f", harness + "def reference(c): return c[0]")["status"] == "failed"
    )


def test_a_folder_that_holds_objects_by_their_attributes_still_opens(project):
    project.write(
        {
            "m.py": SHELF,
            "out/function.toml": 'format = 1\nfunction = "../m.py::Shelf.__len__"\ntests = []',
            "out/harness.py": "from m import Shelf\ndef generate(rng, size): return (Shelf(size),)\n"
            "def reference(case): return 5",
            "out/test/counterexample-1.in": "rebuilt(Shelf, _room=1, _books=[7]).__len__()",
        }
    )
    (test,) = project.command("test", "out", "--json").json["tests"]
    assert (test["verdict"], test["expected"], test["actual"]) == ("wrong answer", "5", "1")
