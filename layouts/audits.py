"""What the audits' pages share: how each is started, opened, verified and saved."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash.development.base_component import Component

from inspector.audits.verify import Verification
from layouts import widgets
from layouts.text import printable

OPENER = "audit-opener"
SHOWN = "audit-shown"  # The page's audit, and the folder on screen.
RECENT = "audit-recent"
PATH = "audit-path"
OPEN = "audit-open"
VERIFY = "audit-verify"
MESSAGE = "audit-message"
STARTER = "audit-starter"

# What was typed outlives a reload, so that pressing the button again resumes the same run.
KEPT: dict[str, Any] = {"persistence": True, "persistence_type": "session"}
_SHOWN_PROBLEMS = 5


def frame(title: str, lead: str, opener: Sequence[Component], *body: Component | None) -> Component:
    actions = [html.Div(list(opener), id=OPENER)]
    return widgets.page_frame(title, lead, html.Div(id=MESSAGE), *body, actions=actions)


def opener(
    kind: str, recent: Sequence[Path], shown: Path | None, *, is_example: bool, can_verify: bool
) -> list[Component]:
    """Like an address bar: it says which folder is on screen, and takes another."""
    folder = str(shown) if shown else None
    menu = widgets.select(
        RECENT, folder_names(recent), folder if shown in recent else None, placeholder="Recent"
    )
    path = widgets.text_input(
        PATH, None if is_example else folder, placeholder="Results folder to open"
    )
    check = "Check the files against their receipt, and recompute every figure"
    return [
        dcc.Store(id=SHOWN, data={"kind": kind, "folder": folder}),
        html.Label([_unseen("Recent results"), menu], hidden=not recent),
        html.Label([_unseen("Results folder to open"), path], title=folder or ""),
        widgets.button("Open", OPEN),
        widgets.button("Verify", VERIFY, title=check, disabled=not can_verify),
    ]


def folder_names(folders: Sequence[Path]) -> dict[str, str]:
    return {str(each): printable(f"{each.name} ({each.parent.name})") for each in folders}


def starter(*cards: Component, is_open: bool) -> Component:
    """The forms, which fold away so that results come first. Enter in a field starts its job."""
    parts = [html.Summary("New audit"), widgets.grid(*cards)]
    return html.Details(parts, id=STARTER, open=is_open)


def more_options(*children: Component) -> Component:
    return html.Details([html.Summary("More options"), *children], className="audit-more")


def results_field(id: str, **properties: Any) -> Component:
    path = widgets.text_input(id, placeholder="In the workspace", **{**KEPT, **properties})
    return widgets.field("Results folder", path)


def loading(text: str) -> Component:
    return html.Div([html.Progress(**{"aria-label": text}), text], className="audit-loading")


def save_card(
    name: str, note: str, choices: Sequence[Component], folder: Path, ids: Mapping[str, str]
) -> Component:
    """`ids` names the `folder` field, the `save` button, the `replace` box and the `outcome`."""
    path = widgets.text_input(ids["folder"], placeholder=str(Path("…", *folder.parts[-2:])))
    actions = widgets.row(
        widgets.button("Save cleaned copy", ids["save"], primary=True),
        dbc.Checkbox(id=ids["replace"], label="Replace an earlier copy", value=False),
    )
    parts = [
        html.P(note, className="muted"),
        widgets.row(*choices, widgets.field("Folder", path)),
        actions,
        html.Div(id=ids["outcome"]),
    ]
    title = printable(f"Save a cleaned copy of {name}")
    return html.Div(widgets.card(title, *parts), className="audit-save")


def verification(outcome: Verification) -> Component:
    if outcome.ok:
        verified = (
            f"Verified: the files match their receipt, and {outcome.figures:,} figures were "
            "recomputed from the raw rows."
        )
        remarks = [html.Div(printable(warning)) for warning in outcome.warnings]
        return widgets.notice([verified, *remarks], "success")
    problems = [html.Li(printable(problem)) for problem in outcome.problems[:_SHOWN_PROBLEMS]]
    if len(outcome.problems) > _SHOWN_PROBLEMS:
        problems.append(html.Li(f"And {len(outcome.problems) - _SHOWN_PROBLEMS:,} more."))
    return widgets.notice(["The folder does not match its receipt.", html.Ul(problems)], "danger")


def _unseen(label: str) -> Component:
    return html.Span(label, className="visually-hidden")
