"""Names: those that tell a record from a wrapper or a header from data, and their order."""

import re
from functools import lru_cache

QUESTIONS = frozenset(
    {"question", "problem", "prompt", "query", "input", "user_input", "instruction"}
)
ANSWERS = frozenset({"generation", "response", "output", "completion", "answer", "prediction"})
FAMILIAR = (
    QUESTIONS
    | ANSWERS
    | {
        *("id", "text", "context", "contexts", "messages", "label", "target", "score", "reference"),
        *("expected_answer", "predicted_answer", "is_correct", "symbolic_correct", "ground_truth"),
    }
)


@lru_cache(4096)
def plain(name: str) -> str:
    """Return `Expected Answer` and `expectedAnswer` as `expected_answer`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.strip())
    return re.sub(r"[\s-]+", "_", words).lower()


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sort `rs2` before `rs10`, whatever the letter case."""
    pieces = re.split(r"([0-9]{1,100})", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name
