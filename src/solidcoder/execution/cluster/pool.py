"""A pool whose workers are on the nodes of a Ray cluster. Nodes may come and go."""

import contextlib
import pickle
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import ray

from solidcoder.core.errors import SandboxError
from solidcoder.core.events import Listener, Notice
from solidcoder.core.languages import LANGUAGES
from solidcoder.core.wording import count
from solidcoder.execution.cluster.ledger import Ledger
from solidcoder.execution.cluster.node import Result
from solidcoder.execution.cluster.node_client import NodeClient
from solidcoder.execution.cluster.object_cache import ObjectCache
from solidcoder.execution.sandbox.pool import Workers

T = TypeVar("T")

RESOURCE = "solidcoder"  # if any node has it, only those work, with that many workers
_NODELESS_SECONDS = 15
_SURVEY_SECONDS = 2
_STARTS_A_NODE = 3  # in a row that fail


class ClusterPool(Workers):
    """Ray must be connected. It returns once every node has passed its self-test or failed it."""

    def __init__(self, most: int | None, listener: Listener, on_close: Callable[[], None]) -> None:
        self._most, self._listener, self._on_close = most, listener, on_close
        self._ledger, self._cache = Ledger(), ObjectCache()
        self._changed = threading.Condition()
        self._nodes: dict[str, NodeClient] = {}  # by node, from when its actor is asked to start
        self._starts: Counter[str] = Counter()
        self._refusals: list[str] = []
        self._ended: str | None = None
        self.size = 0
        try:
            self._languages = LANGUAGES.now()
            self._await_nodes()
        except BaseException:
            self.close()
            raise
        for work in (self._dispatch, self._keep_recruiting):
            threading.Thread(target=work, daemon=True).start()

    def submit(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        cached = self._cache.put(arguments[0]) if arguments and not self._ended else None
        call = pickle.dumps((job, arguments[1:]))
        with self._changed:
            if self._ended:
                raise SandboxError(self._ended)
            self._changed.notify_all()
            return self._ledger.add((call, cached))

    def close(self) -> None:
        self._end("the sandbox pool is closed")
        for node in list(self._nodes.values()):
            node.dismiss()
        self._on_close()
        self._on_close = lambda: None

    def _end(self, reason: str) -> None:
        with self._changed:
            self._ended = self._ended or reason
            self._ledger.fail_all(self._ended)
            self._changed.notify_all()

    def _await_nodes(self) -> None:
        self._recruit()
        with self._changed:
            self._changed.wait_for(lambda: len(self._nodes) == len(self._ledger.accounts))
            nodes, refusals = len(self._nodes), list(self._refusals)
            self._refusals.clear()
        if not nodes:
            reason = refusals[0] if refusals else "none has a CPU"
            raise SandboxError(f"No node of the cluster can run programs: {reason}")
        for refusal in refusals:
            self._listener(Notice(f"Not used: {refusal}"))
        self._listener(Notice(f"Cluster: {count(nodes, 'node')}, {count(self.size, 'worker')}."))

    def _keep_recruiting(self) -> None:
        while not self._ended:
            time.sleep(_SURVEY_SECONDS)
            with contextlib.suppress(Exception):  # the head is away; `_dispatch` has the deadline
                self._recruit()
            while self._refusals and not self._ended:
                self._listener(Notice(f"Not used: {self._refusals.pop(0)}"))

    def _recruit(self) -> None:
        nodes = [] if self._ended else [node for node in ray.nodes() if node["Alive"]]
        resource = RESOURCE if any(RESOURCE in node["Resources"] for node in nodes) else "CPU"
        with self._changed:
            for node in nodes:
                key, workers = node["NodeID"], int(node["Resources"].get(resource, 0))
                if self._most:
                    workers = min(
                        workers, self._most - sum(p.workers for p in self._nodes.values())
                    )
                if workers > 0 and key not in self._nodes and self._starts[key] < _STARTS_A_NODE:
                    self._starts[key] += 1
                    name = f"node {key[:8]} at {node['NodeManagerAddress']}"
                    self._nodes[key] = node = NodeClient(workers, name=name)
                    threading.Thread(target=self._serve, args=(key, node), daemon=True).start()

    def _serve(self, key: str, node: NodeClient) -> None:
        """One node's whole life."""
        refusal = None
        try:
            if refusal := node.start(key, self._languages):
                return
            with self._changed:
                self._ledger.accounts.append(node)
                self._starts[key] = 0
                self._resize()
            while not self._ended:
                self._settle(node, node.results())
        except Exception:  # whatever Ray makes of a lost node
            if not self._ended:
                self._listener(Notice(f"Lost {node.name}; its jobs are run again elsewhere."))
        finally:
            with self._changed:
                if refusal and self._starts[key] == 1:
                    self._refusals.append(f"{node.name}: {refusal.rstrip('.')}.")
                if node in self._ledger.accounts:
                    self._ledger.close(node)
                del self._nodes[key]
                self._resize()
            if not self._ended:
                node.dismiss()

    def _resize(self) -> None:
        self.size = sum(account.workers for account in self._ledger.accounts) or self.size
        self._changed.notify_all()

    def _settle(self, node: NodeClient, results: list[Result]) -> None:
        values = [pickle.loads(result.value) for result in results]
        with self._changed:
            entries = [node.settle(result.number) for result in results]
            self._changed.notify_all()
        for entry, result, value in zip(entries, results, values, strict=True):
            if entry:
                (entry.future.set_exception if result.is_error else entry.future.set_result)(value)

    def _dispatch(self) -> None:
        ledger = self._ledger
        while True:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._ended or ledger.can_deal() or not ledger.accounts
                )
                if not self._changed.wait_for(
                    lambda: self._ended or ledger.accounts, _NODELESS_SECONDS
                ):
                    self._end("Every node of the cluster is lost.")
                if self._ended:
                    return
                batches = ledger.deal()
            for node, entries in batches.items():
                assert isinstance(node, NodeClient)
                node.deliver(entries)
