"""`inspector verify`: check an output folder against its receipt."""

import argparse
from dataclasses import asdict

from inspector.cli.options import print_json, print_text, print_warnings
from inspector.config import Config

SHOWN_PROBLEMS = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the output of an audit or a dataset run")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace, config: Config) -> int:
    from inspector.audits.verify import verify

    outcome = verify(arguments.folder)
    if arguments.json:
        print_json({"ok": outcome.ok, **asdict(outcome)})
        return 0 if outcome.ok else 1
    print_warnings(outcome.warnings)
    if outcome.ok:
        print_text(
            f"{arguments.folder} matches its receipt. Files checked: {outcome.files}. "
            f"Figures recomputed: {outcome.figures}."
        )
        return 0
    print_text(f"{arguments.folder} does not match its receipt.")
    for problem in outcome.problems[:SHOWN_PROBLEMS]:
        print_text(f"  {problem}")
    if len(outcome.problems) > SHOWN_PROBLEMS:
        print(f"  And {len(outcome.problems) - SHOWN_PROBLEMS} more. --json lists them all.")
    return 1
