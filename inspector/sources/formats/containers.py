"""Telling what kind of container a file is, and streaming its records."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from inspector.errors import InspectorError
from inspector.files import loads
from inspector.sources.formats import compression
from inspector.sources.formats.delimited import read_delimited
from inspector.sources.formats.eval_archive import read_eval_archive
from inspector.sources.formats.json_document import read_json_document
from inspector.sources.formats.json_lines import read_json_lines
from inspector.sources.formats.parquet import read_parquet
from inspector.sources.formats.reading import Reading
from inspector.sources.formats.settings import MEGABYTE, FormatSettings
from inspector.sources.formats.text import (
    declared_encoding,
    detect_encoding,
    is_binary,
    is_utf8,
    open_bytes,
)
from inspector.sources.values import Record

KINDS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".jsonlines": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
    ".eval": "eval",
}
_READERS: dict[str, Callable[[Reading], Iterator[Record]]] = {
    "jsonl": read_json_lines,
    "json": read_json_document,
    "csv": read_delimited,
    "tsv": read_delimited,
    "parquet": read_parquet,
    "eval": read_eval_archive,
}
# Excel saves its UTF-16 tables as `.txt`.
_TABLE_SUFFIXES = ("", ".txt", ".tab", ".dat")
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Head:
    """What the start of a file tells."""

    kind: str
    in_place: bool = False  # Uncompressed UTF-8 JSONL, whose lines end in LF or CRLF.
    first: Record | None = None  # The first record of JSONL.


def split_name(path: Path) -> tuple[str, str]:
    """Return `run.v2.jsonl.gz` as `run.v2` and `.jsonl`."""
    if path.suffix.lower() in compression.SUFFIXES:
        path = path.with_suffix("")
    return path.stem, path.suffix.lower()


def read_head(path: Path, settings: FormatSettings) -> Head:
    """Go by the content first, since files are often misnamed, and then by the name."""
    packed = compression.compression_of(path)
    suffix = split_name(path)[1]
    named = KINDS.get(suffix)
    with open_bytes(path, settings) as stream:
        data = stream.read(MEGABYTE)
        if named == "jsonl" and data.count(b"\n") == 0:
            data += stream.readline(settings.max_line_bytes)
    if data.startswith((b"PAR1\x15", b"PK\x03\x04")) or (
        named == "parquet" and data[:4] == b"PAR1"
    ):
        if packed:
            raise InspectorError(f"{path} is compressed twice over. Unpack it with {packed} first.")
        return Head("parquet" if data.startswith(b"PAR1") else "eval")
    if data.startswith(b"version https://git-lfs"):
        raise InspectorError(f"{path} is a Git LFS pointer. Fetch the data with `git lfs pull`.")
    declared = declared_encoding(data)
    text = data.decode(declared.name if declared else "utf-8", "replace").lstrip("\ufeff \t\r\n")
    lines = [line.strip() for line in _LINE_END.split(text, 50)[:50] if line.strip()]
    kind = _text_kind(lines, suffix)
    if kind is None and named == "json" and not is_binary(data):
        raise InspectorError(
            f"{path} begins with {lines[0][:30]!r}, but JSON records begin with [ or {{. "
            "Remove what comes before them."
        )
    if kind is None:
        raise InspectorError(
            f"{path} is not JSONL, JSON, CSV, TSV, Parquet or an Inspect AI log. "
            "Save it as one of those."
        )
    if kind != "jsonl":
        return Head(kind)
    utf8 = declared.name == "utf-8" if declared else is_utf8(data) and not is_binary(data)
    old_mac = len(lines) > 1 and "\n" not in text.rstrip()
    in_place = utf8 and not (packed or old_mac or (settings.encoding and not _valid_utf8(path)))
    return Head(kind, in_place, next(filter(None, map(_object_in, lines)), None))


def first_record_with(path: Path, field: str, settings: FormatSettings) -> Record:
    """The first record of a JSONL file if it has that field, else nothing. Usually very quick."""
    if KINDS.get(split_name(path)[1]) != "jsonl" or not path.is_file():
        return {}
    try:
        with open_bytes(path, settings) as stream:
            if field.encode() not in stream.readline(MEGABYTE).replace(b"\0", b""):
                return {}
        first = read_head(path, settings).first or {}
    except InspectorError:
        return {}  # It is reported if it is opened for its own sake.
    return first if field in first else {}


def _valid_utf8(path: Path) -> bool:
    with compression.open_plain(path) as file:
        return all(is_utf8(chunk) for chunk in iter(lambda: file.read(MEGABYTE), b""))


def _text_kind(lines: list[str], suffix: str) -> str | None:
    named = KINDS.get(suffix)
    if not lines:
        return "jsonl"
    first = lines[0]
    if _object_in(first) is not None:
        return "json" if len(lines) == 1 and named != "jsonl" else "jsonl"
    opens_array = re.match(r"\[\s*(\{|\]|$)", first)
    if named in ("csv", "tsv") and not (opens_array or first == "{"):
        return named
    # In a document, only the last of several objects on lines of their own lacks a comma.
    whole_lines = sum(_object_in(line) is not None for line in lines)
    if whole_lines * 2 > len(lines) and first not in ("[", "{"):
        return "jsonl"
    if opens_array or (first == "{" and len(lines) > 1):
        return "json"
    if named == "jsonl":
        return "jsonl"
    if first.startswith(("{", "[")):
        return "json"
    if named == "json":
        return None
    return "csv" if suffix in _TABLE_SUFFIXES and re.search(r"[,;\t]", first) else None


def _object_in(line: str) -> Record | None:
    if not (line.startswith("{") and line.endswith("}")):
        return None
    try:
        return loads(line)
    except (ValueError, RecursionError):
        return None


def open_records(path: Path, settings: FormatSettings) -> tuple[Reading, Iterator[Record]]:
    """Stream a file's records as they were written, with no adapter.

    The `Reading` gathers what was skipped or guessed, and the container, as the stream goes by.
    """
    kind = read_head(path, settings).kind
    reading = Reading(path, settings, container={"kind": kind})
    if kind not in ("parquet", "eval"):
        reading.encoding = detect_encoding(path, settings)
        reading.remarks.extend(reading.encoding.remarks)
        with reading.open_text() as text:
            first_line = text.readline(MEGABYTE)
        reading.container.update(
            compression=compression.compression_of(path),
            encoding=reading.encoding.name,
            bom=reading.encoding.bom,
            newline="\r\n" if first_line.endswith("\r\n") else "\n",
        )
    return reading, _READERS[kind](reading)
