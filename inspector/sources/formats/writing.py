"""Writing records in the container that they came from."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from inspector.errors import InspectorError
from inspector.files import atomic_write
from inspector.sources.formats.cells import cell_of
from inspector.sources.formats.compression import SUFFIXES, compressing
from inspector.sources.formats.parquet import stored_schema, write_parquet
from inspector.sources.values import Record

Container = dict[str, Any]


def container_suffix(container: Container) -> str:
    """The ending, such as `.csv.gz`, of what `write_records` writes."""
    kind = container.get("kind", "jsonl")
    packed = [suffix for suffix, name in SUFFIXES.items() if name == container.get("compression")]
    return "." + ("json" if kind == "eval" else kind) + (packed[0] if packed else "")


def write_records(path: Path, records: Iterable[Record], container: Container) -> None:
    """Write atomically, leaving out the fields that an adapter added.

    An empty container means JSONL. An `.eval` archive becomes Inspect AI's JSON log. CSV and
    Parquet keep their own columns and take no new ones.
    """
    added = set(container.get("added", ()))
    originals = ({k: value for k, value in record.items() if k not in added} for record in records)
    kind = container.get("kind", "jsonl")
    with atomic_write(path) as file:
        if kind == "parquet":
            write_parquet(file, originals, stored_schema(container))
            return
        is_table = kind in ("csv", "tsv")
        pieces = _table(originals, container) if is_table else _json(originals, container)
        with compressing(file, container.get("compression")) as stream:
            # JSON in a code page is not JSON to other tools, and could not hold every edit.
            encoding = container.get("encoding", "utf-8")
            encoding = encoding if is_table or encoding.startswith("utf") else "utf-8"
            for piece in chain(["\ufeff"] if container.get("bom") else [], pieces):
                try:
                    stream.write(
                        piece.encode(encoding, "strict" if is_table else "backslashreplace")
                    )
                except UnicodeEncodeError as error:
                    raise InspectorError(
                        f"Cannot write {piece[error.start]!r} to {path} in {encoding}. "
                        "Save the source as UTF-8 first."
                    ) from error


def _table(records: Iterable[Record], container: Container) -> Iterator[str]:
    columns = container.get("columns", {})
    delimiter = container.get("delimiter", ",")
    rows: Iterable[list[str]] = (
        [cell_of(record.get(name), *style) for name, style in columns.items()] for record in records
    )
    if container.get("header"):
        rows = chain([container["header"]], rows)
    for row in rows:
        line = delimiter.join(row)
        bare = line.count(delimiter) == len(row) - 1 and "\n" not in line and "\r" not in line
        if container.get("quoted") or not bare:
            # With CRLF as its terminator, `csv` quotes a cell that holds either character.
            buffer = io.StringIO()
            csv.writer(buffer, delimiter=delimiter).writerow(row)
            line = buffer.getvalue()[:-2]
        yield line + container.get("newline", "\n")


def _json(records: Iterable[Record], container: Container) -> Iterator[str]:
    newline = container.get("newline", "\n")
    if container.get("shape", "objects") == "objects":
        yield from (_dump(record) + newline for record in records)
        return
    body = _body(records, container["shape"], container.get("key", "id"))
    for piece in chain(_wrapped(body, container.get("wrapper", {}), container["keys"]), "\n"):
        yield piece.replace("\n", newline)


def _wrapped(body: Iterator[str], wrapper: Record, keys: list[str]) -> Iterator[str]:
    if not keys:
        return body
    members = {name: iter([_dump(value)]) for name, value in wrapper.items()}
    members[keys[0]] = _wrapped(body, wrapper.get(keys[0]) or {}, keys[1:])
    return _joined("{}", (_member(name, pieces) for name, pieces in members.items()))


def _body(records: Iterable[Record], shape: str, key: str) -> Iterator[str]:
    def without_key(record: Record) -> list[str]:
        return [_dump({name: value for name, value in record.items() if name != key})]

    if shape == "array":
        return _joined("[]", ([_dump(record)] for record in records))
    if shape == "keyed":
        return _joined("{}", (_member(record[key], without_key(record)) for record in records))
    if shape == "values":
        return _joined("{}", (_member(r[key], [_dump(r["value"])]) for r in records))
    if shape == "grouped":
        groups = groupby(records, key=lambda record: record[key])
        lists = (_member(name, _joined("[]", map(without_key, group))) for name, group in groups)
        return _joined("{}", lists)
    rows = list(records)
    names = dict.fromkeys(name for row in rows for name in row)
    return _joined("{}", (_member(name, [_dump([r.get(name) for r in rows])]) for name in names))


def _member(name: Any, pieces: Iterable[str]) -> Iterator[str]:
    return chain([_dump(str(name)), ": "], pieces)


def _joined(brackets: str, entries: Iterable[Iterable[str]]) -> Iterator[str]:
    yield brackets[0]
    for index, entry in enumerate(entries):
        yield ",\n" if index else "\n"
        yield from entry
    yield "\n" + brackets[1]


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
