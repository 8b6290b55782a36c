"""Inspect AI's `.eval` log: a ZIP of one JSON file a sample, deflated or in zstd."""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import zstandard

from inspector.errors import InspectorError
from inspector.files import loads
from inspector.sources.formats.compression import decompress, open_plain
from inspector.sources.formats.names import natural_key
from inspector.sources.formats.reading import Reading
from inspector.sources.values import Record

_SAMPLE = re.compile(r"samples/(.*)_epoch_(\d{1,9})\.json", re.DOTALL)
_ZSTD = 93
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, zstandard.ZstdError, struct.error),
    *(EOFError, OSError, RuntimeError, ValueError),
)


def read_eval_archive(reading: Reading) -> Iterator[Record]:
    try:
        archive = zipfile.ZipFile(reading.path)
    except _DAMAGE as error:
        raise InspectorError(
            f"{reading.path} is a damaged or unfinished ZIP archive. "
            "If it is still being written, wait; otherwise copy it again."
        ) from error
    with archive:
        # A sample that was run again is stored again under its name, and the last one counts.
        entries = {entry.filename: entry for entry in archive.infolist()}
        header = entries.get("header.json") or entries.get("_journal/start.json")
        if header is None:
            kind = "a spreadsheet" if "xl/workbook.xml" in entries else "a ZIP archive"
            remedy = "Save it as CSV" if "xl/workbook.xml" in entries else "Unpack it first"
            raise InspectorError(f"{reading.path} is {kind}, not an Inspect AI log. {remedy}.")
        if sum(e.file_size for e in entries.values()) > reading.settings.max_decompressed_bytes:
            raise reading.settings.too_large(reading.path)
        wrapper = _load(reading, archive, header)
        wrapper = {"status": "started", **wrapper} if isinstance(wrapper, dict) else {}
        reading.container.update(shape="array", keys=["samples"], wrapper=wrapper)
        samples = [match for match in map(_SAMPLE.fullmatch, entries) if match]
        samples.sort(key=lambda match: (int(match[2]), natural_key(match[1])))
        for number, match in enumerate(samples, 1):
            record = _load(reading, archive, entries[match.string])
            if reading.accepts(record, number):
                yield record


def _load(reading: Reading, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Any:
    place = f"{reading.path}, entry {entry.filename!r}"
    if entry.file_size > reading.settings.max_line_bytes:
        raise InspectorError(f"{place}: {reading.settings.too_long}.")
    try:
        if entry.compress_type == _ZSTD:
            return loads(_read_zstd(reading, entry))
        with archive.open(entry) as stream:
            return loads(stream.read(entry.file_size + 1))
    except RecursionError as error:
        raise InspectorError(f"{place}: {reading.settings.too_deep}.") from error
    except _DAMAGE as error:
        raise InspectorError(f"{place} is damaged ({error}). Copy the file again.") from error


def _read_zstd(reading: Reading, entry: zipfile.ZipInfo) -> bytes:
    """`zipfile` reads zstd only from Python 3.14, so find the entry's bytes ourselves."""
    with open_plain(reading.path) as file:
        file.seek(entry.header_offset)
        name_length, extra_length = struct.unpack("<26xHH", file.read(30))
        file.seek(name_length + extra_length, io.SEEK_CUR)
        packed = file.read(min(entry.compress_size, reading.path.stat().st_size))
    data = bytearray()
    for chunk in decompress(io.BytesIO(packed), "zstd"):
        data += chunk
        if len(data) > entry.file_size:
            break
    if len(data) != entry.file_size or zlib.crc32(data) != entry.CRC:
        raise zipfile.BadZipFile("its checksum is wrong")
    return bytes(data)
