"""The Retrieval tab, and the ranked list under a sample in Analyze."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import xxhash
from dash import Dash, Input, Output, State, set_props
from dash.development.base_component import Component

from callbacks import audits, jobs
from callbacks.context import Context
from inspector.audits.retrieval import demo
from inspector.audits.retrieval.reading import excerpts_in, question_in
from inspector.audits.retrieval.rows import RESULTS
from inspector.audits.retrieval.running import run_retriever
from inspector.audits.retrieval.scoring import read_report, results_file, run_names, score_runs
from inspector.audits.retrieval.settings import Settings, parse_cutoffs
from inspector.errors import InspectorError
from inspector.jobs.receipt import has_receipt, read_receipt
from inspector.sources.formats import split_name
from inspector.views.result import Sample
from inspector.views.view import View
from layouts import charts, widgets
from layouts.audits import STARTER, folder_names, frame
from layouts.components import Markup
from layouts.jobs import event_id, start_id
from layouts.retrieval import ids
from layouts.retrieval import page as layout
from layouts.retrieval.queues import Queues
from layouts.retrieval.ranking import ranked_list
from layouts.retrieval.results import results

_KIND = "retrieval"
_JOBS = (ids.SCORE_JOB, ids.RUN_JOB)
_LEAD = "Did the retriever find the gold, and what did it miss?"


def page(context: Context, view: View, query: dict[str, str]) -> Component:
    folder = _chosen_folder(context, view, query)
    body, failed = layout.nothing_yet(), False
    if folder is not None:
        try:
            body = _results_frame(context, folder)
        except InspectorError as error:
            body, failed = widgets.notice(str(error), "danger"), True
    forms = layout.forms(
        jobs.controls(context, ids.SCORE_JOB, "Score"),
        jobs.controls(context, ids.RUN_JOB, "Run"),
        Settings.from_config(context.config).k,
        dataset=str(demo.dataset_path(context.config)) if context.demo else "",
        is_open=folder is None or failed or audits.needs_attention(context, *_JOBS),
    )
    is_demo = context.demo and folder == demo.results_path(context.config)
    opener = audits.opener(_KIND, _recent(context), folder, is_example=is_demo)
    return frame("Retrieval", _LEAD, opener, forms, layout.demo_hint() if is_demo else None, body)


def sample_panel(context: Context, view: View, sample: Sample) -> Component | None:
    """Any sample with ranked ids gets the list, whether or not this audit wrote it."""
    try:
        question, _ = question_in(sample.own, "", 0)
    except InspectorError:
        return None
    if "retrieval_results" not in sample.own and not (question.ranked and question.gold):
        return None
    question = replace(question, excerpts=excerpts_in(sample.own))
    is_audited = "retrieval_results" in sample.own and any(map(_holds_results, _folders_of(view)))
    link = context.link(view, _KIND) if is_audited else None
    return Markup(ranked_list(question, sample.generation, link))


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


def _register_jobs(app: Dash, context: Context) -> None:
    score_form = (ids.RUNS, ids.GOLD, ids.CUTOFFS, ids.MISSING, ids.SCORE_OUT)
    run_form = (ids.DATASET, ids.RETRIEVER, ids.LIMIT, ids.RUN_OUT)

    @app.callback(
        Input(start_id(ids.SCORE_JOB), "n_clicks"),
        *(State(name, "value") for name in score_form),
        prevent_initial_call=True,
        on_error=audits.refusal(ids.SCORE_JOB),
    )
    def score(_: int, *values: str | None) -> None:
        runs, gold, cutoffs, missing, out = ((value or "").strip() for value in values)
        paths = [line.strip() for line in runs.splitlines() if line.strip()]
        if not paths:
            raise InspectorError("Name a run to score: a file of ranked ids, or a results folder.")
        _start_scoring(context, paths, parse_cutoffs(cutoffs), gold, missing == "skip", out)

    @app.callback(Input(ids.COMPARE, "value"), State(ids.FOLDER, "data"), prevent_initial_call=True)
    def compare(other: str, folder: str) -> None:
        report, files = read_report(Path(folder))
        set_props(STARTER, {"open": True})
        _start_scoring(context, [other, *map(str, files)], report.cutoffs)

    @app.callback(
        Input(start_id(ids.RUN_JOB), "n_clicks"),
        *(State(name, "value") for name in run_form),
        prevent_initial_call=True,
        on_error=audits.refusal(ids.RUN_JOB),
    )
    def run(_: int, *values: str | None) -> None:
        dataset, retriever, limit, out = ((value or "").strip() for value in values)
        if not dataset:
            raise InspectorError("Name a dataset in LongMemEval's format.")
        size = audits.pilot_size(limit, "questions")
        path = results_file(Path(dataset).expanduser())
        settings = [retriever, context.config["retrieval"]]
        folder = out or _own_folder(context, [path], settings) / retriever
        options: dict[str, Any] = {"retriever": retriever, "limit": size or None}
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
                context.go(audits.link(_KIND, event["folder"]))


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
    """The folder that the link names, else the one open in Analyze, else the latest."""
    example = demo.prepare(context.config) if context.demo else None
    if query.get("folder"):
        return Path(query["folder"]).expanduser().absolute()
    return next(filter(_holds_results, [*_folders_of(view), *_recent(context)]), example)


def _folders_of(view: View) -> list[Path]:
    """Where a view's results could be. A comparison keeps each run a level down."""
    opened = [Path(pattern) for source in view.sources for pattern in source.patterns]
    return [folder for path in opened for folder in (path, path.parent, path.parent.parent)]


def _holds_results(folder: Path) -> bool:
    try:
        return read_receipt(folder).kind == _KIND
    except (InspectorError, OSError):
        return False


def _results_frame(context: Context, folder: Path) -> Component:
    report, _ = read_report(folder)
    jobs.background(context).remember(ids.SCORE_JOB, folder)
    others = [each for each in _recent(context) if each != folder and (each / RESULTS).is_file()]
    return layout.results_frame(folder, report, folder_names(others))


def _recent(context: Context) -> list[Path]:
    folders = (folder for kind in _JOBS for folder in jobs.background(context).recent(kind))
    return list(filter(has_receipt, dict.fromkeys(folders)))
