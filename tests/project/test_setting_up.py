"""A project runs as its own tests would."""

from pathlib import Path

import pytest

from solidcoder.core.errors import InputError
from solidcoder.project.setting_up import read_set_up
from solidcoder.workflows.request import read_problem

SAME = "def generate(rng, size): return (rng.randint(0, 30),)\ndef reference(case): return case[0]"
F = "def f(n): return n"


@pytest.mark.parametrize(
    ("files", "module"),
    [
        ({"src/m.py": F}, "m"),
        ({"src/m.py": F, "tests/test_m.py": "from src.m import f"}, "src.m"),
        ({"app/m.py": F, "pytest.ini": "[pytest]\r\npythonpath = app\r\n"}, "m"),
        ({"a/b/m.py": F, "a/b/__init__.py": "", "tests/test_m.py": "import a.b.m"}, "a.b.m"),
        ({"a/b/m.py": F, "a/b/__init__.py": ""}, "b.m"),
        ({"bin/m.py": f"import beside\n{F}", "bin/beside.py": ""}, "m"),
    ],
)
def test_a_module_has_the_name_that_its_project_gives_it(project, files, module):
    project.write(files)
    assert read_problem(Path(f"{next(iter(files))}::f"), {}).function.module == module


def test_named_variables_are_passed_and_keys_never(project, monkeypatch):
    held = {"REGION": "north", "API_TOKEN": "t" * 20, "STORE": "pg://me:word@host", "OTHER": "1"}
    for name, value in held.items():
        monkeypatch.setenv(name, value)
    project.write(
        {
            "tox.ini": "[testenv]\npassenv = REGION, API_TOKEN STORE *",
            "pytest.ini": "[pytest]\nenv =\n  MODE=test\n  COPY={API_TOKEN}\n  D:API_TOKEN=none",
        }
    )
    variables = dict(read_set_up(project.root, ["SECRET_KEY=made-up"]).variables)
    assert variables == {
        "REGION": "north",
        "MODE": "test",
        "API_TOKEN": "none",
        "SECRET_KEY": "made-up",
    }
    for flag in ("API_TOKEN", "STORE", f"PLAIN={held['API_TOKEN']}"):
        with pytest.raises(InputError, match="looks like a key"):
            read_set_up(project.root, [flag])


def test_a_variable_that_was_kept_back_is_not_the_functions_fault(project, monkeypatch):
    monkeypatch.setenv("STEP", "1")
    project.write({"m.py": "import os\ndef f(n): return n * int(os.environ.get('STEP', 0))"})
    found = project.verify("m.py::f", SAME)
    assert (found["status"], "--env STEP" in found["reason"]) == ("unchecked", True)
    assert project.verify("m.py::f", SAME, "--env=STEP")["status"] == "checked"


def test_conftest_and_its_fixtures_set_it_up(project):
    conftest = """
    import os, pytest
    os.environ["ONE"] = "1"
    @pytest.fixture(autouse=True)
    def two(monkeypatch): monkeypatch.setenv("TWO", "2")
    """
    module = "import os\nONE = int(os.environ['ONE'])\ndef f(n): return n * (int(os.environ['TWO']) - ONE)"
    project.write({"tests/conftest.py": conftest, "m.py": module})
    assert project.verify("m.py::f", SAME)["status"] == "checked"


def test_a_module_keeps_its_declared_encoding(project):
    (project.root / "m.py").write_bytes(f"# coding: latin-1\n# été\n{F}".encode("latin-1"))
    assert "été" in read_problem(Path("m.py::f"), {}).function.source


def test_pandas(project):
    project.commit({"m.py": "def f(frame): return frame[frame['x'] != 0]['x']\n"})
    project.edit("m.py", "['x']\n", "['x'].reset_index(drop=True)\n")
    harness = """
    import pandas as pd
    def generate(rng, size):
        return (pd.DataFrame({"x": [rng.randint(0, 2) for _ in range(size)]}),)
    def reference(case):
        return case[0]["x"].loc[lambda x: x != 0]
    """
    found = project.verify("m.py::f", harness)
    assert found["counterexample"]["input"] == "f(pandas.DataFrame({'x': [0, 1]}))"
    assert found["counterexample"]["expected"] == "pandas.Series([1], name='x', index=[1])"
    compared = project.verify("m.py::f", harness, "--against=HEAD")
    assert compared["counterexample"]["input"].endswith(".index.tolist()")
    tests = found["pytest_file"] + compared["pytest_file"].replace("test_f", "test_g")
    project.git("checkout", ".")
    assert project.run_tests(tests) == 0, tests


DJANGO = {
    "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings",
    "settings.py": "INSTALLED_APPS = ['shop']\nFEE = 3\n"
    "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'real.db'}}",
    "shop/__init__.py": "",
    "shop/models.py": """
    from django.conf import settings
    from django.db import models

    class Order(models.Model):
        cents = models.IntegerField()

    def takings(least):
        return sum(o.cents + settings.FEE for o in Order.objects.filter(cents__gt=least))
    """,
}
ORDERS = """
from shop.models import Order
def generate(rng, size):
    for _ in range(size % 3): Order.objects.create(cents=rng.randint(0, 5))
    return (rng.randint(0, 5),)
def reference(case): return sum(o.cents + 3 for o in Order.objects.all() if o.cents >= case[0])
"""


def test_django_on_sqlite(project):
    project.write(DJANGO)
    found = project.verify("shop/models.py::takings", ORDERS, "--seconds=1")
    assert found["counterexample"]["input"] == "Order.objects.create(cents=0)\ntakings(0)"
    assert project.run_tests(found["pytest_file"], "pytest_django.plugin") == 1
    project.edit("shop/models.py", "__gt", "__gte")
    assert project.run_tests(found["pytest_file"], "pytest_django.plugin") == 0
    assert project.verify("shop/models.py::takings", ORDERS, "--seconds=1")["status"] == "checked"
    assert not (project.root / "real.db").exists()
