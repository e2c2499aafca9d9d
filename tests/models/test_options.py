import math
import subprocess
import sys

import pytest

from solidcoder.core.errors import InputError
from solidcoder.models import Budget, ModelOptions


@pytest.mark.parametrize(
    ("name", "provider", "model", "embedded"),
    [
        (None, "embedded", "", True),
        ("embedded:SmolLM2-360M", "embedded", "SmolLM2-360M", True),
        ("embedded:some/where.gguf", "embedded", "some/where.gguf", True),
        ("openai:org/coder:7b", "openai", "org/coder:7b", False),
    ],
)
def test_a_name_splits_at_its_first_colon(name, provider, model, embedded):
    options = ModelOptions(name)
    assert (options.provider, options.model, options.embedded) == (provider, model, embedded)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"name": "gpt-5"}, "PROVIDER:NAME"),
        ({"name": "openai:"}, "PROVIDER:NAME"),
        ({"name": "ollama:coder"}, "--base-url"),
        ({"name": "embedded:huge"}, "smollm2-360m"),
        ({"base_url": "http://localhost/v1"}, "add --model"),
        ({"name": "openai:m", "base_url": "localhost:11434"}, "http or https"),
        ({"name": "openai:m", "base_url": "http://localhost:port"}, "http or https"),
        ({"name": "openai:m", "base_url": "http://[::1"}, "http or https"),
        ({"temperature": -1}, "--temperature"),
        ({"temperature": math.nan}, "--temperature"),
        ({"reasoning_effort": "lots"}, "medium"),
        ({"price": (1, -1)}, "--price"),
        ({"price": (1,)}, "--price"),
    ],
)
def test_bad_options_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        ModelOptions(**values)


@pytest.mark.parametrize("cap", ["max_cost", "max_tokens", "max_time"])
@pytest.mark.parametrize("value", [0, -1, math.nan, math.inf])
def test_bad_caps_are_refused(cap, value):
    with pytest.raises(InputError, match=cap.replace("_", "-")):
        Budget(**{cap: value})


def test_importing_and_checking_load_no_heavy_library():
    script = (
        "import sys, solidcoder.models as m; m.check_model(m.ModelOptions()); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"pydantic_ai", "xllamacpp", "huggingface_hub", "gguf", "numpy", "genai_prices"}
    assert heavy.isdisjoint(loaded)
