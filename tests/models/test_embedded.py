"""The embedded model, from a hub on loopback that serves a tiny one with random weights."""

import asyncio
import hashlib
import json
import shutil

import gguf
import httpx2
import numpy as np
import psutil
import pytest
from huggingface_hub import constants
from model_server import ModelServer

from solidcoder.core.errors import InputError, ProviderError
from solidcoder.core.events import CallStarted, Notice, Preparing
from solidcoder.models import Budget, ModelOptions, check_model, open_model
from solidcoder.models.catalog import DEFAULT, FALLBACK, WEIGHTS
from solidcoder.models.client import EMBEDDED_BRIEF_LIMIT, EMBEDDED_CODE_LIMIT
from solidcoder.models.embedded import cache, machine
from solidcoder.models.embedded.choice import obtain
from solidcoder.models.embedded.engine import run_engine

WIDTH = 32
SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
VOCABULARY = [*SPECIAL, *map(chr, range(33, 127)), "Ġ", "Ċ", "ab"]
PUBLISHED = b"GGUF" + bytes(range(256)) * 40

needs_engine = pytest.mark.skipif(bool(machine.engine_obstacle()), reason="the engine cannot run")


def tiny_weights():
    rng = np.random.default_rng(0)
    embeddings = rng.normal(0, 0.05, (len(VOCABULARY), WIDTH))
    embeddings[:, 0] = 1
    embeddings[: len(SPECIAL), 0] = -100  # so that it never ends a reply of its own accord
    weights = {"model.embed_tokens": embeddings, "model.norm": np.full(WIDTH, 0.1)}
    for name in ("input_layernorm", "post_attention_layernorm"):
        weights[f"model.layers.0.{name}"] = np.ones(WIDTH)
    for name in ("self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"):
        weights[f"model.layers.0.{name}_proj"] = rng.normal(0, 0.01, (WIDTH, WIDTH))
    for name in ("self_attn.q", "self_attn.k"):  # each row holds its own number
        weights[f"model.layers.0.{name}_proj"] = np.arange(WIDTH).repeat(WIDTH).reshape(WIDTH, -1)
    return weights


def safetensors(weights):
    header, data = {"__metadata__": {}}, b""
    for name, values in weights.items():
        raw = (values.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
        span = [len(data), len(data) + len(raw)]
        header[f"{name}.weight"] = {"dtype": "BF16", "shape": values.shape, "data_offsets": span}
        data += raw
    encoded = json.dumps(header).encode()
    return len(encoded).to_bytes(8, "little") + encoded + data


def tiny_model():
    documents = {
        "config.json": {
            "num_hidden_layers": 1,
            "max_position_embeddings": 8192,
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_attention_heads": 2,
            "num_key_value_heads": 2,
            "rope_theta": 10000,
            "rms_norm_eps": 1e-5,
            "bos_token_id": 1,
            "eos_token_id": 2,
        },
        "tokenizer.json": {
            "added_tokens": [{"id": id, "content": text} for id, text in enumerate(SPECIAL)],
            "model": {"vocab": {text: id for id, text in enumerate(VOCABULARY)}, "merges": ["a b"]},
        },
        "tokenizer_config.json": {
            "chat_template": "{% for m in messages %}{{m.content}}{% endfor %}"
        },
    }
    files = {name: json.dumps(document).encode() for name, document in documents.items()}
    return files | {WEIGHTS: safetensors(tiny_weights())}


class Hub:
    """Serves `files` by their names, after any `faults`, and refuses everything else."""

    def __init__(self):
        self.files = tiny_model()
        self.faults = []
        self.server = ModelServer(self.respond)

    def respond(self, request):
        if self.faults:
            return self.faults.pop(0)
        content = self.files.get(request.path.rpartition("/")[2])
        if content is None:
            return 403, {}, b""
        start = int(request.headers.get("range", "bytes=0-")[len("bytes=") : -1])
        headers = {"X-Linked-Etag": f'"{hashlib.sha256(content).hexdigest()}"'}
        return 206 if start else 200, headers, content[start:]


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    hub = Hub()
    template = hub.server.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    set_free_space(monkeypatch, 10**12)
    with hub.server:
        yield hub


def set_free_space(monkeypatch, free):
    usage = shutil.disk_usage(".")._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)


def fetch(name="", listener=lambda event: None):
    return asyncio.run(obtain(name, listener))


def cached_files():
    return sorted(path.name for path in cache.models_folder().iterdir() if path.suffix != ".lock")


def cancel_at(label):
    def listen(event):
        if isinstance(event, Preparing) and event.label.startswith(label):
            asyncio.current_task().cancel()

    return listen


def engines():
    return [child for child in psutil.Process().children() if "worker.py" in str(child.cmdline())]


def test_the_default_is_downloaded_once(hub, capfd):
    hub.files[DEFAULT.gguf] = PUBLISHED
    assert check_model(ModelOptions()).download_size == DEFAULT.download_size
    events = []
    name, path = fetch(listener=events.append)
    assert (name, path.read_bytes()) == (DEFAULT.name, PUBLISHED)
    assert events[-1] == Preparing(f"Downloading {name}", len(PUBLISHED), len(PUBLISHED))
    assert fetch() == (name, path)
    assert len(hub.server.requests) == 1
    assert check_model(ModelOptions()).download_size == 0
    assert capfd.readouterr() == ("", "")


def test_a_refused_default_falls_back_and_then_starts_offline(hub):
    events = []
    assert fetch(listener=events.append)[0] == FALLBACK.name
    assert Notice(f"Cannot get {DEFAULT.name} (HTTP 403); falling back to smollm2-1.7b.") in events
    assert cached_files() == [f"{DEFAULT.name}.refused", f"{FALLBACK.name}.gguf"]
    hub.server.requests.clear()
    assert fetch()[0] == FALLBACK.name
    assert check_model(ModelOptions()).name == f"embedded:{FALLBACK.name}"
    assert not hub.server.requests


def test_an_outage_is_not_remembered_as_a_refusal(hub, slept):
    hub.files[DEFAULT.gguf] = PUBLISHED
    hub.faults = [(503, {}, b"")] * 3
    assert [fetch()[0], fetch()[0]] == [FALLBACK.name, DEFAULT.name]


def test_a_named_model_is_never_swapped():
    with pytest.raises(ProviderError, match=f"Cannot get {DEFAULT.name}"):
        fetch(DEFAULT.name)
    assert cached_files() == []


def test_when_both_are_refused_other_ways_are_named(hub):
    hub.files.clear()
    with pytest.raises(ProviderError, match=r"FILE\.gguf.*--base-url"):
        fetch()


def test_a_broken_download_resumes(hub, slept):
    hub.files[DEFAULT.gguf] = PUBLISHED
    hub.faults = [(200, {"Content-Length": str(len(PUBLISHED))}, PUBLISHED[:1000])]
    assert fetch()[1].read_bytes() == PUBLISHED
    assert hub.server.requests[1].headers["range"] == "bytes=1000-"


def test_a_corrupted_download_is_discarded(hub):
    hub.faults = [(200, {"X-Linked-Etag": "0" * 64}, PUBLISHED)]
    with pytest.raises(ProviderError, match="checksum"):
        fetch(DEFAULT.name)
    assert cached_files() == []


def test_an_unusable_proxy_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("all_proxy", "carrier-pigeon://me:canary@127.0.0.1")
    with pytest.raises(ProviderError, match="ALL_PROXY") as caught:
        fetch()
    assert "canary" not in str(caught.value)


def test_a_full_disk_is_found_before_the_download(hub, monkeypatch):
    set_free_space(monkeypatch, 2 * 10**9)
    with pytest.raises(ProviderError, match=r"needs 5\.2 GB.*SOLIDCODER_CACHE"):
        fetch(FALLBACK.name)
    assert not hub.server.requests


@pytest.mark.parametrize("label", ["Downloading", "Converting"])
def test_a_cancelled_install_leaves_no_model_and_can_be_finished(label):
    with pytest.raises(asyncio.CancelledError):
        fetch(FALLBACK.name, cancel_at(label))
    assert cached_files() == [f"{FALLBACK.name}.download"]
    fetch(FALLBACK.name)
    assert cached_files() == [f"{FALLBACK.name}.gguf"]


def test_two_installs_at_once_download_once(hub):
    async def race():
        return await asyncio.gather(*(obtain(FALLBACK.name, lambda event: None) for _ in "ab"))

    first, second = asyncio.run(race())
    assert first == second
    assert len(hub.server.requests) == len(hub.files)


def test_files_in_the_users_hub_cache_are_used_and_kept(hub, tmp_path):
    repository = tmp_path / "hub" / f"models--{FALLBACK.repository.replace('/', '--')}"
    snapshot = repository / "snapshots" / "main"
    snapshot.mkdir(parents=True)
    for name, content in hub.files.items():
        (snapshot / name).write_bytes(content)
    fetch(FALLBACK.name)
    assert not hub.server.requests
    assert {path.name: path.read_bytes() for path in snapshot.iterdir()} == hub.files


def test_conversion_keeps_values_and_interleaves_heads():
    reader = gguf.GGUFReader(fetch(FALLBACK.name)[1])
    tensors = {each.name: gguf.dequantize(each.data, each.tensor_type) for each in reader.tensors}
    expected = tiny_weights()["model.layers.0.mlp.up_proj"]
    np.testing.assert_allclose(tensors["blk.0.ffn_up.weight"], expected, atol=5e-4)
    for name in ("blk.0.attn_q.weight", "blk.0.attn_k.weight"):
        assert tensors[name][:, 0].round()[[0, 1, 2, 3, 16, 17]].tolist() == [0, 8, 1, 9, 16, 24]


def test_weights_that_are_not_weights_are_reported(hub):
    hub.files[WEIGHTS] = b"<html>Sign in to use this network</html>"
    with pytest.raises(ProviderError, match="cannot be converted"):
        fetch(FALLBACK.name)
    assert cached_files() == []


def test_a_users_file_must_be_a_model(tmp_path):
    path = tmp_path / "mine.gguf"
    assert not check_model(ModelOptions(f"embedded:{path}")).ready
    path.write_text("version https://git-lfs")
    with pytest.raises(InputError, match="not a GGUF model"):
        fetch(str(path))


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setattr(machine, "_can_load", lambda library: False)
    readiness = check_model(ModelOptions())
    assert not readiness.ready
    assert "libgomp1" in readiness.detail


@needs_engine
def test_a_run_repeats_but_its_calls_differ(capfd):
    async def run():
        async with open_model(ModelOptions(), Budget(), lambda event: None) as model:
            replies = [await model.ask("plan", "Hi", brief=True) for _ in range(2)]
            await model.ask("code", "Hi")
            return model, replies

    model, replies = asyncio.run(run())
    assert (model.name, model.small, model.usage.cost) == (f"embedded:{FALLBACK.name}", True, 0)
    assert model.usage.output_tokens == 2 * EMBEDDED_BRIEF_LIMIT + EMBEDDED_CODE_LIMIT
    assert replies[0].cut_off
    assert replies[0] != replies[1]
    assert asyncio.run(run())[1] == replies
    assert capfd.readouterr() == ("", "")


@needs_engine
def test_an_overlong_prompt_names_the_context_length():
    async def run():
        async with open_model(ModelOptions(), Budget(), lambda event: None) as model:
            await model.ask("code", "x" * 9000)

    with pytest.raises(ProviderError, match=r"context length.*8192"):
        asyncio.run(run())


@needs_engine
def test_cancelling_stops_the_engine():
    def listen(event):
        if isinstance(event, CallStarted):
            assert len(engines()) == 1
            asyncio.current_task().cancel()

    async def run():
        async with open_model(ModelOptions(), Budget(), listen) as model:
            await model.ask("code", "Hi")

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(run())
    assert not engines()


@needs_engine
def test_a_dead_engine_is_reported(slept):
    async def run():
        async with open_model(ModelOptions(), Budget(), lambda event: None) as model:
            (engine,) = engines()
            engine.kill()
            await model.ask("code", "Hi")

    with pytest.raises(ProviderError, match="engine stopped"):
        asyncio.run(run())


@needs_engine
def test_the_engine_is_on_loopback_and_wants_its_key():
    async def ask_without_key():
        async with run_engine(*await obtain("", lambda event: None)) as endpoint:
            assert endpoint.url.startswith("http://127.0.0.1:")
            return httpx2.post(f"{endpoint.url}/chat/completions", json={}, trust_env=False)

    assert asyncio.run(ask_without_key()).status_code == 401


@needs_engine
def test_a_cut_off_file_is_named():
    name, path = fetch()
    path.write_bytes(path.read_bytes()[:-2000])

    async def run():
        async with run_engine(name, path):
            pass

    with pytest.raises(ProviderError, match=f"could not load {path}"):
        asyncio.run(run())
