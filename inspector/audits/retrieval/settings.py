"""The `retrieval` section of the config."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from inspector.config import Config
from inspector.errors import InspectorError

_USUAL_K = 5


@dataclass(frozen=True)
class Embedding:
    reply_passages: int


@dataclass(frozen=True)
class Settings:
    k: tuple[int, ...]
    model: str
    dense: Embedding
    hybrid: Embedding
    command_timeout: float

    @classmethod
    def from_config(cls, config: Config) -> "Settings":
        settings = config.section("retrieval", cls)
        if not settings.k or min(settings.k) < 1:
            raise InspectorError("Config key retrieval.k takes whole numbers from 1, as in [1, 5].")
        if min(settings.dense.reply_passages, settings.hybrid.reply_passages) < 0:
            raise InspectorError("The retrieval config's reply_passages takes 0 (all) or more.")
        if settings.command_timeout <= 0:
            raise InspectorError("Config key retrieval.command_timeout takes seconds, above 0.")
        return replace(settings, k=tuple(sorted(set(settings.k))))


def parse_cutoffs(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    if not words or not all(word.isdecimal() and int(word) > 0 for word in words):
        raise InspectorError(f"k takes whole numbers from 1, as in 1,5,10, not {text!r}.")
    return [int(word) for word in words]


def headline_k(cutoffs: Sequence[int]) -> int:
    """The k that is shown first: 5, or the nearest to it."""
    return min(cutoffs, key=lambda k: abs(k - _USUAL_K))
