"""A model that is a folder, behind a loopback server.

Each prompt is written there as NAME.prompt.md, and the call waits for NAME.reply.md. So any model
that sees only the prompts can answer, and a rerun is free.
"""

import hashlib
import json
import re
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# As tokenizers roughly cut text: pieces of words, up to three digits, a mark or two, a line break.
TOKEN = re.compile(r"[^\W\d]{1,8}|\d{1,3}|[^\w\s]{1,2}|\n\s*")


def serve(folder: Path, known: Callable[[str], str | None] = lambda prompt: None) -> str:
    """Its URL. `known` may give the reply to a prompt, which the folder then never sees."""
    folder.mkdir(parents=True, exist_ok=True)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompt = "\n\n".join(message["content"] for message in sent["messages"])
            name = hashlib.sha256(prompt.encode()).hexdigest()[:10]
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            reply = known(prompt) or self.awaited(name, prompt)
            tokens = [len(TOKEN.findall(text)) for text in (prompt, reply)]
            choice = {"index": 0, "finish_reason": "stop", "delta": {"content": reply}}
            chunk = {"id": name, "object": "chat.completion.chunk", "created": 1, "model": "m"}
            chunk |= {"choices": [choice]}
            usage = dict(zip(("prompt_tokens", "completion_tokens"), tokens, strict=True))
            chunk |= {"usage": usage | {"total_tokens": sum(tokens)}}
            self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

        def awaited(self, name: str, prompt: str) -> str:
            (folder / f"{name}.prompt.md").write_text(prompt)
            while not (file := folder / f"{name}.reply.md").exists():
                self.wfile.write(b": waiting\n\n")
                time.sleep(1)
            time.sleep(0.2)  # for its writer to finish
            return file.read_text()

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"
