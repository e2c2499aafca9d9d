"""Ray nodes on loopback. Ray probes outside addresses as it starts, so it gets no way out."""

import contextlib
import fcntl
import os
import socket
import struct
import tempfile
from pathlib import Path
from unittest import mock

import psutil

ADDRESS = "127.0.0.1:6379"
UNSHARE = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-rn"]
_GET_FLAGS, _SET_FLAGS, _UP = 0x8913, 0x8914, 1


def is_isolated():
    """A new network namespace has no route, and not even loopback is up."""
    with socket.socket() as handle:
        asked = [struct.pack("16s16x", name.encode()) for _, name in socket.if_nameindex()]
        flags = [struct.unpack("16xH14x", fcntl.ioctl(handle, _GET_FLAGS, each)) for each in asked]
    return not any(flag & _UP for (flag,) in flags)


class Nodes:
    """Use it in a command that runs under UNSHARE. It changes this process's environment."""

    def __enter__(self):
        assert is_isolated(), "Ray must not start where it can reach a network"
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SET_FLAGS, struct.pack("16sH14x", b"lo", _UP))
        self._folder = tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True)
        Path(self._folder.name, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ.setdefault("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
        os.environ.update(
            HOME=self._folder.name,
            TMPDIR=self._folder.name,  # a short path, for its sockets
            RAY_worker_niceness="0",  # or other tests would starve the nodes
            RAY_USAGE_STATS_ENABLED="0",
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        )
        from ray.cluster_utils import Cluster

        self._cluster, self._started = Cluster(shutdown_at_exit=False), []
        return self

    def start(self, core=None, **environment):
        """A node with one CPU. The first is the head."""
        head = {} if self._started else {"gcs_server_port": 6379}
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, cores if core is None else {core})
        try:
            with mock.patch.dict(os.environ, environment):
                node = self._cluster.add_node(
                    num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False, **head
                )
        finally:
            os.sched_setaffinity(0, cores)
        self._started.append(node)
        return node

    @staticmethod
    def kill(node):
        """As a power cut would: no process gets to say goodbye."""
        own = [info.process for infos in node.all_processes.values() for info in infos]
        roots = [psutil.Process(process.pid) for process in own if process.poll() is None]
        for process in [*roots, *(p for root in roots for p in root.children(recursive=True))]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        for process in own:
            process.wait()

    def __exit__(self, *_):
        for node in self._started:
            self.kill(node)
        self._folder.cleanup()
