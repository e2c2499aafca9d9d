from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from solidcoder.execution.sandbox.guest.fingerprints import fingerprint

ITEMS = st.sampled_from([0, 1, 1.0, True, 0.5, 2**53, 2**53 + 1, 10**400, "1", None, (1,), [1]])
PADDING = [7] * 2000


@given(st.lists(ITEMS, max_size=2), st.lists(ITEMS, max_size=2))
def test_equal_fingerprints_mean_equal_values(a, b):
    assert fingerprint(PADDING + a) != fingerprint(PADDING + b) or a == b


def test_numbers_of_either_type_and_shared_objects_make_no_difference():
    assert fingerprint(PADDING) == fingerprint([7.0] * 2000) is not None
    assert fingerprint([[1]] * 2000) == fingerprint([[1] for _ in PADDING]) is not None
    assert fingerprint([*PADDING, 2**53]) != fingerprint([*PADDING, 2**53 + 1])


def test_short_values_and_other_types_have_none():
    assert fingerprint("x" * 20_000)
    assert fingerprint("x") is None
    assert fingerprint(Counter(range(20_000))) is None
