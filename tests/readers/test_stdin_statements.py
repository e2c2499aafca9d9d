import pytest

from solidcoder.core.problem import Example, Rules
from solidcoder.readers import parse_problem

TASK = "Add up the weights of the crates.\n\n"
SPECIFICATION = (
    "Input\nThe first line contains n, the second n integers.\n\nOutput\nPrint the total.\n\n"
)
BOTH = [("2\n1 -2\n", "-1\n"), ("1\n7\n", "7\n")]

LAYOUTS = {
    "codeforces": "Examples\ninput\nCopy\n2\n1 -2\noutput\nCopy\n-1\n"
    "input\nCopy\n1\n7\noutput\nCopy\n7\nNote\nOne crate weighs 7.\n",
    "codeforces, glued": "Examples\nInputCopy\n2\n1 -2\nOutputCopy\n-1\n"
    "InputCopy\n1\n7\nOutputCopy\n7\n\nThis page was served in a moment.\n",
    "atcoder": "Time Limit: 2 sec / Memory Limit: 1024 MiB\n"
    "Sample Input 1 Copy\nCopy\n2\n1 -2\nSample Output 1 Copy\nCopy\n-1\n1-2=-1.\n\n"
    "Sample Input 2Copy\n1\n7\nSample Output 2Copy\n7\nThere is one crate.\n",
    "japanese": "入力例 1\n2\n1 -2\n出力例 1\n-1\n合計は -1 です。\n入力例 2\n1\n7\n出力例 2\n7\n",
    "apps": "-----Examples-----\nInput\n2\n1 -2\n\nOutput\n-1\n\nInput\n1\n7\n\nOutput\n7\n\n\n"
    "-----Note-----\n\n7\n",
    "markdown": "## Example 1\n\n**Input:**\n```text\n2\n1 -2\n```\n**Output:**\n```\n-1\n```\n"
    "So it is.\n### Sample Input 2\n~~~\n1\n7\n~~~\n### Sample Output 2\n~~~\n7\n~~~\n",
    "one fence": "## Examples\n```\nInput:\n2\n1 -2\nOutput:\n-1\n```\n"
    "```\nInput:\n1\n7\nOutput:\n7\n```\n12\n",
    "indented": "Examples\n--------\nInput\n-----\n\n    2\n    1 -2\n\nOutput:\n\n    -1\n\n"
    "Input:\n\n    1\n    7\n\nOutput:\n\n    7\n\nGood luck\n",
    "table": "| Input | Output |\n|---|---|\n| 2<br>1 -2 | -1 |\n| `1`<br>`7` | `7` |\n",
    "kattis": "Sample Input 1\tSample Output 1\n2\n1 -2\n\n\t\n\n-1\n\n"
    "Sample Input 2\tSample Output 2\n1\t7\n7\t\n",
    "double spaced": "Sample Input 1:\n2\n\n1 -2\n\nSample Output 1:\n\n-1\n\n"
    "Sample Input 2:\n1\n\n7\n\nSample Output 2:\n\n7\n",
}
SAVED_AS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "browser": lambda text: text.replace(" ", "\u00a0").replace("-2", "\u22122"),
    "titled": lambda text: "\n\nCrates\n\n" + text + "\n\n",
    "trailing spaces": lambda text: text.replace("t\n", "t  \n"),
}


def pairs(text):
    problem = parse_problem(text)
    assert problem.function is None
    return [(example.input, example.output) for example in problem.examples]


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_examples(layout, saved_as):
    text = SAVED_AS[saved_as](TASK + SPECIFICATION + LAYOUTS[layout])
    assert pairs(text) == BOTH
    assert parse_problem(text).notes == ()


@pytest.mark.parametrize(
    "text",
    [
        "Input: 1 2\nOutput: 3",
        "Input: 1 2 / Output: 3",
        "Example: Input: `1 2`, Output: `3`",
        "- **Input:** `1 2`\n- **Output:** `3`\n\nThat is all.",
        "INPUT: 1 2\nEXPECTED OUTPUT: 3\nExplanation: 1 and 2",
        "Test case 1:\nInput\n1 2\nOutput\n3",
        "Sample Input 1\tSample Output 1\n1 2\n3",
    ],
)
def test_short_forms(text):
    assert parse_problem(TASK + text).examples == (Example("sample-1", "1 2\n", "3\n"),)


@pytest.mark.parametrize(
    "text",
    [
        SPECIFICATION,
        "Input: two integers\nOutput: their sum",
        "## Input\n```\nN\nA_1 ... A_N\n```\n## Output\nPrint it.",
        "## Example\nSee below.\n## Input\nOne line.\n## Output\nPrint the total.",
        "Read from standard input. Recall that gcd(4, 6) = 2.",
    ],
)
def test_a_specification_is_not_an_example(text):
    assert pairs(TASK + text) == []


@pytest.mark.parametrize(
    "output",
    [
        "# . #\n. # .\n",
        "  *\n ***\n",
        "1 2\n\n3 4\n",
        "---\n-x-\n",
        "2\ntest\nnote\n",
        "Test case 1: 4\nTest case 2: 5\n",
        "3\nThe winner is Ada.\n",
    ],
)
def test_output_that_looks_like_something_else(output):
    assert pairs(f"Example\nInput\n1\nOutput\n{output}Note\nNone.") == [("1\n", output)]


def test_empty_fence_is_an_empty_output():
    assert pairs("Sample Input\n```\n0\n```\nSample Output\n```\n```\n") == [("0\n", "")]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Sample Input 1\tSample Output 1\n2\n1 2\n3\n", "where its input ends"),
        ("Sample Input 1\n1\nSample Output 1\n3\nThe winner is Ada.\n", "where its output ends"),
        ("Input: 1 2\nOutput: 3\nGood luck", "where its output ends"),
        ("Input: 1 2\nOutput: 3 (one plus two)", "remarks"),
        ("Sample Input 1\n1 2\n", "no output"),
        ("Example\nInput\n2\nSong\nNote\nOutput\n1\n", "no output"),
        ("Input: 1\nOutput: 2\nInput: 1\nOutput: 3", "different outputs"),
    ],
)
def test_doubtful_examples_are_left_out_with_the_reason(text, reason):
    problem = parse_problem(TASK + text)
    assert problem.examples == ()
    assert reason in problem.notes[0]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("time limit per test2 seconds\nmemory limit per test256 megabytes", Rules(2, 256)),
        ("time limit per test\n0.5 seconds", Rules(0.5)),
        ("**Time limit:** 1,500 ms, **Memory limit:** 1 GB", Rules(1.5, 1024)),
        ("実行時間制限: 3 sec / メモリ制限: 1024 MiB", Rules(3, 1024)),
        ("An absolute or relative error of $10^{-9}$ is allowed.", Rules(tolerance=1e-9)),
        ("The relative error must not pass 10\u2009-\u20094.", Rules(tolerance=1e-4)),
        ("Answers within 10⁻³ count.", Rules(tolerance=1e-3)),
        ("Keep the absolute error under 0.01.", Rules(tolerance=0.01)),
        ("Each weight is at least 1e-3, and 10 - 4 is six.", Rules()),
        ("Time limit: 0 seconds", Rules()),
    ],
)
def test_stated_rules(text, rules):
    assert parse_problem(TASK + text).rules == rules


@pytest.mark.parametrize(
    ("text", "several"),
    [
        ("If several orders work, print any of them.", True),
        ("With multiple optimal answers you may give any.", True),
        ("Print the crates in any order.", True),
        ("Print YES in any case.", False),
        ("Crates may be lifted in any order.", False),
        ("Any solution that satisfies the constraints will be accepted.", True),
        ("If there are many such strings, any will do.", True),
        ("In case of ties, output an arbitrary one.", True),
        ("Any answer within 0.001 will be accepted.", False),
        ("If you cannot find any such sum, print -1.", False),
        ("Do not print any blank lines.", False),
        ("If there are multiple answers within the limit, output any of them.", True),
    ],
)
def test_several_answers_point_to_the_checker(text, several):
    assert any("--checker" in note for note in parse_problem(TASK + text).notes) == several


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("An error of up to 0.002 is allowed.", (0.002, 0.002)),
        ("The answer should differ from the jury's by no more than 10^-3.", (1e-3, 1e-3)),
        ("The result must be accurate to within 0.1%.", (1e-3, 0)),
        ("An error of at most 1e-4 is fine.", (1e-4, 1e-4)),
        ("Your value must be within 1e-4 of ours.", (1e-4, 1e-4)),
        ("Precision: 4 decimal places.", (1e-4, 1e-4)),
        ("Print the mean of those that differ from the target by at most 0.5.", (0, 0)),
        ("Print the number of results within 0.2 seconds of the record.", (0, 0)),
        ("For values up to 0.5 kg the price is 4.", (0, 0)),
        ("Values within 0.01 of zero are noise.", (0, 0)),
        ("Each reading has an error of at most 0.5. Print their number.", (0, 0)),
        ("Coordinates are given with a precision of 2 decimal places.", (0, 0)),
    ],
)
def test_only_an_error_of_the_answer_is_a_tolerance(text, allowed):
    assert parse_problem(TASK + text).rules.tolerances(0, 0) == allowed


@pytest.mark.parametrize("text", ["This is an interactive problem.", "## Interaction\nAsk."])
def test_an_interactive_problem_is_told_by_its_words(text):
    assert parse_problem(TASK + text).rules.interactive


def test_code_in_a_stdin_statement_is_not_a_stub():
    code = "```python\ndef weigh(x):\n    return x\n```\n```\ndef main():\n    pass\n```\n"
    assert pairs(TASK + code + LAYOUTS["apps"]) == BOTH


def atcoder(*outputs):
    samples = (f"Sample Input {n}\n{n}\nSample Output {n}\n{o}" for n, o in enumerate(outputs, 1))
    return "Time Limit: 2 sec / Memory Limit: 1024 MiB\n" + "".join(samples)


@pytest.mark.parametrize("gap", ["", "\n"])
def test_an_explanation_that_opens_as_the_answer_does_is_doubtful(gap):
    text = atcoder("Aoki\n", f"Takahashi\n{gap}Takahashi wins.\n")
    assert pairs(text) == [("1\n", "Aoki\n")]
    assert "where its output ends" in parse_problem(text).notes[0]


@pytest.mark.parametrize(
    "outputs",
    [
        ("Aoki wins.\n", "Takahashi wins.\nTakahashi wins.\n"),
        ("Aoki\nAoki wins by 2 points.\n", "Ada\nAda wins by 31 points.\n"),
        ("Case 1: 4\n", "Case 1: 4\nCase 2: there is no way.\n"),
    ],
)
def test_sentences_may_be_output(outputs):
    assert pairs(atcoder(*outputs)) == [("1\n", outputs[0]), ("2\n", outputs[1])]
