"""Options that people put in a set order, which any model can learn without seeing the benchmark.

Detection looks at the set of options and never at the order that they came in. Setting aside only
the questions that are in ascending order would bias the ranks of those that remain.
"""

import re
import unicodedata
from collections.abc import Sequence

DESCRIPTIONS = {
    "refers_to_options": "an option refers to the others",
    "numbers": "the options are numbers, or differ only in numbers",
    "statements": "the options combine numbered statements",
    "sequence": "the options come from a familiar sequence",
    "recurring": "other questions have the same options",
}

_REFERS = re.compile(
    r"\b(?i:(all|none|both|neither|any|either|each|two|three) (of )?(the )?"
    r"(above|these|those|them|preceding|foregoing|others|(other )?(options|answers|choices)))\b"
    r"|^(?i:both|neither|all|none|(all|both) are (correct|true))\W*$"
    r"|^(?i:both |neither |either |only )?(\([a-e]\)|[A-E])"
    r"((,| and| or| nor| &|, and) (\([a-e]\)|[A-E]))+( only| are correct)?\W*$"
    r"|^(?i:(both|neither) [a-e] (and|nor) [a-e])\W*$"
    r"|(?i:cannot be determined|can't be determined|not enough information)"
    r"|(以上|上述|两者|二者).{0,4}[都均皆全]|^[A-E]([+和、与][A-E])+$"
)
_NUMBER = re.compile(
    r"[-+−]?\d+([.,]\d+)*(st|nd|rd|th)?|π|∞"
    r"|\b(pi|e|infinity|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty"
    r"|hundred|thousand|million|billion|half|once|twice|first|second|third|fourth|fifth)\b"
    r"|[零一二两三四五六七八九十百千万半]"
)
_NOT_WORDS = re.compile(r"\\[a-z]+|sqrt|\b(log|ln|none|only|and|or|to)\b|[\W_]")
_STATEMENTS = re.compile(
    r"(?=.*[IVX])((?i:only|and|or|both|neither|nor|statements?)|\b[IVX]+\b|[\W_])+|[①-⑳\W和与]+"
)
_SEQUENCES = (
    "true false yes no maybe right wrong not correct incorrect",
    "monday tuesday wednesday thursday friday saturday sunday",
    "january february march april may june july august september october november december",
    "spring summer autumn fall winter",
    "north south east west",
    "always usually often sometimes rarely never",
    "increase increases increased decrease decreases decreased remains remain stays stay the same "
    "constant unchanged no change it will",
    "mercury venus earth mars jupiter saturn uranus neptune pluto",
    "a b c d e f g h",
)


def natural_order(options: Sequence[str]) -> str | None:
    """Return a key of `DESCRIPTIONS`, or None. "recurring" needs the whole benchmark."""
    texts = [option.strip() for option in options]
    folded = [unicodedata.normalize("NFKC", text).lower() for text in texts]
    if _mostly([bool(_STATEMENTS.fullmatch(text[:200])) for text in texts]):
        return "statements"
    if _differ_in_numbers(folded):
        return "numbers"
    if any(_REFERS.search(text) for text in texts):
        return "refers_to_options"
    words = [set(re.findall(r"\w+", text)) for text in folded]
    for sequence in _SEQUENCES:
        known = set(sequence.split())
        if _mostly([bool(option) and option <= known for option in words]):
            return "sequence"
    return None


def _differ_in_numbers(texts: Sequence[str]) -> bool:
    """Whether most options are a number with a short unit, or one wording with other numbers."""
    rests = [
        _NOT_WORDS.sub("", _NUMBER.sub("", text)) if _NUMBER.search(text) else None
        for text in texts
    ]
    alike = [rest is not None and rests.count(rest) > 1 for rest in rests]
    measures = [
        rest is not None and (not rest or (len(rest) <= 12 and bool(re.match(r"\W*\d", text))))
        for rest, text in zip(rests, texts, strict=True)
    ]
    return _mostly(alike) or _mostly(measures)


def _mostly(matches: Sequence[bool]) -> bool:
    """More than half, as three numbers in order are natural whatever the fourth option is."""
    return 2 * sum(matches) > len(matches)
