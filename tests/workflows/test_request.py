"""The command line, the API and MCP make the same request."""

import inspect

import pytest
from scripted import FUNCTION, ScriptedModel, block

import solidcoder
from solidcoder.cli import solve, verify
from solidcoder.workflows.solve import SolveKeywords
from solidcoder.workflows.verify import VerifyKeywords


@pytest.mark.parametrize(
    ("command", "keywords", "besides"),
    [
        (solve.solve, SolveKeywords, {"context", "problem", "as_json"}),
        (verify.verify, VerifyKeywords, {"problem", "programs", "as_json", "language"}),
    ],
)
def test_each_flag_is_a_keyword(command, keywords, besides):
    assert {*inspect.signature(command).parameters} ^ keywords.__optional_keys__ == besides


def test_verify_takes_a_harness_model():
    with ScriptedModel(harness=block(FUNCTION.harness())) as model:
        names = {"model": "openai:one", "harness_model": "openai:two", "base_url": model.url}
        found = solidcoder.verify(FUNCTION.statement, FUNCTION.right, **names)
    assert (found.model, found.programs[0].status) == ("openai:two", "checked")


def test_an_unknown_keyword_is_refused():
    with pytest.raises(TypeError, match="max_costs"):
        solidcoder.solve(FUNCTION.statement, max_costs=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solidcoder.solve(FUNCTION.statement, max_cost=-1), "^`max_cost` must"),
        (lambda: solidcoder.verify(FUNCTION.statement, "x = 1", write=True), "use `output`"),
        (lambda: solidcoder.Grader("humaneval", jobs=0), "^`jobs` takes"),
    ],
)
def test_python_callers_are_told_of_keywords(call, message):
    with pytest.raises(solidcoder.InputError, match=message):
        call()


def test_a_reference_that_prints_nothing_is_refused(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, code in {"a": "print(1)", "gen": "print(input())", "brute": "pass"}.items():
        (tmp_path / f"{name}.py").write_text(code)
    finished = command("verify", "a.py", "--generator=gen.py", "--reference=brute.py")
    assert (finished.code, "prints nothing" in finished.err) == (2, True)
