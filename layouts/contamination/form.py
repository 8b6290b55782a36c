"""Starting an audit."""

from collections.abc import Callable
from functools import partial

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from inspector.audits.contamination.settings import Settings
from layouts import audits, widgets
from layouts.contamination import ids
from layouts.widgets import field


def run_card(settings: Settings, file: str, server: str | None, controls: Component) -> Component:
    """`server` is the address that the config names, if any."""
    text_input: Callable[..., Component] = partial(widgets.text_input, **audits.KEPT)
    model = "The server's model" if server else "Hub name or folder"
    pilot = text_input(ids.PILOT, settings.sample or None, placeholder="All", inputmode="numeric")
    main = widgets.row(
        field(
            "Benchmark file", text_input(ids.FILE, file, placeholder="JSON, JSONL, CSV, Parquet")
        ),
        field("Model", text_input(ids.MODEL, settings.model, placeholder=model)),
        field(
            "Reference model",
            text_input(ids.REFERENCE, settings.reference_model, placeholder="Optional control"),
        ),
        field("Pilot: questions to test", pilot),
        audits.results_field(ids.OUT),
    )
    more = widgets.row(
        field("Server (vLLM or SGLang)", text_input(ids.SERVER, placeholder=server or "None")),
        field("Template", text_input(ids.TEMPLATE, _one_line(settings.template))),
        field("Each option", text_input(ids.OPTION_TEMPLATE, _one_line(settings.option_template))),
    )
    overwrite = dbc.Checkbox(id=ids.OVERWRITE, label="Replace another run in the folder")
    return widgets.card(
        None,
        html.Div(main, className="audit-files-first"),
        audits.more_options(more, overwrite),
        controls,
    )


def no_results() -> Component:
    return widgets.empty_state(
        "No results yet",
        "A model that was trained on a benchmark remembers the order of its options. Name a "
        "multiple-choice file and a model, such as distilbert/distilgpt2, and every order of every "
        "question is scored.",
    )


def _one_line(template: str) -> str:
    return template.replace("\n", "\\n")
