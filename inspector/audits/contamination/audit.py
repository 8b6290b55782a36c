"""Running the audit into an output folder."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from inspector.audits.contamination import summary
from inspector.audits.contamination.cleaning import write_cleaned
from inspector.audits.contamination.figures import Figures, summarise
from inspector.audits.contamination.orders import Scores
from inspector.audits.contamination.paper_files import (
    INSTRUCTIONS,
    LOGPROBS,
    PAPER_FILES,
    Texts,
    holds_instructions,
    read_pair,
    write_paper_files,
)
from inspector.audits.contamination.questions import Benchmark, Question, read_benchmark
from inspector.audits.contamination.rows import PER_QUESTION, Scored, build_rows
from inspector.audits.contamination.scoring import Model, find_model, score_questions
from inspector.audits.contamination.settings import Settings
from inspector.config import Config
from inspector.errors import InspectorError
from inspector.jobs.job import Job, open_job
from inspector.progress import Progress
from inspector.sources.formats import FormatSettings
from inspector.sources.values import Record

KIND = "contamination"
CLEANED = "cleaned"
_OUTPUTS = (PER_QUESTION, summary.SUMMARY, "summary.md", *PAPER_FILES)


def run_audit(
    file: str | Path,
    out: str | Path,
    config: Config,
    progress: Progress | None = None,
    *,
    logprobs: str | Path | None = None,
) -> Figures:
    """Audit a benchmark, and return what `summary.json` holds. Running it again resumes.

    Where `file` is a `permutations_data.json` or its folder, the scores come from `logprobs`, by
    default the `logprobs.json` beside it, and no model is loaded.
    """
    progress = progress or Progress()
    path = Path(file).expanduser().absolute()
    if (path / INSTRUCTIONS).is_file():
        path = path / INSTRUCTIONS
    if not path.is_file():
        state = "is a folder" if path.is_dir() else "does not exist"
        raise InspectorError(f"{path} {state}. Name one benchmark file.")
    progress.start(f"Reading {path.name}")
    if logprobs or holds_instructions(path):
        scores = Path(logprobs).expanduser() if logprobs else path.with_name(LOGPROBS)
        return _analyse_pair(path, scores, Path(out), config, progress)
    settings = Settings.from_config(config)
    benchmark = read_benchmark(path, config.section("formats", FormatSettings))
    benchmark = benchmark.pilot(settings.sample, settings.seed)
    model = find_model(settings.model, config, progress)
    reference = None
    if settings.reference_model:
        reference = find_model(settings.reference_model, config, progress)
    return audit_benchmark(benchmark, Path(out), config, progress, model, reference)


def audit_benchmark(
    benchmark: Benchmark,
    out: Path,
    config: Config,
    progress: Progress,
    model: Model,
    reference: Model | None,
    score: Callable[[Job, str, Model, Sequence[Question], Config], list[Scores]] = score_questions,
) -> Figures:
    """Score, rank and write. The demo passes a `score` that recalls an earlier run's scores."""
    settings = Settings.from_config(config)
    formats = config.section("formats", FormatSettings)
    path, questions = benchmark.path, benchmark.questions
    decisive = ("template", "option_template", "max_orders", "sample", "seed")
    with open_job(
        out,
        KIND,
        config,
        progress,
        inputs=[path],
        settings={
            **{key: getattr(settings, key) for key in decisive},
            "encoding": formats.encoding,
        },
        outputs=[*_OUTPUTS, f"{CLEANED}/*"],
        sections=[KIND],
    ) as job:
        ours = score(job, "model", model, questions, config)
        theirs = score(job, "reference", reference, questions, config) if reference else None
        scored = [
            Scored(
                question,
                settings.orders(len(question.options)),
                ours[place],
                theirs[place] if theirs else None,
            )
            for place, question in enumerate(questions)
        ]

        def texts_of(entry: Scored) -> Sequence[str]:
            question = entry.question
            return settings.wording.prompt(question.text, question.options, entry.orders).texts

        rows = _write_rows(job, scored, texts_of)
        dropped = {row["index"] for row in rows if row[settings.clean_by]}
        with tempfile.TemporaryDirectory() as scratch:
            cleaned = write_cleaned(path, dropped, Path(scratch), formats)
            with cleaned.open("rb") as source, job.write(f"{CLEANED}/{cleaned.name}") as target:
                shutil.copyfileobj(source, target)
        return _finish(job, benchmark, rows, model, reference, settings.seed)


def _analyse_pair(
    path: Path, scores: Path, out: Path, config: Config, progress: Progress
) -> Figures:
    settings = Settings.from_config(config)
    if not scores.is_file():
        raise InspectorError(
            f"{path} holds orders of questions, and their scores are not at {scores}. "
            "Name them with --logprobs FILE, or audit the benchmark itself."
        )
    if settings.reference_model:
        raise InspectorError(
            "Saved scores are analysed without a model, so also without a reference. "
            "Leave the reference out, or audit the benchmark itself."
        )
    if out.expanduser().resolve() in (path.parent.resolve(), scores.parent.resolve()):
        raise InspectorError(
            f"The results would replace the files in {out}. Choose another folder."
        )
    name = path.parent.name if path.name == INSTRUCTIONS else path.stem
    scored, texts_of = read_pair(path, scores, name, config.section("formats", FormatSettings))
    benchmark = Benchmark(path, name, tuple(entry.question for entry in scored))
    with open_job(
        out, KIND, config, progress, inputs=[path, scores], settings={}, outputs=_OUTPUTS
    ) as job:
        rows = _write_rows(job, scored, texts_of)
        return _finish(job, benchmark, rows, Model(settings.model or "the model"), None, None)


def _write_rows(job: Job, scored: Sequence[Scored], texts_of: Texts) -> list[Record]:
    job.progress.start("Ranking the orders")
    rows = build_rows(scored)
    job.write_rows(PER_QUESTION, rows)
    write_paper_files(job, scored, rows, texts_of)
    return rows


def _finish(
    job: Job,
    benchmark: Benchmark,
    rows: Sequence[Record],
    model: Model,
    reference: Model | None,
    seed: int | None,
) -> Figures:
    figures = summarise(rows)
    result = {
        "headline": summary.headline(figures, model.name, reference.name if reference else None),
        "caveats": list(summary.caveats(figures)),
        "benchmark": benchmark.name,
        "model": model.name,
        "reference_model": reference.name if reference else None,
        "skipped": len(benchmark.skipped),
        **figures,
        "warnings": list(summary.warnings(benchmark, rows, figures)),
    }
    job.write_json(summary.SUMMARY, result)
    job.write_text("summary.md", summary.markdown(result))
    details = {"reference_model": reference.describe() if reference else None}
    job.finish(figures, model=model.describe(), seed=seed, details=details)
    return result
