import contextlib
import json
import math
import re
import sys
from collections import OrderedDict, deque, namedtuple
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solidcoder.execution.sandbox.guest import nodes
from solidcoder.execution.sandbox.guest.values import decode, encode

scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.integers(-(2**300), 2**300),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(),
    st.complex_numbers(allow_nan=False),
    st.fractions(),
    st.decimals(allow_nan=False),
)
keys = scalars | st.tuples(scalars, scalars) | st.frozensets(st.integers())
values = st.recursive(
    scalars | st.sets(keys) | st.builds(range, st.integers(), st.integers()),
    lambda inner: st.one_of(
        st.lists(inner),
        st.lists(inner).map(tuple),
        st.lists(inner).map(deque),
        st.dictionaries(keys, inner),
    ),
    max_leaves=10,
)
tags = [
    "int",
    "tuple",
    "set",
    "dict",
    "complex",
    "bytes",
    "fraction",
    "decimal",
    "range",
    "iterator",
    "opaque",
    "other",
]
any_json = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(tags), inner, max_size=2),
    max_leaves=6,
)


def crossed(value):
    return decode(json.loads(json.dumps(encode(value))))


@given(values)
def test_plain_data_crosses_unchanged(value):
    result = crossed(value)
    assert (result, type(result)) == (value, type(value))


@given(any_json)
def test_forged_data_is_refused_or_becomes_plain_data(data):
    with contextlib.suppress(ValueError):
        kind = type(decode(data))
        assert kind.__module__ in sys.stdlib_module_names or kind.__name__ in ("Opaque", "Yielded")


def test_awkward_values():
    assert math.isnan(crossed(math.nan))
    assert crossed(Decimal("sNaN")) != 1
    assert crossed([10**9000]) == [10**9000]
    assert crossed("\ud800") == "\ud800"
    assert crossed(namedtuple("Point", "x")(1)) == (1,)
    assert type(crossed(OrderedDict(a=1))) is dict
    assert list(crossed(n for n in range(3))) == [0, 1, 2]


def test_another_object_keeps_its_truth_and_equals_nothing():
    match = re.match("a", "a")
    assert crossed(match)
    assert crossed(match) != crossed(match)


def test_keys_made_to_collide_are_refused():
    with pytest.raises(ValueError, match="one hash"):
        decode({"set": [n * sys.hash_info.modulus for n in range(2000)]})


@pytest.mark.parametrize(
    ("shape", "plain"),
    [("ListNode[]", [[], [1, 2]]), ("TreeNode", [5, 4, 8, 11, None, 13, 4, 7, 2, None, None, 0])],
)
def test_nodes_round_trip(shape, plain):
    assert nodes.flatten(shape, nodes.build(shape, plain)) == plain
