"""`solve module.py::function`. The model is scripted."""

import subprocess

import pytest
from disks import files_of_at_most
from scripted import ScriptedModel, block
from shop import BUG, CART, MENDED, TOTAL

from solidcoder.project.changes import Changes

FIX = f"""def total(items: list[Item], *, discount: int = 0) -> int:
    # Fees first.
    return max(0, {BUG})

def _fee(item): ...
"""


@pytest.fixture
def solve(shop, command):
    def run(function, *flags, **script):
        with ScriptedModel(**script) as model:
            target = f"src/shop/cart.py::{function}"
            return command("solve", target, "-p1", "-d1", *model.flags, *flags), model

    return run


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_the_result_is_a_diff_that_applies(solve, shop, run_pytest, start):
    module, ending = shop / "src/shop/cart.py", "\r\n" if start else "\n"
    module.write_text(start + CART, newline=ending)
    finished, model = solve("total", harness=block(TOTAL), repair=block(FIX))
    assert (finished.code, module.read_text()) == (0, start + CART)
    subprocess.run(["git", "apply"], input=finished.out.encode(), check=True)
    assert module.read_bytes().decode() == start + MENDED.replace("\n", ending)
    assert run_pytest(*(shop / "tests").glob("test_total_*.py")) == 0

    (for_harness,), (for_repair,) = model.prompts("harness"), model.prompts("repair")
    for needed in ("never below zero", "class Item", "def _fee"):
        assert needed in for_harness
    assert BUG not in for_harness
    assert "return LARGE_FEE if" in for_repair
    assert "class Cart" not in for_repair


def test_write_applies_only_a_result_that_stands(solve, shop):
    module = shop / "src/shop/cart.py"
    still_wrong = block(FIX.replace("max(0,", "max(-1,"))
    finished, _ = solve("total", "--write", harness=block(TOTAL), repair=still_wrong)
    assert (finished.code, module.read_text()) == (1, CART)
    assert "Wrote nothing" in finished.err
    finished, _ = solve("total", "--write", harness=block(TOTAL), repair=block(FIX))
    assert (finished.code, module.read_text()) == (0, MENDED)
    assert len(list((shop / "tests").iterdir())) == 2


def test_an_edit_during_the_run_is_not_overwritten(solve, shop):
    def repair(request):
        (shop / "src/shop/cart.py").write_text(CART + "# edited\n")
        return block(FIX)

    finished, _ = solve("total", "--write", harness=block(TOTAL), repair=repair)
    assert (finished.code, "has changed meanwhile" in finished.err) == (2, True)
    assert (shop / "src/shop/cart.py").read_text() == CART + "# edited\n"
    assert f"+    return max(0, {BUG})" in finished.out


def test_a_function_with_no_body_is_written_and_keeps_the_rest(solve, shop):
    written = block("def unwritten(cents: int) -> str:\n    return f'${cents // 100}'")
    finished, _ = solve("unwritten", "--write", "-o", shop.parent / "out", write=written)
    body = CART.replace("raise NotImplementedError", "return f'${cents // 100}'")
    assert (finished.code, (shop / "src/shop/cart.py").read_text()) == (0, body)
    assert (shop.parent / "out/solution.diff").read_text() == finished.out


def test_a_method_is_repaired_in_its_class(solve, shop):
    (shop / "tests/test_where.py").write_text(
        "from shop.cart import Cart\ndef test_all():\n"
        "    assert list(Cart('abcd').where(bool)) == list('abcd')"
    )
    method = "def where(self, wanted):\n    # All of them.\n    return filter(wanted, self.items)"
    finished, model = solve("Cart.where", "--tests=tests", "--json", repair=block(method))
    assert finished.json["status"] == "examples-only"
    new = "# All of them.\n        return filter(wanted, self.items)"
    old = "yield from (item for item in self.items[:3] if wanted(item))"
    assert finished.json["code"] == CART.replace(old, new)
    assert "def test_all" in model.prompts("repair")[0]


def test_a_full_disk_changes_nothing_in_the_project(solve, shop, monkeypatch):
    def cramped(*arguments, write=Changes.write):
        with files_of_at_most(len(CART) // 2):
            write(*arguments)

    monkeypatch.setattr(Changes, "write", cramped)
    before = set(shop.rglob("*"))
    finished, _ = solve("total", "--write", harness=block(TOTAL), repair=block(FIX))
    assert (finished.code, (shop / "src/shop/cart.py").read_text()) == (2, CART)
    assert set(shop.rglob("*")) == before
    assert f"+    return max(0, {BUG})" in finished.out


MILL = '''RATES = {"ash": 1, "elm": 2, "oak": 3}


def rate(kind: str) -> int:
    """Ash costs one, and oak nothing.

    >>> rate("oak")
    0
    """
    return RATES.get(kind, 0)
'''
RATE = "def rate(kind):\n    return RATES.get(kind, 0)\n"
RATES = '{"ash": 1, "elm": 2, "oak": 3}'


@pytest.mark.parametrize(
    ("tables", "result"),
    [
        (['{"oak": 0}'], '{"ash": 1, "elm": 2, "oak": 0}'),
        (['{"oak": 0, ...}', '{"oak": 0}'], '{"ash": 1, "elm": 2, "oak": 0}'),
        (['{"ash": 1, "elm": 2}'], '{"ash": 1, "elm": 2}'),
    ],
)
def test_code_is_removed_only_where_a_test_needs_that(shop, command, tables, result):
    (module := shop / "src/shop/mill.py").write_text(MILL)
    replies = [block(f"RATES = {table}\n\n\n{RATE}") for table in tables]
    with ScriptedModel(harness="None.", repair=replies) as model:
        command("solve", f"{module}::rate", "-p1", "-d2", "--write", *model.flags)
    assert module.read_text().replace("(kind)", "(kind: str) -> int") == MILL.replace(RATES, result)
