"""Benchmarks by name, from a server on loopback that stands in for every host."""

import gzip
import hashlib
import json
import re
from pathlib import Path

import benchmark_rows as rows
import filelock
import pytest
from huggingface_hub import constants
from model_server import HANG_UP, ModelServer

from solidcoder.bench import cache as downloads
from solidcoder.bench import names
from solidcoder.bench.benchmark import load_benchmark, load_problem
from solidcoder.bench.cache import cached_path
from solidcoder.bench.names import Host, Named, Remote
from solidcoder.core.errors import InputError
from solidcoder.core.events import Notice, Preparing

REAL = list(names.KNOWN)


def lines(*given):
    return "".join(json.dumps(row) + "\n" for row in given).encode()


TOY = lines(rows.humaneval(0), rows.humaneval(1))


class Makers:
    """Serves what was published, after any `faults`."""

    def __init__(self):
        self.files, self.faults = {}, []
        self.server = ModelServer(self.respond)
        self.requests = self.server.requests

    def file(self, path, content, host=Host.GITHUB, pinned=True):
        self.files[path] = gzip.compress(content) if path.endswith(".gz") else content
        sha256 = hashlib.sha256(content).hexdigest() if pinned else None
        return Remote(host, "makers/toy", "c0" * 20, path, sha256)

    def publish(self, path="toy.jsonl", content=TOY, **options):
        remote = self.file(path, content, **options)
        names.KNOWN.append(Named("toy+", (remote,)))
        return remote

    def respond(self, request):
        if self.faults:
            return self.faults.pop(0)
        content = self.files.get(request.path.rpartition("/")[2])
        if content is None:
            return 404, {}, b""
        start = int(request.headers.get("range", "bytes=0-")[len("bytes=") : -1])
        return (416 if start >= len(content) else 206 if start else 200), {}, content[start:]


@pytest.fixture(autouse=True)
def makers(monkeypatch, tmp_path):
    makers = Makers()
    url = makers.server.url
    for host in downloads.GITHUB_URLS:
        monkeypatch.setitem(downloads.GITHUB_URLS, host, url + "/{repository}/{revision}/{path}")
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(names, "KNOWN", list(REAL))
    monkeypatch.setenv("HF_TOKEN", "hf_canary")
    monkeypatch.setenv("SOLIDCODER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    with makers.server:
        yield makers


def failure(name="toy+"):
    with pytest.raises(InputError) as caught:
        load_benchmark(name)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("host", Host)
@pytest.mark.parametrize("path", ["toy.jsonl", "toy.jsonl.gz"])
def test_a_name_is_downloaded_once(makers, save, host, path):
    remote, events = makers.publish(path, host=host), []
    benchmark = load_benchmark("Toy_Plus", listener=events.append)
    assert (benchmark.name, benchmark.ids) == ("toy+", ["Toy/0", "Toy/1"])
    assert benchmark.digest == load_benchmark(cached_path(remote)).digest
    size = len(makers.files[path])
    assert (type(events[0]), events[-1]) == (Notice, Preparing(path, size, size))

    load_benchmark("toy+", listener=pytest.fail)
    (request,) = makers.requests
    assert remote.revision in request.path
    assert ("authorization" in request.headers) == (host is Host.HUGGING_FACE)


def test_a_file_wins_over_a_name_and_a_folder_does_not(makers, save):
    makers.publish()
    Path("toy-plus").mkdir()
    assert load_benchmark(save("toy+", rows.mbpp()).name).ids == ["11"]
    assert not makers.requests
    assert load_benchmark("toy-plus").name == "toy+"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ((404, {}, b""), "HTTP 404"),
        ((503, {}, b""), "HTTP 503"),
        (HANG_UP, "disconnected"),
        ((200, {}, TOY + b"\n"), "not the pinned file"),
        ((200, {}, b""), "not the pinned file"),
    ],
)
def test_a_failure_says_what_to_fetch_and_where_to_put_it(makers, fault, cause):
    remote = makers.publish("toy.jsonl.gz")
    makers.faults.append(fault)
    message = failure()
    url, path = re.search(r"fetch (\S+) and save it as (.+)$", message).groups()
    assert cause in message
    assert url == f"{makers.server.url}/makers/toy/{remote.revision}/toy.jsonl.gz"
    assert not Path(path).exists()

    Path(path).write_bytes(gzip.compress(TOY, compresslevel=1))
    assert len(load_benchmark("toy+").ids) == 2
    assert len(makers.requests) == 1


@pytest.mark.parametrize("fault", [(200, {"Content-Type": "text/html"}, "Log in"), (200, {}, b"")])
def test_without_a_hash_a_login_page_or_nothing_is_still_refused(makers, fault):
    remote = makers.publish(pinned=False)
    makers.faults.append(fault)
    failure()
    assert not cached_path(remote).exists()
    assert len(load_benchmark("toy+").ids) == 2


def test_a_changed_file_in_the_cache_is_never_used(makers, monkeypatch):
    target = cached_path(makers.publish())
    load_benchmark("toy+")
    target.write_bytes(lines(rows.humaneval(0)))
    with monkeypatch.context() as offline:
        offline.setattr(constants, "HF_HUB_OFFLINE", True)
        assert re.search("HF_HUB_OFFLINE is set.*whose SHA-256 differs", failure())
    assert len(makers.requests) == 1
    assert len(load_benchmark("toy+").ids) == 2


def test_a_broken_transfer_goes_on_now_or_in_the_next_run(makers):
    remote = makers.publish()
    makers.faults += [(200, {"Content-Length": str(len(TOY))}, TOY[:100]), HANG_UP]
    failure()
    assert not cached_path(remote).exists()
    assert len(load_benchmark("toy+").ids) == 2
    assert [r.headers.get("range") for r in makers.requests] == [None, "bytes=100-", "bytes=100-"]


@pytest.mark.parametrize(("kept", "faults"), [(TOY + b"x", []), (TOY[:9], [(200, {}, TOY)])])
def test_a_transfer_that_cannot_go_on_starts_again(makers, kept, faults):
    target = cached_path(makers.publish())
    target.parent.mkdir(parents=True)
    Path(f"{target}.partial").write_bytes(kept)
    makers.faults += faults
    assert len(load_benchmark("toy+").ids) == 2


def test_a_second_process_waits_and_downloads_nothing(makers):
    target = cached_path(makers.publish())
    target.parent.mkdir(parents=True)
    (other := filelock.FileLock(f"{target}.lock", thread_local=False)).acquire()

    def finish(notice):
        assert "Waiting" in notice.text
        target.write_bytes(TOY)
        other.release()

    assert len(load_benchmark("toy+", listener=finish).ids) == 2
    assert not makers.requests


def test_a_cache_that_cannot_be_written(makers, tmp_path):
    makers.publish()
    (tmp_path / "cache").write_text("a file")
    assert "SOLIDCODER_CACHE names another place" in failure()


def test_a_copy_in_the_hugging_face_cache_is_used(makers, tmp_path):
    remote = makers.publish(host=Host.HUGGING_FACE)
    folder = tmp_path / "hub/datasets--makers--toy/snapshots" / remote.revision
    folder.mkdir(parents=True)
    (folder / remote.path).write_bytes(TOY)
    assert len(load_benchmark("toy+").ids) == 2
    assert not makers.requests


def test_several_files_and_a_split(makers):
    files = tuple(makers.file(f"{n}.jsonl", lines(rows.humaneval(n))) for n in range(3))
    names.KNOWN += [Named("all", files), Named("split", files, only=frozenset({"Toy/1"}))]
    load_problem("all", "Toy/0")
    assert len(makers.requests) == 1
    makers.faults.append(HANG_UP)
    assert re.findall(r"save it as \S+/(\d)\.jsonl", failure("all")) == ["1", "2"]
    assert load_benchmark("all").ids == ["Toy/0", "Toy/1", "Toy/2"]
    assert load_benchmark("split").ids == ["Toy/1"]


def test_tests_in_a_file_of_their_own_are_fetched_only_for_grading(makers):
    tests = makers.file("db.json", lines({"abc": rows.XCODEEVAL_TESTS}), Host.HUGGING_FACE)
    names.KNOWN.append(Named("toy", (makers.file("x.jsonl", lines(rows.xcodeeval())),), tests))
    assert rows.HIDDEN not in repr(load_problem("toy", "abc"))
    assert len(makers.requests) == 1
    assert rows.HIDDEN in repr(load_benchmark("toy").tasks["abc"].suite)


def test_grade_by_name_with_a_repeated_task(makers, command, save):
    makers.publish(content=TOY + TOY)
    assert command("grade", "toy+", "absent.jsonl").code == 2
    assert not makers.requests
    samples = save("s.jsonl", {"task_id": "Toy/0", "completion": rows.RIGHT})
    done = command("grade", "toy+", samples, "--json")
    assert done.json["pass@1"] == 1
    assert "Fetching" in done.err
    assert "2 repeated rows" in done.err


def test_one_task_by_name(makers, command):
    makers.publish()
    Path("p.py").write_text(rows.PROMPT + rows.RIGHT)
    assert command("test", "toy+#Toy/1", "p.py").code == 0


def test_every_name_is_pinned_documented_and_has_a_place_of_its_own():
    manual = (Path(__file__).parents[2] / "docs/benchmarks.md").read_text()
    remotes = {remote for known in REAL for remote in (*known.files, known.tests) if remote}
    assert len(set(map(cached_path, remotes))) == len(remotes)
    for remote in remotes:
        assert re.fullmatch("[0-9a-f]{64}", remote.sha256 or "0" * 64)
        assert re.fullmatch(r"[0-9a-f]{7,40}|v[\d.]+", remote.revision)
        assert remote.sha256 or remote.host is not Host.GITHUB_RELEASE  # an asset can be replaced
        assert f"{remote.repository}@{remote.revision[:7]}" in manual
    for known in REAL:
        assert names.named(known.name.upper()) is known
        assert f"`{known.name}`" in manual or re.search(r"-v[2-5]$", known.name)
        assert "save it as" in failure(known.name)
