"""The building blocks that give every page one look."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

Tone = Literal["info", "success", "warning", "danger"]
Id = str | dict[str, Any]


def page_frame(title: str, lead: str, *children: Any, actions: Sequence[Any] = ()) -> Component:
    """A scrolling page: its title, one sentence on what it is for, and its cards."""
    heading = html.Div([html.H1(title), html.P(lead, className="muted")])
    header = html.Div([heading, row(*actions)], className="page-heading")
    return html.Div([header, *children], className="page-frame")


def card(title: str | None, *children: Any, actions: Sequence[Any] = ()) -> Component:
    heading = [html.Div([html.H2(title), row(*actions)], className="box-heading")] if title else []
    return html.Section([*heading, *children], className="box")


def grid(*children: Any) -> Component:
    """Equal columns, as many as fit."""
    return html.Div(list(children), className="even-grid")


def row(*children: Any) -> Component:
    """Controls side by side, wrapping when they must."""
    return html.Div(list(children), className="control-row")


def field(label: str, control: Any, help: str = "") -> Component:
    """A control with its label. The label wraps it, so screen readers need no id."""
    parts = [html.Span(label, className="field-label"), control]
    if help:
        parts.append(html.Span(help, className="field-help"))
    return html.Label(parts, className="field")


def text_input(id: Id, value: Any = None, **properties: Any) -> Component:
    return dbc.Input(id=id, value=value, size="sm", autoComplete="off", **properties)


def select(
    id: Id, options: Iterable[str] | Mapping[str, str], value: str | None = None, **properties: Any
) -> Component:
    """A native menu. A mapping gives each value its label."""
    labels = options if isinstance(options, Mapping) else {option: option for option in options}
    choices = [{"value": choice, "label": label} for choice, label in labels.items()]
    return dbc.Select(id=id, options=choices, value=value, size="sm", **properties)


def button(label: Any, id: Id, *, primary: bool = False, **properties: Any) -> Component:
    return html.Button(label, id=id, type="button", className=_button_class(primary), **properties)


def link_button(label: Any, href: str, *, primary: bool = False, **properties: Any) -> Component:
    return html.A(label, href=href, className=_button_class(primary), **properties)


def figures(items: Iterable[Sequence[Any]]) -> Component:
    """Headline numbers, each given as (label, value) or (label, value, note)."""
    tiles = [
        html.Div(
            [
                html.Div(label, className="figure-label"),
                html.Div(value, className="figure-value"),
                *[html.Div(note, className="figure-note") for note in notes if note],
            ],
            className="figure-tile",
        )
        for label, value, *notes in items
    ]
    return html.Div(tiles, className="figures")


def table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Component:
    """A small table of results. Cells are text or components."""
    head = html.Thead(html.Tr([html.Th(cell, scope="col") for cell in header]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in cells]) for cells in rows])
    return html.Div(
        html.Table([head, body], className="plain-table"), className="table-scroll", tabIndex=0
    )


def notice(text: Any, tone: Tone = "info") -> Component:
    role = "alert" if tone == "danger" else "status"
    return html.Div(text, className=f"notice tone-{tone}", role=role)


def hint(*children: Any) -> Component:
    """A suggestion of what to try."""
    return html.Div([html.Strong("Try this"), html.Span(list(children))], className="hint")


def badge(text: str, tone: Tone | None = None) -> Component:
    return html.Span(text, className=f"tag tone-{tone}" if tone else "tag")


def empty_state(title: str, text: Any, *actions: Any) -> Component:
    """What stands where there is nothing to show yet, with the way forward."""
    return html.Div([html.H2(title), html.P(text), row(*actions)], className="empty-state")


def _button_class(primary: bool) -> str:
    return "button primary" if primary else "button"
