"""The plain method of the overlap audit: the baseline for its benchmark, and its tests' oracle."""

import string
from collections.abc import Sequence
from difflib import SequenceMatcher


def plain_tokens(text: str) -> list[str]:
    stripped = (word.strip(string.punctuation) for word in text.lower().split())
    return [word for word in stripped if word]


def plain_word_metrics(answers: Sequence[str], sentences: Sequence[str]) -> list[tuple[int, int]]:
    """difflib for each pair, and the union of 5-grams rebuilt for each answer."""
    evidence = [plain_tokens(sentence) for sentence in sentences]
    metrics = []
    for answer in map(plain_tokens, answers):
        longest = 0
        union: set[tuple[str, ...]] = set()
        for sentence in evidence:
            matcher = SequenceMatcher(None, answer, sentence, autojunk=False)
            longest = max(longest, matcher.find_longest_match().size)
            union |= _ngrams(sentence)
        metrics.append((longest, len(_ngrams(answer) & union)))
    return metrics


def _ngrams(tokens: list[str]) -> set[tuple[str, ...]]:
    return {tuple(tokens[start : start + 5]) for start in range(len(tokens) - 4)}
