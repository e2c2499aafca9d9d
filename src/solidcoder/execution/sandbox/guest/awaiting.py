"""Call what is `async` from code that is not."""

import ast
import functools
import sys
from collections.abc import Awaitable, Callable
from types import AsyncGeneratorType
from typing import Any

SETTLE = "_settled_"
_PENDING = (Awaitable, AsyncGeneratorType)


def settled(result: Any) -> Any:
    """What a coroutine returns, or an iterator over what an async generator yields."""
    if not isinstance(result, _PENDING):
        return result
    return _loop().run_until_complete(_finished(result))


def blocking(function: Callable[..., Any], must_be_async: bool) -> Callable[..., Any]:
    """The function, awaited for every caller that cannot do that itself."""

    def call(*positional: Any, **named: Any) -> Any:
        result = function(*positional, **named)
        if not isinstance(result, _PENDING):
            if must_be_async:
                raise TypeError("the stub's function is `async def`, and the program's is not")
            return result
        is_in_a_loop = "asyncio" in sys.modules and sys.modules["asyncio"]._get_running_loop()
        return result if is_in_a_loop else settled(result)

    return call


class Unawait(ast.NodeTransformer):
    """In an example, `await x` and `asyncio.run(x)` become calls of `settled`, named SETTLE."""

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return node

    def visit_Await(self, node: ast.Await) -> ast.AST:
        return ast.Call(ast.Name(SETTLE, ast.Load()), [self.visit(node.value)], [])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Attribute(ast.Name("asyncio"), "run"), [awaited]):
                return self.visit_Await(ast.Await(awaited))
        return self.generic_visit(node)


async def _finished(result: Any) -> Any:
    if isinstance(result, AsyncGeneratorType):
        return iter([item async for item in result])
    return await result


@functools.cache
def _loop() -> Any:
    """One for the process, since a lock or a queue belongs to the loop that first used it."""
    import asyncio  # here, because it is slow to import and few programs need it

    return asyncio.new_event_loop()
