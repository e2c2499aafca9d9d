import pytest

from solidcoder.agents.revisions import fitted, readings
from solidcoder.core.problem import Function


def test_comments_constants_and_new_imports_find_their_places():
    original = (
        '#!/usr/bin/env python\n"""Mine."""\nMOD = 7\n\ndef help(n):\n    return n\n\n'
        "# About f.\ndef f(n):\n    return help(n) % MOD\n# The end.\n"
    )
    revised = (
        "from __future__ import annotations\nfrom functools import cache\nMOD = 11\n"
        "@cache\ndef help(n):\n    return n\ndef f(n):\n    return help(n) % MOD\n"
    )
    assert fitted(revised, original) == original.replace(
        "MOD = 7", "from __future__ import annotations\nfrom functools import cache\nMOD = 11"
    ).replace("def help", "@cache\ndef help")


def test_a_class_keeps_its_other_members():
    original = (
        "class Solution:\n  K = 1\n  def g(self):\n    return 1\n  def f(self):\n    return 1\n"
    )
    revised = (
        "class Solution:\n    def f(self):\n        return 2\n    def h(self):\n        return 3\n"
    )
    names = {}
    exec(fitted(revised, original), names)
    solution = names["Solution"]()
    assert (solution.K, solution.g(), solution.f(), solution.h()) == (1, 1, 2, 3)


@pytest.mark.parametrize(
    ("original", "revised", "result"),
    [
        (
            "async def get(): return 1\ndef f(): return 1",
            "async def get(): ...\ndef f(): return 2",
            "async def get(): return 1\ndef f(): return 2",
        ),
        (
            '@a\n@b\ndef f():\n\t"""The whole\n\tspec."""\n\treturn 1',
            '@b\n@c\ndef f():\n    """Short."""\n    return 2',
            '@a\n@b\n@c\ndef f():\n    """The whole\n\tspec."""\n    return 2',
        ),
        (
            "A = 1; B = 2\ndef f(): return A",
            "A = 3\ndef f(): return A",
            "A = 1; B = 2\nA = 3\ndef f(): return A",
        ),
    ],
)
def test_nothing_of_the_users_is_lost(original, revised, result):
    assert fitted(revised, original) == result


CART = """\
class Cart:
    def __init__(self):
        self.due = 0
        self.due += 1

    async def pay(self):
        return self.due
"""


@pytest.mark.parametrize("function", [Function("Cart", CART), Function("__init__", CART, "Cart")])
def test_a_method_may_get_shorter_and_the_others_stay(function):
    revised = "class Cart:\n    def __init__(self):\n        self.due = 0\n"
    revised += "    async def pay(self): ...\n"
    assert readings(revised, function, CART, CART)[0] == CART.replace("        self.due += 1\n", "")


def test_a_class_takes_new_bases_and_decorators():
    heading = "@final\nclass Cart(dict):"
    revised = CART.replace("class Cart:", heading)
    assert fitted(revised, CART) == revised
    assert fitted(CART, revised) == revised
