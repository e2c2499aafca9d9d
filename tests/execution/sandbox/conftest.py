import asyncio
import os

import pytest

from solidcoder.core.errors import SandboxError
from solidcoder.execution.sandbox import backends
from solidcoder.execution.sandbox.pool import Pool


@pytest.fixture(scope="module", params=backends.candidates())
def confined(request):
    """A back end is skipped only where the system lacks it, and never in CI."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CANARY_KEY", "canary-key")
        pool = Pool(1, backend=request.param)
    with pool:
        try:
            assert asyncio.run(pool.backend()) == request.param
        except SandboxError as error:
            if os.environ.get("CI") or "self-test" in str(error) or "child" in str(error):
                raise
            pytest.skip(str(error))
        yield pool
