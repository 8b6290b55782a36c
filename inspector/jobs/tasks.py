"""What a job runs: a task, over shards."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, Protocol

from inspector.sources.values import Record

# "cores": a process a core. "model": a worker a GPU. A number: that many threads.
Workers = Literal["cores", "model"] | int


@dataclass(frozen=True)
class Shard:
    """A piece of work whose rows are kept whole or not at all."""

    data: Any
    size: int = 1  # How much it counts towards progress.
    previous: tuple[Record, ...] = ()  # Its rows from the last run, when it is being retried.


class Task(Protocol):
    """A picklable recipe for turning shards into rows."""

    def load(self, device: str, /) -> Any:
        """Prepare what all shards need. Called once a worker."""

    def rows(self, model: Any, shard: Shard, /) -> Iterable[Record]:
        """Compute one shard's rows. `model` is what `load` returned."""


def shards_of(items: Iterable[Any], size: int) -> Iterator[Shard]:
    """Cut `items` into shards whose data is a list."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield Shard(batch, len(batch))
