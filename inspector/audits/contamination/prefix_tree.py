"""Token sequences merged into a tree, so that a model reads each shared prefix once.

The tree is built from whole texts after tokenising, so tokens that merge across the boundary of
an option need no special care: they simply branch earlier.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from inspector.audits.contamination.orders import shared_length


@dataclass(frozen=True)
class Tokenised:
    """One question: the tokens of each order, and the index from which they are scored."""

    sequences: Sequence[Sequence[int]]
    start: int


@dataclass(frozen=True)
class PrefixTree:
    """Nodes in depth-first order, and the terms of every sequence's score.

    A node is a token that the model must read. Term `i` adds the log-probability that node
    `term_nodes[i]` gives to token `term_targets[i]` to the score of sequence `term_owners[i]`.
    Terms are sorted by node.
    """

    tokens: np.ndarray
    positions: np.ndarray
    ends: np.ndarray  # One past each node's last descendant.
    term_nodes: np.ndarray
    term_targets: np.ndarray
    term_owners: np.ndarray


@dataclass(frozen=True)
class Batch:
    """A run of nodes, with the earlier nodes that it attends to."""

    nodes: np.ndarray
    ancestors: np.ndarray
    visible: np.ndarray  # bool [node, ancestor or node]
    terms: slice


def build_tree(questions: Sequence[Tokenised]) -> PrefixTree:
    """Merge the sequences of all questions. Sequences are numbered across the questions."""
    entries = [
        (list(sequence), question.start)
        for question in questions
        for sequence in question.sequences
    ]
    tokens: list[int] = []
    positions: list[int] = []
    ends: list[int] = []
    terms: list[tuple[int, int, int]] = []
    path: list[int] = []
    previous: list[int] = []
    # Sorting also hides the original order from the arithmetic, so rounding cannot favour it.
    for owner in sorted(range(len(entries)), key=lambda index: entries[index][0]):
        sequence, start = entries[owner]
        read = sequence[:-1]  # Nothing is predicted from the last token.
        shared = shared_length(previous, read)
        path[shared:] = range(len(tokens), len(tokens) + len(read) - shared)
        tokens += read[shared:]
        positions += range(shared, len(read))
        ends += [0] * (len(read) - shared)
        for node in path:
            ends[node] = len(tokens)
        terms += [(path[at - 1], sequence[at], owner) for at in range(start, len(sequence))]
        previous = read
    columns = np.array(sorted(terms), dtype=np.int64).reshape(-1, 3).T.copy()
    return PrefixTree(np.array(tokens), np.array(positions), np.array(ends), *columns)


def batches(tree: PrefixTree, size: int) -> Iterator[Batch]:
    """Cut the nodes into even runs of at most `size`.

    In depth-first order, a run needs nothing from before it but the ancestors of its first node,
    and those are among the previous run's nodes and ancestors.
    """
    count = len(tree.tokens)
    known = np.arange(0)
    for nodes in np.array_split(np.arange(count), -(-count // size)):
        ancestors = known[tree.ends[known] > nodes[0]]
        known = np.concatenate([ancestors, nodes])
        visible = (known <= nodes[:, None]) & (nodes[:, None] < tree.ends[known])
        first, last = np.searchsorted(tree.term_nodes, [nodes[0], nodes[-1] + 1])
        yield Batch(nodes, ancestors, visible, slice(first, last))
