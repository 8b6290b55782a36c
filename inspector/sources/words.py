"""Tokens, sentences, and the runs of tokens that an answer shares with its evidence.

A text is compared as a string with one character a token, so that looking for a run of tokens
is Python's own substring search.
"""

import re
import string
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from inspector.errors import InspectorError

NGRAM = 5

# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han, each without its punctuation.
_UNSPACED = (
    "\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1050-\u109f\u1780-\u17d3\u3005-\u3007"
    "\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U000323af"
)
# The punctuation of those scripts has no space beside it, so it separates as a space does.
_UNSPACED_PUNCTUATION = (
    "\u0f0b-\u0f12\u104a\u104b\u17d4-\u17d6\u3001\u3002\u3008-\u3011\u3014-\u301f\u30fb"
    "\uff01\uff08\uff09\uff0c\uff0e\uff1a\uff1b\uff1f\uff61-\uff65"
)
_PIECE = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}{_UNSPACED_PUNCTUATION}]+")

_SENTENCE_END = re.compile(
    r"""[.!?…]["'”’)\]]*(?=\s)|[。！？][”’」』）]*|\n""",
)
_NEXT_CHARACTER = re.compile(r"\s*(\S)")
_BLANK_LINE = re.compile(r"[^\S\n]*\n[^\S\n]*\n")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Jr|Sr|Figs?|Eq|vs|al|cf|approx)"
    r"|(?:^|\n)[ \t]*\d{1,2})\Z"
)
_LONGEST_ABBREVIATION = 12

_BETWEEN_SENTENCES = "\0"
_SEED = 3  # Runs this long are looked up in a set; few answers have many of them.
_ECHO_SHARE = 0.8


@dataclass(frozen=True)
class Token:
    """A token, and where it stands in its text, in code points."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Run:
    """Consecutive tokens found in both the answer and one evidence sentence.

    Spans count code points; `evidence` counts from the start of that sentence.
    """

    answer: tuple[int, int]
    sentence: int
    evidence: tuple[int, int]
    length: int


def tokens(text: str) -> list[str]:
    """Lowercase, split on whitespace, strip ASCII punctuation from both ends, drop empties.

    Scripts written without spaces get a token a character, and their punctuation is dropped.
    """
    pieces = text.split() if text.isascii() else _PIECE.findall(text)
    stripped = (piece.strip(string.punctuation) for piece in pieces)
    return [piece.lower() for piece in stripped if piece]


def located_tokens(text: str) -> list[Token]:
    """The same tokens as `tokens`, with offsets into the text as it was written."""
    located = []
    for match in _PIECE.finditer(text):
        piece = match.group().lstrip(string.punctuation)
        start = match.end() - len(piece)
        if piece := piece.rstrip(string.punctuation):
            located.append(Token(piece.lower(), start, start + len(piece)))
    return located


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the whitespace around it.

    A sentence ends at a blank line, and at a full stop or line break unless a lowercase letter
    follows. Initials, list numbers and common abbreviations do not end one.
    """
    spans = []
    start = 0
    for end in (*_sentence_ends(text), len(text)):
        sentence = text[start:end]
        if stripped := sentence.strip():
            first = end - len(sentence.lstrip())
            spans.append((first, first + len(stripped)))
        start = end
    return spans


def _sentence_ends(text: str) -> Iterator[int]:
    following = None
    for match in _SENTENCE_END.finditer(text):
        mark, end = match.group()[0], match.end()
        if following is None or following.end() <= end:
            following = _NEXT_CHARACTER.match(text, end)
        if following is None:
            return
        if mark in "。！？" or _BLANK_LINE.match(text, match.start()):
            yield end
        elif not following.group(1).islower():
            before = max(0, match.start() - _LONGEST_ABBREVIATION)
            if mark != "." or not _ABBREVIATION.search(text, before, match.start()):
                yield end


def sentences(evidence: str | Sequence[str] | None, split_items: bool = False) -> list[str]:
    """A string is split into sentences. Each item of a list is one, unless `split_items`."""
    if evidence is None:
        return []
    if isinstance(evidence, str):
        return [evidence[start:end] for start, end in sentence_spans(evidence)]
    if split_items:
        return [sentence for item in evidence for sentence in sentences(item)]
    return list(evidence)


def repeats_question(text: str, question: str | None) -> bool:
    """Whether at least four in five of the text's tokens are also the question's."""
    asked = set(tokens(question or ""))
    own = tokens(text)
    return bool(own) and sum(token in asked for token in own) >= _ECHO_SHARE * len(own)


class Vocabulary(dict[str, str]):
    """Maps each word as written to its tokens, a character each.

    Sharing one among the parents of a batch saves tokenising common words again.
    """

    def __init__(self) -> None:
        super().__init__()
        self._codes: dict[str, str] = {}

    def __missing__(self, word: str) -> str:
        self[word] = encoded = "".join(map(self._code, tokens(word)))
        return encoded

    def _code(self, token: str) -> str:
        if token not in self._codes:
            if len(self._codes) == sys.maxunicode:
                raise InspectorError(
                    "The evidence has over a million distinct words. Split it among more records."
                )
            self._codes[token] = chr(len(self._codes) + 1)
        return self._codes[token]

    def encode(self, text: str) -> str:
        return "".join(map(self.__getitem__, text.split()))


class Evidence:
    """One parent's sentences, prepared once for all its answers."""

    def __init__(self, sentences: Sequence[str], vocabulary: Vocabulary | None = None) -> None:
        self.sentences = sentences
        self._encode = (Vocabulary() if vocabulary is None else vocabulary).encode
        encoded = list(map(self._encode, sentences))
        self._starts = list(accumulate((len(sentence) + 1 for sentence in encoded), initial=0))
        self._text = text = _BETWEEN_SENTENCES.join(encoded)
        self._seeds = {text[start : start + _SEED] for start in range(len(text) - _SEED + 1)}

    def metrics(self, answer: str | None) -> tuple[int, int]:
        """Return (`lcs_tokens`, `ngram5_overlap`); (0, 0) with no answer or no evidence.

        `lcs_tokens` is the longest run of tokens shared with any one sentence, and
        `ngram5_overlap` the number of distinct 5-grams of the answer that occur in some sentence.
        """
        encoded = self._encode(answer or "")
        longest = 0
        ngrams: set[str] = set()
        for start, end in self._maximal_runs(encoded, _SEED):
            longest = max(longest, end - start)
            ngrams.update(encoded[first : first + NGRAM] for first in range(start, end - NGRAM + 1))
        return longest or self._longest_below_seed(encoded), len(ngrams)

    def shared_runs(self, answer: str | None, min_run: int = NGRAM) -> list[Run]:
        """Every run of at least `min_run` tokens that no longer one contains, in answer order.

        A run found in several sentences is listed once for each. Runs may overlap.
        """
        encoded = self._encode(answer or "")
        found = list(self._maximal_runs(encoded, max(min_run, 1)))
        in_answer = located_tokens(answer or "") if found else []
        in_sentence: dict[int, list[Token]] = {}
        runs = []
        for start, end in found:
            answer_span = in_answer[start].start, in_answer[end - 1].end
            for sentence, first in self._occurrences(encoded[start:end]):
                if sentence not in in_sentence:
                    in_sentence[sentence] = located_tokens(self.sentences[sentence])
                shared = in_sentence[sentence][first : first + end - start]
                span = shared[0].start, shared[-1].end
                runs.append(Run(answer_span, sentence, span, end - start))
        return runs

    def _maximal_runs(self, answer: str, shortest: int) -> Iterator[tuple[int, int]]:
        """Yield the token range of each shared run that ends later than all before it."""
        text, seeds = self._text, self._seeds
        starts: Sequence[int] = range(len(answer) - shortest + 1)
        if shortest >= _SEED:
            starts = [start for start in starts if answer[start : start + _SEED] in seeds]
        reached = 0
        for start in starts:
            end = max(start + shortest, reached + 1)
            if end > len(answer):
                return
            if end - start >= _SEED and answer[end - _SEED : end] not in seeds:
                continue
            place = text.find(answer[start:end])
            if place < 0:
                continue
            while end < len(answer):
                # No earlier place held the shorter run, so none can hold the longer one.
                if end + 1 - start >= _SEED and answer[end + 1 - _SEED : end + 1] not in seeds:
                    break
                if (place := text.find(answer[start : end + 1], place)) < 0:
                    break
                end += 1
            reached = end
            yield start, end

    def _longest_below_seed(self, answer: str) -> int:
        for length in range(_SEED - 1, 0, -1):
            starts = range(len(answer) - length + 1)
            if any(answer[start : start + length] in self._text for start in starts):
                return length
        return 0

    def _occurrences(self, run: str) -> Iterator[tuple[int, int]]:
        """Yield each sentence that holds the run, and the token at which it first does."""
        place = self._text.find(run)
        while place >= 0:
            sentence = bisect_right(self._starts, place) - 1
            yield sentence, place - self._starts[sentence]
            place = self._text.find(run, self._starts[sentence + 1])
