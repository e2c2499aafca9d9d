"""What many jobs share, such as a task's tests, is put in Ray's object store once."""

import hashlib
import pickle
import threading
from collections import OrderedDict
from typing import Any, NamedTuple

import ray

_MOST_BYTES, _MOST_ITEMS = 1 << 30, 50_000
_MOST_RECOGNISED = 1000


class Cached(NamedTuple):
    key: str
    reference: Any  # Ray keeps the data for as long as anything holds this
    size: int


class ObjectCache:
    def __init__(self) -> None:
        self._by_key: OrderedDict[str, Cached] = OrderedDict()
        # To pickle nothing twice. Each value is held, so that no other can get its id.
        self._by_identity: dict[int, tuple[object, str]] = {}
        self._bytes = 0
        self._lock = threading.Lock()

    def put(self, value: object) -> Cached:
        with self._lock:
            key = self._by_identity.get(id(value), (None, ""))[1]
            if key not in self._by_key:
                data = pickle.dumps(value)
                key = hashlib.sha256(data).hexdigest()[:32]
                if len(self._by_identity) >= _MOST_RECOGNISED:
                    self._by_identity.clear()
                self._by_identity[id(value)] = value, key
                if key not in self._by_key:
                    self._by_key[key] = Cached(key, ray.put(data), len(data))
                    self._bytes += len(data)
            self._by_key.move_to_end(key)
            cached = self._by_key[key]
            while self._bytes > _MOST_BYTES or len(self._by_key) > _MOST_ITEMS:
                self._bytes -= self._by_key.popitem(last=False)[1].size
            return cached
