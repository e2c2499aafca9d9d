"""Call one tool of `solidcoder mcp`, as an agent's client does: call.py TOOL < ARGUMENTS."""

import asyncio
import json
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client

SERVER = StdioServerParameters(command="solidcoder", args=["mcp"])


async def call(tool, arguments):
    async with stdio_client(SERVER) as streams, ClientSession(*streams) as session:
        await session.initialize()
        result = await session.call_tool(tool, arguments)
    if result.is_error:
        sys.exit(result.content[0].text)
    print(json.dumps(result.structured_content, indent=2))


asyncio.run(call(sys.argv[1], json.load(sys.stdin)))
