"""One small module for each tool's log. A file's first record decides which one applies."""

from collections.abc import Iterator
from typing import Protocol

from inspector.sources.formats.adapters import chat, inspect_ai, lm_eval, openai_batch
from inspector.sources.formats.adapters.adapted import Adapted
from inspector.sources.formats.reading import Reading
from inspector.sources.values import Record


class Adapter(Protocol):
    NAME: str

    def matches(self, record: Record) -> bool: ...

    def adapt(self, records: Iterator[Record], reading: Reading) -> Iterator[Adapted]: ...


# Chat comes last, because other logs hold `messages` too.
ADAPTERS: tuple[Adapter, ...] = (lm_eval, inspect_ai, openai_batch, chat)


def adapter_for(first: Record | None) -> Adapter | None:
    return next((adapter for adapter in ADAPTERS if first and adapter.matches(first)), None)
