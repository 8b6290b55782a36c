"""The Retrieval tab's frame: the two forms, and the choices above the results."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash.development.base_component import Component

from inspector.audits.retrieval.scoring import Report
from inspector.audits.retrieval.settings import headline_k
from inspector.audits.retrieval.summary import by_run, shown_bases
from layouts import audits, widgets
from layouts.audits import KEPT
from layouts.retrieval import ids
from layouts.text import printable

_RETRIEVERS = {
    "hybrid": "hybrid: words, meaning and dates",
    "bm25": "bm25: words only, no model",
    "dense": "dense: meaning only, slowest",
}
_BASES = {"all": "all", "answerable": "answerable", "abstention": "abstention (no answer)"}


def forms(
    score_controls: Component,
    run_controls: Component,
    cutoffs: Sequence[int],
    *,
    dataset: str,
    is_open: bool,
) -> Component:
    cards = _score_form(score_controls, cutoffs), _run_form(run_controls, dataset)
    return audits.starter(*cards, is_open=is_open)


def nothing_yet() -> Component:
    return widgets.empty_state(
        "No results yet",
        "Score a file of ranked ids, or run a retriever on a LongMemEval dataset. Recall against k "
        "and the misses then appear here.",
    )


def demo_hint() -> Component:
    return widgets.hint(
        "Two retrievers searched one person's chats. Set Top k to 1, then open the questions that "
        "hybrid won, and see which words led BM25 astray."
    )


def results_frame(folder: Path, report: Report, others: Mapping[str, str]) -> Component:
    """The results are drawn by a callback, for the run, basis and k that are chosen here."""
    runs = by_run(report.names, report.figures)
    bases = {name: _BASES[name] for name in shown_bases(next(iter(runs.values())))}
    # Coming back from Analyze finds the choices as they were.
    kept = {"persistence": f"{folder} {report.cutoffs}", "persistence_type": "session"}
    names = {str(place): printable(name) for place, name in enumerate(report.names)}
    cutoffs = [str(k) for k in report.cutoffs]
    first_k = str(headline_k(report.cutoffs))
    choices = [
        widgets.field("Run", widgets.select(ids.RUN, names, str(len(names) - 1), **kept)),
        widgets.field("Questions", widgets.select(ids.BASIS, bases, "all", **kept)),
        widgets.field("Top k", widgets.select(ids.K, cutoffs, first_k, **kept)),
    ]
    if others:
        menu = widgets.select(ids.COMPARE, others, placeholder="Choose…")
        choices.append(widgets.field("Compare with", menu))
    return html.Div(
        [
            dcc.Store(id=ids.FOLDER, data=str(folder)),
            html.Div(choices, className="retrieval-choices"),
            html.Div(audits.loading("Reading the results…"), id=ids.RESULTS),
        ],
        className="retrieval-stack",
    )


def _score_form(controls: Component, cutoffs: Sequence[int]) -> Component:
    runs = dbc.Textarea(
        id=ids.RUNS,
        rows=2,
        size="sm",
        placeholder="run.jsonl, a TREC run, or a results folder",
        **KEPT,
    )
    gold = widgets.text_input(ids.GOLD, placeholder="Dataset or qrels, if not in the run", **KEPT)
    missing = widgets.select(ids.MISSING, {"miss": "are misses", "skip": "are left out"}, "miss")
    more = widgets.row(
        widgets.field("Values of k", widgets.text_input(ids.CUTOFFS, _listed(cutoffs))),
        widgets.field("Questions not in a run", missing),
    )
    return widgets.card(
        "Score ranked results",
        widgets.field("Runs, one a line. Later ones are compared with the first", runs),
        widgets.row(widgets.field("Gold", gold), audits.results_field(ids.SCORE_OUT)),
        audits.more_options(more),
        controls,
    )


def _run_form(controls: Component, dataset: str) -> Component:
    path = widgets.text_input(ids.DATASET, dataset, placeholder="longmemeval_s.json", **KEPT)
    retriever = widgets.select(ids.RETRIEVER, _RETRIEVERS, "hybrid", **KEPT)
    limit = widgets.text_input(ids.LIMIT, placeholder="All", inputmode="numeric", **KEPT)
    return widgets.card(
        "Run a retriever",
        widgets.field("Dataset", path, "In LongMemEval's format: each question has its haystack."),
        widgets.field("Retriever", retriever),
        widgets.row(
            widgets.field("Pilot: the first N questions", limit), audits.results_field(ids.RUN_OUT)
        ),
        controls,
    )


def _listed(cutoffs: Sequence[int]) -> str:
    return ", ".join(map(str, cutoffs))
