"""`solidcoder mcp`."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from solidcoder.cli import arguments
from solidcoder.cli.arguments import option
from solidcoder.cli.exits import Exit
from solidcoder.core.errors import InputError, needs_extra

if TYPE_CHECKING:
    from solidcoder.models import ModelKeywords


@arguments.taking(arguments.MODEL)
def mcp(
    root: Annotated[
        list[str] | None, option("DIR", "A further folder that calls may read and write.")
    ] = None,
    strategy: Annotated[str | None, option("NAME", "For the solve tool; see solve --help.")] = None,
    language: arguments.Language = None,
    seconds: Annotated[
        float | None, option("N", "For the verify tool, where a call names none.")
    ] = None,
    **keywords: Any,
) -> Exit:
    """Offer run, test, verify, review and solve to an agent, as an MCP server on stdio.

    Only solve needs a model. The caps are for each call. Calls reach only the client's roots, or
    else the working folder, and each --root.
    """
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        raise InputError(needs_extra("This command", "mcp"))

    import asyncio

    from solidcoder.cli.mcp_server.server import Server
    from solidcoder.cli.mcp_server.tools import Setup

    models, roots = cast("ModelKeywords", keywords), tuple(map(_folder, root or ()))
    setup = Setup(models, strategy, language, seconds, roots)
    asyncio.run(Server(setup).serve(Exit.INTERRUPTED))
    return Exit.OK


def _folder(given: str) -> Path:
    path = os.path.expanduser(given)  # a client starts the server with no shell
    if not os.path.isdir(path):
        raise InputError(f"--root takes a folder that exists, not {given!r}.")
    return Path(os.path.realpath(path))
