"""Review queues as snippets for ordinary views, and what their labels say about the flags."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inspector.audits.overlap.flags import METRICS, Category, Thresholds
from inspector.audits.overlap.scores import Scores
from inspector.sources.roles import split_name
from inspector.statistics import Interval, wilson

RANDOM_SORT = "data['review_order']"
NOT_REAL = "fine"


@dataclass(frozen=True)
class Review:
    flagged: int
    labelled: int
    real_share: Interval | None


@dataclass(frozen=True)
class Span:
    """The values of a field that are over `low` and at most `high`."""

    field: str
    low: float
    high: float


def review_of(order: np.ndarray, labelled: np.ndarray, real: np.ndarray) -> Review:
    """Estimate the share of flags that are real. The arrays have an entry a flagged answer.

    Only the unbroken run of labels at the start of the random order counts. That run is a uniform
    sample; labels given worst first, or to answers picked by eye, are not.
    """
    shuffled = np.argsort(order, kind="stable")
    gaps = np.flatnonzero(~labelled[shuffled])
    counted = shuffled[: gaps[0]] if len(gaps) else shuffled
    share = wilson(int(real[counted].sum()), len(counted))
    return Review(len(order), int(labelled.sum()), share)


def flag_filter(generation: str, category: Category, thresholds: Thresholds) -> str:
    tests = (
        f"{_read(generation, METRICS[name])} > {thresholds[name]}" for name in category.metrics
    )
    return (" and " if category.needs_all else " or ").join(tests)


def worst_sort(category: Category) -> str:
    return ", ".join("-" + _read(None, METRICS[name]) for name in category.metrics)


def sample_filter(generation: str, order: np.ndarray, size: int) -> str | None:
    """Keep the first `size` of the random order; None if there are no more than that."""
    if len(order) <= size:
        return None
    last = float(np.sort(order)[size - 1])
    return f"(data[{generation!r}]['review_order'] or 1) <= {last!r}"


def scored_filter(generation: str, scored: Scores, answers: int) -> str | None:
    """Leave out what the audit did not score; None if it scored all `answers`."""
    if len(scored) == answers:
        return None
    sample = f"data[{generation!r}]"
    return f"{sample}['answer_len_tokens'] and {sample}['n_evidence_sentences']"


def span_filter(generation: str, spans: Iterable[Span]) -> str:
    tests = []
    for span in spans:
        value = _read(generation, span.field)
        if span.field == "cos_max":
            tests.append(f"{span.low:g} < {value} <= {span.high:g}")
        elif span.high - span.low == 1:
            tests.append(f"{value} == {span.high:.0f}")
        else:
            tests.append(f"{max(span.low + 1, 0):.0f} <= {value} <= {span.high:.0f}")
    return " and ".join(tests)


def group_filter(generation: str, field: str, value: object, fields: Sequence[str]) -> str:
    top, path = split_name(field, fields)
    code = f"data[{generation!r}].get({top!r})"
    for part in path.split(".") if path else ():
        is_index = part.removeprefix("-").isdecimal()
        code = f"{code}[{int(part)}]" if is_index else f"({code} or {{}}).get({part!r})"
    if value is None or isinstance(value, bool):
        return f"{code} is {value}"
    if isinstance(value, float) and not math.isfinite(value):
        return f"repr({code}) == {repr(value)!r}"
    return f"{code} == {value!r}"


def _read(generation: str | None, field: str) -> str:
    value = f"data[{field!r}]" if generation is None else f"data[{generation!r}][{field!r}]"
    return f"({value} or 0)" if field == "cos_max" else value
