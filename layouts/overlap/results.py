"""An audit's results: thresholds, rates, review queues, charts and saving."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from inspector.audits import report
from inspector.audits.overlap.figures import flag_rate
from inspector.audits.overlap.flags import CATEGORIES, METRICS, Category, Thresholds
from inspector.audits.overlap.results import Results
from inspector.audits.overlap.review import NOT_REAL, Review
from inspector.audits.overlap.scores import Scores
from inspector.audits.overlap.summary import NOT_COMPUTED, coverage_lines
from inspector.statistics import Interval
from layouts import audits, widgets
from layouts.overlap import charts, ids
from layouts.widgets import card, field, select

SAMPLE_SIZES = ("30", "50", "100", "200", "400")
_FLAGS = {name: category.title for name, category in CATEGORIES.items()}
_METRIC_ORDER = ("ngram", "cos", "lcs")
_MEANINGS = {
    "ngram": "Five-word phrases that are also in the evidence",
    "cos": "Likeness in meaning to the nearest sentence",
    "lcs": "The longest run of copied words",
}
_UNFINISHED = (
    "This audit is not finished. What is known so far is shown, and can be reviewed. "
    "If it has stopped, run it again on the same files to resume."
)


def results_view(
    results: Results,
    generation: str,
    links: Mapping[str, str],
    real_labels: Sequence[str],
    save_to: Path,
) -> Component:
    """`links` leads to each generation's results. Callbacks fill in what thresholds change."""
    scores = results.scores_of(generation)
    notices = [widgets.notice(warning, "warning") for warning in results.setup.warnings]
    if not results.finished:
        notices.insert(0, widgets.notice(_UNFINISHED))
    coverage = " ".join(coverage_lines(scores, results.setup.answers(generation)))
    parts = [html.P(coverage, className="muted"), *notices]
    tabs = [
        widgets.link_button(
            name, link, primary=False, **{"aria-current": str(name == generation).lower()}
        )
        for name, link in links.items()
    ]
    title = f"Flags in {generation}"
    if not len(scored := results.scored(generation)):
        return card(title, *parts, actions=tabs if len(tabs) > 1 else ())
    # Choices outlive a visit to Analyze, and the arrival of cosine.
    memory = f"{results.folder} {results.setup.thresholds}"
    parts += [
        _thresholds(results.scores, results.setup.thresholds, memory),
        # Counts show at once, though a large dataset takes seconds to open for its labels.
        html.Div(
            flags_table(scored, results.setup.thresholds, None, unknown="Reading…"),
            id=ids.FLAGS,
            className="overlap-flags",
        ),
        _review_notes(real_labels),
    ]
    return html.Div(
        [
            card(title, *parts, actions=tabs if len(tabs) > 1 else ()),
            _charts(scored, memory),
            _save_card(generation, real_labels, save_to),
        ],
        className="overlap-results",
    )


def flags_table(
    scored: Scores,
    thresholds: Thresholds,
    reviews: Mapping[str, Review] | None,
    unknown: str = report.MISSING,
) -> Component:
    """With no `reviews`, the audited files are not open, and no queue is offered."""
    control = scored.control()
    rows = []
    for category in CATEGORIES.values():
        text = category.rule(thresholds)
        if category.name == "any" and not scored.has_cosine:
            text = "n-grams alone, with no cosine"
        rule = html.Span(text, className="overlap-rule muted")
        name = html.Span([html.Strong(category.title), rule])
        found = flag_rate(scored, category, thresholds)
        if found is None:
            rows.append([name, report.MISSING, html.Span(NOT_COMPUTED, className="muted")])
            rows[-1] += [report.MISSING] * 3 + [""]
            continue
        by_chance = flag_rate(control, category, thresholds)
        review = reviews[category.name] if reviews else None
        rows.append(
            [
                name,
                html.Strong(f"{found.flagged:,}", id=f"overlap-count-{category.name}"),
                _interval(found.interval),
                _interval(by_chance.interval if by_chance else None),
                f"{review.labelled:,} of {review.flagged:,}" if review else unknown,
                _interval(review.real_share if review else None, counted=True),
                _queue_buttons(category, bool(review and review.flagged)),
            ]
        )
    header = ["Flag", "Answers", "Rate", "Control rate", "Labelled", "Real flags", "Review"]
    return widgets.table(header, rows)


def queue_panel(review: Review, is_random: bool, link: str) -> Component:
    """Under the sample in Analyze: what the labels say so far, and the way back."""
    is_done = review.labelled == review.flagged
    left = "All labelled" if is_done else f"{review.flagged - review.labelled:,} left to label"
    parts = [html.Strong(left)]
    if is_random and review.real_share:
        parts.append(html.Span(["Real flags: ", _interval(review.real_share, counted=True)]))
    parts.append(widgets.link_button("Back to the audit", link, primary=is_done))
    return html.Div(parts, className="overlap-queue")


def _thresholds(scores: Scores, thresholds: Thresholds, memory: str) -> Component:
    sliders = []
    for metric in _METRIC_ORDER:
        is_cosine = metric == "cos"
        shared: dict[str, Any] = {
            "value": thresholds[metric],
            "min": 0,
            "disabled": is_cosine and not scores.has_cosine,
        }
        number = widgets.text_input(
            ids.threshold(metric),
            type="number",
            max=1 if is_cosine else None,
            step="any" if is_cosine else 1,
            persistence=memory,
            persistence_type="session",
            **shared,
        )
        end = max(2 * thresholds[metric], 50 if metric == "ngram" else 100)
        extent = {"max": 1, "step": 0.01} if is_cosine else {"max": end, "step": 1}
        slider = dbc.Input(id=ids.slider(metric), type="range", **extent, **shared)
        name = html.Span(f"Slide the threshold on {METRICS[metric]}", className="visually-hidden")
        parts = [field(f"Flag when {METRICS[metric]} is over", number), html.Label([name, slider])]
        sliders.append(html.Div([*parts, html.Span(_MEANINGS[metric], className="field-help")]))
    return html.Div(sliders, className="overlap-thresholds")


def _review_notes(real_labels: Sequence[str]) -> Component:
    text = (
        "Ranges are 95% intervals. Control: the same answers against unrelated evidence, "
        f"which is what common phrasing alone flags. Real flags: the share labelled "
        f"{' or '.join(real_labels)} in the random sample, up to its first unlabelled answer."
    )
    size = select(ids.SAMPLE_SIZE, SAMPLE_SIZES, "50", persistence=True)
    notes = [html.P(text, className="muted"), field("Random sample size", size)]
    return html.Div(notes, className="overlap-notes")


def _queue_buttons(category: Category, enabled: bool) -> Component:
    return html.Div(
        [
            widgets.button(
                label,
                ids.queue(category.name, order),
                primary=False,
                disabled=not enabled,
                **{"aria-label": f"{category.title}: {label}"},
            )
            for order, label in (("worst", "Worst first"), ("random", "Random sample"))
        ],
        className="overlap-buttons",
    )


def _interval(interval: Interval | None, counted: bool = False) -> Component | str:
    if interval is None:
        return report.MISSING
    value, _, bounds = report.rate(interval, 0 if counted else 1).partition(" ")
    bounds += f" from {interval.n:,}" if counted else ""
    return html.Span([value, " ", html.Span(bounds, className="overlap-bounds muted")])


def _charts(scored: Scores, memory: str) -> Component:
    def menu(label: str, id: str, options: Mapping[str, str]) -> Component:
        first = next(iter(options), None)
        control = select(id, options, first, persistence=memory, persistence_type="session")
        parts = [html.Span(label, className="visually-hidden"), control]
        return html.Label(parts, hidden=not options)

    def chart(title: str, use: str, name: str, *actions: Component) -> Component:
        slot = html.Div(
            audits.loading("Drawing…"), id=ids.chart_slot(name), className="overlap-chart"
        )
        return card(title, slot, html.P(use, className="field-help"), actions=actions)

    metrics = {metric: METRICS[metric] for metric in _METRIC_ORDER}
    curve, spread = (menu("Metric", ids.metric_menu(name), metrics) for name in charts.NAMES[:2])
    fields = {name: name for name in scored.groups if name != "generation_name"}
    flag, by = menu("Flag", ids.GROUP_FLAG, _FLAGS), menu("Field", ids.GROUP, fields)
    opens = "opens its answers in Analyze."
    cards = [
        chart("Threshold curve", "Click the curve to move the threshold there.", "curve", curve),
        chart("Distribution", f"A bar {opens}", "distribution", spread),
        chart("N-gram against cosine", f"A point, or a dragged box, {opens}", "scatter"),
        chart("Rates by group", f"A bar {opens}", "groups", flag, by),
    ]
    return html.Div(cards, className="overlap-charts")


def _save_card(generation: str, real_labels: Sequence[str], save_to: Path) -> Component:
    removals = {
        "unless_fine": f"Flagged, unless labelled {NOT_REAL}",
        "flagged": "Flagged",
        "labelled": f"Labelled {' or '.join(real_labels)}",
    }
    choices = [
        field("Remove", select(ids.REMOVE, removals, "unless_fine")),
        field("Flag, at the thresholds above", select(ids.CATEGORY, _FLAGS, "any")),
    ]
    return audits.save_card(
        generation,
        "The copy has the shape of the original, with your edits.",
        choices,
        save_to,
        {"folder": ids.SAVE_TO, "save": ids.SAVE, "replace": ids.REPLACE, "outcome": ids.SAVED},
    )
