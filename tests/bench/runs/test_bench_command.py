import json
import threading
import time

import benchmark_rows
import pytest
from bench.runs.toys import answer, harness, number_in, program, scores, states, task
from benchmark_rows import HIDDEN
from model_server import completion, error
from scripted import ScriptedModel, block
from strategies.test_methods import PROSE

from solidcoder.strategies import STRATEGIES

DIRECT = ("--strategy", "direct", "--json")


def test_strategies_are_scored_on_hidden_tests_and_compared(bench, model):
    finished = bench(model, *DIRECT, "--strategy", "cot", "--price", "1,2")
    assert (finished.code, scores(finished)) == (0, {"direct": 0.5, "cot": 1.0})
    (pair,) = finished.json["pairs"]
    assert (pair["wins"], pair["losses"], pair["difference"], pair["p"]) == (2, 0, 0.5, 0.5)
    usage = finished.json["usage"]
    assert (usage["calls"], usage["cost"]) == (8, pytest.approx(8 * (40 + 2 * 20) / 1e6))


def test_a_wrong_claim_of_checked_is_counted(bench):
    with ScriptedModel(write=answer, harness=harness) as model:
        (row,) = bench(model, "--limit", 2, "--json").json["strategies"]
    assert (row["strategy"], row["checked"], row["checked_but_wrong"]) == ("adaptive", 2, 1)


def test_the_last_program_is_scored_beside_the_best(bench):
    bench.write(task(0) | {"prompt": task(0)["prompt"].replace("    1\n", "    2\n")})
    script = {"write": program(0, "x"), "debug": block("def add_0(x):\n    return 1 // 0")}
    with ScriptedModel(**script) as model:
        (row,) = bench(model, "--strategy", "codesim", "-p1", "-d1", "--json").json["strategies"]
    assert (row["pass@1"], row["last_pass@1"]) == (1, 0)


def test_repeats_are_separate_calls_and_give_pass_at_k(bench):
    with ScriptedModel(write=[program(0, "x"), program(0, "1")]) as model:
        (row,) = bench(model, *DIRECT, "--limit", 1, "--repeats", 2).json["strategies"]
    assert (row["pass@1"], row["pass@2"], row["spread"]) == (0.5, 1, pytest.approx(0.5**0.5))


def test_one_flag_runs_the_ablations(bench, model):
    names = list(scores(bench(model, "--ablations", "--limit", 1, "--json")))
    assert names == ["solidcoder", *(f"solidcoder-without-{part}" for part in "SOLID")]
    assert (model.stages.count("write"), model.stages.count("trace")) == (6, 5)  # not without I


def test_repeated_and_untestable_tasks_are_named_and_not_paid_for(bench, model):
    bench.write(task(0), task(0), task(1) | {"test": ""})
    finished = bench(model, *DIRECT)
    assert "1 repeated row: Toy/0" in finished.err
    assert "no hidden tests: Toy/1" in finished.err
    assert (len(model.requests), states(finished)) == (1, {"finished": 1})


@pytest.mark.parametrize(
    "row",
    [task(1), benchmark_rows.mbpp(), benchmark_rows.evalplus(), benchmark_rows.codecontests()],
    ids=["humaneval", "mbpp", "evalplus", "codecontests"],
)
def test_no_strategy_is_shown_a_hidden_test(bench, row):
    bench.write(row)
    name = row.get("entry_point", "add")
    wrong = block("print(0)" if "cf_index" in row else f"def {name}(*given):\n    return 0")
    names = [*STRATEGIES, "codesim+ldb", "direct+mgdebugger"]
    with ScriptedModel(**dict.fromkeys([*PROSE, "repair"], wrong)) as model:
        finished = bench(model, "--strategy", ",".join(names), "-p2", "-d1", "-a1", "--json")
    assert scores(finished) == dict.fromkeys(names, 0)
    assert bench.query("SELECT count(DISTINCT attempt) FROM calls") == [(len(names),)]
    assert HIDDEN in bench.tasks.read_text()
    assert not [request for request in model.requests if HIDDEN in json.dumps(request.body)]


def test_the_budget_holds_across_parallel_attempts_and_resumes(bench, model):
    bench.write(*map(task, range(30)))
    for _ in range(2):
        cut = bench(model, *DIRECT, "--max-tokens", 1500)
        assert (cut.code, set(states(cut))) == (0, {"finished", "unfinished"})
        assert "--max-tokens" in cut.json["stopped"]
        assert 0 < len(model.requests) * 60 <= 1500
    assert (scores(bench(model, *DIRECT)), len(model.requests)) == ({"direct": 0.5}, 30)


def test_a_provider_error_is_shown_apart_and_tried_again(bench, model):
    def refuse_one(request):
        return error(400, "No.") if number_in(request) == 1 else answer(request)

    with ScriptedModel(write=refuse_one) as flaky:
        first = bench(flaky, *DIRECT)
    assert (first.code, states(first)) == (3, {"finished": 3, "error": 1})
    assert scores(first) == {"direct": pytest.approx(2 / 3)}
    second = bench(model, *DIRECT)
    assert (second.code, states(second), len(model.requests)) == (0, {"finished": 4}, 1)


def test_a_blocked_reply_is_an_error_and_a_cut_one_is_counted(bench):
    def reply(request):
        ending = ("content_filter", "length", "stop", "stop")[number_in(request)]
        return 200, {}, completion(answer(request), finish_reason=ending)

    with ScriptedModel(write=reply) as model:
        finished = bench(model, *DIRECT)
    assert states(finished) == {"finished": 3, "error": 1}
    assert finished.json["strategies"][0]["replies_cut_off_or_empty"] == 1


def test_a_lost_call_is_paid_for_but_neither_scored_nor_replayed(bench, model):
    stopped = 200, {"Retry-After": "0"}, completion("def", finish_reason="content_filter")
    with ScriptedModel(write=stopped) as filtered:
        assert states(bench(filtered, *DIRECT)) == {"error": 4}
    finished = bench(model, *DIRECT)
    assert (scores(finished), len(model.requests)) == ({"direct": 0.5}, 4)
    assert finished.json["usage"]["calls"] == len(filtered.requests) + 4
    assert finished.json["strategies"][0]["replies_cut_off_or_empty"] == 0


def test_tasks_that_a_filter_refuses_do_not_end_the_run(bench):
    def flag_the_first(request):
        flagged = error(403, "Your input was flagged.", retry_after=0)
        return flagged if number_in(request) < 12 else answer(request)

    bench.write(*map(task, range(14)))
    with ScriptedModel(write=flag_the_first) as model:
        assert states(bench(model, *DIRECT, "--jobs", 1)) == {"finished": 2, "error": 12}


def test_a_call_in_flight_is_in_the_run_file_in_case_of_a_kill(bench):
    held, query = [], "SELECT output_tokens FROM abandoned"

    def look(request):
        held.extend(bench.query(query))
        return answer(request)

    with ScriptedModel(write=look) as model:
        bench(model, *DIRECT, "--jobs", 1)
    assert (held, bench.query(query)) == ([(32_000,)] * 4, [])


def test_a_bad_key_ends_the_run_at_once_and_is_not_stored(bench, monkeypatch):
    key = "sk-canary-0123456789abcdef"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    bench.write(*map(task, range(50)))
    with ScriptedModel(write=error(401, f"Incorrect API key provided: {key}")) as model:
        finished = bench(model, "--strategy", "direct", "--jobs", 2)
    assert (finished.code, finished.out) == (3, "")
    assert len(model.requests) <= 4
    assert key not in finished.err
    assert key.encode() not in bench.run.read_bytes()


def test_rate_limits_narrow_the_run_and_fail_no_task(bench):
    seats, refusals = threading.Semaphore(2), []

    def crowded(request):
        if not seats.acquire(blocking=False):
            refusals.append(request)
            return error(429, "Rate limit reached.", retry_after=0.01)
        time.sleep(0.05)
        seats.release()
        return answer(request)

    bench.write(*map(task, range(40)))
    with ScriptedModel(write=crowded) as model:
        finished = bench(model, *DIRECT, "--jobs", 16)
    assert (states(finished), scores(finished)) == ({"finished": 40}, {"direct": 0.5})
    assert 0 < len(refusals) < 80  # sixteen that only retried would be refused hundreds of times


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--strategy", "magic"], "no strategy 'magic'"),
        (["--strategy", "solidcoder-without-"], "no strategy 'solidcoder-without-'"),
        (["--repeats", "0"], "--repeats takes a number from 1"),
        (["--repeats", "1000000000"], "at most 2,000,000 attempts"),
        (["--limit", "-1"], "--limit takes a number from 1"),
        (["--jobs", "0"], "--jobs takes a number from 1"),
    ],
)
def test_bad_flags_get_one_line_and_make_no_file(bench, model, flags, cause):
    finished = bench(model, *flags)
    assert (finished.code, finished.err.count("\n"), bench.run.exists()) == (2, 1, False)
    assert cause in finished.err
