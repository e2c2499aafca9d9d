"""`checked` is earned by an oracle that notices near misses, on calls as a user would make them."""

import pytest

import solidcoder

LISTS = "def generate(rng, size):\n    return (rng.choices(range(-9, 10), k=size),)\n"
NUMBERS = "def generate(rng, size):\n    return (rng.randint(0, 40 * size),)\n"


def finding(problem, body, harness, head="def f(x):"):
    return solidcoder.verify(problem, f"{head}\n    {body}\n", harness=harness).programs[0]


def stub(call, result, signature="f(x)", about="Do it."):
    example = f"    >>> {call}\n    {result}\n" if call else ""
    return f'def {signature}:\n    """{about}\n\n{example}    """\n'


def check(*lines):
    return "def check(case, output):\n    (x,) = case\n" + "".join(f"    {s}\n" for s in lines)


def reference(expression):
    return f"def reference(case):\n    x = case[0]\n    return {expression}\n"


SORTING = stub("f([1, 2])", [1, 2])
COUNTING = stub("f([-1])", 0)


@pytest.mark.parametrize(
    ("problem", "body", "claim"),
    [
        (COUNTING, "return 0", "output >= 0"),
        (COUNTING, "return 0", "0 <= output <= len(x)"),
        (COUNTING, "return 0", "output % 2 == 0"),
        (stub("f([1])", 1), "return x[0]", "output in x"),
        (SORTING, "return x", "sorted(output) == sorted(x)"),
        (
            SORTING,
            "return [min(x)] * (len(x) - 1) + [max(x)]",
            "output == sorted(output) and (len(output), output[0], output[-1]) "
            "== (len(x), min(x), max(x))",
        ),
        (
            stub("f([1])", {"min": 1, "median": 1, "max": 1}),
            "return {'min': min(x), 'median': x[0], 'max': max(x)}",
            "(len(output), output['min'], output['max']) == (3, min(x), max(x))",
        ),
        (SORTING, "return sorted(set(x))", "output == sorted(output) and {*output} == {*x}"),
    ],
)
def test_a_check_that_accepts_near_misses_earns_nothing(problem, body, claim):
    found = finding(problem, body, LISTS + check(f"assert {claim}"))
    assert (found.status, found.search.checked_cases) == ("examples-only", 0)
    assert "accepts near misses, such as" in found.reason


@pytest.mark.parametrize(
    ("trust", "status"), [("return", "examples-only"), ("assert 0 not in x; return", "failed")]
)
def test_a_check_that_takes_impossible_on_trust_earns_nothing(trust, status):
    body = "return x.index(0) if 0 in x[:3] else -1"
    claims = check("if output == -1:", f"    {trust}", "assert output == x.index(0)")
    assert finding(stub("f([5, 0])", 1), body, LISTS + claims).status == status


@pytest.mark.parametrize(
    "objection",
    ["0", "[output == sorted(x)]", "False, 'unsorted'", "Falsy()", "re.match('a', 'b')"],
)
def test_a_check_may_object_with_anything_false(objection):
    harness = f"import re\nclass Falsy:\n    def __bool__(self): return False\n{LISTS}"
    harness += check("if output == sorted(x):", "    return True", f"return {objection}")
    assert finding(SORTING, "return x", harness).status == "failed"
    assert finding(SORTING, "return sorted(x)", harness).status == "checked"


@pytest.mark.parametrize("end", ["return 'unsorted'", "yield False"])
def test_a_check_that_neither_accepts_nor_objects_earns_nothing(end):
    harness = LISTS + check(
        "assert sorted(output) == sorted(x)", "if output != sorted(x):", f" {end}"
    )
    assert finding(SORTING, "return x", harness).status == "examples-only"


@pytest.mark.parametrize(
    ("right", "body", "status"),
    [
        ("1.7e9 + x", "return 1.7e9 + x - x % 60", "failed"),
        ("x * 1e-12", "return 0.0", "failed"),
        ("x / 3", "return round(x / 3, 7)", "failed"),
        ("x / 10", "return x * 0.1", "checked"),
        ("float(x % 2)", "return x % 2 + x * 0.1 - x / 10", "checked"),
        ("(x / 10, float('nan'))", "return x * 0.1, float('nan')", "checked"),
    ],
)
def test_a_functions_floats_may_differ_by_rounding_only(right, body, status):
    assert finding(stub(None, None), body, NUMBERS + reference(right)).status == status


def test_a_docstring_may_allow_more():
    problem = stub("f(1)", 0.333333, about="A third, with an absolute error of at most 1e-6.")
    assert (
        finding(problem, "return round(x / 3, 7)", NUMBERS + reference("x / 3")).status == "checked"
    )


@pytest.mark.parametrize(
    "problem",
    [
        stub("f([])", []),
        stub(None, None, "f(x) -> list[int] | None"),
        stub(None, None, about="Return a list of them, last first."),
    ],
)
def test_an_iterator_is_no_list(problem):
    found = finding(problem, "return reversed(x) if x else []", LISTS + reference("x[::-1]"))
    assert found.status == "failed"
    assert found.counterexample.actual.startswith("<an iterator or a view of [")


def test_an_iterator_will_do_where_one_is_promised():
    problem = stub(None, None, "f(x) -> 'Iterable[list[int]]'")
    found = finding(problem, "return reversed(x)", LISTS + reference("x[::-1]"))
    assert found.status == "checked"
    assert "judged by what that yields" in found.notes[0]


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("import functools\n@functools.cache\ndef f(x):", "return x and x + f(x - 1) + 0"),
        (
            "def f(x, seen={0: 0}):",
            "return seen[x] if x in seen else seen.setdefault(x, x + f(x - 1))",
        ),
        (
            "class S:\n    top = 0\ndef f(x):",
            "S.top += 9\n    assert x < 900 + S.top\n    return sum(range(x + 1))",
        ),
    ],
)
def test_an_earlier_call_does_no_later_ones_work(head, body):
    harness = "def generate(rng, size):\n    return (rng.randint(0, 60 * size),)\n"
    found = finding(stub("f(3)", 6), body, harness + reference("x * (x + 1) // 2"), head)
    assert (found.status, found.counterexample.kind) == ("failed", "crash")


@pytest.mark.parametrize("head", ["import functools\n@functools.cache\ndef f(x):", "def f(x):"])
def test_with_state_only_the_cases_that_ran_alone_count(head):
    found = finding(stub("f(3)", 6), "return 2 * x", NUMBERS + reference("x + x"), head)
    has_state = "cache" in head
    assert found.status == "checked"
    assert (found.search.checked_cases < found.search.cases) == has_state
    assert any("keeps state" in note for note in found.notes) == has_state


def test_a_setting_of_the_process_is_state_too():
    body = "half = d.Decimal(x) / 2\n    d.getcontext().prec = 60\n    return int(half * 2)"
    harness = "def generate(rng, size):\n    return (rng.randrange(100**size),)\n" + reference("x")
    assert (
        finding(stub("f(1)", 1), body, harness, "import decimal as d\ndef f(x):").status == "failed"
    )


def test_a_default_is_left_to_the_program():
    problem = stub("f(3, 2)", 6, "f(x, times=2)")
    harness = NUMBERS + reference("x * case[1]")
    found = finding(problem, "return x * times", harness, "def f(x, times=3):")
    assert (found.status, found.counterexample.input) == ("failed", "f(1)")


def test_a_slow_import_takes_none_of_the_searchs_time(tmp_path):
    (tmp_path / "heavy.py").write_text(
        'import time\ntime.sleep(3.1)\ndef f(x):\n    """The sum."""\n    return sum(x[:2])\n'
    )
    found = solidcoder.verify(tmp_path / "heavy.py::f", harness=LISTS + reference("sum(x)"))
    assert found.programs[0].status == "failed"
