"""However nodes come and go, each job ends exactly once."""

from hypothesis import given
from hypothesis import strategies as st

from solidcoder.execution.cluster.ledger import Account, Ledger

ACTIONS = ["add", "add", "deal", "finish", "late", "join", "die"]
STEPS = st.tuples(st.sampled_from(ACTIONS), st.integers(0, 9))


@given(st.lists(STEPS, max_size=80))
def test_no_job_is_lost_or_ends_twice(steps):
    ledger, futures, dead = Ledger(), [], []
    for step, pick in steps:
        account = ledger.accounts[pick % len(ledger.accounts)] if ledger.accounts else None
        if step == "add":
            futures.append(ledger.add(len(futures)))
        elif step == "deal":
            ledger.deal()
        elif step == "join":
            ledger.accounts.append(Account(1 + pick % 3))
        elif step == "die" and account:
            dead += [(account, number) for number in account.held]
            ledger.close(account)
        elif step == "finish" and account and account.held:
            entry = account.settle(min(account.held))
            entry.future.set_result(entry.payload)  # a second result would raise
        elif step == "late" and dead:
            account, number = dead[pick % len(dead)]
            assert account.settle(number) is None
    ledger.fail_all("closed")
    assert all(f.exception(0) or f.result() == n for n, f in enumerate(futures))


def test_a_node_holds_little_until_it_proves_quick():
    ledger, slow, quick = Ledger(), Account(2), Account(2)
    ledger.accounts += [slow, quick]
    for number in range(1000):
        ledger.add(number)
    assert [len(batch) for batch in ledger.deal().values()] == [4, 4]
    for number in list(quick.held):
        quick.settle(number)
    assert {account: len(batch) for account, batch in ledger.deal().items()} == {quick: 8}


def test_a_cancelled_job_is_never_sent():
    ledger = Ledger()
    ledger.add("unwanted").cancel()
    ledger.accounts.append(Account(1))
    assert ledger.deal() == {}
