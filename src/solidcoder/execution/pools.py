"""The one choice between this machine's workers and a cluster's."""

from solidcoder.core.events import Listener
from solidcoder.execution.sandbox.pool import Pool, Workers


def open_pool(
    cluster: str | None, listener: Listener, size: int | None = None, *, pinned: bool = False
) -> Workers:
    if cluster is None:
        return Pool(size, pinned=pinned)
    from solidcoder.execution.cluster import connection

    is_ours = connection.connect(cluster)
    from solidcoder.execution.cluster.pool import ClusterPool

    return ClusterPool(size, listener, connection.disconnect if is_ours else lambda: None)
