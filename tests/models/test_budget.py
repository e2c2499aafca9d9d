import asyncio

import pytest
from model_server import completion, error

from solidcoder.core.errors import BudgetSpent, InputError
from solidcoder.models import Budget, ModelOptions, Reply, open_model
from solidcoder.models.calls import Tokens
from solidcoder.models.endpoint import Endpoint
from solidcoder.models.pricing import listed_price


def spend_everything(request):
    usage = {"prompt_tokens": len(request.prompt), "completion_tokens": request.body["max_tokens"]}
    return 200, {}, completion("ok") | {"usage": usage}


def ask_at_once(server, count, budget):
    async def ask_all():
        options = ModelOptions("openai:m", server.url, price=(10, 100))
        async with open_model(options, budget, lambda event: None) as model:
            calls = [model.ask("code", "Hi") for _ in range(count)]
            return await asyncio.gather(*calls, return_exceptions=True), model.usage

    return asyncio.run(ask_all())


def test_the_output_limit_shrinks_to_what_is_left(serve):
    chat = serve("ok")
    with pytest.raises(BudgetSpent, match="cap of 400 tokens; raise it with --max-tokens"):
        chat.ask(*["Hi"] * 9, budget=Budget(max_tokens=400))
    assert chat.sent("max_tokens") == [298, 238, 178]


def test_a_cap_too_small_for_any_call_sends_none(serve):
    chat = serve("ok")
    with pytest.raises(BudgetSpent, match=r"\$0.0001; raise it with --max-cost"):
        chat.ask(budget=Budget(max_cost=0.0001), price=(1, 1))
    assert not chat.server.requests


def test_concurrent_calls_never_overrun_a_cap(serve):
    results, usage = ask_at_once(serve(respond=spend_everything).server, 6, Budget(max_cost=8))
    assert [type(result) for result in results].count(BudgetSpent) == 3
    assert 7.99 < usage.cost <= 8


def test_a_call_waits_for_what_other_calls_give_back(serve):
    results, _ = ask_at_once(serve("ok").server, 4, Budget(max_tokens=1000))
    assert results == [Reply("ok", False)] * 4


def test_a_refused_call_costs_nothing(serve):
    chat = serve(error(500, "Oops."), "ok")
    chat.ask(budget=Budget(max_tokens=400))
    assert chat.sent("max_tokens") == [298, 298]


def test_estimated_usage_counts_against_a_cost_cap(serve):
    chat = serve((200, {}, completion("x" * 300) | {"usage": None}))
    with pytest.raises(BudgetSpent):
        chat.ask(*["Hi"] * 9, budget=Budget(max_cost=0.0004), price=(1, 1))
    assert (chat.usage.calls, chat.usage.cost) == (2, None)


@pytest.mark.parametrize(
    ("price", "cap"), [((1, 200), r"\$10"), ((0, 0), "2,000,000"), (None, "2,000,000")]
)
def test_there_is_a_default_cap(serve, price, cap):
    with pytest.raises(BudgetSpent, match=f"default cap of {cap}"):
        serve(respond=spend_everything).ask(*["Hi"] * 99, price=price)


def test_a_cost_cap_needs_a_price_and_a_name_does_not_give_one(serve):
    with pytest.raises(InputError, match="--price IN,OUT"):
        serve("ok").ask(name="openai:gpt-4o", budget=Budget(max_cost=1))


def test_a_hosted_model_has_its_listed_price():
    price = listed_price(Endpoint("responses", "gpt-4o-2024-08-06", "https://api.openai.com/v1"))
    assert price(Tokens(1000, 100)) == pytest.approx(0.0035)
    assert price(Tokens(1000, 100, cache_read=800)) == pytest.approx(0.0025)
