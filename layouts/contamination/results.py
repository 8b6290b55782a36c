"""An audit's verdict, its questions, and its place among other audits."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash.development.base_component import Component

from inspector.audits import report
from inspector.audits.contamination import summary
from inspector.audits.contamination.figures import Figures, rate_of
from inspector.audits.contamination.results import Audit
from inspector.audits.contamination.rows import FLAG_A, FLAGS, FLAGS_B
from inspector.sources.values import Record
from layouts import audits, widgets
from layouts.contamination import ids
from layouts.contamination.question import CONTAMINATED, orders_view
from layouts.contamination.rates import rates_view, with_whole_p_values
from layouts.text import printable

_LISTED_QUESTIONS = 50
_TONES: dict[str, widgets.Tone] = {"above_chance": "warning", "above_reference": "danger"}
_REMOVALS = {
    FLAG_A: "Flagged by scenario a",
    **{flag: f"Flagged by scenario b at {limit}" for flag, limit in FLAGS_B.items()},
}


def results_view(audit: Audit, rows: Sequence[Record], links: Mapping[str, str]) -> list[Component]:
    """`links` holds the Analyze links `flagged` and `all`."""
    figures = audit.summary
    groups = summary.shown_groups(figures)
    chooser = dbc.RadioItems(
        id=ids.GROUP,
        options=[
            {"value": name, "label": f"{summary.GROUPS[name]} ({figures[name]['questions']:,})"}
            for name in groups
        ],
        value=groups[0],
        inline=True,
    )
    note = "Any model favours options such as ascending numbers or “all of the above” as they are."
    return [
        dcc.Store(id=ids.FOLDER, data=str(audit.folder)),
        _verdict_card(audit, links),
        html.Div(
            [chooser, html.Span(note, className="muted")],
            className="contamination-groups",
            hidden=len(groups) == 1,
        ),
        html.Div(
            rates_view(figures, rows, groups[0]), id=ids.RATES, className="contamination-stack"
        ),
        *_question_card(rows),
    ]


def question_view(row: Record) -> list[Component]:
    text = html.P(printable(row["question"]), className="contamination-text", dir="auto")
    return [text, orders_view(row)]


def save_card(audit: Audit, rows: Sequence[Record], folder: Path) -> Component:
    removals = {
        flag: f"{label} ({sum(bool(row[flag]) for row in rows):,} of {len(rows):,})"
        for flag, label in _REMOVALS.items()
    }
    removals["labelled"] = f"Labelled {CONTAMINATED}"
    return audits.save_card(
        audit.summary["benchmark"],
        "The copy has the shape of the original. Questions that were not tested stay in it.",
        [widgets.field("Remove", widgets.select(ids.CLEAN_BY, removals, FLAG_A))],
        folder,
        {"folder": ids.SAVE_TO, "save": ids.SAVE, "replace": ids.REPLACE, "outcome": ids.SAVED},
    )


def comparison(linked: Sequence[tuple[Audit, str]], current: Audit | None) -> Component:
    """A row for each audit, given with its link."""
    header = ["Benchmark", "Model", "Questions", "a (95% interval)", "Chance"]
    header += ["b at -0.2 (95% interval)", "Chance", "p", "Reference", "Verdict"]
    rows = []
    for audit, link in linked:
        figures = audit.summary
        group = figures["without_natural_order"]
        shown = str(current is not None and audit.folder == current.folder).lower()
        name = html.A(
            figures["benchmark"], href=link, title=str(audit.folder), **{"aria-current": shown}
        )
        cells = [name, _short(figures["model"]), report.number(group["questions"])]
        for flag in FLAGS[:2]:
            chance = rate_of(group, flag)["chance"]
            cells += [report.rate(summary.interval_of(group, flag)), report.percent(chance)]
        control: Component | str = report.MISSING
        if test := group.get("against_reference"):
            words = f"{_short(figures['reference_model'])}, {summary.p_phrase(test)}"
            control = html.Span(with_whole_p_values(words))
        rows.append([*cells, summary.p_text(group["rank_test"]), control, _verdict_badge(figures)])
    note = "Every audit run or opened here, on its questions without a natural order."
    table = html.Div(widgets.table(header, rows), id=ids.COMPARISON)
    return widgets.card("Models and benchmarks", table, html.P(note, className="muted"))


def _verdict_card(audit: Audit, links: Mapping[str, str]) -> Component:
    figures = audit.summary
    model, reference = _short(figures["model"]), _short(figures["reference_model"] or "")
    flagged = rate_of(figures["all"], FLAG_A)["flagged"]
    actions = [widgets.link_button("Open all in Analyze", links["all"])]
    if flagged:
        actions.append(widgets.link_button("Review flagged", links["flagged"], primary=True))
    caveats = with_whole_p_values(" ".join(figures["caveats"]))
    return widgets.card(
        f"{model} on {figures['benchmark']}",
        widgets.row(_verdict_badge(figures)),
        html.P(with_whole_p_values(summary.headline(figures, model, reference)), id=ids.HEADLINE),
        html.P(caveats, className="muted contamination-caveats") if figures["caveats"] else None,
        *[widgets.notice(printable(warning), "warning") for warning in figures["warnings"]],
        actions=actions,
    )


def _question_card(rows: Sequence[Record]) -> list[Component]:
    def suspicion(place: int) -> tuple[float, ...]:
        row = rows[place]
        return row["original_rank"], bool(row["natural_order"]), row["outlier_score"]

    scored = [place for place, row in enumerate(rows) if row["logprobs"]]
    places = sorted(scored, key=suspicion)[:_LISTED_QUESTIONS]
    if not places:
        return []
    choices = {
        str(place): f"{place + 1}. {printable(rows[place]['question'][:80])}" for place in places
    }
    label = (
        "Most suspect first" if len(places) == len(scored) else f"The {len(places)} most suspect"
    )
    chooser = html.Label(
        [label, widgets.select(ids.QUESTION, choices, str(places[0]))],
        className="contamination-chooser",
    )
    body = html.Div(question_view(rows[places[0]]), id=ids.ORDERS)
    return [widgets.card("Question by question", body, actions=[chooser])]


def _verdict_badge(figures: Figures) -> Component:
    return widgets.badge(summary.VERDICT_NAMES[figures["verdict"]], _TONES.get(figures["verdict"]))


def _short(model: str) -> str:
    """A folder's last two parts, since checkpoints of different runs share the last."""
    path = PurePath(model)
    return "/".join(path.parts[-2:]) if path.is_absolute() else model
