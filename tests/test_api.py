import asyncio

import pytest
from model_server import error
from scripted import FUNCTION, STDIN, ScriptedModel, block

import solidcoder


def solve(problem, model, **options):
    return solidcoder.solve(problem, model="openai:scripted", base_url=model.url, **options)


def test_text_in_and_a_result_out_with_nothing_printed(capfd):
    with ScriptedModel(write=block(FUNCTION.right), attack=block(FUNCTION.attack([1]))) as model:
        result = solve(FUNCTION.statement, model, without="SI", price=(1, 2))
    assert (result.status, result.code) == (solidcoder.Status.CHECKED, FUNCTION.right)
    assert (result.usage.calls, result.usage.cost) == (5, pytest.approx(5 * 80e-6))
    assert [(test.name, test.kind) for test in result.tests][-1] == ("attack-1", "attack")
    assert capfd.readouterr() == ("", "")


def test_it_works_inside_a_running_loop(tmp_path):
    async def notebook_cell():
        with ScriptedModel(write=block(STDIN.right)) as model:
            return solve(STDIN.write(tmp_path), model, strategy="direct", output=tmp_path / "out")

    assert asyncio.run(notebook_cell()).status == "examples-only"
    assert (tmp_path / "out/solution.py").read_text() == STDIN.right


def test_an_error_carries_the_best_program_so_far():
    server = ScriptedModel(write=block(STDIN.right), harness=error(401, "Revoked."))
    with server as model, pytest.raises(solidcoder.ProviderError) as raised:
        solve(STDIN.statement, model)
    assert raised.value.result.code == STDIN.right


def test_a_string_is_never_read_as_a_path():
    with pytest.raises(solidcoder.InputError, match=r"pass Path\('problem.md'\)"):
        solidcoder.solve("problem.md")


def test_every_public_name_exists():
    assert [getattr(solidcoder, name).__name__ for name in solidcoder.__all__] == solidcoder.__all__
