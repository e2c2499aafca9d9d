"""A LeetCode description with no starter code, and a program with its own names."""

import pytest

COUNT = "Example 1:\nInput: weights = [1,5,9], k = 4\nOutput: 2\n"
BODY = "return sum(w > k for w in weights)"
OWN = f"class Solution:\n def heavy(self, weights: List[int], k: int) -> int: {BODY}\n"
CHAIN = "Example 1:\nInput: head = [1,2]\nOutput: [2]\n"


@pytest.fixture
def run(command, tmp_path):
    def run(statement, code):
        (tmp_path / "p.txt").write_text(statement)
        (tmp_path / "a.py").write_text(code)
        return command("test", tmp_path / "p.txt", tmp_path / "a.py")

    return run


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        (COUNT, OWN),
        (COUNT, "def heavy(xs, least, step=1): return sum(x > least for x in xs)"),
        (
            COUNT,
            "class Solution:\n def heavy(self, weights, k): return self.solve(weights, k) - 1\n"
            " def solve(self, weights, k): return 3",
        ),
        (CHAIN, "class Solution:\n def rest(self, head: ListNode) -> 'ListNode': return head.next"),
        (
            "Input: k = 1, xs = [1,2]\nOutput: [2]",
            'class Solution:\n def cut(self, k, xs) -> None:\n  "modify xs in-place"\n  del xs[:k]',
        ),
        ("Input: n = 3\nOutput: 0.33333", "class Solution:\n def share(self, n): return 1 / n"),
    ],
)
def test_the_programs_own_function_is_judged(run, statement, code):
    finished = run(statement, code)
    assert (finished.code, "solve stands for" in finished.err) == (0, True)


@pytest.mark.parametrize("code", [OWN.replace("w > k", "w < k"), OWN + "(!"])
def test_a_wrong_program_still_fails(run, code):
    assert run(COUNT, code).code == 1


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        (COUNT, f"{OWN} def other(self, weights, k): return 0"),
        (COUNT, f"def heavy(k, weights): {BODY}"),
        (CHAIN, "class Solution:\n def rest(self, head): return head.next"),
    ],
)
def test_a_program_that_leaves_doubt_is_not_blamed(run, statement, code):
    finished = run(statement, code)
    assert (finished.code, "Paste the Python starter code" in finished.err) == (2, True)


def test_saved_counterexamples_serve_programs_with_other_names(command, tmp_path):
    harness = "def generate(rng, size): return (rng.choices(range(9), k=size), rng.randint(0, 9))\n"
    harness += "def reference(case): return len([w for w in case[0] if w > case[1]])\n"
    files = {"p.txt": COUNT, "h.py": harness, "a.py": OWN}
    files["b.py"] = OWN.replace("heavy", "count").replace("w > k", "w >= k")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    problem, harness, right, wrong = (tmp_path / name for name in files)
    flags = ["--harness", harness, "--seconds=1", "-o", tmp_path / "out", "--json"]
    found = command("verify", problem, right, wrong, *flags).json["programs"]
    assert [program["status"] for program in found] == ["checked", "failed"]
    assert [command("test", tmp_path / "out", path).code for path in (right, wrong)] == [0, 1]
