"""Digests that stand for long results, some of which would take a gigabyte to send.

Equal fingerprints mean equal values; unequal ones prove nothing. A program could forge one only
by knowing the right value.
"""

import hashlib
import marshal
from array import array
from typing import Any

_LONG_BYTES = 16_384
_ITEMS_AT_ONCE = 1024
_VERSION = 2  # the last in which the bytes do not depend on which objects are shared


def fingerprint(value: Any) -> str | None:
    """None for a value that is short, or not made of built-in types."""
    try:
        if type(value) is list and len(value) > _ITEMS_AT_ONCE:
            digest = hashlib.sha256(b"long list")
            for start in range(0, len(value), _ITEMS_AT_ONCE):
                digest.update(_packed(value[start : start + _ITEMS_AT_ONCE]))
            return digest.hexdigest()
        data = marshal.dumps(value, _VERSION)
    except ValueError:
        return None
    return hashlib.sha256(data).hexdigest() if len(data) > _LONG_BYTES else None


def _packed(items: list[Any]) -> bytes:
    """Numbers go as floats where that loses nothing, so that 2 and 2.0 come out the same."""
    try:
        floats = array("d", items)
    except (TypeError, OverflowError):
        return marshal.dumps(items, _VERSION)
    return marshal.dumps(floats if floats.tolist() == items else items, _VERSION)
