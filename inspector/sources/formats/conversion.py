"""Turning any file into the UTF-8 JSONL that the row index reads."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import msgspec

from inspector.errors import InspectorError
from inspector.files import atomic_write, json_line
from inspector.sources.formats.adapters import adapter_for
from inspector.sources.formats.adapters.adapted import Adapted, number_in
from inspector.sources.formats.containers import open_records, read_head, split_name
from inspector.sources.formats.names import natural_key
from inspector.sources.formats.reading import Reading
from inspector.sources.formats.settings import FormatSettings
from inspector.sources.values import Part, Record, Roles

_MOST_PARTS = 512
# Stands where a record was skipped, so that later ones still pair with other files by position.
_PLACEHOLDER = b"null\n"


@dataclass
class _Output:
    jsonl: str
    file: BinaryIO
    roles: Roles = field(default_factory=Roles)
    # For each score, whether it has only ever been right or wrong.
    scores: dict[str, bool] = field(default_factory=dict)


def convert(path: Path, folder: Path, settings: FormatSettings) -> list[Part] | None:
    """Write a file's records into `folder`. Returns None for JSONL that can be indexed in place."""
    head = read_head(path, settings)
    if head.in_place and adapter_for(head.first) is None:
        return None
    reading, records = open_records(path, settings)
    first = next(records, None)
    adapter = adapter_for(first)
    records = chain([] if first is None else [first], records)
    adapted = adapter.adapt(records, reading) if adapter else _unadapted(records, reading)
    outputs = _write(adapted, folder, reading)
    stem = split_name(path)[0]
    verdict = _verdict(list(outputs.values()), reading)
    parts: list[Part] = []
    for name in sorted(outputs, key=natural_key):
        output = outputs[name]
        parts.append(
            Part(
                name=f"{stem}-{name}" if len(outputs) > 1 else stem,
                jsonl=output.jsonl,
                format=adapter.NAME if adapter else reading.container["kind"],
                roles=output.roles.over(Roles(verdict=verdict)),
                scores=tuple(output.scores),
                # What concerns the whole file is told once.
                skipped=() if parts else tuple(reading.skipped),
                remarks=() if parts else tuple(reading.remarks),
                container=reading.container,
            )
        )
    return parts


def _unadapted(records: Iterator[Record], reading: Reading) -> Iterator[Adapted]:
    keyed = reading.container.get("shape") in ("keyed", "values")
    roles = Roles(id=reading.container.get("key")) if keyed else Roles()
    return (Adapted(record, roles) for record in records)


def _write(samples: Iterator[Adapted], folder: Path, reading: Reading) -> dict[str, _Output]:
    outputs: dict[str, _Output] = {}
    # Parquet can unpack to far more than its footer says.
    room = reading.settings.max_decompressed_bytes
    is_parquet = reading.container["kind"] == "parquet"
    with ExitStack() as stack:

        def output_for(name: str) -> _Output:
            if name not in outputs:
                if len(outputs) == _MOST_PARTS:
                    raise InspectorError(
                        f"{reading.path} has over {_MOST_PARTS} epochs or filters. Split the log."
                    )
                jsonl = f"part-{len(outputs)}.jsonl"
                file = stack.enter_context(atomic_write(folder / jsonl, durable=False))
                outputs[name] = _Output(jsonl, file)
            return outputs[name]

        latest = None
        placed = 0
        for sample in samples:
            line = _encode(sample.record)
            room -= len(line)
            if is_parquet and room < 0:
                raise reading.settings.too_large(reading.path)
            if len(line) > reading.settings.max_line_bytes:
                reading.skip(reading.line, reading.settings.too_long)
                continue
            output = output_for(sample.part)
            output.file.write(_PLACEHOLDER * (len(reading.skipped) - placed) + line)
            placed = len(reading.skipped)
            if latest != (sample.part, sample.roles):
                latest = (sample.part, sample.roles)
                output.roles = output.roles.over(sample.roles)
            for score in sample.scores:
                is_binary = number_in(sample.record.get(score)) in (0, 1, None)
                output.scores[score] = output.scores.get(score, True) and is_binary
        if not outputs:
            output_for("")
    return outputs


def _encode(record: Record) -> bytes:
    """msgspec is far quicker, but refuses lone surrogates and writes NaN as null."""
    with suppress(UnicodeEncodeError):
        line = msgspec.json.encode(record)
        if b"null" not in line or msgspec.json.decode(line) == record:
            return line + b"\n"
    return json_line(record)


def _verdict(outputs: list[_Output], reading: Reading) -> str | None:
    """The first score that is only ever right or wrong. A BLEU of 1.0 does not mean "correct"."""
    scores = [name for output in outputs for name in output.scores]
    binary = (name for name in scores if all(output.scores.get(name, True) for output in outputs))
    chosen = next(binary, None)
    if scores and chosen is None:
        reading.remark("no score is only ever 0 or 1, so none is the verdict. See their means.")
        return ""
    return chosen
