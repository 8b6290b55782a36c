"""All that a retriever is shown: text and dates, under ids that say nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Turn:
    role: str
    content: str


@dataclass(frozen=True)
class Document:
    """One conversation. Plain text is a conversation of one turn."""

    id: str
    date: str
    turns: tuple[Turn, ...]

    @property
    def text(self) -> str:
        return "\n".join(turn.content for turn in self.turns)


@dataclass(frozen=True)
class Query:
    text: str
    date: str = ""


# Returns document ids, best first.
Retriever = Callable[[Query, Sequence[Document]], Sequence[str]]
