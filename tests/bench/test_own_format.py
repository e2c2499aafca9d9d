"""Our own task rows, problem folders, counted tests and whole replies."""

import json

import benchmark_rows as rows
import numpy
import pytest
from benchmark_rows import HIDDEN
from scripted import ScriptedModel, block

import solidcoder
from solidcoder.bench.benchmark import benchmark_of, load_benchmark
from solidcoder.bench.dealing import Manner
from solidcoder.bench.grading import grade_batch, with_references, with_time_limit
from solidcoder.bench.samples import Sample

BIG = int(HIDDEN)
SUMS = [(1, 2), (0, 0), (BIG, 1), (0, 5)]
PAIRS = {
    "id": "pairs",
    "statement": "Print the sum.",
    "tests": [{"input": f"{a} {b}", "output": a + b} for a, b in SUMS],
}
CALLS = {
    "id": "calls",
    "statement": "Return the sum.",
    "function": "add",
    "tests": [{"input": [a, b], "output": a + b} for a, b in SUMS],
}
ASSERTS = {
    "id": "asserts",
    "statement": "Write add.",
    "tests": [f"assert add({a}, {b}) == {a + b}" for a, b in SUMS],
}
SCRIPTS = ASSERTS | {
    "id": "scripts",
    "tests": [f"def test_it():\n    {line}" for line in ASSERTS["tests"]],
}
TASKS = [PAIRS, CALLS, ASSERTS, SCRIPTS]
each_kind = pytest.mark.parametrize("task", TASKS, ids=lambda task: task["id"])


def program(task, expression):
    function = f"def add(a, b):\n    return {expression}\n"
    return function + "print(add(*map(int, input().split())))\n" * (task is PAIRS)


@pytest.fixture
def judge(pool):
    def run(row, code, seconds=None, **manner):
        (task,) = benchmark_of([row]).tasks.values()
        task = next(with_references(pool, [task]), task)
        task = with_time_limit(task, seconds) if seconds else task
        return grade_batch(pool, [(task, Sample(task.id, code, True, {}))], Manner(**manner))[0]

    return run


@each_kind
def test_each_kind_is_graded_and_counted(judge, task):
    right, wrong = program(task, "a + b"), program(task, "a + b if a else 1 // b")
    assert judge(task, right).passed
    plain, counted = judge(task, wrong), judge(task, wrong, all_tests=True)
    assert (plain.verdict, plain.tests_total) == ("runtime error", None)
    assert (counted.verdict, counted.reason) == (plain.verdict, plain.reason)
    assert (counted.tests_passed, counted.tests_total, counted.first_failure.number) == (2, 4, 2)
    assert "0" in counted.first_failure.input
    nothing = judge(task, "Sorry.", unwrap=True, all_tests=True)
    assert (nothing.passed, nothing.tests_passed, nothing.tests_total) == (False, 0, 4)


@pytest.mark.parametrize("end", ["__import__('os')._exit(0)", "sum(iter(int, 1))"])
def test_a_call_that_ends_its_process_fails_alone(judge, end):
    grade = judge(CALLS, program(CALLS, f"a + b if b != 0 else {end}"), 0.1, all_tests=True)
    assert (grade.passed, grade.tests_passed, grade.first_failure.input) == (False, 3, "add(0, 0)")


@pytest.mark.parametrize(
    ("row", "code", "counts", "failure"),
    [
        (CALLS, "def add(a, b): return a", (1, 4), (1, "add(1, 2)", "3", "1")),
        (CALLS, "import nothing.at all", (0, 4), (1, "add(1, 2)", "3", "")),
        (rows.apps(), "print(3)", (1, 2), (2, f"{HIDDEN} 0", HIDDEN, "3\n")),
        (rows.evalplus(), "def doubled(v): return [2 * abs(n) for n in v]", (3, 4), (3,)),
        (rows.mbpp(), "def add(a, b): return 3", (1, 2), (2,)),
        (rows.humaneval(), "def doubled(v): return v", (0, 1), (1,)),
    ],
)
def test_the_first_failing_test(judge, row, code, counts, failure):
    grade = judge(row, code, all_tests=True)
    assert (grade.tests_passed, grade.tests_total) == counts
    assert tuple(vars(grade.first_failure).values())[: len(failure)] == failure


@pytest.mark.parametrize(
    ("output", "result", "fields", "passes"),
    [
        ([[1, 2], {"3": 4}], "[(1, 2), {3: 4}]", {}, True),
        ([1, 2], "[2, 1]", {}, False),
        ([1, 2], "[2, 1]", {"any_order": True}, True),
        ([1], "1", {}, False),
        (0.5, "0.5001", {}, False),
        (0.5, "0.5001", {"tolerance": 1e-3}, True),
        (numpy.array([1, 2]), "[1, 2]", {}, True),
    ],
)
def test_how_results_are_compared(judge, output, result, fields, passes):
    row = CALLS | fields | {"tests": [{"input": [], "output": output}]}
    assert judge(row, f"def add(): return {result}").passed is passes


def test_a_starter_gives_its_imports_and_linked_lists(judge):
    starter = "from math import isqrt\nclass Solution:\n    def root(self, head: ListNode) -> int:"
    row = CALLS | {"function": "root", "starter": starter}
    row["tests"] = [{"input": [[9, 1]], "output": 3}]
    assert judge(
        row, block("def root(self, head):\n    return isqrt(head.val)"), unwrap=True
    ).passed


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"tests": [{"input": "1"}]}, "item 1 needs an `input` and an `output`"),
        ({"tests": [{"input": "1", "output": None}]}, "`output` must be text"),
        ({"tests": CALLS["tests"]}, "for calls, name the `function`"),
        ({"function": "add"}, "must be the list of the function's arguments"),
        ({"function": "a b"}, "must be a plain name"),
        (CALLS | {"starter": "def other(): ..."}, "must be Python that defines add"),
        ({"tests": ["assert add(1) == 1", "add(2) == 2"]}, "item 2 asserts nothing"),
        ({"tests": "assert add(1"}, "is not valid Python"),
        ({"tests": "assert 1 + 1 == 2"}, "name the `function`"),
        ({"tests": '[{"input"'}, "must hold valid JSON"),
        ({"time_limit": "2 s"}, "the time limit must be"),
    ],
)
def test_a_bad_row_is_named(changes, words):
    with pytest.raises(solidcoder.InputError, match=f"^task 2: .*{words}"):
        benchmark_of([CALLS, PAIRS | changes])


def test_an_unknown_file_lists_the_fields_that_would_do(command, save):
    tasks = save("t.jsonl", {"problem": "Add.", "solution": "", "cases": []})
    done = command("grade", tasks, save("s.jsonl", {"task_id": 1, "solution": ""}))
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert "`id`, `statement` and `tests`" in done.err


def test_a_grader_takes_tasks_in_memory():
    with solidcoder.Grader(iter(TASKS), jobs=1, unwrap=True, all_tests=True) as grader:
        assert grader.task_ids == [task["id"] for task in TASKS]
        assert not any(HIDDEN in grader.statement(name) for name in grader.task_ids)
        reply = f"<think>{block(program(CALLS, 'a + b'))}</think>{block(program(CALLS, 'b'))}"
        (grade,) = grader.grade([{"task_id": "calls", "completion": reply}])
    assert (grade.passed, grade.tests_passed) == (False, 2)
    with pytest.raises(solidcoder.InputError, match="a list with a dict for each task"):
        solidcoder.Grader(PAIRS)


def test_fenced_samples_are_named_and_can_be_unwrapped(command, save, tmp_path):
    tasks = save("t.jsonl", rows.humaneval())
    reply = "Here:\n" + block("def doubled(values: List[int]):\n" + rows.RIGHT + "doubled(None)")
    quoting = f'    """\n    ```\n    """\n{rows.RIGHT}'
    given = [{"task_id": "Toy/0", "completion": text} for text in (reply, quoting)]
    done = command("grade", tasks, save("s.jsonl", *given), "--json", "--jobs", 1)
    assert (done.json["passed"], done.json["fenced"]) == (1, 1)
    assert "add --unwrap" in done.err
    flags = "--unwrap", "--all-tests", "--jobs", 1, "-o", tmp_path / "r.jsonl"
    assert "--unwrap" not in command("grade", tasks, save("s.jsonl", given[0]), *flags).err
    row = json.loads((tmp_path / "r.jsonl").read_text())
    assert (row["passed"], row["tests_passed"], row["first_failure"]) == (True, 1, None)


@pytest.fixture
def folder(tmp_path):
    (root := tmp_path / "sums/test").mkdir(parents=True)
    for name, (a, b) in zip(["sample-1", "case-1", "case-2", "case-3"], SUMS, strict=True):
        (root / f"{name}.in").write_text(f"{a} {b}\n")
        (root / f"{name}.out").write_text(f"{a + b}\n")
    (root.parent / "problem.toml").write_text("format = 1\n")
    return root.parent


def test_a_folder_is_one_task_under_its_own_rules(command, save, folder, monkeypatch):
    (folder / "test/stray.in").touch()
    codes = [program(PAIRS, each) for each in ("a + b", "(a + b) % 100", "f'+{a + b}'")]
    samples = save("s.jsonl", *({"task_id": "sums", "solution": code} for code in codes))
    monkeypatch.chdir(folder)
    done = command("grade", ".", samples, "--json", "--jobs", 1)
    assert (done.json["passed"], done.json["samples"]) == (1, 3)
    assert "Left out test/stray.in" in done.err
    before = load_benchmark(folder).digest
    check = "import sys\nsys.exit(len({int(open(f).read()) for f in sys.argv[2:4]}) - 1)"
    (folder / "check.py").write_text(check)
    (folder / "problem.toml").write_text('format = 1\nchecker = "check.py"\n')
    with solidcoder.Grader(folder, jobs=1) as grader:
        grades = grader.grade({"task_id": "sums", "solution": code} for code in codes)
    assert [grade.reason for grade in grades] == ["", "wrong answer on test case-2", ""]
    assert load_benchmark(folder).digest != before


def test_bench_shows_a_model_the_examples_and_no_hidden_test(command, save, folder, tmp_path):
    (folder / "statement.md").write_text("Print the sum.")
    shown = [{"input": "40 2", "output": "42"}], [{"input": [40, 2], "output": 42}]
    tasks = [PAIRS | {"examples": shown[0]}, CALLS | {"examples": shown[1]}]
    tasks += [ASSERTS | {"examples": "assert add(40, 2) == 42"}]

    def write(request):
        return block(program(PAIRS if "Print the" in request.prompt else CALLS, "a + b"))

    for source, example, calls in ((save("t.jsonl", *tasks), "42", 3), (folder, "1 2", 1)):
        with ScriptedModel(write=write) as model:
            flags = "--run", tmp_path / f"{calls}.db", "--strategy", "direct", "--json"
            (row,) = command("bench", source, *model.flags, *flags).json["strategies"]
        prompts = [request.prompt for request in model.requests]
        assert (row["pass@1"], len(prompts)) == (1, calls)
        assert all(example in prompt and HIDDEN not in prompt for prompt in prompts)


def test_a_misspelt_rule_is_not_passed_over():
    with pytest.raises(solidcoder.InputError, match="did you mean `time_limit`"):
        solidcoder.Grader([{"id": 1, "tests": [{"input": "", "output": "1"}], "time_limt": 1}])
