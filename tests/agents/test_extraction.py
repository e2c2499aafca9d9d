import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import block

from solidcoder.agents.extraction import choose_block, program_in
from solidcoder.agents.replies import verdict, without_thinking
from solidcoder.core.problem import Function

RIGHT = "n = int(input())\nprint(2 * n)\n"
DRAFT = "text = input()\n# repeat the text, which is a longer program\nprint(text + text)\n"
TWICE = Function("twice", 'def twice(n):\n    """Double n."""\n')
DEFINITION = "def twice(n):\n    return 2 * n\n"


def taken(reply, function=None):
    return program_in(without_thinking(reply), function)


@pytest.mark.parametrize(
    "reply",
    [
        f"```python\n{RIGHT}```",
        f"```py\n{RIGHT}```",
        f"```\n{RIGHT}```",
        f"~~~python\n{RIGHT}~~~",
        f"``` PYTHON3 \n{RIGHT}```".replace("\n", "\r\n"),
        f'```python title="a.py"\n{RIGHT}```',
        f"Here it is: ```python\n{RIGHT}```",
        f"```python\n{RIGHT.strip()}```\nDone.",
        f"Never closed.\n```python\n{RIGHT}",
        RIGHT,
        f"{RIGHT}```",
        f"Try this.\n\n{RIGHT}\nIt doubles the number.",
        f"<answer>\n```python\n{RIGHT}```\n</answer>",
        "1. Code:\n\n      ```python\n      n = int(input())\n      print(2 * n)\n      ```",
        "> ```python\n> n = int(input())\n> print(2 * n)\n> ```",
        f"<think>\n{block(DRAFT)}\n</think>\n{block(RIGHT)}",
        f"<think>\n{block(DRAFT)}\n</think>\n{RIGHT}",
        f"{block(DRAFT)}\n</think>\n\n{RIGHT}",
        f"{block(DRAFT)}\nNo, this:\n{block(RIGHT)}",
        f"{block(RIGHT)}\nFor example:\n{block('print(2 * 4)')}",
        f"{block(RIGHT)}\n```\n8\n```\n```bash\necho 4 | python a.py # input, print\n```",
        f"{block(RIGHT)}\nOr:\n```python\nn = int(input())\nprint(n +",
    ],
)
def test_the_stdin_program_is_found(reply):
    assert taken(reply) == RIGHT


@pytest.mark.parametrize(
    "reply",
    ["", "I cannot.", "Yes", "# A heading", "```python\n```", f"<think>{block(RIGHT)} and so"],
)
def test_a_reply_may_hold_no_program(reply):
    assert taken(reply) is None


@pytest.mark.parametrize(
    "reply",
    [
        f"{block(DEFINITION)}\n{block('print(twice(2))')}",
        f"{block(DEFINITION)}\nIt completes:\n{block(TWICE.stub)}",
        block(f"{DEFINITION}\n# Tests\nn = 3\nassert twice(n) == 7\nprint('ok')"),
        block(f"{DEFINITION}\nif __name__ == '__main__':\n    print(twice(int(input())))"),
        block("    return 2 * n"),
    ],
)
def test_the_function_is_found_without_its_demonstration(reply):
    assert taken(reply, TWICE) == DEFINITION


@pytest.mark.parametrize(
    "code",
    [
        "def twice(n):\n    return FACTOR * n\n\nFACTOR = 2\n",
        "import functools\ndef twice(n):\n    return 2 * n\ntwice = functools.cache(twice)\n",
        "twice = lambda n: 2 * n\n",
        'def twice(n):\n    return len("</think>" + "```") * n\n',
    ],
)
def test_what_the_function_needs_is_kept(code):
    assert taken(block(code), TWICE) == code


def test_a_program_that_does_not_compile_is_kept_for_debugging():
    assert taken(block("def twice(n:\n    return n"), TWICE) == "def twice(n:\n    return n\n"


def test_a_helper_in_another_block_is_brought_along():
    reply = f"{block(DEFINITION)}\nThen:\n{block('print(twice(int(input())))')}"
    assert taken(reply) == f"{DEFINITION}\n\nprint(twice(int(input())))\n"


def test_the_program_gets_what_it_needs_from_the_stub_and_no_more():
    stub = "import os\nimport math\n\ndef half(n):\n    return math.ceil(n / 2)\n\ndef f(n): ...\n"
    code = "from __future__ import annotations\ndef f(n):\n    return half(n)\n"
    assert taken(block(code), Function("f", stub)) == (
        "from __future__ import annotations\nimport math\n\n\n"
        "def half(n):\n    return math.ceil(n / 2)\n\n\ndef f(n):\n    return half(n)\n"
    )


def test_a_method_gets_its_class():
    function = Function("f", "class Solution:\n    def f(self, n): ...\n", "Solution")
    expected = "class Solution:\n    def f(self, n):\n        return n\n"
    assert taken(block("def f(self, n):\n    return n"), function) == expected


def test_another_language_is_chosen_by_its_label():
    code = "int main() { return 0; }\n"
    assert choose_block(f"```cpp\n{code}```\n{block(RIGHT)}", None, "cpp") == code


@given(st.lists(st.sampled_from(["```", "python", "\n", "  ", "\0", "<think>", DEFINITION, RIGHT])))
def test_whatever_is_taken_is_never_blank(parts):
    for function in (None, TWICE):
        code = taken("".join(parts), function)
        assert code is None or code.strip()


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("VERDICT: FAIR", "fair"),
        ("It looks fair, but...\n**Verdict:** `unfair`.", "unfair"),
        ("VERDICT: UNFAIR\nOn reflection, the verdict is fair", "fair"),
        ("Unfair.", "unfair"),
        ("That is not fair to say.", None),
    ],
)
def test_verdicts(reply, expected):
    assert verdict(reply, "fair", "unfair") == expected


@pytest.mark.parametrize(
    "demonstration",
    [
        "def test():\n    assert twice(1) == 3\ntest()",
        "def main():\n    print(twice(int(input())))\nmain()",
        "def check(n):\n    assert twice(n) == 3\ndef main():\n    check(1)\nmain()",
        "assert twice(1) == 3\ndef test():\n    assert twice(2) == 3\ntest()",
        "n = int(input())\nresult = twice(n)\nassert result == 3",
        "CASES = [1]\ndef test():\n    assert twice(CASES[0]) == 3\ntest()",
    ],
)
def test_an_indirect_demonstration_is_dropped(demonstration):
    assert taken(block(DEFINITION + demonstration), TWICE) == DEFINITION


@pytest.mark.parametrize(
    "setup",
    [
        "T = [0] * 9\nfor i in range(9):\n    T[i] = 2 * i\n",
        "T = []\ndef fill():\n    T.extend(range(0, 18, 2))\nfill()\n",
        "T = {}\ndef fill():\n    twice.calls = 0\nfill()\n",
        "import sys\nsys.setrecursionlimit(9999)\nT = {}\ntwice.calls = 0\n",
    ],
)
def test_set_up_outlives_the_demonstration(setup):
    code = f"def twice(n):\n    return T[n]\n{setup}"
    assert taken(block(f"{code}for i in range(3):\n    print(twice(i))"), TWICE) == code


MAIN = "def main():\n    print(2 * int(input()))\n"
WHOLE = f"{MAIN}main()\n"
ONE_LINE = "print(int(input()) * 2)\n"


@pytest.mark.parametrize(
    ("words", "aside"),
    [
        ("The key change:", ONE_LINE),
        ("I changed this line:", ONE_LINE),
        ("To test:", "import io, sys\nsys.stdin = io.StringIO('4')\nmain()\nprint('ok')"),
        ("Try:", "with patch('builtins.input', lambda: '4'):\n    print(main())"),
    ],
)
def test_an_aside_does_not_replace_the_program(words, aside):
    assert taken(f"{block(WHOLE)}\n{words}\n{block(aside)}") == WHOLE


def test_a_block_that_needs_what_the_program_read_is_a_fragment():
    assert taken(f"{block(RIGHT)}\nNote:\n{block('print(n * int(input()))')}") == RIGHT


@pytest.mark.parametrize(
    "words", ["No, this:", "One change is needed. Corrected:", "With that change, the program is:"]
)
def test_a_shorter_correction_wins(words):
    assert taken(f"{block(DRAFT)}\n{words}\n{block(ONE_LINE)}") == ONE_LINE


@pytest.mark.parametrize(
    "parts",
    [
        ["MOD = 7\ndef h(x):\n    return x % MOD", "print(h(int(input())))"],
        ["def h(x):\n    return x % MOD", "MOD = 7", "print(h(int(input())))"],
        ["T = []\nfor i in range(11):\n    T.append(i % 7)", "print(T[int(input())])"],
        ["def main():\n    print(int(input()) % 7)", "if __name__ == '__main__':\n    main()"],
        ["def main():\n    print(input())\nmain()", "def main():\n    print(int(input()) % 7)"],
    ],
)
def test_a_program_in_several_blocks_runs(parts, capsys):
    code = taken("\nThen:\n".join(map(block, parts)))
    exec(code, {"__name__": "__main__", "input": lambda: "10"})
    assert capsys.readouterr().out == "3\n"


def test_an_unwritten_function_is_no_helper():
    code = "def f(n):\n    return g(n)\n"
    assert taken(block(code), Function("f", "def g(n): ...\ndef f(n): ...\n")) == code


CART = (
    "class Cart:\n    def __init__(self):\n        ...\n\n    async def pay(self):\n        ...\n"
)
METHODS = "def __init__(self):\n    self.due = RATE\n\nasync def pay(self):\n    return self.due\n"
WRITTEN = "RATE = 2\nclass Cart:\n" + textwrap.indent(METHODS, "    ")


@pytest.mark.parametrize(
    "function",
    [Function("Cart", CART), Function("__init__", CART, "Cart"), Function("pay", CART, "Cart")],
)
@pytest.mark.parametrize(
    "reply",
    [
        block(f"{WRITTEN}\ncart = Cart()\nprint(asyncio.run(cart.pay()))"),
        f"{block(WRITTEN)}\nIt completes:\n{block(CART)}",
        block(f"RATE = 2\n{METHODS}"),
    ],
)
def test_a_class_or_its_methods(function, reply):
    assert taken(reply, function) == WRITTEN


def test_an_async_function_with_no_fence():
    assert taken(f"Here it is.\n\nasync {DEFINITION}\nThat is all.", TWICE) == f"async {DEFINITION}"
