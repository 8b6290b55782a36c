"""Score files of ranked results, and write an audit's folder."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inspector.audits.retrieval.dataset import QUOTED_RANKS
from inspector.audits.retrieval.figures import Figures, figures_of
from inspector.audits.retrieval.matching import Run, match
from inspector.audits.retrieval.reading import read_questions
from inspector.audits.retrieval.rows import RESULTS, row_of
from inspector.audits.retrieval.settings import Settings
from inspector.audits.retrieval.summary import summary
from inspector.config import Config
from inspector.errors import InspectorError
from inspector.jobs.job import Job, open_job
from inspector.jobs.receipt import has_receipt, read_receipt
from inspector.progress import Progress
from inspector.sources.formats import FormatSettings, split_name

SUMMARY = "summary.md"


@dataclass(frozen=True)
class Report:
    names: tuple[str, ...]
    cutoffs: tuple[int, ...]
    figures: Figures
    warnings: tuple[str, ...]

    def as_json(self) -> dict[str, Any]:
        return {**self.figures, "warnings": list(self.warnings)}

    def markdown(self) -> str:
        return summary(self.names, self.cutoffs, self.figures, self.warnings)


def score_runs(
    runs: Sequence[str | Path],
    config: Config,
    progress: Progress | None = None,
    *,
    gold: str | Path | None = None,
    skip_missing: bool = False,
    out: str | Path | None = None,
) -> Report:
    """Score each run, and compare the later ones with the first. A run is a file or a folder."""
    progress = progress or Progress()
    cutoffs = Settings.from_config(config).k
    paths = [results_file(Path(run).expanduser()) for run in runs]
    gold_path = results_file(Path(gold).expanduser()) if gold else None
    if out is None:
        matched = _matched(paths, gold_path, config, progress, skip_missing, quote=False)
        return report_of(matched, cutoffs)
    inputs = [*paths, gold_path] if gold_path else paths
    outputs = [*_file_names(run_names(paths)), SUMMARY]
    with open_job(
        out,
        "retrieval",
        config,
        progress,
        inputs=inputs,
        settings={"action": "score"},
        outputs=outputs,
        sections=["retrieval.k"],
    ) as job:
        matched = _matched(paths, gold_path, config, progress, skip_missing, quote=True)
        return write_results(job, matched, cutoffs, {"skip_missing": skip_missing})


def report_of(runs: Sequence[Run], cutoffs: tuple[int, ...]) -> Report:
    figures = figures_of(runs, cutoffs)
    warnings = [
        f"{run.name}: {text}" if len(runs) > 1 else text for run in runs for text in run.warnings
    ]
    for comparison in figures.get("comparisons", ()):
        for name in (comparison["base"], comparison["run"]):
            if unpaired := figures["runs"][name]["all"]["n"] - comparison["n"]:
                warnings.append(
                    f"{name}: {unpaired:,} of its questions have no partner with the same gold in "
                    f"{comparison['run']} against {comparison['base']}: left out there."
                )
    return Report(tuple(run.name for run in runs), cutoffs, figures, tuple(warnings))


def write_results(
    job: Job,
    runs: Sequence[Run],
    cutoffs: tuple[int, ...],
    details: Mapping[str, Any],
    model: Mapping[str, Any] | None = None,
) -> Report:
    job.progress.start("Scoring")
    report = report_of(runs, cutoffs)
    files = []
    for run, name in zip(runs, _file_names(report.names), strict=True):
        job.write_rows(name, (row_of(question, cutoffs) for question in run.questions))
        files.append({"name": run.name, "file": name})
    job.write_text(SUMMARY, report.markdown())
    described = {"runs": files, "k": cutoffs, "warnings": report.warnings, **details}
    job.finish(report.figures, model=model, details=described)
    return report


def read_report(folder: Path) -> tuple[Report, list[Path]]:
    """Return a finished folder's report, and each run's result file."""
    receipt = read_receipt(folder)
    if receipt.kind != "retrieval":
        raise InspectorError(f"{folder} holds a {receipt.kind} run. Choose a retrieval folder.")
    runs, details = receipt.details["runs"], receipt.details
    names = tuple(run["name"] for run in runs)
    report = Report(names, tuple(details["k"]), receipt.figures, tuple(details["warnings"]))
    return report, [folder / run["file"] for run in runs]


def run_names(paths: Sequence[Path]) -> list[str]:
    """Name each run for its file, or for its folder where the file's name tells nothing."""
    stems = [split_name(path)[0] for path in paths]
    names: list[str] = []
    for path, stem in zip(paths, stems, strict=True):
        shares_folder = sum(other.parent == path.parent for other in paths) > 1
        tells_nothing = path.name == RESULTS or (stems.count(stem) > 1 and not shares_folder)
        wanted = name = (path.absolute().parent.name or stem) if tells_nothing else stem
        copies = 1
        while _safe(name).lower() in (_safe(taken).lower() for taken in names):
            copies += 1
            name = f"{wanted}-{copies}"
        names.append(name)
    return names


def _file_names(names: Sequence[str]) -> list[str]:
    return [RESULTS] if len(names) == 1 else [f"{_safe(name)}.jsonl" for name in names]


def _safe(name: str) -> str:
    return re.sub(r"^\.|[^\w.-]", "_", name)


def results_file(path: Path) -> Path:
    if not path.exists():
        raise InspectorError(f"There is no file {path}. Check the path.")
    if not path.is_dir():
        return path
    if (path / RESULTS).is_file():
        return path / RESULTS
    what = "several runs" if has_receipt(path) else f"no {RESULTS}"
    raise InspectorError(f"The folder {path} holds {what}. Name the file to read.")


def _matched(
    paths: Sequence[Path],
    gold_path: Path | None,
    config: Config,
    progress: Progress,
    skip_missing: bool,
    *,
    quote: bool,
) -> list[Run]:
    formats, cutoffs = config.section("formats", FormatSettings), Settings.from_config(config).k
    runs = [
        read_questions(path, formats, progress, is_run=True, wanted={} if quote else None)
        for path in paths
    ]
    gold = None
    if gold_path:
        shown: dict[str, set[str]] = defaultdict(set)
        for run in runs:
            for question in run.questions.values():
                shown[question.id].update((question.ranked or ())[:QUOTED_RANKS])
        wanted = shown if quote else None
        gold = read_questions(gold_path, formats, progress, is_run=False, wanted=wanted)
    return [
        match(name, run, gold, cutoffs, skip_missing=skip_missing)
        for name, run in zip(run_names(paths), runs, strict=True)
    ]
