"""The Contamination tab, and the option-order panel in Analyze."""

import re
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import xxhash
from dash import Dash, Input, Output, State, dcc, no_update
from dash.development.base_component import Component

from callbacks import jobs
from callbacks.context import Context
from inspector.audits.contamination import demo
from inspector.audits.contamination.audit import KIND, run_audit
from inspector.audits.contamination.cleaning import write_cleaned
from inspector.audits.contamination.results import Audit, finished_audits, open_audit
from inspector.audits.contamination.rows import FLAG_A, PER_QUESTION, is_row
from inspector.audits.contamination.settings import Settings
from inspector.config import Config
from inspector.errors import InspectorError
from inspector.jobs.receipt import has_receipt
from inspector.models.settings import ServerSettings
from inspector.sources.formats import FormatSettings, split_name
from inspector.sources.values import Source
from inspector.views.result import Sample
from inspector.views.view import Layout, Step, View
from layouts import charts, widgets
from layouts import ids as shell_ids
from layouts.contamination import form, ids, question, rates, results
from layouts.jobs import event_id, start_id

_GENERATION = "audit"
_LEAD = "Was this multiple-choice benchmark in the model's training data?"
_DEMO_HINT = (
    "distilgpt2-tuned was trained on the kitchen and workshop questions, but not on coast. Compare "
    "the subjects, then open the stock model from the table at the bottom."
)


@dataclass(frozen=True)
class _Demo:
    folders: list[Path]


def page(context: Context, view: View, query: dict[str, str]) -> Component:
    background = jobs.background(context)
    examples = _demo_folders(context)
    audit, parts = None, []
    if chosen := query.get("results"):
        try:
            audit = open_audit(chosen)
            background.remember(KIND, audit.folder)
        except InspectorError as error:
            parts.append(widgets.notice(str(error), "danger"))
    audits = list(finished_audits([*background.recent(KIND), *examples]))
    if audits and not chosen:
        audit = audits[0]
    if audit:
        if audit.folder in examples[:1]:
            parts.append(widgets.hint(_DEMO_HINT))
        parts += results.results_view(audit, audit.rows(), _analyze_links(context, audit.folder))
    if audits:
        audits.sort(key=lambda each: (each.summary["benchmark"], each.summary["model"]))
        parts.append(results.comparison([(each, _link(each.folder)) for each in audits], audit))
    server = ServerSettings.from_config(context.config)
    settings = Settings.from_config(context.config)
    if audit and audit.has_benchmark and audit.folder not in examples:
        settings = _settings_of(audit, settings)
    run_card = form.run_card(
        settings,
        audit.receipt.inputs[0].path if audit and audit.has_benchmark else "",
        server.address if server.has_server else None,
        jobs.controls(context, KIND, "Run audit"),
    )
    return widgets.page_frame(
        "Contamination", _LEAD, run_card, *(parts or [form.no_results()]), actions=form.opener()
    )


def sample_panel(context: Context, view: View, sample: Sample) -> Component | None:
    if not is_row(sample.own):
        return None
    folder = _audit_folder(view)
    return question.panel(sample.own, _link(folder) if folder else None)


def register(app: Dash, context: Context) -> None:
    _register_running(app, context)
    _register_browsing(app, context)
    _register_cleaning(app, context)


def _register_running(app: Dash, context: Context) -> None:
    keys = {
        ids.MODEL: "contamination.model",
        ids.REFERENCE: "contamination.reference_model",
        ids.TEMPLATE: "contamination.template",
        ids.OPTION_TEMPLATE: "contamination.option_template",
    }

    @app.callback(
        Input(start_id(KIND), "n_clicks"),
        *[State(field, "value") for field in (ids.FILE, ids.OUT, ids.SERVER, ids.OVERWRITE, *keys)],
        prevent_initial_call=True,
    )
    def start(_: int, file: str, out: str, server: str, overwrite: bool, *values: str) -> None:
        file, out, server = ((text or "").strip() for text in (file, out, server))
        model, reference = ((text or "").strip() or None for text in values[:2])
        templates = ((text or "").replace("\\n", "\n") for text in values[2:])
        changes: dict[str, Any] = dict(
            zip(keys.values(), (model, reference, *templates), strict=True)
        )
        if server:
            changes |= {"server.base_url": server, "server.server_type": "auto"}
        config = context.config.updated(changes | {"jobs.overwrite": bool(overwrite)})
        if not file:
            raise InspectorError("Name a benchmark file.")
        folder = Path(out).expanduser() if out else _default_folder(Path(file), config)
        jobs.start(
            context, KIND, folder, lambda progress: run_audit(file, folder, config, progress)
        )

    @app.callback(Input(event_id(KIND), "data"), prevent_initial_call=True)
    def show_finished(event: dict[str, str] | None) -> None:
        if event and event["state"] == "done":
            context.go(_link(Path(event["folder"]), run=event["id"]))

    @app.callback(
        Input(ids.OPEN, "n_clicks"),
        Input(ids.OPEN_PATH, "n_submit"),
        State(ids.OPEN_PATH, "value"),
        prevent_initial_call=True,
    )
    def open_folder(_clicks: int, _submits: int, path: str | None) -> None:
        if not (path and path.strip()):
            raise InspectorError("Name the folder that an audit wrote.")
        context.go(_link(open_audit(path.strip()).folder))


def _register_browsing(app: Dash, context: Context) -> None:
    folder_state = State(ids.FOLDER, "data")

    @app.callback(
        Output(ids.RATES, "children"),
        Input(ids.GROUP, "value"),
        folder_state,
        prevent_initial_call=True,
    )
    def show_group(group: str, folder: str) -> list[Component]:
        audit = open_audit(folder)
        return rates.rates_view(audit.summary, audit.rows(), group)

    @app.callback(
        Output(ids.ORDERS, "children"),
        Input(ids.QUESTION, "value"),
        folder_state,
        prevent_initial_call=True,
    )
    def show_question(place: str, folder: str) -> list[Component]:
        return results.question_view(open_audit(folder).rows()[int(place)])

    def open_on_click(chart: str, field: str) -> None:
        @app.callback(
            Input(chart, "clickData"),
            State(ids.GROUP, "value"),
            folder_state,
            prevent_initial_call=True,
        )
        def open_clicked(click: dict[str, Any] | None, group: str, folder: str) -> None:
            if (value := charts.clicked(click)) is not None:
                tests = [f"[{field!r}] == {value!r}", "['tested']"]
                tests += [] if group == "all" else ["['natural_order'] is None"]
                context.go(context.link(_view_of(Path(folder), *tests)))

    open_on_click(ids.RANKS, "original_rank")
    open_on_click(ids.SUBJECTS, "subject")


def _register_cleaning(app: Dash, context: Context) -> None:
    def download(audit: Audit, dropped: Collection[int]) -> dict[str, Any]:
        formats = replace(
            context.config.section("formats", FormatSettings),
            encoding=audit.receipt.settings["encoding"],
        )
        with tempfile.TemporaryDirectory() as scratch:
            path = write_cleaned(audit.benchmark(), dropped, Path(scratch), formats)
            context.toast(f"Left out {len(dropped):,} of {audit.summary['questions']:,} questions.")
            return dict(dcc.send_file(str(path), filename=f"cleaned-{path.name}"))

    @app.callback(
        Output(ids.DOWNLOAD, "data"),
        Input(ids.CLEAN, "n_clicks"),
        State(ids.CLEAN_BY, "value"),
        State(ids.FOLDER, "data"),
        prevent_initial_call=True,
    )
    def clean_by_flag(_: int, flag: str, folder: str) -> dict[str, Any]:
        audit = open_audit(folder)
        return download(audit, {row["index"] for row in audit.rows() if row[flag]})

    @app.callback(
        Output(ids.PANEL_DOWNLOAD, "data"),
        Input(ids.PANEL_CLEAN, "n_clicks"),
        State(ids.PANEL_CLEAN_BY, "value"),
        State(shell_ids.VIEW, "data"),
        prevent_initial_call=True,
    )
    def clean_by_view(clicks: int | None, choice: str, view_id: str | None) -> Any:
        view = context.view(view_id)
        if not clicks or not (folder := _audit_folder(view)):
            return no_update
        audit = open_audit(folder)
        if choice == "labelled":
            code = f"{question.CONTAMINATED!r} in data[base_generation]['labels']"
            view = replace(view, steps=(Step("files", code),), search="")
        result = context.engine.evaluate(view)
        indexes = {
            sample["index"]
            for batch in result.batches(view.base_generation, 0)
            for sample in result.read(view.base_generation, 0, batch, computed=())
        }
        everything = {row["index"] for row in audit.rows()}
        return download(audit, everything - indexes if choice == "hidden" else indexes)


def _demo_folders(context: Context) -> list[Path]:
    if not context.demo:
        return []
    folder = context.config.workspace / "demo" / KIND
    return context.service(_Demo, lambda: _Demo(demo.demo_audits(folder))).folders


def _settings_of(audit: Audit, settings: Settings) -> Settings:
    """The form repeats the audit on show, since the next run is usually a variation of it."""
    return replace(
        settings,
        model=audit.summary["model"],
        reference_model=audit.summary["reference_model"],
        template=audit.receipt.settings["template"],
        option_template=audit.receipt.settings["option_template"],
    )


def _default_folder(file: Path, config: Config) -> Path:
    """The same choices give the same folder, so a run resumes, and a reference can be added."""
    settings = replace(Settings.from_config(config), reference_model=None)
    choices = ascii((file.expanduser().absolute(), settings, config["server"]))
    words = f"{split_name(file)[0][:40]}-{Path(settings.model or 'server').name[:40]}"
    name = re.sub(r"[^\w.-]", "_", words) + "-" + xxhash.xxh32_hexdigest(choices.encode())
    return config.workspace / "audits" / KIND / name


def _link(folder: Path, **query: str) -> str:
    return f"{KIND}?{urlencode({'results': str(folder), **query})}"


def _view_of(folder: Path, *tests: str) -> View:
    """An audit's questions. Each test is what follows `data[generation]` in a filter."""
    code = " and ".join(f"data[{_GENERATION!r}]{test}" for test in tests)
    return View(
        sources=(Source(_GENERATION, (str(folder / PER_QUESTION),)),),
        steps=(Step("files", code),) if tests else (),
        layout=Layout(
            columns=("original_rank",), hidden_fields=("logprobs", "reference_logprobs", "orders")
        ),
    )


def _analyze_links(context: Context, folder: Path) -> dict[str, str]:
    labels = f"{question.CONTAMINATED},clean"
    flagged = replace(_view_of(folder, f"[{FLAG_A!r}]"), sort="data['outlier_score']")
    return {
        "all": context.link(_view_of(folder), labels=labels),
        "flagged": context.link(flagged, labels=labels, review="1"),
    }


def _audit_folder(view: View) -> Path | None:
    """The folder of the audit whose results are the view's base generation, if they are."""
    source = next(each for each in view.sources if each.name == view.base_generation)
    path = Path(source.patterns[0])
    folder = path.parent if path.name == PER_QUESTION else path
    is_audit = len(source.patterns) == 1 and (folder / PER_QUESTION).is_file()
    return folder if is_audit and has_receipt(folder) else None
