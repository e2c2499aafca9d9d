"""The reward functions, called as verl and TRL call them."""

import json
import pickle
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import benchmark_rows as rows
import numpy
import psutil
import pytest
from scripted import block

import solidcoder
from solidcoder.bench import rewarding
from solidcoder.rewards import CodeReward, code_reward, compute_score, compute_scores

PRINTS = [block(f"a, b = map(int, input().split())\nprint({e})") for e in ("a + b", "a + 2")]
RETURNS = [block(f"def add(a, b):\n    return {e}\nprint(add())") for e in ("a + b", "a + 2")]
PAIRS = {"inputs": ["1 2\n", "3 4\n"], "outputs": ["3\n", "7\n"]}
CALLS = {"fn_name": "add", "inputs": [[1, 2], [3, 4]], "outputs": [3, 7]}
ASSERTS = ["assert add(1, 2) == 3", "assert math.isclose(add(3, 4), 7)"]
CASES = [{"input": "1 2", "output": "3"}, {"input": "3 4", "output": "7"}]


@pytest.fixture(autouse=True, scope="module")
def _no_workers_left():
    yield
    while rewarding._pools:
        rewarding._pools.popitem()[1].close()


def as_parquet_gives(fields):
    padded = dict.fromkeys(["inputs", "outputs", "fn_name", "assert_case"])
    return padded | {k: v if isinstance(v, str) else numpy.array(v) for k, v in fields.items()}


@pytest.mark.parametrize(
    ("replies", "truth"),
    [
        (PRINTS, PAIRS),
        (PRINTS, json.dumps(json.dumps(PAIRS))),
        (PRINTS, as_parquet_gives(PAIRS)),
        (PRINTS, {"inputs": [["1 2"], ["3 4"]], "outputs": [["3"], ["7"]], "fn_name": ""}),
        (PRINTS, json.dumps(CASES)),
        (RETURNS, as_parquet_gives(CALLS)),
        (RETURNS, CALLS | {"outputs": [[3], [7]]}),
        (RETURNS, CALLS | {"inputs": ["1\n2", "3\n4"], "outputs": ["3", "7"]}),
        (RETURNS, as_parquet_gives({"assert_case": ASSERTS})),
        (RETURNS, {"assert_case": ASSERTS, "inputs": ["", ""], "outputs": [None, None]}),
        (RETURNS, "\n".join(ASSERTS)),
    ],
)
def test_verls_shapes(replies, truth):
    keywords = {
        "ground_truth": truth,
        "extra_info": {"num_turns": None},
        "reward_router_address": 1,
    }
    assert compute_score(data_source="x", solution_str=replies[0], **keywords) == 1
    assert compute_score("x", replies[1], truth, None) == 0
    assert compute_score("x", replies[1], truth, partial_credit=True) == 0.5


@pytest.mark.parametrize(
    ("replies", "row"),
    [
        (PRINTS, {"tests": CASES, "time_limit": 2, "function": None}),
        (PRINTS, {"verification_info": {"language": "python", "test_cases": CASES}}),
        (PRINTS, {"input_output": json.dumps(PAIRS), "starter_code": "", "time_limit": "2 s"}),
        (PRINTS, {"public_tests": {"input": ["1 2"], "output": ["3"]}, "private_tests": CASES}),
        (RETURNS, {"reward_model": {"style": "rule", "ground_truth": json.dumps(CALLS)}}),
        (RETURNS, {"test_list": ["assert add(n, 4) == 7"], "test_setup_code": "n = 3"}),
        (RETURNS, {"test": "def check(f):\n    assert f(3, 4) == 7", "entry_point": "add"}),
        (RETURNS, {"test": "from solution import add\ndef test_a():\n    assert add(3, 4) == 7"}),
        (PRINTS, rows.livecodebench()),
    ],
)
def test_trls_columns(replies, row):
    turns = [{"role": "assistant", "content": replies[0]}, {"role": "tool", "content": replies[0]}]
    parts = [{"role": "assistant", "content": [{"type": "text", "text": replies[0]}]}]
    completions = [replies[0], parts, [*turns, {"role": "assistant", "content": replies[1]}], "No."]
    columns = {name: [value] * 4 for name, value in row.items()}
    others = {"prompts": [""] * 4, "trainer_state": object(), "log_metric": print}
    assert code_reward(completions=completions, **columns, **others) == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("script", "shared"),
    [
        ("assert Solution().add(3, 4) == 7", False),
        ("s = Solution()\nassert s.add(3, 4) == 7", True),
    ],
)
def test_a_method_shares_its_process_only_if_the_tests_keep_the_object(caplog, script, shared):
    rewarding._warn_of_shared_process.cache_clear()
    method = "class Solution:\n    def add(self, a, b):\n        return a + {}"
    replies = [block(method.format(term)) for term in ("b", 2)] * 2
    assert (
        code_reward(replies, tests=[script] * 4, entry_point=[None, None, "add", "add"])
        == [1, 0] * 2
    )
    assert ("own process" in caplog.text) is shared


def test_apps_leniency_is_not_rewarded():
    shuffled = {"inputs": [""], "outputs": ["1 2\n3\n"]}
    assert compute_score("apps", block("print(3)\nprint(2, 1)"), shuffled) == 0
    first_item = {"fn_name": "f", "inputs": [[]], "outputs": [[1, 2]]}
    assert compute_score("apps", block("def f():\n    return 1"), first_item) == 0


@pytest.mark.parametrize("reply", [RETURNS[0], "No program."])
@pytest.mark.parametrize(
    ("truth", "words"),
    [
        (None, "there are no tests"),
        ("", "there are no tests"),
        ({"inputs": [], "outputs": []}, "there are no tests"),
        ({"assert_case": [""]}, "there are no tests"),
        ({"inputs": ["1"], "outputs": []}, "1 inputs and 0 outputs"),
        ({"inputs": ["1"]}, "must both be lists"),
        ({"inputs": ["1"], "outputs": [None]}, "`output` must be text"),
        (json.dumps(PAIRS)[:-1], "not valid JSON"),
        (ASSERTS[0] + "\nclass TestAdd:\n    def test_it(self): assert 0", "nothing runs TestAdd"),
        ("42", "asserts nothing"),
        (CALLS | {"inputs": ["one", "two"]}, "needs JSON for each argument"),
        (PAIRS | {"assert_case": ASSERTS}, "unless all are scripts"),
        ([{"input": "1", "output": "1", "testtype": "functional"}], "name no function"),
        (PAIRS | {"language": "klingon"}, "the language is klingon"),
    ],
)
def test_bad_tests_raise(reply, truth, words):
    with pytest.raises(solidcoder.InputError, match=f"^sample 1.*{words}"):
        compute_score("x", reply, truth)


def test_tests_that_never_reach_the_program_raise():
    with pytest.raises(solidcoder.InputError, match="never call add"):
        compute_score("x", RETURNS[0], "def unused():\n    assert add(1, 2) == 3")


def test_a_column_can_be_named_and_options_survive_pickling():
    with pytest.raises(solidcoder.InputError, match="holds the tests: prompts, checks"):
        code_reward(PRINTS, prompts=["", ""], checks=[PAIRS] * 2)
    with pytest.raises(solidcoder.InputError, match="an item for each reply"):
        code_reward(PRINTS, tests=[PAIRS])
    reward = pickle.loads(pickle.dumps(CodeReward("checks", partial_credit=True)))
    assert reward(PRINTS, checks=[PAIRS] * 2, test=[True, False]) == [1, 0.5]
    assert reward.__name__ == code_reward.__name__


def test_threads_share_one_warm_pool():
    before = set(psutil.Process().children())
    with ThreadPoolExecutor(4) as threads:
        scores = threads.map(lambda reply: compute_score("", reply, PAIRS, jobs=1), PRINTS * 2)
    assert list(scores) == [1, 0, 1, 0]
    truths = numpy.array([PAIRS] * 2)
    assert compute_scores(None, solution_strs=PRINTS, ground_truths=truths, jobs=1) == [1, 0]
    assert len(set(psutil.Process().children()) - before) == 1


def test_a_forked_daemon_gets_its_own_pool_and_a_broken_sandbox_raises():
    script = f"""
import multiprocessing, os, solidcoder
from solidcoder.rewards import compute_score
given = "x", {PRINTS[0]!r}, {PAIRS!r}
assert compute_score(*given) == 1
with multiprocessing.get_context("fork").Pool(1) as daemons:
    assert daemons.apply(compute_score, given) == 1
assert compute_score(*given) == 1
os.environ["SOLIDCODER_SANDBOX"] = "no such sandbox"
with multiprocessing.get_context("fork").Pool(1) as daemons:
    try:
        daemons.apply(compute_score, ("x", "No program.", given[2]))
    except solidcoder.SandboxError:
        raise SystemExit(7)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 7


def test_the_example(capsys):
    example = Path(__file__).parents[1] / "examples/reward/reward.py"
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out == "[1.0, 0.0, 0.0]\n[1.0, 0.5, 0.0]\n1.0\n"


def test_a_call_given_as_text_is_not_unwrapped_as_in_apps():
    tests = {"fn_name": "same", "inputs": ["[3]", "[4]"], "outputs": ["[3]", "[4]"]}
    replies = ["\ufeff" + block(f"def same(a): return {e}") for e in ("a", "a[0]")]
    assert [compute_score("code", reply, tests) for reply in replies] == [1, 0]
