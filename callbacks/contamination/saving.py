"""A cleaned copy of the benchmark: saved from the tab, or downloaded from a view in Analyze."""

import tempfile
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from dash import Dash, Input, Output, State, dcc, no_update
from dash.development.base_component import Component

from callbacks.contamination.views import audit_folder, view_of
from callbacks.context import Context
from callbacks.errors import message_for
from inspector.audits.contamination.audit import CLEANED
from inspector.audits.contamination.cleaning import write_cleaned
from inspector.audits.contamination.results import Audit, open_audit
from inspector.errors import InspectorError
from inspector.files import atomic_write
from inspector.sources.formats import FormatSettings
from inspector.sources.paths import absolute
from inspector.views.view import Step, View
from layouts import ids as shell_ids
from layouts import widgets
from layouts.contamination import ids
from layouts.contamination.question import CONTAMINATED


def default_folder(context: Context, audit: Audit) -> Path:
    """Not the audit's own `cleaned`, which its receipt vouches for."""
    return context.config.workspace / CLEANED / audit.folder.name


def register(app: Dash, context: Context) -> None:
    @app.callback(
        Output(ids.SAVED, "children"),
        Input(ids.SAVE, "n_clicks"),
        State(ids.FOLDER, "data"),
        *(State(part, "value") for part in (ids.CLEAN_BY, ids.SAVE_TO, ids.REPLACE)),
        running=[(Output(ids.SAVE, "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def save(_: int, shown: str, removal: str, typed: str | None, overwrite: bool) -> Component:
        try:
            audit = open_audit(shown)
            folder = default_folder(context, audit)
            if typed and typed.strip():
                folder = Path(absolute(typed.strip()))
            if removal == "labelled":
                dropped = _indexes(context, _labelled(view_of(audit.folder)))
            else:
                dropped = {row["index"] for row in audit.rows() if row[removal]}
            name, content = _cleaned(context, audit, dropped)
            _write(folder / name, content, audit, overwrite)
        except (InspectorError, OSError) as error:
            return widgets.notice(message_for(error), "danger")
        return widgets.notice(f"Saved to {folder / name}. {_counts(audit, dropped)}", "success")

    @app.callback(
        Output(ids.PANEL_DOWNLOAD, "data"),
        Input(ids.PANEL_CLEAN, "n_clicks"),
        State(ids.PANEL_CLEAN_BY, "value"),
        State(shell_ids.VIEW, "data"),
        prevent_initial_call=True,
    )
    def download(clicks: int | None, choice: str, view_id: str | None) -> Any:
        view = context.view(view_id)
        if not clicks or not (folder := audit_folder(view)):
            return no_update
        audit = open_audit(folder)
        dropped = _indexes(context, _labelled(view) if choice == "labelled" else view)
        if choice == "hidden":
            dropped = {row["index"] for row in audit.rows()} - dropped
        name, content = _cleaned(context, audit, dropped)
        context.toast(_counts(audit, dropped))
        return dcc.send_bytes(content, f"cleaned-{name}")


def _labelled(view: View) -> View:
    code = f"{CONTAMINATED!r} in data[base_generation]['labels']"
    return replace(view, steps=(Step("files", code),), search="")


def _indexes(context: Context, view: View) -> set[int]:
    result = context.engine.evaluate(view)
    return {
        sample["index"]
        for batch in result.batches(view.base_generation, 0)
        for sample in result.read(view.base_generation, 0, batch, computed=())
    }


def _cleaned(context: Context, audit: Audit, dropped: Collection[int]) -> tuple[str, bytes]:
    formats = context.config.section("formats", FormatSettings)
    formats = replace(formats, encoding=audit.receipt.settings["encoding"])
    with tempfile.TemporaryDirectory() as scratch:
        path = write_cleaned(audit.benchmark(), dropped, Path(scratch), formats)
        return path.name, path.read_bytes()


def _write(path: Path, content: bytes, audit: Audit, overwrite: bool) -> None:
    protected = [audit.benchmark(), *(audit.folder / name for name in audit.receipt.files)]
    if path.resolve() in (each.resolve() for each in protected):
        raise InspectorError(f"{path} is the audit's input or result. Choose another folder.")
    if path.exists() and not overwrite:
        raise InspectorError(f"{path} exists. Choose another folder, or replace the earlier copy.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        file.write(content)


def _counts(audit: Audit, dropped: Collection[int]) -> str:
    return f"Removed {len(dropped):,} of the audit's {audit.summary['questions']:,} questions."
