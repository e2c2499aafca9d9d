"""The folders that the client works in. It is asked at each call, since they may change."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.shared.message import ServerMessageMetadata
from mcp.types import InputRequiredResult, ListRootsRequest, ListRootsResult
from mcp.types.version import is_version_at_least
from pydantic import ValidationError

_ASKS_BY_RESULT = "2026-07-28"  # from this protocol on, the client answers by repeating its call
_QUESTION = "roots"
_SECONDS = 10


async def of_client(context: Context[Any, Any] | None) -> list[Path] | InputRequiredResult:
    """Its roots, or else the working folder. A client that fails to tell its roots gets none."""
    if not (context and context.client_capabilities and context.client_capabilities.roots):
        return _working_folder()
    if is_version_at_least(context.protocol_version or "", _ASKS_BY_RESULT):
        if (answer := (context.input_responses or {}).get(_QUESTION)) is None:
            return InputRequiredResult(input_requests={_QUESTION: ListRootsRequest()})
    else:
        try:
            answer = await context.session.send_request(
                ListRootsRequest(),
                ListRootsResult,
                _SECONDS,
                ServerMessageMetadata(related_request_id=context.request_id),
            )
        except (MCPError, ValidationError):
            return []
    if not isinstance(answer, ListRootsResult):
        return []
    if not answer.roots:
        return _working_folder()
    here = [root.uri.path for root in answer.roots if root.uri.host in (None, "localhost")]
    return [Path(os.fsdecode(unquote_to_bytes(path))) for path in here if path]


def _working_folder() -> list[Path]:
    """Some clients start every server in `/`, which nobody chose."""
    try:
        return [folder] if (folder := Path.cwd()).name else []
    except FileNotFoundError:
        return []
