"""An object crosses between processes as an expression that builds its equal."""

import collections
import datetime
import enum
import operator
import pathlib
import re
import uuid

import pytest

from solidcoder.execution.sandbox.guest.objects import Objects

Point = collections.namedtuple("Point", "x y")
Colour = enum.Flag("Colour", "RED BLUE")
MISSING = object()


class Plain:
    __slots__ = ("__dict__", "hidden")

    def __init__(self, hidden):
        self.hidden, self.when = hidden, datetime.date(2020, 1, 2)


def test_an_object_with_no_repr_is_rebuilt_from_its_attributes():
    objects = Objects(globals())
    text = objects.expression(Plain([Point(1, 2)]))
    assert text == "rebuilt(Plain, hidden=[Point(x=1, y=2)], when=datetime.date(2020, 1, 2))"
    assert objects.build(text).hidden == [(1, 2)]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Colour.RED, "Colour.RED"),
        (MISSING, "MISSING"),
        (str.lower, "str.lower"),
        (operator.add, "operator.add"),
        (bytearray(b"a"), "bytearray(b'a')"),
        (collections.Counter("aa"), "collections.Counter({'a': 2})"),
        (uuid.UUID(int=0), "uuid.UUID('00000000-0000-0000-0000-000000000000')"),
        (re.compile("a+"), "re.compile('a+')"),
        (Colour.RED | Colour.BLUE, None),
        (pathlib.PurePosixPath("a/b"), None),
        (collections.defaultdict(list, a=[1]), None),
        (datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC), None),
    ],
)
def test_what_is_built_equals_what_was_sent(value, text):
    objects = Objects(globals())
    expression = objects.expression(value)
    built = objects.build(expression)
    assert (built, type(built), expression) == (value, type(value), text or expression)


def test_a_lambda_keeps_its_variables_and_is_told_from_its_neighbours():
    objects, step = Objects(globals()), 3
    pair = [lambda x: x + step, lambda x: [x * n for n in range(step)] if x else re.escape(".")]
    text = objects.expression(pair)
    add, spread = objects.build(text)
    assert (add(1), spread(2), spread(0)) == (4, [0, 2, 4], "\\.")
    assert objects.expression([add, spread]) == text
