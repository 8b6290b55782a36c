"""A real cluster of two nodes. Ray runs only inside a network namespace with loopback alone."""

import contextlib
import json
import os
import secrets
import subprocess
import sys
import tempfile
from dataclasses import dataclass

import psutil
import pytest

from inspector.errors import InspectorError
from inspector.jobs.cluster import Plan, plan
from inspector.jobs.receipt import read_rows
from tests.jobs.tasks import Squares, expected, wait_for
from tests.models.servers import end_tree

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a network namespace")

UNSHARE = ["unshare", "--map-root-user", "--net"]
NSENTER = ["nsenter", "--user", "--net", "--preserve-credentials"]
PRELUDE = """
import sys
from pathlib import Path
from inspector.config import load_config
from tests.jobs.tasks import Squares, Whereabouts, run_squares
out, config = Path(sys.argv[1]), load_config(sys.argv[2:])
"""


@dataclass
class Cluster:
    host: subprocess.Popen
    address: str
    environment: dict

    @contextlib.contextmanager
    def python(self, *words):
        """Run Python on the head node."""
        with subprocess.Popen(
            [*NSENTER, f"--target={self.host.pid}", sys.executable, *map(str, words)],
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Keeps any signal to its process group away from us.
        ) as process:
            try:
                yield process
            finally:
                end_tree(process)

    def script(self, code, out, address=None):
        overrides = ["++runner=ray", f"++ray.address={address or self.address}"]
        return self.python("-c", PRELUDE + code, out, *overrides)

    def busy_workers(self):
        found = []
        for process in psutil.Process(self.host.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                if "_Actor.reply" in " ".join(process.cmdline()):
                    found.append(process)
        return found


@pytest.fixture(scope="module")
def cluster():
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(prefix="r", dir="/tmp") as folder:
        environment = {
            "RAY_TMPDIR": folder,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_memory_monitor_refresh_ms": "0",
            "HF_HUB_OFFLINE": "1",
        }
        with subprocess.Popen(
            [*UNSHARE, sys.executable, "-m", "tests.jobs.two_nodes"],
            env=os.environ | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as host:
            try:
                address = host.stdout.readline().strip()
                assert address.startswith("127.0.0.1:")
                yield Cluster(host, address, environment)
            finally:
                end_tree(host)


def succeeded(process):
    out, err = process.communicate()
    assert process.returncode == 0, err
    return out


def test_an_audit_equals_the_local_one_though_a_worker_is_killed(cluster, audit, tmp_path):
    out = tmp_path / "out"
    options = ["--out", out, "--json", "++runner=ray", f"++ray.address={cluster.address}"]
    with cluster.python("-m", "inspector", *audit.words, *options) as process:
        wait_for(lambda: audit.shards(out) or process.poll() is not None)
        assert process.poll() is None, process.communicate()
        wait_for(cluster.busy_workers)[0].kill()
        assert len(audit.shards(out)) < len(audit.shards(audit.local))
        assert json.loads(succeeded(process))
    audit.assert_same_as_local(out)


def test_each_gpu_gets_one_worker_with_one_model(cluster, tmp_path):
    code = "run_squares(out, config, Whereabouts(out.parent / 'log'), workers='model')"
    with cluster.script(code, tmp_path / "out", "auto") as process:
        succeeded(process)
    rows = list(read_rows(tmp_path / "out/rows.jsonl"))
    assert {(row["device"], row["visible"]) for row in rows} == {("cuda:0", "0")}
    assert len({row["node"] for row in rows}) == len(Squares(tmp_path / "log").events("load")) == 2


def test_a_dead_address_is_refused_at_once(cluster, tmp_path):
    code = "run_squares(out, config, Squares(out.parent / 'log'))"
    with cluster.script(code, tmp_path / "out", "127.0.0.1:1") as process:
        assert "Cannot join the Ray cluster at 127.0.0.1:1" in process.communicate()[1]


def test_with_no_address_a_cluster_is_started_and_errors_come_back(cluster, tmp_path):
    code = "run_squares(out, config, Squares(out.parent / 'log', fail_at=39))"
    with cluster.script(code, tmp_path / "out", "null") as process:
        assert process.communicate()[1].strip().endswith("InspectorError: Row 39 is bad.")
    assert list((tmp_path / "out").rglob("*.rows"))


def test_the_other_node_finishes_when_a_whole_node_is_lost(cluster, tmp_path):
    """This leaves the cluster with one node, so it comes after the tests that need two."""
    log = tmp_path / "log"
    code = "run_squares(out, config, Whereabouts(out.parent / 'log', until='go'))"
    with cluster.script(code, tmp_path / "out") as process:
        wait_for(lambda: len(Squares(log).events("load")) == 2)
        workers = cluster.busy_workers()
        print("lose a node", file=cluster.host.stdin, flush=True)
        wait_for(lambda: sum(worker.is_running() for worker in workers) == 1)
        Squares(log).note("go")
        succeeded(process)
    rows = list(read_rows(tmp_path / "out/rows.jsonl"))
    assert [row["square"] for row in rows] == [row["square"] for row in expected(40)]
    assert len({row["node"] for row in rows}) == 1


@pytest.mark.parametrize(
    "workers, count, device, wanted",
    [
        ("cores", 0, "auto", Plan(24, cpus=1, gpus=0)),
        ("model", 0, "auto", Plan(6, cpus=1, gpus=1)),
        ("model", 0, "cpu", Plan(2, cpus=8, gpus=0)),
        ("model", 4, "cpu", Plan(4, cpus=4, gpus=0)),
    ],
)
def test_resources_are_shared_out(workers, count, device, wanted):
    nodes = [{}, {"CPU": 8, "GPU": 2}, {"CPU": 16, "GPU": 4}]
    assert plan(nodes, workers, count, device) == wanted


def test_a_gpu_cannot_be_demanded_of_a_cluster_without_one():
    with pytest.raises(InspectorError, match="has no GPU"):
        plan([{"CPU": 8}], "model", 0, "cuda")
