"""The Retrieval tab's frame: the two forms, and the choices above the results."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash.development.base_component import Component

from inspector.audits.retrieval.scoring import Report
from inspector.audits.retrieval.settings import headline_k
from inspector.audits.retrieval.summary import by_run, shown_bases
from inspector.audits.verify import Verification
from layouts import widgets
from layouts.retrieval import ids
from layouts.text import printable

_RETRIEVERS = {
    "hybrid": "hybrid: words, meaning and dates",
    "bm25": "bm25: words only, no model",
    "dense": "dense: meaning only, slowest",
}
_SHOWN_PROBLEMS = 5


def frame(forms: Component, recent: Mapping[str, str], *body: Component | None) -> Component:
    menu = widgets.select(ids.RECENT, recent, placeholder="Choose…")
    return widgets.page_frame(
        "Retrieval",
        "Recompute recall from ranked ids, compare runs, and read the misses.",
        forms,
        *(part for part in body if part is not None),
        actions=[widgets.field("Recent results", menu)] if recent else [],
    )


def forms(
    score_controls: Component,
    run_controls: Component,
    cutoffs: Sequence[int],
    *,
    dataset: str,
    is_open: bool,
) -> Component:
    cards = widgets.grid(_score_form(score_controls, cutoffs), _run_form(run_controls, dataset))
    summary = html.Summary("Score results, or run a retriever")
    return html.Details([summary, cards], id=ids.FORMS, open=is_open, className="retrieval-forms")


def nothing_yet() -> Component:
    return widgets.empty_state(
        "No results are open",
        "Score a file of ranked ids, run a retriever on a LongMemEval dataset, or choose "
        "recent results. Recall against k and the misses then appear here.",
    )


def demo_hint() -> Component:
    return widgets.hint(
        "Two retrievers searched one person's chats. Set k to 1, then open the questions that "
        "hybrid won, and see which words led BM25 astray."
    )


def results_frame(folder: Path, report: Report, others: Mapping[str, str]) -> Component:
    """The results are drawn by a callback, for the run, basis and k that are chosen here."""
    runs = by_run(report.names, report.figures)
    bases = shown_bases(next(iter(runs.values())))
    # Coming back from Analyze finds the choices as they were.
    kept = {"persistence": f"{folder} {report.cutoffs}", "persistence_type": "session"}
    names = {str(place): printable(name) for place, name in enumerate(report.names)}
    cutoffs = [str(k) for k in report.cutoffs]
    choices = [
        widgets.field("Run", widgets.select(ids.RUN, names, str(len(names) - 1), **kept)),
        widgets.field("Basis", widgets.select(ids.BASIS, bases, "all", **kept)),
        widgets.field("k", widgets.select(ids.K, cutoffs, str(headline_k(report.cutoffs)), **kept)),
    ]
    if others:
        menu = widgets.select(ids.COMPARE, others, placeholder="Choose…")
        choices.append(widgets.field("Compare with", menu))
    verify = widgets.button("Verify", ids.VERIFY, title="Recompute every figure from the raw rows")
    place = html.Span(printable(str(folder)), className="muted retrieval-place")
    return html.Div(
        [
            dcc.Store(id=ids.FOLDER, data=str(folder)),
            html.Div([*choices, place, verify], className="retrieval-choices"),
            html.Div(id=ids.VERIFIED),
            html.Div(html.P("Reading the results…", className="muted"), id=ids.RESULTS),
        ],
        className="retrieval-stack",
    )


def verification(outcome: Verification) -> Component:
    if outcome.ok:
        return widgets.notice(
            f"Verified: {outcome.files} files match the receipt, and {outcome.figures:,} figures "
            "were recomputed from the raw rows.",
            "success",
        )
    problems = [html.Li(printable(problem)) for problem in outcome.problems[:_SHOWN_PROBLEMS]]
    if len(outcome.problems) > _SHOWN_PROBLEMS:
        problems.append(html.Li(f"And {len(outcome.problems) - _SHOWN_PROBLEMS:,} more."))
    return widgets.notice(["The folder does not match its receipt.", html.Ul(problems)], "danger")


def _score_form(controls: Component, cutoffs: Sequence[int]) -> Component:
    runs = dbc.Textarea(
        id=ids.RUNS, rows=2, size="sm", placeholder="run.jsonl, a TREC run, or a results folder"
    )
    gold = widgets.text_input(ids.GOLD, placeholder="A dataset or qrels. Empty: the rows' own ids")
    missing = {"miss": "are misses", "skip": "are left out"}
    return widgets.card(
        "Score ranked results",
        widgets.field("Runs, one a line. Later ones are compared with the first", runs),
        widgets.field("Gold", gold),
        widgets.row(
            widgets.field("Values of k", widgets.text_input(ids.CUTOFFS, _listed(cutoffs))),
            widgets.field("Unranked questions", widgets.select(ids.MISSING, missing, "miss")),
            _out_field(ids.SCORE_OUT),
        ),
        controls,
    )


def _run_form(controls: Component, dataset: str) -> Component:
    path = widgets.text_input(ids.DATASET, dataset, placeholder="longmemeval_s.json")
    limit = widgets.text_input(ids.LIMIT, placeholder="All", inputmode="numeric")
    return widgets.card(
        "Run a retriever",
        widgets.field("Dataset", path, "In LongMemEval's format: each question has its haystack."),
        widgets.field("Retriever", widgets.select(ids.RETRIEVER, _RETRIEVERS, "hybrid")),
        widgets.row(widgets.field("Questions", limit), _out_field(ids.RUN_OUT)),
        controls,
    )


def _out_field(id: str) -> Component:
    return widgets.field("Output folder", widgets.text_input(id, placeholder="In the workspace"))


def _listed(cutoffs: Sequence[int]) -> str:
    return ", ".join(map(str, cutoffs))
