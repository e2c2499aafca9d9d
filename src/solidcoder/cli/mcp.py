"""`solidcoder mcp`."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from solidcoder.cli import arguments
from solidcoder.cli.arguments import option
from solidcoder.cli.exits import Exit
from solidcoder.core.errors import InputError, needs_extra


def mcp(
    root: Annotated[
        list[str] | None, option("DIR", "A further folder that calls may read and write.")
    ] = None,
    strategy: Annotated[str | None, option("NAME", "For the solve tool; see solve --help.")] = None,
    language: arguments.Language = None,
    seconds: Annotated[
        float | None, option("N", "For the verify tool, where a call names none.")
    ] = None,
    model: arguments.ModelName = None,
    base_url: arguments.BaseUrl = None,
    harness_model: arguments.HarnessModel = None,
    temperature: arguments.Temperature = None,
    reasoning_effort: arguments.ReasoningEffort = None,
    price: arguments.Price = None,
    max_cost: arguments.MaxCost = None,
    max_tokens: arguments.MaxTokens = None,
    max_time: arguments.MaxTime = None,
) -> Exit:
    """Offer run, test, verify and solve to an agent, as an MCP server on stdio.

    Only solve needs a model. The caps are for each call. Calls reach only the client's roots, or
    else the working folder, and each --root.
    """
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        raise InputError(needs_extra("This command", "mcp"))

    import asyncio

    from solidcoder.cli.mcp_server.server import Server
    from solidcoder.cli.mcp_server.tools import Setup
    from solidcoder.core import languages
    from solidcoder.models import Budget, model_options
    from solidcoder.search.examiner import Effort
    from solidcoder.strategies.method import Method

    options = model_options(
        model, base_url, temperature, reasoning_effort, arguments.parse_price(price)
    )
    method = Method(strategy and strategy.lower())
    method.options(small=False)  # a wrong name is for the owner to hear of, and not the agent
    setup = Setup(
        model=options,
        harness_model=options.named(harness_model) if harness_model else None,
        budget=Budget(max_cost, max_tokens, max_time),
        strategy=method.named,
        language=languages.named(language).name if language else None,
        seconds=Effort(seconds=seconds).seconds,
        roots=tuple(map(_folder, root or ())),
    )
    asyncio.run(Server(setup).serve(Exit.INTERRUPTED))
    return Exit.OK


def _folder(given: str) -> Path:
    path = os.path.expanduser(given)  # a client starts the server with no shell
    if not os.path.isdir(path):
        raise InputError(f"--root takes a folder that exists, not {given!r}.")
    return Path(os.path.realpath(path))
