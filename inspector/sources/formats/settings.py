"""The `formats` section of the configuration, and the messages for its limits."""

import codecs
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inspector.errors import InspectorError

MEGABYTE = 1 << 20
GIGABYTE = 1 << 30
# Python's own parsers and `pickle` recurse, and give up not far above this.
DEEPEST_LIMIT = 300
_CONTAINERS = frozenset({dict, list})


@dataclass(frozen=True)
class FormatSettings:
    encoding: str | None = None
    max_line_mb: float = 128.0
    max_depth: int = 100
    max_upload_mb: float = 512.0
    max_decompressed_gb: float = 20.0

    def __post_init__(self) -> None:
        for name in ("max_line_mb", "max_upload_mb", "max_decompressed_gb"):
            if not 0 < getattr(self, name) < 1e9:
                raise InspectorError(f"Config key formats.{name} takes a number above 0.")
        if not 1 <= self.max_depth <= DEEPEST_LIMIT:
            raise InspectorError(f"Config key formats.max_depth takes 1 to {DEEPEST_LIMIT}.")
        if self.encoding:
            try:
                codecs.lookup(self.encoding)
                "a".encode(self.encoding)
            except (LookupError, ValueError) as error:
                raise InspectorError(
                    f"Config key formats.encoding: {self.encoding!r} is no text encoding. "
                    "Name one such as cp1252, cp1251 or gb18030."
                ) from error

    @property
    def max_line_bytes(self) -> int:
        return int(self.max_line_mb * MEGABYTE)

    @property
    def max_decompressed_bytes(self) -> int:
        return int(self.max_decompressed_gb * GIGABYTE)

    @property
    def too_long(self) -> str:
        return f"longer than {self.max_line_mb:g} MB; raise formats.max_line_mb to read it"

    @property
    def too_deep(self) -> str:
        return f"nested over {self.max_depth} deep; raise formats.max_depth to read it"

    def too_large(self, path: Path) -> InspectorError:
        return InspectorError(
            f"{path} unpacks to more than {self.max_decompressed_gb:g} GB. "
            "Raise formats.max_decompressed_gb to read it."
        )


def nests_deeper(value: Any, limit: int) -> bool:
    """Whether more than `limit` lists and objects lie one inside another. `{}` counts as 1."""
    if isinstance(value, dict) and _CONTAINERS.isdisjoint(map(type, value.values())):
        return limit < 1
    level = [value] if type(value) in _CONTAINERS else []
    for _ in range(limit):
        if not level:
            return False
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) in _CONTAINERS
        ]
    return bool(level)
