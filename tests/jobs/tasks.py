"""Tasks for the job tests, in a module that worker processes can import."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from inspector.errors import InspectorError
from inspector.jobs.job import open_job
from inspector.jobs.tasks import Shard


def ranges_of(count, size):
    """Cut `range(count)` into shards whose data is a range."""
    for start in range(0, count, size):
        positions = range(start, min(start + size, count))
        yield Shard(positions, len(positions))


@dataclass(frozen=True)
class Squares:
    """Squares numbers, and leaves a line in `log` for each load and each shard."""

    log: Path
    die_at: int | None = None
    deaths: int = 1
    fail_at: int | None = None
    stall_at: int | None = None

    def load(self, device):
        self.note("load")
        print("A task may print.")
        return device

    def rows(self, device, shard):
        for number in shard.data:
            if number == self.die_at and len(self.events("die")) < self.deaths:
                self.note("die")
                os.kill(os.getpid(), signal.SIGKILL)
            if number == self.fail_at:
                raise InspectorError(f"Row {number} is bad.")
            if number == self.stall_at:
                self.note("stall")
                time.sleep(600)
            yield {"number": number, "square": number**2}
        self.note("shard")

    def note(self, event):
        with self.log.open("a") as file:
            file.write(f"{event} {os.getpid()}\n")

    def events(self, event):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [int(line.split()[1]) for line in lines if line.split()[0] == event]


@dataclass(frozen=True)
class Whereabouts(Squares):
    """Says where on a Ray cluster it runs, once two workers have loaded and `until` is logged."""

    until: str = "load"

    def rows(self, device, shard):
        import ray

        wait_for(lambda: len(self.events("load")) >= 2 and self.events(self.until))
        place = {
            "node": ray.get_runtime_context().get_node_id(),
            "device": device,
            "visible": os.environ.get("CUDA_VISIBLE_DEVICES"),
        }
        return [row | place for row in super().rows(device, shard)]


def expected(count):
    return [{"number": number, "square": number**2} for number in range(count)]


def run_squares(out, config, task, count=40, workers="cores", progress=None, inputs=(), **settings):
    with open_job(
        out, "overlap", config, progress, inputs=inputs, settings=settings, outputs=["rows.jsonl"]
    ) as job:
        rows = job.run("squares", task, ranges_of(count, 4), total=count, workers=workers)
        job.write_rows("rows.jsonl", rows)
        job.finish({"total": sum(row["square"] for row in rows)})
    return rows


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.01)
    return outcome
