"""Code that a reply only left out stays in the user's module."""

import ast

import pytest

from solidcoder.agents.revisions import readings
from solidcoder.core.problem import Function

MODULE = '''RATES = {
    "ash": 1,  # by law
    "elm": 2,
    "oak": 3,
}
ROWS = [("ash", 1), ("elm", 2), ("oak", 3)]
LIMITS = dict(low={"a": 1, "b": 2}, high=9)
LETTER = """Dear customer,
your wood is ready.
Yours, the mill"""


def clean(kind):
    """In lower case."""
    if not kind:
        raise ValueError("no kind")
    LOG.append(kind)
    return kind.lower()


def price(kind, size):
    if size > 99:
        LOG.append(size)
    if kind == "pine":
        return 0
    elif kind == "yew":
        return 7
    else:
        size += 1
    return RATES[clean(kind)] * size
'''
PRICE = MODULE[MODULE.index("def price") :]
MENDED = MODULE.replace("* size", "* abs(size)")


def read(reply, module=MODULE, shown=None):
    return readings(reply, Function("price", ""), module, module if shown is None else shown)


def same(one, other):
    return ast.dump(ast.parse(one)) == ast.dump(ast.parse(other))


@pytest.mark.parametrize(
    "shortened",
    [
        'RATES = {\n    "ash": 1,\n    # ... other entries unchanged ...\n}',
        'RATES = {\n    # el resto sigue igual\n    "oak": 3\n}',
        "RATES = {'elm': 2}",
        'RATES = {"ash": 1, ...: ...}',
        'RATES = {"ash": 1, "...": "..."}',
        "RATES = {...}",
        "RATES = ...",
        "RATES = {}  # as before",
        "RATES = None",
        "RATES: dict",
        'ROWS = [("ash", 1), ...]',
        'LIMITS = dict(low={"a": 1})',
        'LETTER = """Dear customer,\n..."""',
        "def clean(kind):\n    return kind",
        "def clean(kind):\n    return ...",
        "def clean(kind):\n    # checks\n    return kind.lower()",
    ],
)
def test_a_shortened_definition_is_first_left_alone(shortened):
    assert read(f"{shortened}\n\n{PRICE.replace('* size', '* abs(size)')}")[0] == MENDED


@pytest.mark.parametrize(
    ("reply", "old", "new"),
    [
        ('RATES = {\n  "elm": 5,\n  # ...\n}', '"elm": 2,', '"elm": 5,'),
        ('RATES = {"elm": 5}', '"elm": 2,', '"elm": 5,'),
        ('RATES = {\n    # ...\n    "fir": 4\n}', '"oak": 3,', '"oak": 3, "fir": 4'),
        ('ROWS = [..., ("fir", 3)]', '("oak", 3)', '("oak", 3), ("fir", 3)'),
        ('ROWS = [("elm", 5)]', '("elm", 2)', '("elm", 5)'),
        ('LIMITS = dict(low={"b": 5})', '"b": 2', '"b": 5'),
        ("def clean(kind):\n  return kind.casefold()", "lower()", "casefold()"),
    ],
)
def test_a_change_in_a_shortened_definition_is_merged(reply, old, new):
    assert same(read(f"{reply}\n{PRICE}")[0], MODULE.replace(old, new))


@pytest.mark.parametrize(
    "mark",
    ["# ... existing code ...", "...", "# 其余不变", "pass  # same", '"... as before ..."'],
)
def test_the_function_itself_is_completed(mark):
    reply = f"def price(kind, size):\n    {mark}\n    return RATES[clean(kind)] * abs(size)\n"
    assert same(read(reply)[0], MENDED)


@pytest.mark.parametrize(
    ("body", "old", "new"),
    [
        (
            "if size < 0:\n        return 0\n    # ... the rest is unchanged",
            "    if size > 99",
            "    if size < 0:\n        return 0\n    if size > 99",
        ),
        (
            '# ...\n    if kind == "pine":\n        return 1\n    # ... other branches',
            "return 0",
            "return 1",
        ),
    ],
)
def test_marks_go_and_the_users_text_returns(body, old, new):
    assert read(f"def price(kind, size):\n    {body}\n")[0] == MODULE.replace(old, new)


def test_what_is_marked_is_lost_in_no_reading():
    reply = 'RATES = {\n    "ash": 5,\n    # ...\n}\nROWS = ...\nLETTER = "Dear ..."\n' + PRICE
    assert all("the mill" in code for code in read(reply))
    assert all('"oak": 3' in code and '("oak", 3)' in code for code in read(reply))
    assert read("def price(kind, size):\n    with lock:\n        ...\n        go()\n") == []


def test_a_removal_is_the_last_reading():
    reply = 'RATES = {"ash": 1, "elm": 2}\n' + PRICE
    assert ['"oak": 3' in code for code in read(reply)] == [True, False]


def test_a_rewritten_function_is_taken_as_it_is():
    module = (
        "def price(xs):\n    total = 0\n    for x in xs:\n        total += x\n    return total\n"
    )
    reply = "def price(xs):\n    # Add them up.\n    return sum(x[..., 0] for x in xs)\n"
    assert read(reply, module) == [reply]


def test_what_the_model_never_saw_is_not_replaced():
    invented = "def clean(kind):\n" + "    kind = kind.strip()\n" * 9 + "    return kind\n"
    assert read(invented + PRICE, shown="def clean(kind): ...") == [MODULE]


def test_of_two_statements_with_one_name_the_closer_is_replaced():
    module = "A = [1, 2]\nA = tuple(A)\ndef price():\n    return A\n"
    assert read("A = [1, 3]\ndef price():\n    return A\n", module) == [module.replace("2", "3")]


@pytest.mark.parametrize("comment", ["Your existing code here", "la validation d'abord"])
def test_a_comment_above_new_code_may_stand_for_more_than_that_code_replaces(comment):
    guard = "    if size < 0:\n        return 0\n"
    last = "    return RATES[clean(kind)] * size\n"
    kept = read(f"def price(kind, size):\n    # {comment}\n{guard}{last}")[0]
    assert same(kept, MODULE.replace(last, guard + last))


def test_a_docstring_that_is_put_back_stays_first():
    guard, opening = "    if kind == 1:\n        return ''\n", '    """In lower case."""\n'
    reply = f"def clean(kind):\n{guard}    # ... existing code ...\n"
    (kept,) = readings(reply, Function("clean", ""), MODULE, MODULE)
    assert same(kept, MODULE.replace(opening, opening + guard))


def test_a_whole_program_gets_back_what_was_left_out():
    program = 'def f():\n    return 1\n\ndef g():\n    return """a\n \nb"""\n\nprint(f(), g())\n'
    reply = "def f():\n    return 2\n\n# ... g unchanged ...\n\nprint(f(), g())\n"
    (kept,) = readings(reply, None, program, program)
    assert same(kept, program.replace("1", "2"))
    assert readings(mended := program.replace("1", "2"), None, program, program) == [mended]
    assert readings(fresh := "# at once\nprint(2)\n", None, program, program) == [fresh]
