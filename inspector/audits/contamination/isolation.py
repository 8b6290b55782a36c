"""Scenario b's outlier score: scikit-learn's IsolationForest, for many questions at once.

`IsolationForest(n_estimators=100, contamination="auto", random_state=42)` takes about 0.1 s a
question. With one feature and a fixed seed, every forest draws the same random numbers, and the
highest score goes right at every split. So all forests can be grown together in NumPy, with the
same result; a test holds the two equal.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

TREES = 100
RANDOM_STATE = 42
THRESHOLDS = (-0.2, -0.17, -0.15)

_MAX_SAMPLES = 256
_INT32_MAX = 2**31 - 1
_SMALLEST_RANGE = np.float32(1e-7)
_VALUES_AT_ONCE = 20_000


def top_outlier_scores(scores: Sequence[Sequence[float]]) -> np.ndarray:
    """Return, for each question, the `decision_function` of its highest score."""
    results = np.zeros(len(scores))
    lengths = np.array([len(values) for values in scores])
    for length in np.unique(lengths):
        indexes = np.flatnonzero(lengths == length)
        for part in np.array_split(indexes, -(-len(indexes) * length // _VALUES_AT_ONCE)):
            values = np.array([scores[index] for index in part], dtype=np.float32)
            results[part] = _decisions(values)
    return results


@cache
def chance_rates(order_count: int) -> tuple[float, ...]:
    """The share of pure Gaussian noise that each threshold flags, over seeded trials."""
    # With many orders a trial is slow, and nearly all are flagged, so fewer are needed.
    trials = int(np.clip(96_000 // order_count, 200, 4000))
    noise = np.random.RandomState(0).normal(size=(trials, order_count))
    decisions = top_outlier_scores(noise.tolist())
    return tuple(float(np.mean(decisions < threshold)) for threshold in THRESHOLDS)


def _decisions(values: np.ndarray) -> np.ndarray:
    """Grow every question's trees, left branch first as scikit-learn does.

    Left branches never hold the highest score, but they use up random numbers.
    """
    questions, count = values.shape
    samples = min(count, _MAX_SAMPLES)
    max_depth = int(np.ceil(np.log2(max(samples, 2))))
    ordered = np.sort(values[:, _samples_of_trees(count)], axis=-1).reshape(-1, samples)
    trees = np.arange(questions * TREES)
    row_of = trees if count > samples else trees // TREES
    stream_of = trees % TREES
    streams = _random_streams(2 ** (max_depth + 1))
    drawn = np.zeros(len(trees), dtype=np.int64)
    path_lengths = np.zeros(len(trees))

    def grow(trees: np.ndarray, low: np.ndarray, high: np.ndarray, depth: int, top: bool) -> None:
        if top:
            path_lengths[trees] = depth + _average_path_length(high - low)
        if depth == max_depth or not len(trees):
            return
        smallest, largest = ordered[row_of[trees], low], ordered[row_of[trees], high - 1]
        drawn[trees] += high - low > 1  # The choice of a feature.
        splits = largest > smallest + _SMALLEST_RANGE
        trees, low, high = trees[splits], low[splits], high[splits]
        smallest, largest = smallest[splits].astype(float), largest[splits].astype(float)
        draw = streams[stream_of[trees], drawn[trees]]
        drawn[trees] += 1
        cut = (largest - smallest) * draw / _INT32_MAX + smallest
        cut = np.where(cut == largest, smallest, cut)
        middle = np.count_nonzero(ordered[row_of[trees]] <= cut[:, None], axis=1)
        grow(trees, low, middle, depth + 1, False)
        grow(trees, middle, high, depth + 1, top)

    grow(trees, np.zeros_like(trees), np.full_like(trees, samples), 0, True)
    mean_length = path_lengths.reshape(questions, TREES).mean(axis=1)
    return 0.5 - 2 ** (-mean_length / _average_path_length(np.array(samples)))


def _average_path_length(sizes: np.ndarray) -> np.ndarray:
    harmonic = np.log(np.maximum(sizes - 1, 1)) + np.euler_gamma
    return np.where(sizes <= 2, sizes - 1, 2 * harmonic - 2 * (sizes - 1) / sizes)


@cache
def _samples_of_trees(count: int) -> np.ndarray:
    """The scores that each tree is fitted to: one row if every tree takes them all."""
    if count <= _MAX_SAMPLES:
        return np.arange(count)[None]
    from sklearn.ensemble import IsolationForest

    forest = IsolationForest(n_estimators=TREES, random_state=RANDOM_STATE)
    return np.array(forest.fit(np.zeros((count, 1))).estimators_samples_)


@cache
def _random_streams(length: int) -> np.ndarray:
    """Each tree's xorshift numbers, seeded by way of the forest, the tree and its splitter."""
    seeds = np.random.RandomState(RANDOM_STATE).randint(_INT32_MAX, size=TREES)
    for _ in ("tree", "splitter"):
        seeds = np.array([np.random.RandomState(seed).randint(_INT32_MAX) for seed in seeds])
    state = seeds.astype(np.uint32)
    streams = np.zeros((TREES, length))
    for index in range(length):
        state ^= state << 13
        state ^= state >> 17
        state ^= state << 5
        streams[:, index] = state & _INT32_MAX
    return streams
