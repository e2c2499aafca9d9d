import gzip
import json
import re

import benchmark_rows as rows
import pytest

from solidcoder.bench.benchmark import load_benchmark, load_problem
from solidcoder.bench.samples import read_samples
from solidcoder.core.errors import InputError

TWO = [rows.humaneval(0), rows.humaneval(1)]
LINES = "\n".join(map(json.dumps, TWO))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.jsonl", LINES.encode()),
        ("b.jsonl", ("\ufeff\n" + LINES + "\n \n").replace("\n", "\r\n").encode()),
        ("b.jsonl.gz", gzip.compress(LINES.encode())),
        ("b.json", LINES.encode()),
        ("b.json", json.dumps(TWO, indent=2).encode("utf-8-sig")),
    ],
)
def test_files_as_they_are_saved(tmp_path, save, name, content):
    (tmp_path / name).write_bytes(content)
    benchmark = load_benchmark(tmp_path / name)
    assert (benchmark.name, benchmark.ids) == (name, ["Toy/0", "Toy/1"])
    assert benchmark.digest == load_benchmark(save("plain.jsonl", *TWO)).digest


def test_parquet(tmp_path, save):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = [rows.codecontests("A"), rows.codecontests("B", time_limit=None)]
    parquet.write_table(pyarrow.Table.from_pylist(table), tmp_path / "b.parquet")
    read, wanted = load_benchmark(tmp_path / "b.parquet"), load_benchmark(save("b.jsonl", *table))
    assert [t.suite for t in read.tasks.values()] == [t.suite for t in wanted.tasks.values()]
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        load_benchmark(save("c.parquet", *table))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.jsonl", b"", "is empty"),
        ("b.jsonl", LINES.encode() + b"\n\n{oops", "line 4, column 2: not valid JSON"),
        ("b.jsonl", LINES.encode() + b"\n7", "line 3: a row must be a JSON object"),
        ("b.jsonl", LINES.encode() + b'\n{"task_id": 1}', "line 3: `prompt` is missing"),
        ("b.jsonl", LINES.encode("utf-16"), "not UTF-8"),
        ("b.jsonl", b'{"title": 1}', "no known benchmark has rows with these fields: title"),
        ("b.jsonl.gz", gzip.compress(LINES.encode())[:-20], "not a whole gzip file"),
        ("b.json", b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=re.escape(message)):
        load_benchmark(tmp_path / name)


EVERY_FORMAT = [
    rows.humaneval(),
    rows.humaneval(sample_io=["assert doubled([2]) == [4]"]),
    rows.evalplus(),
    rows.mbpp(),
    rows.apps(),
    rows.flattened_apps(),
    rows.codecontests(),
    rows.xcodeeval(unittests=rows.XCODEEVAL_TESTS),
    rows.livecodebench(),
    rows.livecodebench(functional=True),
]


@pytest.mark.parametrize("row", EVERY_FORMAT)
def test_a_field_of_any_other_kind_is_read_or_named(save, row):
    for field in row:
        for value in (None, 1.5, "x", "\ud800", [1], [[1]], {"a": 1}, "[1]", '{"inputs": 1}'):
            try:
                (task,) = load_benchmark(save("b.jsonl", row | {field: value})).tasks.values()
                task.problem()
            except InputError as error:
                assert "\n" not in str(error)  # noqa: PT017


@pytest.mark.parametrize("row", EVERY_FORMAT)
def test_a_problem_has_the_public_example_and_nothing_hidden(save, row):
    path = save("b.jsonl", row)
    problem = load_problem(path, load_benchmark(path).ids[0])
    assert len(problem.examples) == 1
    assert rows.HIDDEN not in repr(problem)
    assert "twice(v)" not in repr(problem)
    assert "a + b" not in repr(problem)


def test_a_repeated_task_counts_once_unless_it_differs(save):
    benchmark = load_benchmark(save("b.jsonl", rows.evalplus(), rows.evalplus()))
    assert (benchmark.ids, benchmark.repeated) == (["Toy/0"], ["Toy/0"])
    with pytest.raises(InputError, match="line 2: an earlier row has the id 'Toy/0'"):
        load_benchmark(save("b.jsonl", rows.evalplus(), rows.evalplus(plus_input=[])))


def test_only_the_tasks_wanted_are_kept(save):
    benchmark = load_benchmark(save("b.jsonl", *TWO), {"1"})
    assert (len(benchmark.ids), list(benchmark.tasks)) == (2, ["Toy/1"])


def test_a_limit_counts_distinct_tasks_and_leaves_the_digest(save):
    path = save("b.jsonl", TWO[0], *TWO, rows.humaneval(2))
    benchmark = load_benchmark(path, limit=2)
    assert (len(benchmark.ids), list(benchmark.tasks)) == (3, ["Toy/0", "Toy/1"])
    assert benchmark.digest == load_benchmark(path).digest
    with pytest.raises(InputError, match="from 1 up, not 0"):
        load_benchmark(path, limit=0)


def test_the_digest_follows_the_tests_wherever_they_are(save):
    digests = {load_benchmark(save("b.jsonl", rows.humaneval(test=t))).digest for t in "ab"}
    for answer in "12":
        save("unittest_db.json", {"abc": [{"input": "", "output": [answer]}]})
        digests.add(load_benchmark(save("b.jsonl", rows.xcodeeval())).digest)
    assert len(digests) == 4


def test_a_row_with_a_huge_integer_has_a_digest(tmp_path):
    (tmp_path / "b.jsonl").write_text(json.dumps(TWO[0])[:-1] + f', "n": {"9" * 5000}}}')
    assert len(load_benchmark(tmp_path / "b.jsonl").digest) == 64


def test_where_the_examples_come_from(save):
    assert "prompt" in load_benchmark(save("b.jsonl", rows.humaneval())).examples_from
    papers = save("b.jsonl", rows.humaneval(sample_io=[]))
    assert "sample_io" in load_benchmark(papers).examples_from


@pytest.mark.parametrize("task_id", [11, 11.0, "11", " 11 ", "Mbpp/11", "MBPP/11"])
def test_spellings_of_an_id(save, task_id):
    (sample,) = read_samples(save("s.jsonl", {"task_id": task_id, "completion": ""}))
    assert load_benchmark(save("b.jsonl", rows.mbpp())).find(sample.task_id).id == "11"


def test_livecodebench_samples_are_one_to_a_program(save):
    path = save("s.json", [{"question_id": "q1", "code_list": ["a", "b"], "output_list": [1, 2]}])
    assert [sample.fields for sample in read_samples(path)] == [
        {"question_id": "q1", "solution": "a"},
        {"question_id": "q1", "solution": "b"},
    ]
