import ast
import contextlib
import io
import math
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Rules
from solidcoder.readers import make_rules, parse_problem, read_problem, read_stdin, read_text

quick = settings(derandomize=True, max_examples=300, deadline=None, database=None)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"\x89PNG", "not UTF-8"),
        (b"a\0b", "binary"),
        ("Add.".encode("utf-16"), "not UTF-8"),
        pytest.param(b"a" * (2**20 + 1), "the limit is 1 MB", id="oversized"),
    ],
)
def test_unusable_bytes(tmp_path, monkeypatch, data, message):
    (tmp_path / "p.md").write_bytes(data)
    with pytest.raises(InputError, match=rf"p\.md.*{message}"):
        read_problem(tmp_path / "p.md")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    with pytest.raises(InputError, match=f"standard input.*{message}"):
        read_stdin()


def test_unusable_paths(tmp_path):
    for name, message in [("no", "does not exist"), (".", "folder"), ("x" * 300, "cannot be read")]:
        with pytest.raises(InputError, match=f"the program .*{message}"):
            read_text(tmp_path / name, "program")


def test_a_broken_stub_names_the_line(tmp_path):
    (tmp_path / "P.PY").write_text("import math\ndef f(x:\n")
    with pytest.raises(InputError, match=r"P\.PY.*line 2"):
        read_problem(tmp_path / "P.PY")


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("time_limit", [0, -1, math.nan, math.inf, True, "1", 10**5000]),
        ("memory_limit", [0, 1.5, math.nan, math.inf, 2**40]),
        ("tolerance", [-1e-6, 1, math.nan]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_rule_values(key, values):
    for value in values:
        with pytest.raises(InputError, match=key.replace("_", " ")):
            make_rules(Rules(), **{key: value})


def test_none_leaves_a_rule_as_it_is():
    assert make_rules(Rules(2, 64), time_limit=None, memory_limit=128) == Rules(2, 128)


@pytest.mark.parametrize("frame", ["{}", "def f(x): ...\n{}", "Example\nInput: x = {}\nOutput: 1"])
@pytest.mark.parametrize(
    "unit", [" ", "(", "f(", "f(1,\n", "9", "-", "1+", '\\"', "many ", "for x = [", "def f(\n"]
)
def test_repetition_does_not_take_quadratic_time(frame, unit):
    start = time.process_time()
    with contextlib.suppress(InputError):
        parse_problem(frame.format(unit * (50_000 // len(unit))))
    assert time.process_time() - start < 3


PIECES = [
    *["\n", "\n\n", " ", "\t", "    ", "(", ")", "[", "]", ",", "'", '"""', "```\n", "|", "#"],
    *["Input", "Output", ": ", "Example\n", "Sample Input 1", "Sample Output 1", "Copy", "1"],
    *["f(1)", "x = 2", " => ", " == ", ">>> ", "assert ", "For ", "returns ", "None", "\x0c"],
    *["def f(x):\n", "class Solution:\n", "    def f(self, x) -> None:\n", "\nInput: ", "\ud800"],
    *["\nOutput: ", "0x" + "f" * 4000, "{[]}"],
]


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_a_sound_problem_or_one_line(text):
    try:
        problem, lines = (parsed := parse_problem(text)), parsed.notes
    except InputError as error:
        problem, lines = None, (str(error),)
    assert all("\n" not in line for line in lines)
    if problem and problem.function:
        ast.parse(problem.function.stub)
        for example in problem.examples:
            assert isinstance(ast.parse(example.input).body[-1], ast.Expr)
            ast.literal_eval(example.output)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.text("a ,=)]#'\"\n"),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.integers(), inner),
    max_leaves=6,
)


@quick
@given(VALUES, VALUES, st.sampled_from(["f({}) => {}", ">>> f({})\n{}", "Input: {}\nOutput: {}"]))
def test_values_survive_being_read(argument, result, form):
    text = form.format(repr(argument), repr(result))
    (example,) = parse_problem(f"Do it.\n\n{text}\n\ndef f(x):\n").examples
    assert ast.literal_eval(example.input[2:-1]) == argument
    assert ast.literal_eval(example.output) == result
