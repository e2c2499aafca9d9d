"""A small project with bugs, and harnesses for it."""

MONEY = '''
import enum
from dataclasses import dataclass


class Size(enum.Enum):
    SMALL = 1
    LARGE = 2


@dataclass(frozen=True)
class Item:
    """One line of an order."""

    cents: int
    size: Size = Size.SMALL
'''
CART = '''\
"""Carts."""

import functools

from .money import Item, Size

LARGE_FEE = 50


def _fee(item):
    return LARGE_FEE if item.size is Size.LARGE else 0


def total(items: list[Item], *, discount: int = 0) -> int:
    """The prices and fees, less the discount, and never below zero.

    >>> total([Item(100), Item(5, Size.LARGE)], discount=10)
    145
    """
    # Fees first.
    return sum(item.cents + _fee(item) for item in items) - discount


@functools.lru_cache
def unwritten(cents: int) -> str:
    """In whole dollars, rounded down.

    >>> unwritten(250)
    '$2'
    """
    raise NotImplementedError


class Cart:
    def __init__(self, items):
        self.items = list(items)

    def where(self, wanted):
        """Yield the items that are wanted, in order."""
        yield from (item for item in self.items[:3] if wanted(item))

    def drop_free(self) -> None:
        """Remove the items that cost nothing."""
        for item in self.items:
            if not item.cents:
                self.items.remove(item)

    @property
    def dearest(self):
        """The item that costs most. Raises LookupError for an empty cart."""
        return max(self.items, key=lambda item: item.cents)
'''
TESTS = """
import pytest
from shop.cart import total
from shop.money import Item


@pytest.mark.parametrize("cents", [1, 2])
def test_one_item(cents, tmp_path):
    (tmp_path / "note").write_text("a test may write here")
    assert total([Item(cents)]) == cents


def test_something_else():
    assert not "about total"
"""
FILES = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
    ".env": "SECRET=canary",
    "src/shop/__init__.py": "",
    "src/shop/money.py": MONEY,
    "src/shop/cart.py": CART,
    "tests/test_cart.py": TESTS,
}
BUG = "sum(item.cents + _fee(item) for item in items) - discount"
MENDED = CART.replace(BUG, f"max(0, {BUG})")

ITEMS = """
from shop.cart import Cart
from shop.money import Item, Size

def items(rng, size):
    count = rng.randint(0, size)
    return [Item(rng.choice([0, rng.randint(0, 99)]), rng.choice([*Size])) for _ in range(count)]
"""
GENERATE = ITEMS + "def generate(rng, size): return items(rng, size), rng.randint(0, 200)\n"
TOTAL = (
    GENERATE
    + """
def reference(case):
    return max(0, sum(i.cents + 50 * (i.size is Size.LARGE) for i in case[0]) - case[1])
"""
)
