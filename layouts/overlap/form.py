"""Starting an audit."""

from collections.abc import Sequence
from typing import Any

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from inspector.audits.overlap.settings import Settings
from layouts import audits, widgets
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
    memory: dict[str, Any] = {**audits.KEPT, "persistence": files}

    def text_input(id: str, value: Any = None, **properties: Any) -> Component:
        return widgets.text_input(id, value, **properties, **memory)

    pilot = text_input(ids.PILOT, settings.sample or None, placeholder="All", inputmode="numeric")
    main = widgets.row(
        field("Files", text_input(ids.FILES, placeholder=files)),
        field("Answer field", text_input(ids.ANSWER, placeholder="Detected")),
        field("Evidence field", text_input(ids.EVIDENCE, placeholder="Detected")),
        field("Pilot: answers to score", pilot),
        audits.results_field(ids.OUT, **memory),
    )
    group_by = ", ".join(settings.group_by)
    more = widgets.row(
        field("Embedding model", text_input(ids.MODEL, settings.model)),
        field("Rates by", text_input(ids.GROUP_BY, group_by, placeholder="split, topic, model…")),
    )
    switches = dbc.Checklist(
        id=ids.SWITCHES,
        options=[{"value": key, "label": label} for key, label in SWITCHES.items()],
        value=list(switched_on),
        inline=True,
        **memory,
    )
    more_options = audits.more_options(more, switches)
    return widgets.card(None, html.Div(main, className="audit-files-first"), more_options, controls)


def no_results() -> Component:
    return widgets.empty_state(
        "No results yet",
        "Run the audit to see which answers copy their evidence. Word metrics come in seconds, "
        "and cosine fills in behind them.",
    )
