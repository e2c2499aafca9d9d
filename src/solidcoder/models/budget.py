"""Caps on spending, and the ledger that keeps calls within them."""

import asyncio
import math
from bisect import bisect_left
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from solidcoder.core.errors import BudgetSpent, InputError
from solidcoder.core.usage import Usage
from solidcoder.models.calls import Bill, Tokens
from solidcoder.models.pricing import Price

DEFAULT_MAX_COST = 10.0
DEFAULT_MAX_TOKENS = 2_000_000
LEAST_USEFUL_OUTPUT = 128  # tokens
CHAT_TEMPLATE_TOKENS = 100  # what a server may wrap around a prompt


@dataclass(frozen=True)
class Budget:
    max_cost: float | None = None  # US dollars
    max_tokens: int | None = None  # input and output together
    max_time: float | None = None  # seconds; the caller enforces this one, by cancelling
    capped_by_default: bool = True  # where neither cost nor tokens are capped

    def __post_init__(self) -> None:
        for flag, cap in (
            ("--max-cost", self.max_cost),
            ("--max-tokens", self.max_tokens),
            ("--max-time", self.max_time),
        ):
            if cap is not None and not 0 < cap < math.inf:
                raise InputError(f"{flag} must be a positive number, not {cap}.")


@dataclass
class _Account:
    usage: Usage = field(default_factory=Usage)
    charged: Usage = field(default_factory=Usage)  # with estimated costs and lost calls too
    forfeited: Usage = field(default_factory=Usage)
    reserved: list[Usage] = field(default_factory=list)
    released: asyncio.Event = field(default_factory=asyncio.Event)
    watcher: Callable[[Usage], None] | None = None


class Ledger:
    """Sets each call's largest cost aside before it is sent, and charges its real cost after."""

    def __init__(self, budget: Budget, price: Price | None, beside: "Ledger | None" = None) -> None:
        """A ledger `beside` another has its own price, and draws on the same budget."""
        if budget.max_cost is not None and price is None:
            raise InputError(
                "--max-cost needs this model's price, which is unknown: "
                "add --price IN,OUT, in US dollars per million tokens."
            )
        self._is_uncapped = budget.max_cost is None and budget.max_tokens is None
        self._by_default = self._is_uncapped and budget.capped_by_default
        self._caps = _default_caps(price) if self._by_default else budget
        self._price = price
        self._account: _Account = beside._account if beside else _Account()
        if price is None:
            self._account.usage += Usage(cost=None)

    @property
    def usage(self) -> Usage:
        return self._account.usage

    def resume(self, earlier: Iterable[Usage], watcher: Callable[[Usage], None]) -> None:
        """Count what the same run has spent, at today's price if it had none. Before and after
        each call, the watcher is told the most that may be billed beyond the usage."""
        for spent in earlier:
            self._account.charged += replace(spent, cost=self.cost_of(spent))
        self._account.watcher = watcher

    @asynccontextmanager
    async def reserve(self, prompt: str, output_limit: int) -> AsyncIterator[Tokens]:
        """Yield the most that a call may use, its output cut down to what the caps leave."""
        wanted = Tokens(most_tokens(prompt), output_limit)
        while self._account.reserved and self._broken_cap(wanted):
            # Calls in flight will give back most of what they hold.
            self._account.released.clear()
            await self._account.released.wait()
        granted = self._shrink(wanted)
        reservation = self._largest(granted)
        self._account.reserved.append(reservation)
        try:
            self._tell_watcher()
            yield granted
        finally:
            self._account.reserved.remove(reservation)
            self._account.released.set()
            self._tell_watcher()

    def charge(self, bill: Bill, granted: Tokens) -> Usage:
        """Record a request that has ended, and return its usage."""
        usage = Usage()
        if tokens := bill.tokens:
            cost = self._price(tokens) if self._price else None
            usage = Usage(1, tokens.input, tokens.output, cost, bill.estimated)
            self._account.charged += replace(usage, cost=cost or 0)
        if bill.open_ended:
            self._forfeit(self._largest(granted), usage)
        elif bill.estimated and usage.cost:
            usage = replace(usage, cost=None)
        self._account.usage += usage
        return usage

    def cost_of(self, usage: Usage) -> float:
        """What a finished call counts against the cap, where its shown cost is unknown too."""
        if usage.cost is None and self._price:
            return self._price(Tokens(usage.input_tokens, usage.output_tokens))
        return usage.cost or 0.0

    def _forfeit(self, largest: Usage, known: Usage) -> None:
        """Count the rest of what was set aside against the caps, since it may yet be billed."""
        rest = Usage(
            1,
            max(0, largest.input_tokens - known.input_tokens),
            max(0, largest.output_tokens - known.output_tokens),
            max(0, (largest.cost or 0) - (known.cost or 0)),
        )
        self._account.charged += rest
        self._account.forfeited += rest

    def _tell_watcher(self) -> None:
        account = self._account
        if account.watcher:
            account.watcher(sum(account.reserved, account.forfeited))

    def _shrink(self, wanted: Tokens) -> Tokens:
        if not self._broken_cap(wanted):
            return wanted
        least = min(LEAST_USEFUL_OUTPUT, wanted.output)
        if cap := self._broken_cap(replace(wanted, output=least)):
            raise BudgetSpent(cap)
        first_too_large = bisect_left(
            range(wanted.output + 1),
            True,
            key=lambda output: bool(self._broken_cap(replace(wanted, output=output))),
        )
        return replace(wanted, output=first_too_large - 1)

    def _largest(self, tokens: Tokens) -> Usage:
        if self._price is None:
            return Usage(1, tokens.input, tokens.output)
        # Some providers charge more for input that they write to their cache.
        cost = max(self._price(tokens), self._price(replace(tokens, cache_write=tokens.input)))
        return Usage(1, tokens.input, tokens.output, cost)

    def _broken_cap(self, tokens: Tokens) -> str | None:
        """Say which cap one more call of this size could overrun, if any."""
        if self._is_uncapped and not self._by_default:
            return None
        total = sum(self._account.reserved, self._account.charged + self._largest(tokens))
        caps = self._caps
        if caps.max_tokens is not None and total.tokens > caps.max_tokens:
            amount, flag = f"{caps.max_tokens:,} tokens", "--max-tokens"
        elif caps.max_cost is not None and (total.cost or 0) > caps.max_cost:
            amount, flag = f"${caps.max_cost:g}", "--max-cost"
        else:
            return None
        cap = "default cap" if self._by_default else "cap"
        held = self._account.forfeited.calls
        broken = ", since a call that broke off may be billed in full" if held else ""
        return f"Another call could overrun the {cap} of {amount}{broken}; raise it with {flag}."


def most_tokens(prompt: str) -> int:
    """No token is shorter than a byte, so this bounds the count without knowing the tokenizer."""
    return len(prompt.encode()) + CHAT_TEMPLATE_TOKENS


def _default_caps(price: Price | None) -> Budget:
    if price and price(Tokens(1, 1)) > 0:
        return Budget(max_cost=DEFAULT_MAX_COST)
    return Budget(max_tokens=DEFAULT_MAX_TOKENS)
