"""One run's figures, and run against run. Every count of questions links to them."""

from collections.abc import Callable, Sequence

from dash import html
from dash.development.base_component import Component

from inspector.audits.retrieval import summary
from inspector.audits.retrieval.figures import Figures
from inspector.audits.retrieval.metrics import OF_WHOLE_LIST
from inspector.audits.retrieval.scoring import Report
from inspector.audits.retrieval.summary import figure, interval
from inspector.views.view import View
from layouts import charts, widgets
from layouts.retrieval import ids
from layouts.retrieval.queues import Queues
from layouts.text import printable

Link = Callable[[View], str]

_MEANINGS = {
    "recall_any": "Some gold id is in the top k",
    "recall_all": "Every gold id is in the top k",
    "recall_all_ceiling": "The share of questions that have at most k gold ids",
    "coverage": "The fraction of the gold ids in the top k",
    "miss": "Questions with no gold id in the top k",
    "ndcg": "How high the gold ids rank in the top k; 1 is the best order",
    "mrr": "The mean of 1 / the rank of the first gold id",
    "ndcg_any": "LongMemEval's nDCG, which weighs ranks 1 and 2 alike",
}
_GLOSSES = {
    "recall_any": "some gold in top {k}",
    "recall_all": "all gold in top {k}",
    "coverage": "share of gold in top {k}",
    "ndcg": "how high gold ranks",
    "mrr": "1 / first gold's rank",
}


def results(report: Report, queues: Queues, link: Link) -> Component:
    run = summary.by_run(report.names, report.figures)[queues.run]
    basis = run[queues.basis]
    lines = [html.Div(printable(text)) for text in report.warnings]
    warnings = [widgets.notice(lines, "warning")] if lines else []
    if not basis["n"]:
        nothing = widgets.empty_state("Nothing to score", "No question here has gold ids.")
        return html.Div([*warnings, nothing], className="retrieval-stack")
    pair = [_curve(basis, report.cutoffs, queues.basis)]
    if run["by_type"]:
        pair.append(_by_type(run, queues, link))
    comparisons = report.figures.get("comparisons", ())
    return html.Div(
        [
            *warnings,
            _tiles(basis, queues),
            _ways_in(basis, queues, link),
            widgets.grid(*pair),
            *(_comparison(comparison, queues, link) for comparison in comparisons),
            _every_metric(basis, report.cutoffs, queues.basis),
        ],
        className="retrieval-stack",
    )


def _tiles(basis: Figures, queues: Queues) -> Component:
    tiles: list[tuple[Component | str, ...]] = [("Questions", f"{basis['n']:,}", queues.basis)]
    for name in (*(f"{metric}@{queues.k}" for metric in summary.HEADLINE), "mrr"):
        meaning = _GLOSSES[name.partition("@")[0]].format(k=queues.k)
        tiles.append((name, figure(basis, name), f"95%: {interval(basis, name)}", meaning))
    return widgets.figures(tiles)


def _ways_in(basis: Figures, queues: Queues, link: Link) -> Component:
    misses, partial = basis[f"miss@{queues.k}"], _lacking(basis, queues.k)
    ways = [
        (misses, f"with no gold in the top {queues.k}", queues.misses("recall_any")),
        (partial, "that lack some gold", queues.misses("recall_all")),
        (basis["n"], "in total", queues.everything()),
    ]
    buttons = [
        widgets.link_button(f"{count:,} {label}", link(view), primary=place == 0)
        for place, (count, label, view) in enumerate(way for way in ways if way[0])
    ]
    return widgets.row(html.Span("Open in Analyze", className="muted"), *buttons)


def _curve(basis: Figures, cutoffs: Sequence[int], name: str) -> Component:
    series = [
        charts.Series(
            metric,
            [basis[f"{metric}@{k}"] for k in cutoffs],
            x=cutoffs,
            keys=[[metric, k] for k in cutoffs],
            hover=[
                f"{metric}@{k}: {figure(basis, f'{metric}@{k}')}\n"
                f"95%: {interval(basis, f'{metric}@{k}')}"
                for k in cutoffs
            ],
        )
        for metric in ("recall_any", "recall_all", "coverage")
    ]
    ceiling = [basis[f"recall_all_ceiling@{k}"] for k in cutoffs]
    series.append(
        charts.Series("ceiling of recall_all", ceiling, cutoffs, colour=charts.GREY, dashed=True)
    )
    chart = charts.lines(series, x_title="k", percent=True, ticks=cutoffs, log_x=True)
    chart["layout"]["yaxis"]["rangemode"] = "normal"  # Good retrievers crowd near 100%.
    return widgets.card(
        "Recall against k",
        charts.graph(chart, "Recall against k", ids.CURVE),
        actions=[_caption(f"{name.capitalize()} questions. Click a point for its misses.")],
    )


def _by_type(run: Figures, queues: Queues, link: Link) -> Component:
    k = queues.k
    rows = [
        [
            printable(kind),
            f"{found['n']:,}",
            _rate(found, f"recall_any@{k}"),
            _rate(found, f"recall_all@{k}"),
            _count(found[f"miss@{k}"], queues.misses("recall_any", kind), link),
            _count(_lacking(found, k), queues.misses("recall_all", kind), link),
        ]
        for kind, found in run["by_type"].items()
    ]
    header = ["Type", "n", f"any@{k}", f"all@{k}", "No gold", "Lack some"]
    return widgets.card(
        "By question type", _numbers(header, rows), actions=[_caption("All questions")]
    )


def _comparison(comparison: Figures, queues: Queues, link: Link) -> Component:
    base, run = comparison["base"], comparison["run"]
    names = [*(f"{metric}@{queues.k}" for metric in summary.HEADLINE), "mrr"]
    rows = [
        [
            name,
            *summary.comparison_cells(name, metric),
            _count(metric["won"], queues.changed(base, run, name, won=True), link),
            _count(metric["lost"], queues.changed(base, run, name, won=False), link),
        ]
        for name in names
        if (metric := comparison["metrics"].get(name))
    ]
    basis = f"All {comparison['n']:,} questions that both score. Rates differ in points."
    return widgets.card(
        printable(f"{run} against {base}"),
        _numbers(["Metric", "Difference", "95% interval", "p", "Won", "Lost"], rows),
        html.P(summary.rankings_sentence(comparison), className="muted"),
        actions=[_caption(basis)],
    )


def _every_metric(basis: Figures, cutoffs: Sequence[int], name: str) -> Component:
    rows = [
        [
            html.Span(metric, title=_MEANINGS.get(metric, "As trec_eval defines it")),
            *(_rate(basis, f"{metric}@{k}") for k in cutoffs),
            _rate(basis, metric) if metric in OF_WHOLE_LIST else "",
        ]
        for metric in summary.COLUMNS
    ]
    header = ["Metric", *(f"@{k}" for k in cutoffs), "Whole list"]
    return widgets.card(
        "Every metric", _numbers(header, rows), actions=[_caption(f"{name.capitalize()} questions")]
    )


def _lacking(basis: Figures, k: int) -> int:
    return round(basis["n"] * (1 - basis[f"recall_all@{k}"]))


def _rate(basis: Figures, name: str) -> Component:
    title = f"95%: {interval(basis, name)}" if name in basis["intervals"] else ""
    return html.Span(figure(basis, name), title=title)


def _count(count: int, view: View, link: Link) -> Component:
    if not count:
        return html.Span("0", className="muted")
    return html.A(f"{count:,}", href=link(view), title="Open in Analyze")


def _numbers(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Component:
    return html.Div(widgets.table(header, rows), className="retrieval-numbers")


def _caption(text: str) -> Component:
    return html.Span(text, className="muted retrieval-caption")
