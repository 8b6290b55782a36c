"""What happens inside a line of prose: maths, code, links and emphasis.

These are stricter than Markdown's rules, because models write arithmetic and code as plain prose:
`3*4*5`, `__init__`, `\\_`, `&amp;`, HTML and images all stay exactly as written.
"""

import re
from collections.abc import Iterator

from layouts.text.blocks import INLINE_CODE
from layouts.text.maths import FORMULA, formula
from layouts.text.tree import INVISIBLE, Node, element, visible

# Stands for a finished node while Markdown is parsed, so that no rule can reach inside it.
PLACEHOLDER = "\ufffc"

_ADDRESS = r"https?://(?:[!#-'*-;=?-Z_a-z~]|\([!#-'*-;=?-Z_a-z~]*+\))+"
_PROTECTED = re.compile(
    "|".join(
        [
            INLINE_CODE,
            f"(?P<formula>{FORMULA})",
            rf"(?<!!)\[(?P<title>[^\[\]\n]{{1,200}})\]\((?P<target>{_ADDRESS})\)",
            rf"(?P<address>{_ADDRESS}(?<![.,;:!?*']))",
            r"(?P<token><<[^<>\n]{1,200}>>|<[|｜][\w▁]{1,40}[|｜]>)",
            f"{INVISIBLE}|{PLACEHOLDER}",
        ]
    )
)
_OPENS = r"(?<![A-Za-z0-9)\]}*\\/^_])"
_CLOSES = r"(?![A-Za-z0-9(*])"
_EMPHASIS = re.compile(
    rf"{_OPENS}(?:"
    r"\*\*\*(?P<both>[^\s*][^*\n]*+)(?<!\s)\*\*\*"
    r"|\*\*(?P<strong>[^\s*](?:[^*\n]|\*(?!\*))*+)(?<![\s/])\*\*"
    r"|\*(?P<em>[^\W\d_][^*\n]*+)(?<![\s/])\*"
    rf"){_CLOSES}"
)


def protect(text: str) -> tuple[str, list[Node]]:
    """Swap maths, code and links for placeholders. Return the text and their nodes, in order."""
    pieces = []
    nodes = []
    start = position = 0
    while match := _PROTECTED.search(text, position):
        node = _protected_node(match)
        if node is None:
            position = match.start() + 1
            continue
        pieces.append(text[start : match.start()])
        nodes.append(node)
        start = position = match.end()
    return PLACEHOLDER.join([*pieces, text[start:]]), nodes


def inline_nodes(text: str, protected: Iterator[Node]) -> list[Node]:
    """Apply emphasis, and put the next of `protected` in each placeholder's place."""
    nodes: list[Node] = []
    start = 0
    for match in _EMPHASIS.finditer(text):
        nodes += _restored(text[start : match.start()], protected)
        kind = str(match.lastgroup)
        inner = inline_nodes(match[kind], protected)
        if kind == "both":
            nodes.append(element("strong", element("em", *inner)))
        else:
            nodes.append(element(kind, *inner))
        start = match.end()
    return nodes + _restored(text[start:], protected)


def _restored(text: str, protected: Iterator[Node]) -> list[Node]:
    first, *others = text.split(PLACEHOLDER)
    nodes: list[Node] = [first]
    for piece in others:
        nodes += [next(protected), piece]
    return nodes


def _protected_node(match: re.Match[str]) -> Node | None:
    if match["ticks"]:
        return element("code", *visible(match["code"]))
    if match["formula"]:
        return formula(match)
    if match["target"]:
        # The address is shown too: a model's link may not go where its title says.
        address = element("span", " (", _link(match["target"]), ")", class_="text-address")
        return element("span", *visible(match["title"]), address)
    if match["address"]:
        return _link(match["address"])
    return element("span", *visible(match[0]), class_="text-token" if match["token"] else None)


def _link(address: str) -> Node:
    return element("a", address, href=address, target="_blank", rel="noopener noreferrer")
