"""What an adapter yields, and the helpers that adapters share."""

import math
import unicodedata
from dataclasses import dataclass
from typing import Any

from inspector.sources.values import Record, Roles

_SAME_ROLES = {
    "human": "user",
    **dict.fromkeys(("ai", "bot", "gpt", "model"), "assistant"),
    **dict.fromkeys(("function", "ipython", "observation"), "tool"),
}


@dataclass(frozen=True)
class Adapted:
    """A record with every original field, and the flat ones that its roles need."""

    record: Record
    roles: Roles
    scores: tuple[str, ...] = ()  # Fields that hold numbers, the likeliest verdict first.
    part: str = ""  # Records of different parts become different files.


def dig(value: Any, *steps: str | int) -> Any:
    """Follow keys and indexes, giving None as soon as the value has another shape."""
    for step in steps:
        if isinstance(step, str) and isinstance(value, dict):
            value = value.get(step)
        elif isinstance(step, int) and isinstance(value, list) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def number_in(value: Any) -> float | None:
    """A number, also where it is written as text. None for anything else, and for NaN."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return None if math.isnan(number) else number


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def content_text(content: Any) -> str:
    """A message's text: its content is a string, null, or a list of parts."""
    if isinstance(content, str):
        return content
    texts = [part if isinstance(part, str) else dig(part, "text") for part in listed(content)]
    return "\n".join(text for text in texts if isinstance(text, str))


def role_of(message: Any) -> str:
    role = unicodedata.normalize("NFKC", str(dig(message, "role"))).strip(" .").lower()
    return _SAME_ROLES.get(role, role)


def said_by(messages: Any, *roles: str) -> list[str]:
    """The text of each message from one of the roles, leaving out those that have none."""
    texts = [
        content_text(dig(message, "content"))
        for message in listed(messages)
        if role_of(message) in roles
    ]
    return [text for text in texts if text]


def question_in(prompt: Any) -> str:
    """A prompt that is text, or else the first user message, which all runs have in common."""
    return prompt if isinstance(prompt, str) else next(iter(said_by(prompt, "user")), "")
