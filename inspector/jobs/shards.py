"""A finished shard on disk: a line with a checksum, then its rows as JSONL."""

from collections.abc import Iterator
from pathlib import Path

import xxhash

from inspector.files import atomic_write, loads
from inspector.sources.values import Record


def write_shard(path: Path, lines: bytes) -> None:
    # The checksum catches what a power cut leaves, so there is no need to wait for the disk.
    with atomic_write(path, durable=False) as file:
        file.write(_checksum(lines))
        file.write(lines)


def is_whole(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.readline() == _checksum(file.read())
    except FileNotFoundError:
        return False


def read_shard(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        file.readline()
        yield from map(loads, file)


def _checksum(lines: bytes) -> bytes:
    return xxhash.xxh3_128_hexdigest(lines).encode() + b"\n"
