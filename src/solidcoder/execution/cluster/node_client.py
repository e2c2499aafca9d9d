"""One node's actor, as the driver calls it."""

import contextlib
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.exceptions import GetTimeoutError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from solidcoder.core.languages import Language
from solidcoder.core.wording import last_line
from solidcoder.execution.cluster.ledger import Account, Entry
from solidcoder.execution.cluster.node import Node, Order, Result, code_digest

_START_SECONDS = 60
_SILENT_SECONDS = 10  # a node answers every second, however slow its jobs


@dataclass(eq=False)
class NodeClient(Account):
    name: str = ""
    actor: Any = None
    deliveries: deque[Any] = field(default_factory=deque)  # Ray's receipts for `give`

    def start(self, key: str, languages: dict[str, Language]) -> str | None:
        """Why it cannot be used, if it cannot. It reserves no CPU, which a trainer may need."""
        here = NodeAffinitySchedulingStrategy(key, soft=False)
        actor = ray.remote(Node).options(num_cpus=0, max_concurrency=3, scheduling_strategy=here)
        try:
            self.actor = actor.remote(self.workers, languages)
            refusal: str | None = ray.get(
                self.actor.refusal.remote(code_digest()), timeout=_START_SECONDS
            )
        except GetTimeoutError:
            return f"it did not start in {_START_SECONDS} s"
        except Exception as error:
            if "No module named 'solidcoder" in str(error):
                return "solidcoder is not installed there"
            return last_line(str(error))
        return refusal

    def deliver(self, entries: list[Entry]) -> None:
        orders, objects = [], {}
        for entry in entries:
            call, cached = entry.payload
            orders.append(Order(entry.number, call, cached and cached.key))
            if cached:
                objects[cached.key] = cached.reference
        try:
            self.deliveries.append(self.actor.give.remote(orders, objects))
        except Exception as error:  # its own thread then gives the node up
            self.deliveries.append(error)

    def results(self) -> list[Result]:
        """Raises if the node is lost, or if a batch did not reach it."""
        results: list[Result] = ray.get(self.actor.take.remote(), timeout=_SILENT_SECONDS)
        while self.deliveries:
            ray.get(self.deliveries.popleft(), timeout=_START_SECONDS)
        return results

    def dismiss(self) -> None:
        with contextlib.suppress(Exception):
            ray.kill(self.actor)
