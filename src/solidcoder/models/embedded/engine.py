"""Runs a GGUF file behind an OpenAI-compatible address on loopback.

The engine has a process of its own. So it can be stopped at any moment, what it prints stays out
of the terminal, and its crash does not take the best program so far with it.
"""

import asyncio
import json
import secrets
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO

from solidcoder.core.errors import ProviderError
from solidcoder.core.wording import last_line
from solidcoder.models.embedded.machine import usable_cores
from solidcoder.models.endpoint import Endpoint

CONTEXT_TOKENS = 8192
WORKER = Path(__file__).with_name("worker.py")


@asynccontextmanager
async def run_engine(name: str, path: Path) -> AsyncIterator[Endpoint]:
    key = secrets.token_urlsafe(32)
    settings = {"path": str(path), "key": key, "context": CONTEXT_TOKENS, "threads": usable_cores()}
    with tempfile.TemporaryFile() as log:
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",  # keeps the script's neighbours from shadowing other modules
            WORKER,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            start_new_session=True,  # Ctrl-C is for this process to handle
        )
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            process.stdin.write(json.dumps(settings).encode() + b"\n")
            address = (await process.stdout.readline()).decode().strip()
            if not address:
                reason = _reason(log) or f"exit status {await process.wait()}"
                raise ProviderError(
                    f"The embedded engine could not load {path} ({reason}): "
                    "if the file is damaged, delete it and fetch it again."
                )
            yield Endpoint("chat", name, f"{address}/v1", key, embedded=True)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            process.stdin.close()
            await process.wait()


def _reason(log: IO[bytes]) -> str:
    """llama.cpp's first error is the telling one; failing that, the end of a traceback."""
    log.seek(0)
    text = log.read().decode(errors="replace")
    return text.partition("error loading model: ")[2].partition("\n")[0] or last_line(text)
