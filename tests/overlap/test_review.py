import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.audits.overlap import review
from inspector.audits.overlap.bins import Bins
from inspector.audits.overlap.flags import CATEGORIES, METRICS, Thresholds, flags_of
from inspector.audits.overlap.scores import Scores

cosines = st.integers(-20, 100).map(lambda number: number / 100)
limits = st.builds(Thresholds, st.integers(0, 9), st.integers(0, 9), cosines.map(abs))
rows = st.fixed_dictionaries(
    {"lcs_tokens": st.integers(0, 300), "ngram5_overlap": st.integers(0, 9), "cos_max": cosines}
)


def passes(code, sample):
    return eval(code, {"data": {"it's": sample}})


def scores_of(samples):
    numbers = {name: np.array([row[name] for row in samples], float) for name in METRICS.values()}
    return Scores(numbers, np.zeros(len(samples), int), {})


@given(rows, st.booleans(), limits)
def test_a_row_a_count_and_a_queue_agree_on_each_flag(row, has_cosine, thresholds):
    row = row if has_cosine else {**row, "cos_max": None}
    flags = flags_of(row, thresholds)
    assert flags["flag_any"] is bool(flags["flag_ngram"] or flags["flag_cos"])
    flags["flag_both"] = flags["flag_ngram"] and flags["flag_cos"]
    for name, category in CATEGORIES.items():
        counted = scores_of([row]).flagged(category, thresholds)[0]
        queued = passes(review.flag_filter("it's", category, thresholds), row)
        assert counted == queued == bool(flags[f"flag_{name}"])


@given(st.lists(rows, min_size=1, max_size=12), limits, st.sampled_from(list(METRICS)))
def test_a_bin_opens_exactly_the_answers_it_counts(samples, thresholds, metric):
    bins = Bins.of(scores_of(samples), metric, thresholds, most=20)
    for place in range(len(bins)):
        span = bins.span(place)
        code = review.span_filter("it's", [span])
        assert [passes(code, row) for row in samples] == list(bins.places == place)
        assert not span.low < thresholds[metric] < span.high


@pytest.mark.parametrize("value", ["a'b\n\\", None, True, 2.5, float("nan"), ["x"]])
def test_a_group_opens_its_own_samples(value):
    code = review.group_filter("it's", "meta.tags.0", value, ["meta"])
    assert passes(code, {"meta": {"tags": [value]}})
    assert not passes(code, {"meta": {"tags": ["other"]}})


def test_labels_beyond_the_first_gap_in_the_random_order_do_not_count():
    order = np.array([0.9, 0.1, 0.5, 0.2, 0.7])
    labelled = np.array([1, 1, 0, 1, 1], bool)
    real = np.array([1, 1, 0, 0, 1], bool)
    found = review.review_of(order, labelled, real)
    assert (found.flagged, found.labelled) == (5, 4)
    assert (found.real_share.value, found.real_share.n) == (0.5, 2)
    assert review.review_of(order, ~labelled, real).real_share is None
