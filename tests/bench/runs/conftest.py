import pytest
from bench.runs.toys import Bench, answer
from scripted import ScriptedModel


@pytest.fixture
def model():
    with ScriptedModel(write=answer, reason=answer, debug=answer) as server:
        yield server


@pytest.fixture
def bench(tmp_path, command):
    return Bench(tmp_path, command)
