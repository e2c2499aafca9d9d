"""What code does to objects is written down as lines that build the same again."""

import ast
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solidcoder.project import scripts
from solidcoder.project.guest.expressions import Names
from solidcoder.project.guest.looks import plain_text, state
from solidcoder.project.guest.narrating import Narrator
from solidcoder.project.guest.rewriting import HOOK, rewritten


class Box:
    def __init__(self, *items, **marks):
        self.items, self.marks = [*items], marks

    def __setitem__(self, key, value):
        self.marks[key] = value

    def __getitem__(self, key):
        return Box(*self.items[key])

    def __add__(self, other):
        return Box(*self.items, other)

    def split(self):
        return Box(self.items[0]), Box(self.items[1])

    def refuse(self):
        self.items.clear()
        raise KeyError


@pytest.mark.parametrize(
    ("code", "script"),
    [
        ("it = Box(*[n * n for n in range(3)], **{'a': 1})", "Box(0, 1, 4, a=1)"),
        ("it = Box()\nfor k in 'ab': it[k] = 0", "box = Box()\nbox['a'] = 0\nbox['b'] = 0\nbox"),
        ("it = Box(1)\nit += 2\nBox(9)", "Box(1) + 2"),
        ("it = Box(1, 2)[1:]", "Box(1, 2)[1:]"),
        ("_, it = Box(1, 2).split()", "Box(1, 2).split()[1]"),
        ("it = Box()\nit.items.append(3)", "box = Box()\nbox.items.append(3)\nbox"),
        (
            "def make(k): return lambda x, y=k: x + k\nit = Box(make(2))",
            "Box(lambda x, y=2: x + 2)",
        ),
        ("import datetime as d\nit = d.date(2020, 1, 2)", "datetime.date(2020, 1, 2)"),
        (
            "it = Box(1)\ntry: it.refuse()\nexcept KeyError: pass",
            "box = Box(1)\nwith contextlib.suppress(KeyError):\n    box.refuse()\nbox",
        ),
    ],
)
def test_the_script_builds_what_the_code_built(code, script):
    names = {"Box": Box}
    narrator = names[HOOK] = Narrator(
        lambda: Names({k: v for k, v in names.items() if k in ("Box", "d")})
    )
    with narrator.listening():
        exec(compile(rewritten(ast.parse(textwrap.dedent(code))), "code", "exec"), names)
    last = narrator.written(names["it"])
    told = narrator.script(narrator.touching(narrator.needed(last)), last)
    needed = scripts.statements(scripts.tidied(told))
    assert "\n".join(needed) == script
    again = Names(names).for_code(script)
    exec("\n".join([*needed[:-1], f"it = {needed[-1]}"]), again)
    assert state(again["it"]) == state(names["it"])


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()


@given(st.recursive(SCALARS, lambda v: st.lists(v) | st.tuples(v) | st.dictionaries(st.text(), v)))
def test_a_plain_value_is_its_literal(value):
    assert repr(eval(plain_text(value))) == repr(value)
