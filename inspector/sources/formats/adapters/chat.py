"""Conversations: `{"messages": [{"role": ..., "content": ...}]}`."""

from collections.abc import Iterator

from inspector.sources.formats.adapters.adapted import (
    Adapted,
    dig,
    listed,
    question_in,
    role_of,
    said_by,
)
from inspector.sources.formats.names import ANSWERS, QUESTIONS, plain
from inspector.sources.formats.reading import Reading
from inspector.sources.values import Record, Roles

NAME = "chat"


def matches(record: Record) -> bool:
    """A conversation that lacks a flat question or answer of its own."""
    names = set(map(plain, record))
    is_chat = isinstance(dig(record, _messages_field(record), 0, "role"), str)
    return is_chat and not (names & QUESTIONS and names & (ANSWERS - {"answer"}))


def adapt(records: Iterator[Record], reading: Reading) -> Iterator[Adapted]:
    for record in records:
        messages = listed(record.get(_messages_field(record)))
        names = set(map(plain, record))
        fields: Record = {}
        if not names & QUESTIONS:
            fields["question"] = question_in(messages)
            if not fields["question"]:
                reading.remark("some conversations have no text with the role 'user'.")
        # Beside a conversation, `answer` is the reference rather than what the model said.
        if not names & (ANSWERS - {"answer"}) and said_by(messages, "assistant"):
            fields["generation"] = next(iter(said_by(_last_turn(messages), "assistant")[-1:]), "")
        if tool_results := said_by(messages, "tool"):
            fields["tool_results"] = tool_results
        roles = Roles(
            question="question" if "question" in fields else None,
            answer="generation" if "generation" in fields else None,
            evidence="tool_results" if tool_results else None,
        )
        yield Adapted(reading.add(record, fields), roles)


def _messages_field(record: Record) -> str:
    return next((name for name in record if name.lower() == "messages"), "messages")


def _last_turn(messages: list[Record]) -> list[Record]:
    """What follows the last user message. An earlier reply answers something else."""
    asked = [i for i, message in enumerate(messages) if role_of(message) == "user"]
    return messages[asked[-1] + 1 :] if asked else messages
