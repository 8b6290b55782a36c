"""A copy of a benchmark without some of its questions, in the benchmark's own shape."""

from collections.abc import Collection
from pathlib import Path

from inspector.sources.formats import (
    FormatSettings,
    container_suffix,
    open_records,
    split_name,
    write_records,
)


def write_cleaned(
    benchmark: Path, dropped: Collection[int], folder: Path, settings: FormatSettings
) -> Path:
    """Write into `folder` all records but those whose `index` is in `dropped`.

    Records that hold no question stay, since nothing is known against them.
    """
    reading, records = open_records(benchmark, settings)
    kept = [record for index, record in enumerate(records) if index not in dropped]
    path = folder / (split_name(benchmark)[0] + container_suffix(reading.container))
    write_records(path, kept, reading.container)
    return path
