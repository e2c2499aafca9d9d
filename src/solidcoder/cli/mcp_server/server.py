"""Serve the tools over stdio."""

import asyncio
import inspect
import os
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations
from pydantic import ValidationError

from solidcoder.cli.mcp_server import roots
from solidcoder.cli.mcp_server.results import refusal
from solidcoder.cli.mcp_server.tools import Setup, Tools
from solidcoder.core import reach, stopping
from solidcoder.core.errors import SolidcoderError
from solidcoder.core.wording import first_fault, in_keywords

_INSTRUCTIONS = (
    "Runs code in a sandbox and looks for inputs that break it. To check a program of your own, "
    "call `verify` with a harness that you write, mend what its counterexample shows, and repeat. "
    "After editing a repository's Python, call `review` to see what now behaves differently."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
# They replace only files that they wrote themselves, and may ask a provider.
_SAVES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)


class Server(MCPServer[None]):
    def __init__(self, setup: Setup) -> None:
        super().__init__(
            "solidcoder",
            instructions=_INSTRUCTIONS,
            version=version("solidcoder"),
            log_level="WARNING",
        )
        self._calls: set[asyncio.Task[Any] | None] = set()
        self._added_roots = setup.roots
        tools = Tools(setup)
        for tool, title, hints in (
            (tools.run, "Run a program", _READS),
            (tools.test, "Test a program on the examples", _READS),
            (tools.verify, "Search for a counterexample", _SAVES),
            (tools.review, "Show what a change really changed", _SAVES),
            (tools.solve, "Solve a problem with the server's model", _SAVES),
        ):
            self.add_tool(tool, title=title, description=inspect.getdoc(tool), annotations=hints)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Every error that the caller can act on becomes one line."""
        schemas = {tool.name: tool.input_schema for tool in await self.list_tools()}
        known = schemas[name]["properties"] if name in schemas else arguments
        if unknown := [key for key in arguments if key not in known]:  # the SDK would drop them
            return refusal(f"{name} has no {unknown[0][:60]!r}; it takes {', '.join(known)}.")
        folders = await roots.of_client(context)
        if isinstance(folders, InputRequiredResult):
            return folders
        self._calls.add(task := asyncio.current_task())
        try:
            with reach.kept_to([*folders, *self._added_roots]):
                return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if isinstance(cause := error.__cause__, SolidcoderError | OSError):
                return refusal(in_keywords(str(cause), known))
            if isinstance(cause, ValidationError) and type(error) is ToolError:
                return refusal(f"{first_fault(cause)}.")
            raise
        finally:
            self._calls.discard(task)

    async def serve(self, interrupted_status: int) -> None:
        """Until stdin closes, or a signal ends the process."""
        loop, signalled = asyncio.get_running_loop(), asyncio.Event()
        for number in stopping.signals():
            loop.add_signal_handler(number, signalled.set)
        serving = asyncio.create_task(self.run_stdio_async())
        waiting = asyncio.create_task(signalled.wait())
        await asyncio.wait([serving, waiting], return_when=asyncio.FIRST_COMPLETED)
        if serving.done():
            return serving.result()
        serving.cancel()
        while self._calls:
            await asyncio.sleep(0.02)
        os._exit(interrupted_status)  # the SDK's thread that reads stdin cannot be stopped
