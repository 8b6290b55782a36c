"""`inspector contamination`: the option-order audit of one benchmark."""

import argparse
import textwrap
from collections.abc import Iterator
from typing import Any

from inspector.cli.jobs import add_job_arguments, job_config, running
from inspector.cli.options import print_json, print_text, print_warnings
from inspector.config import Config


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a multiple-choice benchmark, or a permutations_data.json"
    )
    add_job_arguments(parser)
    parser.add_argument("--model", metavar="NAME_OR_DIR", help="the model under test")
    parser.add_argument(
        "--reference", metavar="NAME_OR_DIR", help="a model that never saw the benchmark"
    )
    parser.add_argument(
        "--logprobs", metavar="FILE", help="saved scores for FILE, to analyse without a model"
    )
    parser.add_argument("--sample", type=int, metavar="N", help="a pilot on N random questions")


def run(arguments: argparse.Namespace, config: Config) -> int:
    from inspector.audits.contamination.audit import KIND, run_audit

    flags = {
        "contamination.model": arguments.model or None,
        "contamination.reference_model": arguments.reference or None,
        "contamination.sample": arguments.sample,
    }
    config = job_config(arguments, config, flags)
    with running(KIND, arguments, config) as progress:
        result = run_audit(
            arguments.file, arguments.out, config, progress, logprobs=arguments.logprobs
        )
    print_warnings(result["warnings"])
    if arguments.json:
        print_json(result)
    else:
        print_text("\n".join([*_lines(result), f"\nSaved in {arguments.out}"]))
    return 0


def _lines(result: dict[str, Any]) -> Iterator[str]:
    from inspector.audits.contamination import summary

    verdict = " ".join([result["headline"], *result["caveats"]])
    yield textwrap.fill(verdict, 100, break_long_words=False, break_on_hyphens=False)
    for name in summary.shown_groups(result):
        yield f"\n{summary.GROUPS[name]} ({result[name]['questions']:,})"
        header, rows = summary.rate_table(result[name])
        widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
        for cells in (header, *rows):
            yield "  " + "  ".join(map(str.ljust, cells, widths)).rstrip()
        yield "  " + summary.standing_line(result[name])
