"""Opening the tab, starting the audit, and showing its results as they arrive."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from callbacks import jobs
from callbacks.context import Context
from callbacks.errors import message_for
from callbacks.overlap.saving import default_save_folder
from callbacks.overlap.shown import Shown, folder_of, results_link
from inspector.audits.overlap.audit import READING, default_folder, run_audit
from inspector.audits.overlap.results import rows_version
from inspector.audits.overlap.settings import Settings
from inspector.config import Config
from inspector.errors import InspectorError
from inspector.files import bundled
from inspector.sources.paths import absolute, sources_from
from inspector.sources.values import Roles, Source
from inspector.views.view import View
from layouts import ids as shell_ids
from layouts import widgets
from layouts.jobs import event_id, start_id
from layouts.overlap import form, ids
from layouts.overlap.results import results_view

_LEAD = "Score every answer against its evidence, then review what was flagged."
_HINT = "Drag a threshold, then press Random sample and label a few answers with 1, 2 and 3."
_RECENT_SHOWN = 8


def page(context: Context, view: View, query: dict[str, str]) -> Component:
    config = context.config
    folder = Path(absolute(query["folder"])) if query.get("folder") else _folder_for(context, view)
    generation = query.get("generation") or view.base_generation
    switched_on = [key for key in form.SWITCHES if config[key]]
    controls = jobs.controls(context, ids.JOB, "Run audit")
    names = [source.name for source in view.sources]
    return widgets.page_frame(
        "Overlap",
        _LEAD,
        widgets.hint(_HINT) if context.demo else None,
        form.run_card(names, Settings.from_config(config), switched_on, controls),
        dcc.Store(id=ids.SHOWN, data=_store(folder, generation) if folder else None),
        html.Div(html.P("Loading…", className="muted", role="status"), id=ids.RESULTS),
        actions=form.opener(jobs.background(context).recent(ids.JOB)),
    )


def register(app: Dash, context: Context) -> None:
    app.clientside_callback(
        ClientsideFunction("overlap", "keepInAddress"), Input(ids.SHOWN, "data")
    )

    @app.callback(
        Input(start_id(ids.JOB), "n_clicks"),
        State(shell_ids.VIEW, "data"),
        *(State(part, "value") for part in (ids.FILES, ids.ANSWER, ids.EVIDENCE, ids.OUT)),
        *(State(part, "value") for part in (ids.MODEL, ids.GROUP_BY, ids.PILOT, ids.SWITCHES)),
        prevent_initial_call=True,
    )
    def start(_: int, view_id: str, *values: Any) -> None:
        files, answer, evidence, out = ((text or "").strip() or None for text in values[:4])
        chosen = Roles(answer=answer, evidence=evidence)
        sources = _sources(context.view(view_id), files, chosen)
        config = _configured(context.config, *values[4:])
        folder = Path(absolute(out)) if out else default_folder(sources, config)
        jobs.start(
            context, ids.JOB, folder, lambda progress: run_audit(sources, folder, config, progress)
        )

    @app.callback(
        Output(ids.SHOWN, "data"),
        Input(event_id(ids.JOB), "data"),
        State(ids.SHOWN, "data"),
        prevent_initial_call=True,
    )
    def follow(event: dict[str, str] | None, shown: dict[str, Any] | None) -> Any:
        if not event or event["state"] == "failed" or event["stage"] in ("", READING):
            return no_update
        store = _store(Path(event["folder"]), shown["generation"] if shown else "")
        return store if store["version"] and store != shown else no_update

    @app.callback(Output(ids.RESULTS, "children"), Input(ids.SHOWN, "data"))
    def show(store: dict[str, Any] | None) -> Component:
        if not store:
            recent = jobs.background(context).recent(ids.JOB)
            with_rows = [folder for folder in recent if rows_version(folder)][:_RECENT_SHOWN]
            return form.no_results([(folder, results_link(folder)) for folder in with_rows])
        try:
            shown = Shown.load(context, store)
        except (InspectorError, OSError) as error:
            return widgets.notice(message_for(error), "danger")
        results = shown.results
        links = {name: results_link(results.folder, name) for name in results.generations}
        labels = context.config["overlap.real_labels"]
        save_to = default_save_folder(context, results)
        return results_view(results, shown.generation, links, labels, save_to)

    @app.callback(
        Input(ids.OPEN, "n_clicks"),
        Input(ids.OPEN_PATH, "n_submit"),
        State(ids.OPEN_PATH, "value"),
        prevent_initial_call=True,
    )
    def open_folder(_clicks: int, _submits: int, text: str | None) -> None:
        if not (text or "").strip():
            raise InspectorError("Name the folder that `inspector overlap --out` wrote.")
        path = Path(absolute(str(text).strip()))
        folder = path.parent if path.is_file() else path
        Shown.load(context, {"folder": folder})
        jobs.background(context).remember(ids.JOB, folder)
        context.go(results_link(folder))


def _store(folder: Path, generation: str) -> dict[str, Any]:
    return {"folder": str(folder), "generation": generation, "version": rows_version(folder)}


def _folder_for(context: Context, view: View) -> Path | None:
    """The results that belong with what is open in Analyze, if there are any."""
    if attached := folder_of(view):
        return attached
    if view.sources:
        try:
            folder = default_folder(view.sources, context.config)
        except (InspectorError, OSError):  # The files are gone, which a run will report.
            return None
        if rows_version(folder):
            return folder
    is_demo = context.demo and view.sources == context.start_view.sources
    return bundled("assets") / "demo" / "overlap" if is_demo else None


def _sources(view: View, files: str | None, chosen: Roles) -> list[Source]:
    sources: Sequence[Source] = sources_from(files) if files else view.sources
    if not sources:
        raise InspectorError("Name the files to audit, or open some in Analyze.")
    return [replace(source, roles=chosen.over(source.roles)) for source in sources]


def _configured(
    config: Config, model: str | None, group_by: str | None, pilot: Any, switches: list[str]
) -> Config:
    size = str(pilot or 0).strip().replace(",", "") or "0"
    if not size.isdecimal():
        raise InspectorError(f"A pilot is a number of answers, not {pilot!r}. Empty scores all.")
    names = (name.strip() for name in (group_by or "").split(","))
    return config.updated(
        {
            "overlap.model": (model or "").strip() or config["overlap.model"],
            "overlap.group_by": [name for name in names if name],
            "overlap.sample": int(size),
            **{key: key in switches for key in form.SWITCHES},
        }
    )
