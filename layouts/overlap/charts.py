"""The audit's charts. Each mark's key says which answers it stands for."""

from dataclasses import asdict
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from inspector.audits import report
from inspector.audits.overlap import figures
from inspector.audits.overlap.bins import Bins
from inspector.audits.overlap.flags import CATEGORIES, METRICS, Category, Thresholds
from inspector.audits.overlap.review import Span
from inspector.audits.overlap.scores import Scores
from layouts import charts
from layouts.charts import Series
from layouts.overlap import ids

NAMES = ("curve", "distribution", "scatter", "groups")
_GROUPS_SHOWN = 12
_FLAGGED, _UNFLAGGED = 1, 0
_NO_COSINE = "Cosine has not been computed for these answers."


def curve(scored: Scores, metric: str, thresholds: Thresholds) -> Component:
    """The share flagged at each threshold, beside the control's."""
    if metric == "cos" and not scored.has_cosine:
        return absent(_NO_COSINE)
    field = METRICS[metric]
    limits = np.arange(101) / 100
    if metric != "cos":
        end = max(float(np.percentile(scored[field], 99.9)), thresholds[metric], 10) + 1
        limits = np.unique(np.linspace(0, end, 120).round())
    series = []
    for name, scores in (("Own evidence", scored), ("Control", scored.control())):
        if len(scores):
            counts = figures.counts_above(scores[field], limits)
            shares, steps = (counts / len(scores)).tolist(), limits.tolist()
            hover = [
                f"{name}, {field} > {limit:g}\n{count:,} answers ({share:.1%})"
                for limit, count, share in zip(steps, counts, shares, strict=True)
            ]
            is_own = scores is scored
            keys = [{"metric": metric, "threshold": limit} for limit in steps]
            colour = _UNFLAGGED if is_own else charts.GREY
            series.append(
                Series(
                    name, shares, steps, keys=keys, hover=hover, colour=colour, dashed=not is_own
                )
            )
    figure = charts.lines(series, x_title=f"threshold on {field}", y_title="flagged", percent=True)
    figure = charts.with_line(figure, x=thresholds[metric])
    return charts.graph(figure, f"Share flagged at each threshold on {field}", ids.chart("curve"))


def distribution(scored: Scores, metric: str, thresholds: Thresholds) -> Component:
    if metric == "cos" and not scored.has_cosine:
        return absent(_NO_COSINE)
    bins = Bins.of(scored, metric, thresholds, most=70)
    counts = np.bincount(bins.places).tolist()
    spans = [bins.span(place) for place in range(len(bins))]
    hover = [
        f"{_range(span)}\n{count:,} answers" for span, count in zip(spans, counts, strict=True)
    ]
    series = Series("", counts, keys=[_key(span) for span in spans], hover=hover)
    edges = bins.drawn_edges.tolist()
    figure = charts.histogram(edges, [series], x_title=bins.field, y_title="answers")
    figure["data"][0]["marker"]["color"] = [
        charts.COLOURS[_FLAGGED if span.low >= thresholds[metric] else _UNFLAGGED] for span in spans
    ]
    figure = charts.with_line(figure, "flagged →", x=_drawn(metric, thresholds))
    return charts.graph(figure, f"Distribution of {bins.field}", ids.chart("distribution"))


def scatter(scored: Scores, thresholds: Thresholds) -> Component:
    """A point for each occupied cell, larger where it holds more answers."""
    if not scored.has_cosine:
        return absent(_NO_COSINE)
    is_small = len(scored) <= 2500
    across = Bins.of(scored, "ngram", thresholds, most=150 if is_small else 50)
    up = Bins.of(scored, "cos", thresholds, most=110 if is_small else 50)
    cells = across.places * len(up) + up.places
    flagged = scored.flagged(CATEGORIES["any"], thresholds)
    largest = max(int(np.bincount(cells).max()), 10)
    series = []
    for name, kept in (("Not flagged", ~flagged), ("Flagged", flagged)):
        occupied, counts = np.unique(cells[kept], return_counts=True)
        columns, rows = np.divmod(occupied, len(up))
        spans = [(across.span(x), up.span(y)) for x, y in zip(columns, rows, strict=True)]
        series.append(
            Series(
                name,
                up.centres[rows].tolist(),
                x=across.centres[columns].tolist(),
                keys=[_key(*pair) for pair in spans],
                hover=[
                    f"{_range(x)}\n{_range(y)}\n{count:,} answer{'s' * (count != 1)}"
                    for (x, y), count in zip(spans, counts.tolist(), strict=True)
                ],
                size=(5 + 7 * np.log(counts) / np.log(largest)).round(1).tolist(),
            )
        )
    figure = charts.scatter(series, x_title=across.field, y_title=up.field, selectable=True)
    figure = charts.with_line(figure, x=_drawn("ngram", thresholds))
    figure = charts.with_line(figure, y=thresholds.cos)
    return charts.graph(figure, "N-gram overlap against cosine", ids.chart("scatter"), height=300)


def groups(
    scored: Scores, field: str | None, category: Category, thresholds: Thresholds
) -> Component:
    if field not in scored.groups:
        return absent("Name a field under More options, Rates by, and run again. It takes seconds.")
    if category.needs_cosine and not scored.has_cosine:
        return absent(_NO_COSINE)
    largest, others = figures.largest_groups(scored, field, _GROUPS_SHOWN)
    found = (figures.flag_rate(group.scores, category, thresholds) for group in largest)
    rates = [rate for rate in found if rate]
    series = Series(
        category.title,
        [rate.interval.value for rate in rates],
        low=[rate.interval.low for rate in rates],
        high=[rate.interval.high for rate in rates],
        keys=[{"field": field, "group": one.code, "category": category.name} for one in largest],
        hover=[
            f"{group.name}\n{rate.flagged:,} of {rate.interval.n:,}\n{report.rate(rate.interval)}"
            for group, rate in zip(largest, rates, strict=True)
        ],
        colour=_FLAGGED,
    )
    names = [group.name for group in largest]
    figure = charts.bars(names, [series], title=category.rule(thresholds), percent=True)
    graph = charts.graph(figure, f"Flag rates by {field}", ids.chart("groups"))
    rest = html.P(f"Smaller groups not shown: {others:,}.", className="muted") if others else None
    return html.Div([graph, rest])


def absent(reason: str) -> Component:
    return html.P(reason, className="overlap-absent muted")


def spans_of(keys: list[dict[str, Any]]) -> list[Span]:
    """The smallest ranges that hold all the marks with these keys."""
    by_field = zip(*(key["spans"] for key in keys), strict=True)
    return [
        Span(same[0]["field"], min(one["low"] for one in same), max(one["high"] for one in same))
        for same in by_field
    ]


def _key(*spans: Span) -> dict[str, Any]:
    return {"spans": [asdict(span) for span in spans]}


def _range(span: Span) -> str:
    low = span.low if span.field == "cos_max" else max(span.low + 1, 0)
    return f"{span.field} {low:g}" + (f" to {span.high:g}" if low != span.high else "")


def _drawn(metric: str, thresholds: Thresholds) -> float:
    return thresholds[metric] + (0 if metric == "cos" else 0.5)
