"""`inspector overlap`: score every answer against its evidence."""

import argparse
import sys
from pathlib import Path
from typing import Any

from inspector.cli.options import (
    add_source_arguments,
    print_json,
    print_text,
    terminal_progress,
    view_from,
)
from inspector.config import Config
from inspector.errors import InspectorError


def configure(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the results")
    parser.add_argument("--no-cosine", action="store_true", help="word metrics only; no model")
    parser.add_argument("--sample", type=int, metavar="N", help="a pilot on N random answers")
    parser.add_argument(
        "--by", action="append", metavar="FIELD", help="give rates by this field; repeat for more"
    )
    parser.add_argument(
        "--save-clean", metavar="DIR", help="also save the data without the flag_any answers"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace, config: Config) -> int:
    from inspector.audits.overlap.audit import run_audit
    from inspector.audits.overlap.cleaning import flagged_cleanings, save_cleaned
    from inspector.audits.overlap.results import open_results
    from inspector.audits.overlap.summary import terminal_summary
    from inspector.jobs.background import Background
    from inspector.sources.table import ReadOptions

    sources = view_from(arguments, config).sources
    if not sources:
        raise InspectorError(
            "Name the file to audit, as in `inspector overlap qa.jsonl --out DIR`."
        )
    config = config.updated(_changes(arguments))
    folder = Path(arguments.out).expanduser().absolute()
    with terminal_progress() as progress:
        receipt = run_audit(sources, folder, config, progress)
    Background(config.workspace).remember("overlap", folder)
    warnings = receipt.details["warnings"]
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)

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


def _changes(arguments: argparse.Namespace) -> dict[str, Any]:
    chosen = {
        "overlap.cosine": False if arguments.no_cosine else None,
        "overlap.sample": arguments.sample,
        "overlap.group_by": arguments.by,
    }
    return {key: value for key, value in chosen.items() if value is not None}
