import tracemalloc
from itertools import combinations

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solidcoder.bench import rules, text
from solidcoder.bench.scores import pass_at_k


@pytest.mark.parametrize(
    ("rule", "expected", "actual", "matches"),
    [
        (rules.apps_text, "1 2\n3\n", " 1 2 \r\n\n3", True),
        (rules.apps_text, "1 2\n3\n", "3\n2 1\n", True),
        (rules.apps_text, "0.5 1", "0.5004 1.0", True),
        (rules.apps_text, "1000000", "1000001", True),
        (rules.apps_text, "1 2", "1\n2", False),
        (rules.apps_text, "YES", "yes", False),
        (rules.apps_text, "1", "", False),
        (rules.apps_text, "-1 0", "-2 0", False),
        (rules.apps_text, "0 1", "-0.0001 1", True),
        (rules.apps_text, "nan 1", "NaN 1", False),
        (rules.apps_value, [[1, 2]], (1, 2), True),
        (rules.apps_value, [[[1, 2]]], [(1, 2)], True),
        (rules.apps_value, [1, 2], [1, 2], True),
        (rules.apps_value, [], None, False),
        (rules.apps_printed_value, [True], "true\n", True),
        (rules.apps_printed_value, [[1, "a"]], "(1, 'a')\n", True),
        (rules.apps_printed_value, ["007"], "7\n", False),
        (rules.apps_printed_value, [None], "", False),
        (rules.codecontests, "Yes 0.5", "YES\n0.500009", True),
        (rules.codecontests, "0.5", "0.50002", False),
        (rules.codecontests, str(10**20), str(10**20 + 1), False),
        (rules.codecontests, "1", "nan", False),
        (rules.codecontests, "1", "1e999999999", False),
        (rules.xcodeeval, ["1 2", "TRUE 2"], "true 2.0000000000001", True),
        (rules.xcodeeval, ["0.5"], "0.500001", False),
        (rules.xcodeeval, ["Alice"], "alice", False),
        (rules.xcodeeval, [], "", False),
        (rules.livecodebench_text, "1 2\nab\n", "1.0  2 \r\nab", True),
        (rules.livecodebench_text, "a b", "a  b", False),
        (rules.livecodebench_text, "1\n2", "1 2", False),
        (rules.livecodebench_text, "0.5", "0.5000001", False),
        (rules.livecodebench_value, [1, 2], (1, 2), True),
        (rules.livecodebench_value, [[1]], [(1,)], False),
    ],
)
def test_rules(rule, expected, actual, matches):
    assert rule(expected, actual) is matches


@pytest.mark.parametrize(
    ("expected", "actual", "atol", "matches"),
    [
        (1.0, 1, 0, True),
        (0.5, 0.5000005, 0, True),
        (0.5, 0.50001, 0, False),
        (0.5, 0.50001, 1e-4, True),
        (1.0000001, 1, 0, False),
        ([0.5], (0.5,), 0, False),
        ([0.5, 1], [0.5000005, 1], 0, False),
        ([0.5], ["a"], 0, False),
    ],
)
def test_evalplus(expected, actual, atol, matches):
    assert rules.evalplus(expected, actual, atol=atol) is matches


@given(st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(-3e-6, 3e-6)), min_size=1, max_size=3))
def test_evalplus_is_as_close_as_numpy(pairs):
    expected, actual = [x for x, _ in pairs], [x + error for x, error in pairs]
    close = numpy.allclose(actual, expected, rtol=1e-7, atol=1e-6)
    assert rules.evalplus(expected, actual, atol=0) == close


@given(st.lists(st.booleans(), min_size=1, max_size=8), st.data())
def test_pass_at_k_is_the_share_of_draws_with_a_pass(passes, data):
    k = data.draw(st.integers(1, len(passes)))
    draws = [any(draw) for draw in combinations(passes, k)]
    assert pass_at_k(len(passes), sum(passes), k) == pytest.approx(sum(draws) / len(draws))


def test_pass_at_k_takes_large_counts():
    assert pass_at_k(10_000, 1, 5_000) == 0.5


@given(st.text("ab \n\r\x85", max_size=30), st.text("ab ", max_size=30))
def test_pieces_change_nothing(output, other):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "PIECE", 3)
        assert list(text.tokens(output)) == output.split()
        lines = [line.strip() for line in output.strip().split("\n")]
        assert (list(text.lines(output)) or [""]) == lines
        ours, theirs = output.split(), other.split()
        assert (text.set_digest(ours) == text.set_digest(theirs)) == (set(ours) == set(theirs))


@pytest.mark.parametrize("gap", " \n")
@pytest.mark.parametrize(
    "rule",
    [
        rules.apps_text,
        rules.codecontests,
        rules.livecodebench_text,
        lambda expected, actual: rules.xcodeeval([expected], actual),
        lambda _, actual: rules.apps_printed_value([1], actual),
    ],
)
def test_a_long_output_is_never_held_as_a_list(monkeypatch, rule, gap):
    for module in (text, rules):
        monkeypatch.setattr(module, "PIECE", 64)
    expected = gap.join(map(str, range(10_000, 20_000)))
    actual = f"{expected}{gap}1\n"
    tracemalloc.start()
    try:
        assert not rule(expected, actual)
        assert tracemalloc.get_traced_memory()[1] < 5 * len(actual)
    finally:
        tracemalloc.stop()
