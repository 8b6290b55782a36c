"""One file being read: what its reader needs, and what the reader has to tell."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from inspector.errors import InspectorError
from inspector.sources.formats.settings import FormatSettings, nests_deeper
from inspector.sources.formats.text import Encoding, open_text
from inspector.sources.values import Record, Skipped

MOST_SKIPPED = 10_000


@dataclass
class Reading:
    """`container`, `skipped` and `remarks` are complete once the last record has been read."""

    path: Path
    settings: FormatSettings
    encoding: Encoding = field(default_factory=Encoding)
    container: dict[str, Any] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    line: int = 0  # Where the latest record began. In Parquet and archives, its number.
    _original_names: set[str] = field(default_factory=set, repr=False)

    def open_text(self) -> TextIO:
        return open_text(self.path, self.settings, self.encoding)

    def lines(self, text: TextIO) -> Iterator[str]:
        """Yield lines with their endings, refusing one that is over the limit."""
        limit = self.settings.max_line_bytes
        number = 0
        while line := text.readline(limit + 1):
            number += 1
            if len(line) > limit:
                raise self.error(number, f"the line is {self.settings.too_long}")
            yield line

    def skip(self, line: int, reason: str) -> None:
        if len(self.skipped) >= MOST_SKIPPED:
            first = self.skipped[0]
            raise self.error(
                first.line, f"{first.reason}. Over {MOST_SKIPPED:,} more lines are unreadable"
            )
        self.skipped.append(Skipped(str(self.path), line, reason))

    def remark(self, sentence: str) -> None:
        remark = f"{self.path}: {sentence}"
        if remark not in self.remarks:
            self.remarks.append(remark)

    def error(self, line: int, reason: str) -> InspectorError:
        return InspectorError(f"{self.path}, line {line}: {reason}.")

    def accepts(self, value: Any, line: int) -> bool:
        """Whether a parsed value can be a record. If not, it is reported as skipped."""
        self.line = line
        if not isinstance(value, dict):
            self.skip(line, "not a JSON object; write each sample as {...}")
            return False
        if nests_deeper(value, self.settings.max_depth):
            self.skip(line, self.settings.too_deep)
            return False
        return True

    def add(self, record: Record, fields: Record) -> Record:
        """Add fields that a record lacks. A copy leaves out those that no record had."""
        self._original_names.update(record)
        for name, value in fields.items():
            record.setdefault(name, value)
        added = dict.fromkeys([*self.container.get("added", ()), *fields])
        self.container["added"] = [name for name in added if name not in self._original_names]
        return record
