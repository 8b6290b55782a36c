"""Starting an audit, or opening the results of one."""

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from inspector.audits.contamination.settings import Settings
from layouts import widgets
from layouts.contamination import ids
from layouts.widgets import field, text_input


def run_card(settings: Settings, file: str, server: str | None, controls: Component) -> Component:
    """`server` is the address that the config names, if any."""
    model = "The server's model" if server else "Hub name or folder"
    main = widgets.row(
        field(
            "Benchmark file", text_input(ids.FILE, file, placeholder="JSON, JSONL, CSV, Parquet")
        ),
        field("Model", text_input(ids.MODEL, settings.model, placeholder=model)),
        field(
            "Reference model, as a control",
            text_input(ids.REFERENCE, settings.reference_model, placeholder="None"),
        ),
        field("Results folder", text_input(ids.OUT, placeholder="In the workspace")),
    )
    more = widgets.row(
        field("Server (vLLM or SGLang)", text_input(ids.SERVER, placeholder=server or "None")),
        field("Template", text_input(ids.TEMPLATE, _one_line(settings.template))),
        field("Each option", text_input(ids.OPTION_TEMPLATE, _one_line(settings.option_template))),
    )
    overwrite = dbc.Checkbox(id=ids.OVERWRITE, label="Replace another run in the folder")
    options = html.Details([html.Summary("More options"), more, overwrite])
    return widgets.card(None, html.Div([main, options], className="contamination-form"), controls)


def opener() -> list[Component]:
    path = text_input(ids.OPEN_PATH, placeholder="Results folder to open")
    return [
        html.Label([html.Span("Results folder to open", className="visually-hidden"), path]),
        widgets.button("Open", ids.OPEN),
    ]


def no_results() -> Component:
    return widgets.empty_state(
        "No results yet",
        "A model that was trained on a benchmark remembers the order of its options. Name a "
        "multiple-choice file and a model, and every order of every question is scored.",
    )


def _one_line(template: str) -> str:
    return template.replace("\n", "\\n")
