import pytest

from solidcoder.agents.revisions import fitted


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
