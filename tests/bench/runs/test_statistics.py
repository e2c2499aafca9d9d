import itertools
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solidcoder.bench.runs.statistics import holm, paired_interval, sign_flip_test, wilson

DIFFERENCES = st.lists(st.integers(-3, 3).map(lambda n: Fraction(n, 3)), min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("passed", "tasks", "interval"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))]
)
def test_wilson_gives_newcombes_published_intervals(passed, tasks, interval):
    assert wilson(passed / tasks, tasks) == pytest.approx(interval, abs=1e-4)


def test_with_one_repeat_the_test_is_mcnemars():
    differences = [Fraction(1)] * 9 + [Fraction(-1)] + [Fraction(0)] * 50
    assert sign_flip_test(differences) == pytest.approx(2 * (1 + 10) / 2**10)


@given(DIFFERENCES)
def test_p_is_the_share_of_sign_flips_that_are_as_extreme(differences):
    flips = itertools.product(*((d, -d) for d in differences))
    extreme = sum(abs(sum(flip)) >= abs(sum(differences)) for flip in flips)
    assert sign_flip_test(differences) == pytest.approx(extreme / 2 ** len(differences))


@given(DIFFERENCES)
def test_swapping_the_sides_mirrors_an_interval_that_is_never_a_point(differences):
    low, high = paired_interval(differences)
    assert paired_interval([-d for d in differences]) == pytest.approx((-high, -low))
    assert -1 <= low < high <= 1


def test_holm_keeps_the_order_of_its_p_values():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
