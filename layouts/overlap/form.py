"""Starting an audit, or opening the results of one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from inspector.audits.overlap.settings import Settings
from layouts import widgets
from layouts.overlap import ids
from layouts.widgets import field

SWITCHES = {
    "overlap.cosine": "Cosine",
    "overlap.paraphrases": "Paraphrase highlights",
    "overlap.split_items": "Split list items into sentences",
    "jobs.overwrite": "Replace another run in the folder",
}


def run_card(
    generations: Sequence[str], settings: Settings, switched_on: Sequence[str], controls: Component
) -> Component:
    """`generations` are those open in Analyze, which are audited unless other files are named."""
    files = f"Open in Analyze: {', '.join(generations)}" if generations else "Path, folder or glob"
    # The form outlives a reload, so that pressing the button again resumes the same run.
    memory: dict[str, Any] = {"persistence": files, "persistence_type": "session"}

    def text_input(id: str, value: Any = None, **properties: Any) -> Component:
        return widgets.text_input(id, value, **properties, **memory)

    main = widgets.row(
        field("Files", text_input(ids.FILES, placeholder=files)),
        field("Answer field", text_input(ids.ANSWER, placeholder="Detected")),
        field("Evidence field", text_input(ids.EVIDENCE, placeholder="Detected")),
        field("Results folder", text_input(ids.OUT, placeholder="In the workspace")),
    )
    pilot = text_input(ids.PILOT, settings.sample or None, placeholder="All", inputmode="numeric")
    group_by = ", ".join(settings.group_by)
    more = widgets.row(
        field("Embedding model", text_input(ids.MODEL, settings.model)),
        field("Rates by", text_input(ids.GROUP_BY, group_by, placeholder="split, topic, model…")),
        field("Pilot: answers to score", pilot),
    )
    switches = dbc.Checklist(
        id=ids.SWITCHES,
        options=[{"value": key, "label": label} for key, label in SWITCHES.items()],
        value=list(switched_on),
        inline=True,
        **memory,
    )
    options = html.Details([html.Summary("More options"), more, switches], className="overlap-more")
    return widgets.card(None, html.Div([main, options], className="overlap-form"), controls)


def opener(recent: Sequence[Path]) -> list[Component]:
    """The field that opens a results folder. It suggests the recent ones."""
    path = widgets.text_input(ids.OPEN_PATH, placeholder="Results folder to open", list=ids.RECENT)
    return [
        html.Label([html.Span("Results folder to open", className="visually-hidden"), path]),
        html.Datalist([html.Option(value=str(folder)) for folder in recent], id=ids.RECENT),
        widgets.button("Open", ids.OPEN),
    ]


def no_results(recent: Sequence[tuple[Path, str]]) -> Component:
    """`recent` holds earlier runs' folders, each with its link."""
    text = (
        "Run the audit to see which answers copy their evidence. Word metrics come in seconds, "
        "and cosine fills in behind them."
    )
    links = [html.Li(html.A(str(folder), href=link)) for folder, link in recent]
    earlier = widgets.card("Earlier runs", html.Ul(links, className="overlap-recent"))
    return html.Div([earlier if recent else None, widgets.empty_state("No results yet", text)])
