import ast

import pytest

from solidcoder.core.errors import InputError
from solidcoder.readers import parse_problem

TEXT = """\
Return the places of the lamps that are lit. You may return the answer in any order.

Example 1:

Input: lamps = [true,false,null], name = "a, b = c"
Output: [0,-1]
Explanation: For name = "a" the result is 4.

Constraints:

1 <= lamps.length <= 10
"""
STARTER = "class Solution:\n    def lit(self, lamps: List[bool], name: str) -> List[int]:\n        "
CALL = "([True, False, None], 'a, b = c')"


def pairs(problem):
    return [(example.input, example.output) for example in problem.examples]


def problem_with(signature, given, expected, body=""):
    return parse_problem(
        f"Example 1:\nInput: {given}\nOutput: {expected}\n\n"
        f"class Solution:\n    def {signature}:\n{body}"
    )


@pytest.mark.parametrize(
    "text",
    [
        TEXT + STARTER,
        STARTER + "\n" + TEXT,
        f"{TEXT}```python\n{STARTER}\n```",
        f"{TEXT}```\n{STARTER}",
        TEXT + STARTER.replace("    def", "def"),
        (TEXT + STARTER).replace(" ", "\u00a0").replace("\n", "\r\n"),
        TEXT.replace('"a, b = c"', "\u201ca, b = c\u201d").replace("-1", "\u22121") + STARTER,
        TEXT.replace("Input:", "**Input:**").replace("Output:", "**Output:**") + STARTER,
        TEXT.replace("Input:", "```\nInput:").replace("is 4.", "is 4.\n```") + STARTER,
        TEXT.replace("Input: ", "Input\n").replace(", name = ", "\nname =\n") + STARTER,
    ],
)
def test_paste_with_starter_code(text):
    problem = parse_problem(text)
    assert (problem.function.name, problem.function.owner) == ("lit", "Solution")
    assert ast.parse(problem.function.stub).body[0].name == "Solution"
    assert pairs(problem) == [("lit" + CALL, "[0, -1]")]
    assert problem.rules.any_order
    assert problem.notes == ()


def test_paste_without_starter_code():
    problem = parse_problem(TEXT)
    assert "def solve(self, lamps, name):" in problem.function.stub
    assert pairs(problem) == [("solve" + CALL, "[0, -1]")]
    assert "no starter code" in problem.notes[0]


def test_old_docstring_types_become_annotations():
    problem = parse_problem('''\
Input: head = [1,2], k = 1
Output: [2]

# class ListNode(object):
#     def __init__(self, x):
#         self.val = x
class Solution(object):
    def drop(self, head, k):
        """
        :type head: Optional[ListNode]
        :type k: int
        :rtype: ListNode
        """
''')
    assert "def drop(self, head: Optional[ListNode], k: int) -> ListNode:" in problem.function.stub
    assert pairs(problem) == [("drop([1, 2], 1)", "[2]")]


def test_in_place_method_is_judged_by_the_argument_that_it_names():
    body = '        """Do not return anything, modify b in-place instead."""'
    problem = problem_with("pour(self, a, b) -> None", "a = [1], b = [2]", "[2,1]", body)
    assert pairs(problem) == [("b = [2]\npour([1], b)\nb", "[2, 1]")]


def test_floats_get_the_sites_tolerance():
    assert problem_with("third(self, n: int) -> float", "n = 2", "0.66667").rules.tolerance == 1e-5


@pytest.mark.parametrize(
    ("signature", "given", "expected", "reason"),
    [
        ("f(self, head: ListNode) -> bool", "head = [1], pos = 0", "true", "do not match"),
        ("f(self, nums) -> int", "nums = [1,1]", "1, nums = [1,_]", "not a Python literal"),
        ("f(self, root: 'TreeNode', p: 'TreeNode')", "root = [1], p = 1", "1", "TreeNode"),
        ("f(self, s: str) -> int", "s = 12", "2", "str"),
    ],
)
def test_odd_examples_are_left_out(signature, given, expected, reason):
    problem = problem_with(signature, given, expected)
    assert problem.examples == ()
    assert reason in problem.notes[0]


def test_other_node_types_are_refused():
    with pytest.raises(InputError, match="type Node"):
        problem_with("f(self, root: 'Node') -> int", "root = [1,null,2]", "2")


@pytest.mark.parametrize(
    ("task", "free"),
    [
        ("Return the k closest points.", False),
        ("Return all the possible permutations.", False),
        ("Given some words, group the anagrams together.", True),
        ("Return all the triplets that add up to 0.", True),
        ("Return all possible subsets.", True),
        ("Return a list of all unique combinations.", True),
    ],
)
def test_inner_order_is_free_only_for_sets(task, free):
    rules = parse_problem(f"{task} You may return the answer in any order.\n{STARTER}").rules
    assert (rules.any_order, rules.any_inner_order) == (True, free)


@pytest.mark.parametrize(
    ("words", "several"),
    [
        ('"aba" is also a valid answer.', True),
        ("[1,0] would also be accepted.", True),
        ("Another possible answer is [1,0].", True),
        ('"(())" is also a valid string.', False),
    ],
)
def test_an_explanation_may_allow_another_answer(words, several):
    problem = parse_problem(TEXT.replace("is 4.", f"is 4. {words}") + STARTER)
    assert any("--checker" in note for note in problem.notes) == several
