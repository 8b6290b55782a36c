"""The Contamination tab, and the option-order panel in Analyze."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import xxhash
from dash import Dash, Input, Output, State
from dash.development.base_component import Component

from callbacks import audits, jobs
from callbacks.contamination import saving
from callbacks.contamination.views import audit_folder, view_of
from callbacks.context import Context
from inspector.audits.contamination import demo
from inspector.audits.contamination.audit import KIND, run_audit
from inspector.audits.contamination.results import Audit, finished_audits, open_audit
from inspector.audits.contamination.rows import FLAG_A, is_row
from inspector.audits.contamination.settings import Settings
from inspector.config import Config
from inspector.errors import InspectorError
from inspector.models.settings import ServerSettings
from inspector.sources.formats import split_name
from inspector.views.result import Sample
from inspector.views.view import View
from layouts import charts, widgets
from layouts.audits import frame, starter
from layouts.contamination import form, ids, question, rates, results
from layouts.jobs import event_id, start_id

_LEAD = "Was this multiple-choice benchmark in the model's training data?"
_DEMO_HINT = (
    "distilgpt2-tuned was trained on the kitchen and workshop questions, but not on coast. Compare "
    "the subjects, then open the stock model from Models and benchmarks, below."
)


@dataclass(frozen=True)
class _Demo:
    folders: list[Path]


def page(context: Context, view: View, query: dict[str, str]) -> Component:
    background = jobs.background(context)
    examples = _demo_folders(context)
    audit, parts = None, []
    if chosen := query.get("folder") or audit_folder(view):
        try:
            audit = open_audit(chosen)
            background.remember(KIND, audit.folder)
        except InspectorError as error:
            parts.append(widgets.notice(str(error), "danger"))
    known = list(finished_audits([*background.recent(KIND), *examples]))
    if known and not chosen:
        audit = known[0]
    folder = audit.folder if audit else Path(chosen) if chosen else None
    rows = audit.rows() if audit else []
    if audit:
        if folder in examples[:1]:
            parts.append(widgets.hint(_DEMO_HINT))
        parts += results.results_view(audit, rows, _analyze_links(context, audit.folder))
    if len(known) > 1:
        by_name = sorted(known, key=lambda each: (each.summary["benchmark"], each.summary["model"]))
        parts.append(results.comparison([(each, _link(each.folder)) for each in by_name], audit))
    if audit and audit.has_benchmark:
        parts.append(results.save_card(audit, rows, saving.default_folder(context, audit)))
    is_example = folder in examples
    run_card = _run_card(context, audit, is_example)
    return frame(
        "Contamination",
        _LEAD,
        audits.opener(KIND, [each.folder for each in known], folder, is_example=is_example),
        starter(run_card, is_open=not audit or audits.needs_attention(context, KIND)),
        *(parts or [form.no_results()]),
    )


def _run_card(context: Context, audit: Audit | None, is_example: bool) -> Component:
    server = ServerSettings.from_config(context.config)
    settings = Settings.from_config(context.config)
    if audit and audit.has_benchmark and not is_example:
        settings = _settings_of(audit, settings)
    return form.run_card(
        settings,
        audit.receipt.inputs[0].path if audit and audit.has_benchmark else "",
        server.address if server.has_server else None,
        jobs.controls(context, KIND, "Run audit"),
    )


def sample_panel(context: Context, view: View, sample: Sample) -> Component | None:
    if not is_row(sample.own):
        return None
    folder = audit_folder(view)
    return question.panel(sample.own, _link(folder) if folder else None)


def register(app: Dash, context: Context) -> None:
    _register_running(app, context)
    _register_browsing(app, context)
    saving.register(app, context)


def _register_running(app: Dash, context: Context) -> None:
    keys = {
        ids.MODEL: "contamination.model",
        ids.REFERENCE: "contamination.reference_model",
        ids.TEMPLATE: "contamination.template",
        ids.OPTION_TEMPLATE: "contamination.option_template",
    }

    @app.callback(
        Input(start_id(KIND), "n_clicks"),
        *[State(field, "value") for field in (ids.FILE, ids.OUT, ids.SERVER, ids.PILOT)],
        *[State(field, "value") for field in (ids.OVERWRITE, *keys)],
        prevent_initial_call=True,
        on_error=audits.refusal(KIND),
    )
    def start(
        _: int, file: str, out: str, server: str, pilot: Any, overwrite: bool, *values: str
    ) -> None:
        file, out, server = ((text or "").strip() for text in (file, out, server))
        model, reference = ((text or "").strip() or None for text in values[:2])
        templates = ((text or "").replace("\\n", "\n") for text in values[2:])
        changes: dict[str, Any] = dict(
            zip(keys.values(), (model, reference, *templates), strict=True)
        )
        changes["contamination.sample"] = audits.pilot_size(pilot, "questions")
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
            context.go(_link(Path(event["folder"])))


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
                context.go(context.link(view_of(Path(folder), *tests)))

    open_on_click(ids.RANKS, "original_rank")
    open_on_click(ids.SUBJECTS, "subject")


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
        sample=audit.receipt.settings.get("sample", 0),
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


def _link(folder: Path) -> str:
    return audits.link(KIND, folder)


def _analyze_links(context: Context, folder: Path) -> dict[str, str]:
    labels = f"{question.CONTAMINATED},clean"
    flagged = replace(view_of(folder, f"[{FLAG_A!r}]"), sort="data['outlier_score']")
    return {
        "all": context.link(view_of(folder), labels=labels),
        "flagged": context.link(flagged, labels=labels, review="1"),
    }
