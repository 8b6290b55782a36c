"""Any file as decoded text."""

import codecs
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TextIO

from inspector.errors import InspectorError
from inspector.sources.formats.compression import Unpacked
from inspector.sources.formats.settings import MEGABYTE, FormatSettings

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKED = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")
_CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("gb18030", "cp932", "cp949", "cp950"),
)
_NON_ASCII_PASSAGE = re.compile(rb"[ -~]{0,40}[\x80-\xff][^\n]{0,200}")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")


@dataclass(frozen=True)
class Encoding:
    """How a file's bytes become text. `remarks` say what was guessed or could not be read."""

    name: str = "utf-8"
    bom: bool = False
    remarks: tuple[str, ...] = ()


def open_bytes(path: Path, settings: FormatSettings) -> BinaryIO:
    """Open a file's decompressed bytes."""
    return io.BufferedReader(Unpacked(path, settings), 1 << 16)


def open_text(path: Path, settings: FormatSettings, encoding: Encoding | None = None) -> TextIO:
    """Open a file as text, with no byte-order mark and with line endings as they were written."""
    encoding = encoding or detect_encoding(path, settings)
    stream = open_bytes(path, settings)
    if encoding.bom:
        stream.read(len("\ufeff".encode(encoding.name)))
    return io.TextIOWrapper(stream, encoding.name, errors="replace", newline="")


def declared_encoding(head: bytes) -> Encoding | None:
    """The encoding that a byte-order mark gives, or the zero bytes of UTF-16 without one."""
    for name in _MARKED:
        if head.startswith("\ufeff".encode(name)):
            return Encoding(name, bom=True)
    even, odd = head[0:200:2], head[1:200:2]
    for name, high, low in (("utf-16-le", odd, even), ("utf-16-be", even, odd)):
        if high.count(0) > max(len(high) / 4, 4 * low.count(0)):
            return Encoding(name)
    return None


def is_utf8(data: bytes) -> bool:
    """Whether the data is UTF-8, perhaps damaged here and there, rather than a code page."""
    if data.isascii():
        return True
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    return broken * 2 <= len(text) - len(text.encode("ascii", "ignore"))


def is_binary(head: bytes) -> bool:
    start = head[:1024]
    return len(_CONTROL.findall(start)) > len(start) / 25


def detect_encoding(path: Path, settings: FormatSettings) -> Encoding:
    """Decide from the whole file, since its first accent may come on its last line."""
    with open_bytes(path, settings) as stream:
        head = stream.read(1024)
    declared = declared_encoding(head)
    if declared is None and is_binary(head):
        raise InspectorError(
            f"{path} is not a text file of a known kind. Save it as JSONL, JSON, CSV or Parquet."
        )
    encoding = declared or Encoding()
    fault, remarks = _first_fault(path, settings, encoding.name)
    if fault and declared is None and not is_utf8(fault.context):
        encoding = Encoding(settings.encoding or _code_page(path, fault))
        fault, remarks = _first_fault(path, settings, encoding.name)
        if not settings.encoding:
            remarks.append(
                f"{path} is not UTF-8, and was read as {encoding.name}. "
                "If its letters look wrong, set formats.encoding."
            )
    if fault:
        remarks.append(
            f"{path}, line {fault.line}: some bytes from here on are not {encoding.name}, "
            "and are shown as \ufffd. Save the file again as UTF-8."
        )
    return Encoding(encoding.name, encoding.bom, tuple(remarks))


@dataclass(frozen=True)
class _Fault:
    line: int
    context: bytes


def _first_fault(
    path: Path, settings: FormatSettings, encoding: str
) -> tuple[_Fault | None, list[str]]:
    """Find the first bytes that do not decode. Half a character at the very end is no fault."""
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    fault = None
    with Unpacked(path, settings) as unpacked, io.BufferedReader(unpacked) as stream:
        earlier = b""
        while chunk := stream.read(MEGABYTE):
            if fault:
                continue  # Only to learn whether the file is whole.
            try:
                line += decoder.decode(chunk).count("\n")
            except UnicodeError as error:
                before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                line += before.decode(encoding, "replace").count("\n")
                fault = _Fault(line, earlier + chunk + stream.read(MEGABYTE))
            if not chunk.isascii():
                earlier = chunk
    if not unpacked.cut_off:
        return fault, []
    return fault, [
        f"{path}: the compressed data stops early. It is cut off or still being written."
    ]


def _code_page(path: Path, fault: _Fault) -> str:
    """Guess from the passages that are not ASCII, which the rest would drown."""
    from charset_normalizer import from_bytes

    passages = _NON_ASCII_PASSAGE.findall(fault.context)[:400]
    # A passage may end inside a two-byte character.
    sample = b"\n".join(re.sub(rb"[\x80-\xff]+$", b"", text) or text for text in passages)
    if _looks_western(b"\n".join(passages)):
        return "cp1252"
    best = from_bytes(sample, cp_isolation=list(_CODE_PAGES), threshold=0.5).best()
    if best is None:
        raise InspectorError(
            f"{path}, line {fault.line}: this is not UTF-8, and its encoding cannot be told. "
            "Name it, as in ++formats.encoding=cp1252, or save the file as UTF-8."
        )
    return best.encoding


def _looks_western(sample: bytes) -> bool:
    """Western text has lone accents, and no symbols inside words, as Polish read so would have."""
    try:
        text = sample.decode("cp1252")
    except UnicodeDecodeError:
        return False
    in_runs = sum(map(len, re.findall(r"[^\x00-\x7f]{3,}", text)))
    out_of_place = len(re.findall(r"[a-z][³¹¿¾¥£¯¼][a-z]|[ðþýÐÞÝ]", text))
    return (in_runs + 10 * out_of_place) * 4 < len(re.findall(r"[^\x00-\x7f]", text))
