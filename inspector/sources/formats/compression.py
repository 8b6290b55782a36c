"""Compressed files, known by their first bytes rather than by their names."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import zstandard

from inspector.errors import InspectorError, describe_os_error
from inspector.sources.formats.settings import MEGABYTE, FormatSettings

SUFFIXES = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bzip2", ".xz": "xz"}
_MAGIC = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x50\x2a\x4d\x18": "zstd",  # A skippable frame, with which pzstd begins.
    b"\xfd7zXZ\x00": "xz",
    **{b"BZh%d1AY&SY" % level: "bzip2" for level in range(1, 10)},
}
_OPENERS: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_CHUNK = 1 << 16


def open_plain(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InspectorError(f"{describe_os_error(error)} Check the path.") from error


def compression_of(path: Path) -> str | None:
    with open_plain(path) as file:
        start = file.read(10)
    return next((name for magic, name in _MAGIC.items() if start.startswith(magic)), None)


class Unpacked(io.RawIOBase):
    """A file's bytes, decompressed if need be. One that stops early ends there, as `cut_off`."""

    def __init__(self, path: Path, settings: FormatSettings) -> None:
        self.compression = compression_of(path)
        self.cut_off = False
        self._file = open_plain(path)
        self._chunks = self._unpack(path, settings)
        self._pending = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.compression is None:
            chunk = self._file.read(len(buffer))
            buffer[: len(chunk)] = chunk
            return len(chunk)
        if not self._pending:
            self._pending = memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._pending))
        buffer[:size] = self._pending[:size]
        self._pending = self._pending[size:]
        return size

    def close(self) -> None:
        if hasattr(self, "_chunks"):
            self._chunks.close()
            self._file.close()
        super().close()

    def _unpack(self, path: Path, settings: FormatSettings) -> Generator[bytes, None, None]:
        limit = settings.max_decompressed_bytes
        packed_size = path.stat().st_size
        unpacked = 0
        try:
            for chunk in decompress(self._file, self.compression or ""):
                unpacked += len(chunk)
                # The ratio so far foretells the whole, so a bomb is refused long before the limit.
                foretold = unpacked * packed_size / max(self._file.tell(), 1)
                if unpacked > limit or (unpacked > 256 * MEGABYTE and foretold > 2 * limit):
                    raise settings.too_large(path)
                yield chunk
        except EOFError:
            self.cut_off = True
        except (OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError) as error:
            raise InspectorError(
                f"{path}: the {self.compression} data is damaged ({error}). Copy the file again."
            ) from error


def decompress(file: BinaryIO, compression: str) -> Iterator[bytes]:
    """Yield non-empty pieces of bounded size. Raises `EOFError` if the data stops early."""
    if compression != "zstd":
        with _OPENERS[compression](file) as stream:
            while chunk := stream.read1(_CHUNK):
                yield chunk
        return
    # zstandard's own reader takes a cut-off frame for a whole one. Small inputs bound the output.
    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    frame = None
    while packed := file.read(1024):
        while packed:
            frame = frame or decompressor.decompressobj()
            if chunk := frame.decompress(packed):
                yield chunk
            packed, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    if frame is not None:
        raise EOFError


@contextmanager
def compressing(file: BinaryIO, compression: str | None) -> Iterator[Any]:
    """Yield a stream that compresses into `file`, and leaves it open."""
    stream: Any
    if compression is None:
        yield file
        return
    if compression == "zstd":
        stream = zstandard.ZstdCompressor(write_checksum=True).stream_writer(file, closefd=False)
    elif compression == "gzip":
        # With no name and no time in the header, the same records give the same bytes.
        stream = gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
    else:
        stream = _OPENERS[compression](file, "wb")
    with stream:
        yield stream
