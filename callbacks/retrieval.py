"""The Retrieval tab, and the ranked list under a sample in Analyze."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import xxhash
from dash import Dash, Input, Output, State, set_props
from dash.development.base_component import Component

from callbacks import jobs
from callbacks.context import Context
from inspector.audits.retrieval import demo
from inspector.audits.retrieval.reading import excerpts_in, question_in
from inspector.audits.retrieval.rows import RESULTS
from inspector.audits.retrieval.running import run_retriever
from inspector.audits.retrieval.scoring import read_report, results_file, run_names, score_runs
from inspector.audits.retrieval.settings import Settings, parse_cutoffs
from inspector.audits.verify import verify
from inspector.errors import InspectorError
from inspector.jobs.receipt import has_receipt, read_receipt
from inspector.sources.formats import split_name
from inspector.views.result import Sample
from inspector.views.view import View
from layouts import charts, widgets
from layouts.components import Markup
from layouts.jobs import event_id, start_id
from layouts.retrieval import ids
from layouts.retrieval import page as layout
from layouts.retrieval.queues import Queues
from layouts.retrieval.ranking import ranked_list
from layouts.retrieval.results import results

_JOBS = (ids.SCORE_JOB, ids.RUN_JOB)


def page(context: Context, view: View, query: dict[str, str]) -> Component:
    folder = _chosen_folder(context, view, query)
    body, failed = layout.nothing_yet(), False
    if folder is not None:
        try:
            body = _results_frame(context, folder)
        except InspectorError as error:
            body, failed = widgets.notice(str(error), "danger"), True
    statuses = [jobs.background(context).latest(kind) for kind in _JOBS]
    is_busy = any(status and status.state != "done" for status in statuses)
    forms = layout.forms(
        jobs.controls(context, ids.SCORE_JOB, "Score"),
        jobs.controls(context, ids.RUN_JOB, "Run"),
        Settings.from_config(context.config).k,
        dataset=str(demo.dataset_path(context.config)) if context.demo else "",
        is_open=folder is None or failed or is_busy,
    )
    is_demo = context.demo and folder == demo.results_path(context.config)
    return layout.frame(forms, _recent(context), layout.demo_hint() if is_demo else None, body)


def sample_panel(context: Context, view: View, sample: Sample) -> Component | None:
    """Any sample with ranked ids gets the list, whether or not this audit wrote it."""
    try:
        question, _ = question_in(sample.own, "", 0)
    except InspectorError:
        return None
    if "retrieval_results" not in sample.own and not (question.ranked and question.gold):
        return None
    question = replace(question, excerpts=excerpts_in(sample.own))
    return Markup(ranked_list(question, sample.generation))


def register(app: Dash, context: Context) -> None:
    _register_jobs(app, context)
    choices = [(ids.FOLDER, "data"), (ids.RUN, "value"), (ids.BASIS, "value"), (ids.K, "value")]

    @app.callback(Output(ids.RESULTS, "children"), *(Input(*choice) for choice in choices))
    def show(folder: str, run: str, basis: str, k: str) -> Component:
        report, files = read_report(Path(folder))
        queues = Queues(report.names, files, report.names[int(run)], basis, int(k))
        return results(report, queues, context.link)

    @app.callback(
        Input(ids.CURVE, "clickData"),
        *(State(*choice) for choice in choices[:3]),
        prevent_initial_call=True,
    )
    def open_misses(click: dict[str, Any] | None, folder: str, run: str, basis: str) -> None:
        if point := charts.clicked(click):
            metric, k = point
            report, files = read_report(Path(folder))
            queues = Queues(report.names, files, report.names[int(run)], basis, k)
            context.go(context.link(queues.misses(metric)))

    @app.callback(Input(ids.RECENT, "value"), prevent_initial_call=True)
    def open_recent(folder: str) -> None:
        context.go(_href(folder))

    @app.callback(
        Output(ids.VERIFIED, "children"),
        Input(ids.VERIFY, "n_clicks"),
        State(ids.FOLDER, "data"),
        running=[(Output(ids.VERIFY, "children"), "Verifying…", "Verify")],
        prevent_initial_call=True,
    )
    def check(_: int, folder: str) -> Component:
        return layout.verification(verify(folder))


def _register_jobs(app: Dash, context: Context) -> None:
    score_form = (ids.RUNS, ids.GOLD, ids.CUTOFFS, ids.MISSING, ids.SCORE_OUT)
    run_form = (ids.DATASET, ids.RETRIEVER, ids.LIMIT, ids.RUN_OUT)

    @app.callback(
        Input(start_id(ids.SCORE_JOB), "n_clicks"),
        *(State(name, "value") for name in score_form),
        prevent_initial_call=True,
    )
    def score(_: int, *values: str | None) -> None:
        runs, gold, cutoffs, missing, out = ((value or "").strip() for value in values)
        paths = [line.strip() for line in runs.splitlines() if line.strip()]
        if not paths:
            raise InspectorError("Name a run to score: a file of ranked ids, or a results folder.")
        ks, first = parse_cutoffs(cutoffs), Path(paths[0]).expanduser()
        is_as_it_was = not (paths[1:] or gold or out or missing == "skip")
        if is_as_it_was and ks == context.config["retrieval.k"] and _holds_results(first):
            context.go(_href(str(first)))
        else:
            _start_scoring(context, paths, ks, gold, missing == "skip", out)

    @app.callback(Input(ids.COMPARE, "value"), State(ids.FOLDER, "data"), prevent_initial_call=True)
    def compare(other: str, folder: str) -> None:
        report, files = read_report(Path(folder))
        set_props(ids.FORMS, {"open": True})
        _start_scoring(context, [other, *map(str, files)], report.cutoffs)

    @app.callback(
        Input(start_id(ids.RUN_JOB), "n_clicks"),
        *(State(name, "value") for name in run_form),
        prevent_initial_call=True,
    )
    def run(_: int, *values: str | None) -> None:
        dataset, retriever, limit, out = ((value or "").strip() for value in values)
        if not dataset:
            raise InspectorError("Name a dataset in LongMemEval's format.")
        if limit and not limit.isdecimal():
            raise InspectorError(f"Questions takes a whole number, not {limit!r}.")
        path = results_file(Path(dataset).expanduser())
        settings = [retriever, context.config["retrieval"]]
        folder = out or _own_folder(context, [path], settings) / retriever
        options: dict[str, Any] = {"retriever": retriever, "limit": int(limit) if limit else None}
        jobs.start(
            context,
            ids.RUN_JOB,
            folder,
            lambda progress: run_retriever(path, folder, context.config, progress, **options),
        )

    for kind in _JOBS:

        @app.callback(Input(event_id(kind), "data"), prevent_initial_call=True)
        def open_when_done(event: dict[str, str] | None) -> None:
            if event and event["state"] == "done":
                context.go(_href(event["folder"]))


def _start_scoring(
    context: Context,
    runs: Sequence[str],
    cutoffs: Sequence[int],
    gold: str = "",
    skip_missing: bool = False,
    out: str = "",
) -> None:
    config = context.config.updated({"retrieval.k": list(cutoffs)})
    paths = [results_file(Path(name).expanduser()) for name in (*runs, gold) if name]
    name = " vs ".join(run_names(paths[: len(runs)]))[:80]
    folder = out or _own_folder(context, paths, [cutoffs, skip_missing, bool(gold)]) / name
    options: dict[str, Any] = {"gold": gold, "skip_missing": skip_missing, "out": folder}
    jobs.start(
        context,
        ids.SCORE_JOB,
        folder,
        lambda progress: score_runs(runs, config, progress, **options),
    )


def _own_folder(context: Context, inputs: Sequence[Path], settings: object) -> Path:
    """A folder in the workspace that is the same for the same work, so that it resumes."""
    stamps = [(str(path.absolute()), path.stat().st_mtime_ns) for path in inputs]
    key = xxhash.xxh32_hexdigest(json.dumps([stamps, settings]).encode())
    return context.config.workspace / "retrieval" / f"{split_name(inputs[-1])[0][:60]}-{key}"


def _chosen_folder(context: Context, view: View, query: dict[str, str]) -> Path | None:
    """The folder that the link names, else the one whose rows are open in Analyze."""
    example = demo.prepare(context.config) if context.demo else None
    if query.get("folder"):
        return Path(query["folder"]).expanduser().absolute()
    opened = [Path(pattern) for source in view.sources for pattern in source.patterns]
    folders = (folder for path in opened for folder in (path, path.parent))
    return next(filter(_holds_results, folders), example)


def _holds_results(folder: Path) -> bool:
    try:
        return read_receipt(folder).kind == "retrieval"
    except (InspectorError, OSError):
        return False


def _results_frame(context: Context, folder: Path) -> Component:
    report, _ = read_report(folder)
    jobs.background(context).remember(ids.SCORE_JOB, folder)
    others = {
        name: label
        for name, label in _recent(context).items()
        if Path(name) != folder and (Path(name) / RESULTS).is_file()
    }
    return layout.results_frame(folder, report, others)


def _recent(context: Context) -> dict[str, str]:
    folders = [folder for kind in _JOBS for folder in jobs.background(context).recent(kind)]
    return {
        str(folder): f"{folder.name} ({folder.parent.name})"
        for folder in folders
        if has_receipt(folder)
    }


def _href(folder: str) -> str:
    return f"retrieval?{urlencode({'folder': folder})}"
