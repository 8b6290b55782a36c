"""Hosts a Ray cluster of two nodes until stdin closes, and prints its address."""

import socket
import subprocess
import sys

from inspector.jobs.cluster import without_calling_out


def main():
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        sys.exit(f"Refusing to start Ray with these interfaces in reach: {interfaces}")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with without_calling_out():
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        # The GPUs are only numbers to Ray's scheduler, which is all that is asked of them.
        for _ in range(2):
            cluster.add_node(num_cpus=1, num_gpus=1, include_dashboard=False)
    print(cluster.address, flush=True)
    for command in sys.stdin:
        if command.strip() == "lose a node":
            cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
    cluster.shutdown()


if __name__ == "__main__":
    main()
