"""A job in a module of its own, so that a worker need not import the pool's."""

import importlib


def preload(sandbox: object, module: str) -> None:
    importlib.import_module(module)
