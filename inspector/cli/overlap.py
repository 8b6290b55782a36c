"""`inspector overlap`: score every answer against its evidence."""

import argparse
from pathlib import Path

from inspector.cli.jobs import add_job_arguments, job_config, running
from inspector.cli.options import (
    add_source_arguments,
    print_json,
    print_text,
    print_warnings,
    view_from,
)
from inspector.config import Config
from inspector.errors import InspectorError


def configure(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    add_job_arguments(parser)
    parser.add_argument("--no-cosine", action="store_true", help="word metrics only; no model")
    parser.add_argument("--sample", type=int, metavar="N", help="a pilot on N random answers")
    parser.add_argument(
        "--by", action="append", metavar="FIELD", help="give rates by this field; repeat for more"
    )
    parser.add_argument(
        "--save-clean", metavar="DIR", help="also save the data without the flag_any answers"
    )


def run(arguments: argparse.Namespace, config: Config) -> int:
    from inspector.audits.overlap.audit import run_audit
    from inspector.audits.overlap.cleaning import flagged_cleanings, save_cleaned
    from inspector.audits.overlap.results import open_results
    from inspector.audits.overlap.summary import terminal_summary
    from inspector.sources.table import ReadOptions

    sources = view_from(arguments, config).sources
    if not sources:
        raise InspectorError(
            "Name the file to audit, as in `inspector overlap qa.jsonl --out DIR`."
        )
    config = job_config(arguments, config, _flags(arguments))
    folder = Path(arguments.out).expanduser().absolute()
    with running("overlap", arguments, config) as progress:
        receipt = run_audit(sources, folder, config, progress)
    warnings = receipt.details["warnings"]
    print_warnings(warnings)

    results = open_results(folder)
    saved = None
    if arguments.save_clean:
        cleanings = flagged_cleanings(results, ReadOptions.from_config(config))
        place = Path(arguments.save_clean).expanduser()
        saved = save_cleaned(cleanings, place, overwrite=config["jobs.overwrite"])
    if arguments.json:
        cleaned = saved.files if saved else []
        print_json({"out": folder, **receipt.figures, "cleaned": cleaned, "warnings": warnings})
    else:
        print_text(terminal_summary(results) + (f"\n{saved}" if saved else ""))
    return 0


def _flags(arguments: argparse.Namespace) -> dict[str, object]:
    return {
        "overlap.cosine": False if arguments.no_cosine else None,
        "overlap.sample": arguments.sample,
        "overlap.group_by": arguments.by,
    }
