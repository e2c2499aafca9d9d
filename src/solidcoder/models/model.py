"""An open model, as one attempt sees it."""

import itertools
from dataclasses import dataclass

from solidcoder.core.events import CallFinished, Listener
from solidcoder.core.usage import Usage
from solidcoder.models.client import Client


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool


class Model:
    """Made by `open_model`. Attempts that share its `client` share its budget and its throttle."""

    def __init__(self, client: Client, listener: Listener, first_seed: int = 1) -> None:
        self.client, self.name, self.small = client, client.name, client.small
        self._listener = listener
        self._seeds = itertools.count(first_seed)

    @property
    def usage(self) -> Usage:
        return self.client.ledger.usage

    async def ask(self, stage: str, prompt: str, *, brief: bool = False) -> Reply:
        """Send one prompt; `brief` marks a reply in prose. Raises ProviderError or BudgetSpent."""
        # A program's output, quoted in a prompt, can hold lone surrogates, which JSON cannot carry.
        prompt = prompt.encode(errors="replace").decode()
        finished = await self._call(stage, prompt, brief, next(self._seeds))
        self._listener(finished)
        return Reply(finished.reply, finished.cut_off)

    async def _call(self, stage: str, prompt: str, brief: bool, seed: int) -> CallFinished:
        return await self.client.call(stage, prompt, brief, seed, self._listener)
