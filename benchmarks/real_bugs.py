"""How many bugs that real packages shipped does `verify module.py::name` find?

The model is a folder. Each prompt is written there as NAME.prompt.md, and the run waits for
NAME.reply.md, so that any model that sees only the prompts can answer, and a rerun is free.
A bug is found if a written test fails on the release that had it and passes on the one that
mended it. Only that scoring sees the mended release, and nothing here reads a witness.
"""

import argparse
import hashlib
import json
import random
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from repositories import SOLIDCODER, bugs_in, git, passing

CHARACTERS_A_TOKEN = 4


def serve(folder: Path) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompt = "\n\n".join(message["content"] for message in sent["messages"])
            name = hashlib.sha256(prompt.encode()).hexdigest()[:10]
            (folder / f"{name}.prompt.md").write_text(prompt)
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            while not (file := folder / f"{name}.reply.md").exists():
                self.wfile.write(b": waiting\n\n")
                time.sleep(1)
            time.sleep(0.2)  # for its writer to finish
            reply = file.read_text()
            tokens = [len(text) // CHARACTERS_A_TOKEN for text in (prompt, reply)]
            choice = {"index": 0, "finish_reason": "stop", "delta": {"content": reply}}
            chunk = {"id": name, "object": "chat.completion.chunk", "created": 1, "model": "m"}
            chunk |= {"choices": [choice]}
            usage = dict(zip(("prompt_tokens", "completion_tokens"), tokens, strict=True))
            chunk |= {"usage": usage | {"total_tokens": sum(tokens)}}
            self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def attempt(bug: dict, url: str) -> dict:
    folder, target = bug["folder"], f"{bug['path']}::{bug['target']}"
    git(folder, "checkout", "-f", "buggy")
    command = [*SOLIDCODER, "verify", target, "--model", "openai:m", "--base-url", url, "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    result = json.loads(done.stdout or "{}")
    tests = result.get("pytest_file") or ""
    before, after = (passing(folder, tag, tests) if tests else {} for tag in ("buggy", "fixed"))
    git(folder, "checkout", "-f", "buggy")
    programs = result.get("programs", [])
    row = {
        "package": f"{bug['package']} {bug['buggy']}",
        "target": target,
        "folder": str(folder),
        "refused": done.stderr.strip().splitlines()[-1] if done.returncode > 1 else None,
        "statuses": [f"{each['status']}: {each['reason']}" for each in programs],
        "findings": [c for p in programs for c in (p["counterexample"], *p["others"]) if c],
        "questions": [question for each in programs for question in each["questions"]],
        "mended": [name for name in before if not before[name] and after[name]],
        "tests_that_pass_before": [name for name in before if before[name]],
        "tokens": sum(result.get("usage", {}).get(f"{k}_tokens", 0) for k in ("input", "output")),
        "calls": result.get("usage", {}).get("calls", 0),
        "pytest_file": tests,
    }
    verdict = "refused" if row["refused"] else "found" if row["mended"] else "missed"
    counts = f"{len(row['findings'])} findings, {len(row['questions'])} questions"
    print(
        f"{verdict:8}{row['package']:24}{bug['target']:28}{counts}, {row['tokens']:,} tokens",
        flush=True,
    )
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, help="where they are, or are to be made")
    parser.add_argument("replies", type=Path)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--others", action="store_true", help="those that were not drawn")
    parser.add_argument("--at-once", type=int, default=2)
    parser.add_argument("--rows", type=Path, help="keep each bug's findings here, to be labelled")
    options = parser.parse_args()

    listed = [*map(json.loads, (options.data / "real-bugs/bugs.jsonl").read_text().splitlines())]
    drawn = random.Random(options.seed).sample(listed, options.count)
    drawn = [bug for bug in listed if bug not in drawn] if options.others else drawn
    bugs = bugs_in(options.data, options.repositories, drawn)
    options.replies.mkdir(parents=True, exist_ok=True)
    url = f"http://127.0.0.1:{serve(options.replies).server_port}/v1"
    with ThreadPoolExecutor(options.at_once) as threads:
        rows = [*threads.map(lambda bug: attempt(bug, url), bugs)]
    if options.rows:
        options.rows.write_text(json.dumps(rows, indent=1))
    found, tokens = sum(bool(row["mended"]) for row in rows), sum(row["tokens"] for row in rows)
    print(f"found {found} of {len(rows)}; refused {sum(bool(row['refused']) for row in rows)}")
    print(
        f"{sum(len(row['findings']) for row in rows)} findings, of which the next release", end=" "
    )
    print(f"mends {sum(len(row['mended']) for row in rows)}")
    print(f"{tokens:,} tokens in {sum(row['calls'] for row in rows)} calls;", end=" ")
    print(f"{tokens // max(found, 1):,} for each bug found")


if __name__ == "__main__":
    main()
