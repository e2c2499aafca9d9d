import asyncio

import pytest

from solidcoder.execution.judge.service import Judge


@pytest.fixture
def judge(pool):
    def run(problem, code, test):
        (outcome,) = asyncio.run(Judge(pool, problem).test(code, [test]))
        return outcome

    return run
