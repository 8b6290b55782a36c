"""Cuts a text at the edges of its highlights, so that the browser never handles an offset."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from layouts.text.tree import Node, element, visible

_MOST_PARTNERS = 20


@dataclass(frozen=True)
class Highlight:
    """A span in code points. Spans with the same `pair` light up together."""

    start: int
    end: int
    pair: str
    classes: str
    title: str
    weight: int = 0  # Where spans overlap, the heaviest gives the colour.


def highlighted_text(
    text: str, highlights: Sequence[Highlight], start: int = 0, end: int | None = None
) -> list[Node]:
    """Draw `text[start:end]`, with a <mark> around each stretch that some highlight covers."""
    end = len(text) if end is None else end
    opening = defaultdict(list)
    edges = {start, end}
    for highlight in highlights:
        if highlight.start < end and highlight.end > start:
            opening[max(highlight.start, start)].append(highlight)
            edges |= {max(highlight.start, start), min(highlight.end, end)}
    nodes: list[Node] = []
    covering: list[Highlight] = []
    for left, right in pairwise(sorted(edges)):
        covering = [highlight for highlight in covering if highlight.end > left] + opening[left]
        covering.sort(key=lambda highlight: -highlight.weight)
        pieces = visible(text[left:right])
        if not covering:
            nodes += pieces
            continue
        mark = element(
            "mark",
            *pieces,
            class_=covering[0].classes,
            title=covering[0].title,
            data_pair=" ".join(highlight.pair for highlight in covering[:_MOST_PARTNERS]),
            tabindex=0 if opening[left] else None,
        )
        nodes.append(mark)
    return nodes
