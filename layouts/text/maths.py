"""Finds LaTeX in prose, and tells it from money. The browser does the typesetting."""

import re

from layouts.text.tree import Node, element, visible

_ENVIRONMENTS = (
    "align|aligned|alignat|array|cases|eqnarray|equation|gather|gathered|multline|split"
    "|[pbBvV]?matrix"
)


def _braces(depth: int) -> str:
    inner = f"|{_braces(depth - 1)}" if depth else ""
    return rf"\{{(?:[^\\{{}}\n]|\\.{inner})*+\}}"


# Each alternative gives up at the next opening of its own kind, which keeps the search linear.
FORMULA = "|".join(
    [
        r"(?<!\\)\$\$(?:[^$\\\n]|\\[\s\S]|\n(?!\n))++\$\$",
        r"(?<!\\)\\\[(?:[^\\]|\\[^\[\]])++\\\]",
        r"(?<!\\)\\\((?:[^\\\n]|\\[^()]|\n(?!\n))++\\\)",
        rf"\\begin\{{(?P<environment>(?:{_ENVIRONMENTS})\*?)\}}"
        r"(?:[^\\]|\\(?!(?:begin|end)\{(?P=environment)\}))*+\\end\{(?P=environment)\}",
        rf"\\(?:boxed|fbox){_braces(6)}",
        r"(?<!\\)\$(?:[^$\\\n]|\\[\s\S]|\n(?!\n))++\$",
    ]
)

_COMMAND = re.compile(r"\\[A-Za-z]")
_TEX_SIGN = re.compile(r"\\[A-Za-z]|[\^_]")
_TEXT_ARGUMENT = re.compile(r"\\[A-Za-z]+(?:\{[^{}]*\})?")
_WORD = re.compile(r"\s(?!(?:sin|cos|tan|log|exp|max|min|mod|gcd)\b)[A-Za-z]{3,}|[^\W\x00-\u052f]")
_TWO_WORDS = re.compile(r"\b[a-z]{3,} [a-z]{2,} |\b[a-z]{2,} [a-z]{3,}\b")
_AMOUNT = re.compile(r" ?\(?[-.]?\d")


def formula(match: re.Match[str]) -> Node | None:
    """The node for a match of FORMULA, or None where its dollar signs are only dollar signs.

    The node's text is the source with its delimiters, which is what shows until it is typeset,
    and for good if that fails.
    """
    source = match[0]
    if source.startswith(("$$", r"\[", r"\(")):
        delimiter, display = 2, not source.startswith(r"\(")
    elif source.startswith("$"):
        delimiter, display = 1, False
    else:
        delimiter, display = 0, source.startswith(r"\begin")
    if source.startswith("$") and not _is_maths(match, delimiter):
        return None
    return element(
        "span",
        *visible(source),
        class_="text-maths text-maths-display" if display else "text-maths",
        data_delimiter=delimiter,
    )


def _is_maths(match: re.Match[str], delimiter: int) -> bool:
    inside = match[0][delimiter:-delimiter]
    before = match.string[max(match.start() - 1, 0) : match.start()]
    after = match.string[match.end() : match.end() + 3]
    bare = _TEXT_ARGUMENT.sub("", inside)
    has_command = bool(_COMMAND.search(inside))
    if (
        not inside.strip()
        or inside.startswith("<<")
        or (_TWO_WORDS.search(bare) and not has_command)
    ):
        return False
    if delimiter == 2:
        return True
    if "\n" in inside and not has_command:
        return False
    if before.isascii() and before.isalnum() and not _TEX_SIGN.match(inside):
        return False  # 5$, US$
    lopsided = inside[0].isspace() != inside[-1].isspace()
    if not _AMOUNT.match(inside):
        # What is left to rule out is $HOME/$USER and the like.
        return has_command or not (lopsided or (inside[-1] in "/:(\"'" and after[:1].isalpha()))
    amount_follows = _AMOUNT.match(after) if inside[-1].isspace() else re.match(r"\.?\d", after)
    if amount_follows or after.startswith("<<") or _WORD.search(bare):
        return False
    return has_command or not (lopsided or inside.rstrip()[-1] in "+-*/=(")
