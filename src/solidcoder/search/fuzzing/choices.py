"""Edit a generator's random choices, so that it builds a simpler case from them."""

from collections.abc import Callable, Iterator

Choices = list[float]
_LENGTHS = 6  # a generator picks its lengths first


class Simplifier:
    def __init__(
        self, choices: Choices, size: int, attempt: Callable[[Choices, int], Choices | None]
    ) -> None:
        """`attempt` returns the choices that were really made, if their case is a better one."""
        self._choices, self._size, self._attempt = choices, size, attempt

    def simplify(self) -> None:
        before = None
        while before != self._choices:
            before = self._choices
            for index in range(_LENGTHS):
                self._lower(index)
            self._delete()
            for size in range(1, self._size):
                if self._try(self._choices, size):
                    break
            index = 0
            while index < len(self._choices):
                self._lower(index)
                self._lower(index, with_neighbours=True)
                index += 1

    def _delete(self) -> None:
        """Take a run of choices out, with or without taking one from a length that counts it."""
        start = len(self._choices) - 1
        while start >= 0:
            if not any(map(self._try, self._deletions(start))):
                start -= 1
            start = min(start, len(self._choices) - 1)

    def _deletions(self, start: int) -> Iterator[Choices]:
        choices = self._choices
        counters = [n for n in range(start) if type(choices[n]) is int and 0 < choices[n] <= 1000]
        counters = list(dict.fromkeys(counters[:_LENGTHS] + counters[-2:]))
        for width in (1, 2, 3, 4):
            shorter = choices[:start] + choices[start + width :]
            for index in counters:
                yield [*shorter[:index], shorter[index] - 1, *shorter[index + 1 :]]
            yield shorter

    def _lower(self, index: int, *, with_neighbours: bool = False) -> None:
        """Move a choice toward zero; `with_neighbours`, those equal or next to it move too."""
        if index >= len(self._choices) or not (value := self._choices[index]):
            return
        choices = self._choices
        moved = {index}
        if with_neighbours:
            moved = {n for n, other in enumerate(choices) if n >= index and abs(other - value) <= 1}
            if len(moved) == 1 or abs(value) < 3:
                return

        def fails_at(new: float) -> bool:
            return self._try([c - value + new if n in moved else c for n, c in enumerate(choices)])

        if isinstance(value, float):
            any(fails_at(new) for new in (0.0, round(value), round(value, 1)) if new != value)
            return
        sign = 1 if value > 0 else -1
        if any(fails_at(new) for new in (0, 1, sign, 2 * sign) if abs(new) < abs(value)):
            return
        low, high = 2, abs(value)
        while high - low > 1:
            middle = (low + high) // 2 if high < 8 * low else int((low * high) ** 0.5) + 1
            low, high = (low, middle) if fails_at(sign * middle) else (middle, high)

    def _try(self, choices: Choices, size: int | None = None) -> bool:
        if (made := self._attempt(choices, size or self._size)) is not None:
            self._choices, self._size = made, size or self._size
        return made is not None


def are_choices(choices: object) -> bool:
    return isinstance(choices, list) and all(
        type(choice) in (int, float) and abs(choice) < 1e150 for choice in choices
    )
