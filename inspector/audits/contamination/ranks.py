"""Where the original order stands among the others, and whether that could be chance."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# Scores closer than this differ by rounding alone.
TIE = 1e-5
# Below this, rounding in the convolution would show.
SMALLEST_P = 1e-10
# Points are whole numbers, so that their sum has an exact distribution.
_POINTS_PER_NAT = 8


@dataclass(frozen=True)
class RankTest:
    """`standing` is the mean share of the other orders that the original beats."""

    questions: int
    standing: float
    chance: float  # What the null hypothesis expects of `standing`.
    p_value: float  # One-sided.


def orders_beaten(scores: Sequence[float]) -> np.ndarray:
    """For each order, the number of others that score clearly lower. A tie beats nothing."""
    values = np.asarray(scores, dtype=float)
    return np.searchsorted(np.sort(values), values - TIE, side="left")


def original_rank(scores: Sequence[float]) -> int:
    """The rank of the first score, from 1. In a tie it takes the last place."""
    return len(scores) - int(orders_beaten(scores)[0])


def has_clear_best(scores: Sequence[float]) -> bool:
    return int(orders_beaten(scores).max()) == len(scores) - 1


def rank_test(questions: Sequence[Sequence[float]]) -> RankTest | None:
    """Test whether the original orders rank higher than orders drawn at random.

    Each question earns points in proportion to log(orders / rank), which weighs first places
    most, so that a benchmark that leaked in part is still noticed. Under the null hypothesis a
    question's original is equally likely to be any of its scored orders. The test is conditional
    on the scores, so it is exact with ties and with mixed option counts.
    """
    if not questions:
        return None
    beaten = [orders_beaten(scores) for scores in questions]
    return RankTest(
        questions=len(questions),
        standing=_standing(beaten),
        chance=float(np.mean([counts.mean() / (len(counts) - 1) for counts in beaten])),
        p_value=_upper_tail([_points(counts) for counts in beaten]),
    )


def paired_test(
    questions: Sequence[Sequence[float]], reference: Sequence[Sequence[float]]
) -> RankTest | None:
    """Test whether the original orders rank higher than they do under a reference model.

    Under the null hypothesis the two models' ranks on a question are equally likely to have been
    swapped. `chance` is the reference's standing.
    """
    if not questions:
        return None
    ours = [orders_beaten(scores) for scores in questions]
    theirs = [orders_beaten(scores) for scores in reference]
    swaps = [
        np.array([_points(first)[0], _points(second)[0]])
        for first, second in zip(ours, theirs, strict=True)
    ]
    return RankTest(len(ours), _standing(ours), _standing(theirs), _upper_tail(swaps))


def _standing(beaten: Sequence[np.ndarray]) -> float:
    return float(np.mean([counts[0] / (len(counts) - 1) for counts in beaten]))


def _points(beaten: np.ndarray) -> np.ndarray:
    ranks = len(beaten) - beaten
    return np.rint(_POINTS_PER_NAT * np.log(len(beaten) / ranks)).astype(int)


def _upper_tail(outcomes: Sequence[np.ndarray]) -> float:
    """P(the sum of one random outcome a question >= the sum of each question's first outcome).

    The distributions are convolved by Fourier transform. The result has three significant digits.
    """
    shifted = [values - values.min() for values in outcomes]
    observed = sum(int(values[0]) for values in shifted)
    size = 2 ** sum(int(values.max()) for values in shifted).bit_length()
    spectrum = np.ones(size + 1, dtype=complex)
    for counts, questions in Counter(tuple(np.bincount(values)) for values in shifted).items():
        spectrum *= np.fft.rfft(np.array(counts) / sum(counts), 2 * size) ** questions
    tail = np.fft.irfft(spectrum)[observed:size].sum()
    return float(f"{np.clip(tail, SMALLEST_P, 1):.3g}")
