"""NumPy's arrays of numbers and text as data, for tests that run in another process."""

import json
from typing import Any

from solidcoder.execution.sandbox.guest import values


class _Arrays:
    def expression(self, value: Any) -> str:
        kind = type(value)
        is_array = (kind.__module__, kind.__name__) == ("numpy", "ndarray")
        if not (is_array and value.ndim and value.dtype.kind in "biufcSUmM"):
            raise TypeError("not a plain array")
        return json.dumps([value.dtype.str, value.shape, value.tobytes().hex()])

    def build(self, expression: str) -> Any:
        import numpy

        dtype, shape, content = json.loads(expression)
        return numpy.frombuffer(bytearray.fromhex(content), str(dtype)).reshape(shape)


def carry() -> None:
    """From now on, in this process."""
    values.OBJECTS[0] = _Arrays()
