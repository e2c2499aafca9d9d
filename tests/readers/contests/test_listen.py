import http.client
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from solidcoder.readers import read_problem
from solidcoder.readers.listener import open_listener
from solidcoder.workflows.output import inbox

JSON = {"Content-Type": "application/json"}


def send(port, body, headers=(), method="POST"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request(method, "/", body.encode(), JSON | dict(headers))
        response = connection.getresponse()
        assert not any(name.startswith("Access-Control") for name in response.headers)
        return response.status
    finally:
        connection.close()


@pytest.fixture
def server(tmp_path):
    folder, warnings = tmp_path / "inbox", []
    inbox.prepare(folder)
    with open_listener([0], lambda posted: inbox.save(folder, posted), warnings.append) as opened:
        threading.Thread(target=opened.serve_forever, args=[0.01]).start()
        opened.warnings = warnings
        opened.names = lambda: sorted(path.name for path in folder.iterdir())
        yield opened
        opened.shutdown()


def test_from_a_click_to_a_tested_program(tmp_path, task, command):
    words = [sys.executable, "-m", "solidcoder", "listen", "--port=0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, cwd=tmp_path, **pipes) as listening:
        try:
            address, _, port = listening.stderr.readline().rpartition(":")
            assert send(int(port), task(name="\x1b[2JB")) == 200
            assert (
                send(int(port), task(name="\x1b[2JC", tests=[{"input": "\0", "output": ""}])) == 400
            )
            with socket.create_connection(("127.0.0.1", int(port))):  # a stalled client
                listening.send_signal(signal.SIGINT)
                out, err = listening.communicate(timeout=5)
        finally:
            listening.kill()
    assert (address, listening.returncode, out) == ("Listening on http://127.0.0.1", 130, "2jb\n")
    assert err.endswith("C: a test is binary, not text\n")
    assert "\x1b" not in err
    (tmp_path / "a.py").write_text("print(2 * int(input()))")
    assert command("test", tmp_path / "2jb", tmp_path / "a.py").out.endswith("2 tests passed\n")


def test_the_folder_is_the_posted_problem_and_takes_a_statement(server, task, tmp_path):
    (tmp_path / "b.json").write_text(body := task(input={"type": "file", "fileName": "b.in"}))
    assert (
        send(server.port, body, {"Origin": "moz-extension://0a-1b", "Host": "localhost:1"}) == 200
    )
    folder = tmp_path / "inbox/b-twice-over"
    assert read_problem(folder) == read_problem(tmp_path / "b.json")

    statement = "Print twice(n), within an absolute error of 1e-4.\nExample: twice(3) == 6\n"
    (folder / "statement.md").write_text(statement)
    problem = read_problem(folder)
    assert (problem.statement, problem.function, problem.rules.tolerance) == (statement, None, 1e-4)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "http://localhost:8000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost.page.example"}, 403),
        ({"Content-Type": "text/plain; a=application/json"}, 415),
        ({"Content-Length": "-1"}, 411),
        ({"Content-Length": str(10**12)}, 413),
    ],
)
def test_what_companion_would_not_send_is_refused(server, task, headers, status):
    assert [send(server.port, task(), headers) for _ in range(2)] == [status, status]
    assert (server.names(), len(server.warnings)) == ([], 1)


def test_a_preflight_and_a_garbled_post_fail(server):
    assert send(server.port, "", {"Origin": "https://page.example"}, "OPTIONS") == 501
    assert send(server.port, '{"name": ') == 400
    assert server.names() == []


def test_a_repeat_keeps_the_users_edits_and_a_namesake_gets_its_own_folder(server, task, tmp_path):
    send(server.port, task())
    (edited := tmp_path / "inbox/b-twice-over/test/sample-1.out").write_text("mine")
    assert send(server.port, task(batch={"id": "2", "size": 1})) == 200
    assert (server.names(), edited.read_text()) == (["b-twice-over"], "mine")
    send(server.port, task(url="https://judge.example/8/B"))
    assert server.names() == ["b-twice-over", "b-twice-over-2"]


def test_nothing_is_written_outside_the_folder(server, task, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (tmp_path / "inbox/link").symlink_to(outside)
    (tmp_path / "inbox/link-2").symlink_to(outside / "new")
    for name in ("link", "../outside/a", "..", "-rf\0\nx = 1", "題" * 500):
        assert send(server.port, task(name=name)) == 200
    made = ["link-3", "outside-a", "problem", "rf-x-1", "題" * 60]
    assert server.names() == ["link", "link-2", *made]
    assert all(read_problem(tmp_path / "inbox" / name).examples for name in made)
    assert (list(outside.iterdir()), len(list(tmp_path.iterdir()))) == ([], 2)


def test_a_contest_arrives_at_once_past_a_stalled_client(server, task):
    with socket.create_connection(("127.0.0.1", server.port)) as stalled:
        head = "POST / HTTP/1.1\nHost: localhost\nContent-Type: application/json\nContent-Length: 9"
        stalled.sendall(f"{head}\n\n{{".encode())
        with ThreadPoolExecutor(8) as clients:
            statuses = set(clients.map(lambda name: send(server.port, task(name=name)), "abcdabcd"))
        assert (statuses, server.names()) == ({200}, list("abcd"))


def test_a_taken_port_gives_way_to_the_next_or_is_named(server, command, tmp_path):
    with open_listener([server.port, 0], print, print) as second:
        assert second.port != server.port
    finished = command("listen", tmp_path, "--port", server.port)
    assert finished.code == 2
    assert f"Cannot listen on port {server.port}" in finished.err


def test_a_file_is_no_folder_to_save_in(command, tmp_path):
    (tmp_path / "file").touch()
    finished = command("listen", tmp_path / "file", "--port=0")
    assert (finished.code, finished.err.endswith("it is a file.\n")) == (2, True)
