import functools
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solidcoder.core.problem import Rules
from solidcoder.execution.judge import results
from solidcoder.execution.judge.compare import first_difference, outputs_match
from solidcoder.execution.judge.corruption import Change, corrupt
from solidcoder.execution.judge.results import values_match

DEFAULT = Rules()
words = st.lists(st.text("ab01.-e", min_size=1), min_size=1)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.integers(), inner),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("expected", "actual", "match"),
    [
        ("1 2\r\n3\r\n", "1\n2 3 ", True),
        ("1 2", "1 2 3", False),
        ("1", "", False),
        ("YES no", "Yes NO", True),
        ("Alice", "alice", False),
        ("5", "5.0", False),
        ("5", "05", False),
        ("5.0", "5", True),
        ("0.5", "0.500001", True),
        ("0.5", "0.500002", False),
        ("1e9", "1000000500", True),
        ("10000000000000000001 0.5", "10000000000000000000 0.5", False),
        ("1.0", "nan", False),
        ("1e999", "2e999", False),
        ("10.0", "1_0.0", False),
    ],
)
def test_tokens(expected, actual, match):
    assert outputs_match(expected, actual, DEFAULT) is match


def test_other_rules():
    assert outputs_match("a b\r\n", "a b", Rules(exact=True))
    assert not outputs_match("a b", "a  b", Rules(exact=True))
    assert outputs_match("1.00", "1.009", Rules(tolerance=0.01))
    assert not outputs_match("1.00", "1.0000001", Rules(tolerance=0))


@given(words, st.sampled_from([" ", "\n", "\r\n", " \t "]))
def test_spacing_never_matters_and_a_missing_token_always_does(tokens, gap):
    assert outputs_match(" ".join(tokens), gap + gap.join(tokens) + gap, DEFAULT)
    assert not outputs_match(" ".join(tokens), gap.join(tokens[:-1]), DEFAULT)


@given(st.integers(), st.integers())
def test_integers_are_exact(a, b):
    assert outputs_match(str(a), str(b), DEFAULT) is (a == b)
    assert not outputs_match(str(a), str(a + 1), DEFAULT)
    assert not values_match([a], [a + 1], DEFAULT)


@given(st.floats(-1e12, 1e12), st.sampled_from([-1, 1]))
def test_decimals_agree_within_the_tolerance_and_no_further(x, sign):
    step = sign * 1e-6 * max(1, abs(x))
    assert outputs_match(repr(x), repr(x + 0.9 * step), DEFAULT)
    assert not outputs_match(repr(x), repr(x + 1.1 * step), DEFAULT)
    stated = Rules(tolerance=1e-6)
    assert values_match({"k": [x]}, {"k": [x + 0.9 * step]}, stated)
    assert not values_match({"k": [x]}, {"k": [x + 1.1 * step]}, stated)


@given(st.floats(1e-200, 1e200))
def test_a_result_may_differ_by_rounding_and_no_more(x):
    assert values_match([x], [x / 3 * 3], DEFAULT)
    assert not values_match([x], [x * (1 + 1e-8)], DEFAULT)


@pytest.mark.parametrize(
    ("expected", "actual", "match"),
    [
        (333.38889043203454, 333.3888904315578, True),
        (-24.0, -23.999999999954525, True),
        (1.7e12, 1.7e12 + 1, False),
        (1.7e12 + 0.5, 1.7e12, False),
        (1.7e9 + 0.1, 1.7e9 + 0.2, False),
        (1e30, 1e30 * (1 + 1e-13), True),
    ],
)
def test_rounding_is_allowed_and_a_whole_unit_is_not(expected, actual, match):
    assert values_match(expected, actual, DEFAULT) is match


def test_a_stated_tolerance_covers_an_answer_that_is_written_as_an_integer():
    assert outputs_match("2", "2.0000001", Rules(tolerance=1e-6))
    assert not outputs_match("5000000 0.5", "5000001 0.5", Rules(tolerance=1e-6))
    assert not outputs_match("2", "2.0000001", Rules(tolerance=1e-6, numbers="decimals"))


@pytest.mark.parametrize(
    ("actual", "where"),
    [
        ("1 2\n" * 30_000 + "1 3\n1 2", "line 30001, token 2 is the first to differ: '3' for '2'"),
        ("1 2\n" * 30_001, "the output ends early, where line 30002 should be '1'"),
        ("1 2\n" * 30_003, "the output goes on too long, with '1' at line 30003"),
    ],
    ids=["wrong", "short", "long"],
)
def test_the_first_difference_in_a_long_output_is_named(actual, where):
    assert first_difference("1 2\n" * 30_002, actual, DEFAULT) == where


def test_the_first_difference_in_a_long_result_is_named():
    expected, actual = ({"k": [0] * 99 + [last]} for last in (1, 2))
    where = results.first_difference(expected, actual, DEFAULT)
    assert where == "result['k'][99] is the first to differ: '2' for '1'"


@given(values, st.sampled_from(Change))
def test_a_value_matches_itself_and_never_its_corruption(value, change):
    assert values_match(value, value, DEFAULT)
    assert not values_match(value, corrupt(value, change), DEFAULT)


@pytest.mark.parametrize(
    ("expected", "actual", "match"),
    [
        ([0, 1], [1, 0], True),
        ([0, 1], [1, 1], False),
        ([[1, 2], [3]], [[3], [2, 1]], True),
        ([[1, 2], [2, 1]], [[2, 1], [1, 2]], True),
        ([[1, 2], [2, 1]], [[1, 2], [1, 2]], False),
    ],
)
def test_any_order(expected, actual, match):
    assert values_match(expected, actual, Rules(any_order=True, any_inner_order=True)) is match


def test_inner_lists_keep_their_order_unless_it_is_freed():
    assert values_match([[-2, 2], [1, 3]], [[1, 3], [-2, 2]], Rules(any_order=True))
    assert not values_match([[-2, 2]], [[2, -2]], Rules(any_order=True))


@pytest.mark.parametrize("rules", [DEFAULT, Rules(any_order=True, any_inner_order=True)])
def test_no_value_makes_a_comparison_raise(rules):
    deep = functools.reduce(lambda inner, _: [inner], range(2000), [])
    for odd in (Decimal("sNaN"), Fraction(10**5000, 3), {10**5000}, 10**5000, deep):
        assert not values_match(1.0, odd, rules)
        assert not values_match([1, [2]], [odd, [odd]], rules)
        assert not values_match({"k": 1}, {"k": odd}, rules)
