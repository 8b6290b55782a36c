"""Running the audit as a job: word metrics, then cosine, then paraphrases, then the reports."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import xxhash

from inspector.audits.overlap.corpus import Corpus
from inspector.audits.overlap.examples import examples_report
from inspector.audits.overlap.figures import ROWS, headline
from inspector.audits.overlap.results import PREVIEW_ROWS, PREVIEW_SETUP, Audited, Setup
from inspector.audits.overlap.rows import group_fields, id_fields, joined_rows
from inspector.audits.overlap.scores import Scores
from inspector.audits.overlap.scoring import CosineTask, ParaphraseTask, WordTask
from inspector.audits.overlap.settings import Settings
from inspector.audits.overlap.summary import summary_report
from inspector.config import Config
from inspector.errors import InspectorError
from inspector.files import atomic_write, json_line
from inspector.jobs.job import Job, Rows, open_job
from inspector.jobs.receipt import Receipt, read_rows
from inspector.models.embeddings import ModelUnavailable
from inspector.progress import Progress
from inspector.sources.paths import find_files
from inspector.sources.table import ReadOptions
from inspector.sources.values import Record, Source

SUMMARY = "leakage_summary.md"
EXAMPLES = "flagged_examples.md"
READING = "Reading the files"
_WORD_BATCHES = 16  # Word metrics are quick, so their shards are larger.
_SKIPPED_SHOWN = 3


def run_audit(
    sources: Sequence[Source], out: str | Path, config: Config, progress: Progress | None = None
) -> Receipt:
    """Audit the sources into the folder `out`, or resume the run there.

    Thresholds and groups may differ from the earlier run's: nothing is scored again for them.
    """
    progress = progress or Progress()
    settings = Settings.from_config(config)
    progress.start(READING)
    corpus = Corpus.open(sources, ReadOptions.from_config(config), settings)
    setup = _setup(corpus, settings)
    with open_job(
        out,
        "overlap",
        config,
        progress,
        inputs=dict.fromkeys(one.table.path for one in corpus.inputs),
        settings=_scoring_settings(corpus, settings),
        outputs=[ROWS, SUMMARY, EXAMPLES],
        sections=["overlap", "roles", "formats"],
    ) as job:
        task = WordTask(settings.split_items, settings.seed)
        shards = corpus.shards(_WORD_BATCHES)
        words = job.run(
            "words", task, shards, total=len(corpus), workers="cores", title="Word metrics"
        )
        stages, model = [words], None
        if settings.cosine:
            try:
                stages = _with_model(job, corpus, settings, setup, words, config.cache)
                model = _model_of(stages[1], job.folder)
            except ModelUnavailable as error:
                remedy = "Set ++overlap.model=FOLDER and run again to add it, or use --no-cosine."
                warning = f"Cosine was not computed. {error} {remedy}"
                setup = replace(setup, warnings=(*setup.warnings, warning))
        return _finish(job, corpus, settings, setup, stages, model)


def default_folder(sources: Sequence[Source], config: Config) -> Path:
    """A folder in the workspace, the same whenever the run could be resumed."""
    settings = Settings.from_config(config)
    files = [path for source in sources for path in find_files(source.patterns)]
    identity = (
        [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in files],
        [(source.name, source.roles) for source in sources],
        (config["roles"], settings.model, settings.split_items, settings.sample, settings.seed),
    )
    name = re.sub(r"\W", "_", sources[0].name)[:40]
    digest = xxhash.xxh32_hexdigest(ascii(identity).encode())
    return config.workspace / "audits" / f"overlap-{name}-{digest}"


def _with_model(
    job: Job, corpus: Corpus, settings: Settings, setup: Setup, words: Rows, cache: Path
) -> list[Rows]:
    stages = [words]
    plan: list[tuple[str, type[CosineTask | ParaphraseTask]]] = [("cosine", CosineTask)]
    if settings.paraphrases:
        plan.append(("paraphrases", ParaphraseTask))
    for name, kind in plan:
        _write_preview(job, setup, joined_rows(corpus, settings, *stages))
        task = kind(settings.model, cache, settings.split_items, settings.seed, job.progress)
        own = {"model": settings.model}
        stages.append(job.run(name, task, corpus.shards(), total=len(corpus), settings=own))
    return stages


def _finish(
    job: Job,
    corpus: Corpus,
    settings: Settings,
    setup: Setup,
    stages: Sequence[Rows],
    model: Record | None,
) -> Receipt:
    job.progress.start("Writing the reports")
    path = job.write_rows(ROWS, joined_rows(corpus, settings, *stages))
    scores = Scores.from_rows(read_rows(path), setup.group_by)
    if not len(scores.scored()):
        warning = "No answer has both words and evidence. Check the answer and evidence fields."
        setup = replace(setup, warnings=(*setup.warnings, warning))
    job.write_text(SUMMARY, summary_report(setup, scores, model))
    job.write_text(EXAMPLES, examples_report(corpus, setup, scores))
    _update_preview(job.folder / PREVIEW_ROWS, path)
    figures = headline(scores, settings.thresholds)
    return job.finish(figures, model=model, seed=settings.seed, details=asdict(setup))


def _setup(corpus: Corpus, settings: Settings) -> Setup:
    warnings: list[str] = []
    for _, table in corpus.inputs:
        warnings += table.remarks
        warnings += [f"Skipped {line}" for line in table.skipped[:_SKIPPED_SHOWN]]
        if table.skipped_count > _SKIPPED_SHOWN:
            warnings.append(f"{table.path}: {table.skipped_count:,} lines were skipped in all.")
    inputs = [
        Audited(generation, str(table.path), table.digest, table.roles, len(table))
        for generation, table in corpus.inputs
    ]
    return Setup(
        inputs=tuple(inputs),
        thresholds=settings.thresholds,
        ids=id_fields(corpus),
        group_by=group_fields(corpus, settings),
        split_items=settings.split_items,
        seed=settings.seed,
        warnings=tuple(warnings),
    )


def _scoring_settings(corpus: Corpus, settings: Settings) -> dict[str, Any]:
    """All that decides the shards' rows, beside the inputs' bytes."""
    tables = [one.table for one in corpus.inputs]
    return {
        **{
            role: [getattr(table.roles, role) for table in tables]
            for role in ("answer", "evidence", "children")
        },
        "content": [table.digest for table in tables],
        "answers": corpus.total,
        "split_items": settings.split_items,
        "sample": 0 if corpus.pilot is None else settings.sample,
        "seed": settings.seed,
    }


def _model_of(cosine: Rows, folder: Path) -> Record:
    models = {row["embedder"]["revision"]: row["embedder"] for row in cosine}
    if len(models) > 1:
        raise InspectorError(
            f"The model changed while {folder} was being filled. "
            "Start afresh with ++jobs.overwrite=true."
        )
    return next(iter(models.values()))


def _write_preview(job: Job, setup: Setup, rows: Iterable[Record]) -> None:
    """Let pages show what is known so far, in a place that nobody takes for the result."""
    with atomic_write(job.folder / PREVIEW_SETUP, durable=False) as file:
        file.write(json_line(asdict(setup)))
    with atomic_write(job.folder / PREVIEW_ROWS, durable=False) as file:
        for row in rows:
            job.progress.check()
            file.write(json_line(row))


def _update_preview(preview: Path, final: Path) -> None:
    """Views that were opened on the preview go on working, and gain the final rows."""
    if not preview.exists():
        return
    link = preview.with_suffix(".link")
    link.unlink(missing_ok=True)
    try:
        os.link(final, link)
    except OSError:  # Some file systems have no hard links.
        shutil.copyfile(final, link)
    link.replace(preview)
