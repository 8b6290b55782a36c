"""Time to turn long and odd texts into trees, beside the plain library call for the same job."""

import argparse
import difflib
import json
import random
import time
from collections.abc import Callable, Sequence
from functools import partial

from markdown_it import MarkdownIt

from layouts.text import TextOptions, evidence_view, rich_text, word_diff

_PARAGRAPH = (
    "**Step {0}.** Substituting $x = {0}$ gives \\(x^2 + {1}\\), so {2}.\n"
    "- It costs ${0} and ${1}.\n\n"
)


def _sentences(count: int, seed: int) -> list[str]:
    generator = random.Random(seed)
    words = ["".join(generator.choices("etaoinshr", k=5)) for _ in range(3_000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return [" ".join(generator.choices(words, weights, k=20)) for _ in range(count)]


def _trace(length: int, seed: int) -> str:
    sentences = _sentences(400, seed)
    text = "".join(_PARAGRAPH.format(n, n * 7, sentence) for n, sentence in enumerate(sentences))
    return (text * (length // len(text) + 1))[:length]


def _milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def _difflib(old: str, new: str) -> object:
    return difflib.SequenceMatcher(None, old.split(), new.split(), autojunk=False).get_opcodes()


def main(argv: Sequence[str] | None = None) -> None:
    argparse.ArgumentParser(description=__doc__).parse_args(argv)
    options = TextOptions()
    trace, other, huge = _trace(50_000, 0), _trace(50_000, 1), _trace(10_000_000, 0)
    evidence = _sentences(500, 2)
    cases = [
        (
            "50 KB trace",
            partial(rich_text, trace, options),
            ("markdown-it to HTML", partial(MarkdownIt().render, trace)),
        ),
        (
            "Diff of two 50 KB traces",
            partial(word_diff, trace, other, options),
            ("difflib", partial(_difflib, trace, other)),
        ),
        (
            "500 evidence sentences",
            partial(evidence_view, " ".join(evidence[::50]), evidence),
            None,
        ),
        ("10 MB sample", partial(rich_text, huge, options), None),
    ]
    print("| Work | CPU time | Sent to the page | Baseline | Ratio |\n|---|---:|---:|---|---:|")
    for name, work, baseline in cases:
        taken = _milliseconds(work)
        comparison = "| |"
        if baseline:
            plain = _milliseconds(baseline[1])
            comparison = f"{baseline[0]}, {plain:,.0f} ms | {plain / taken:.1f}× |"
        size = len(json.dumps(work(), separators=(",", ":"))) / 1000
        print(f"| {name} | {taken:,.0f} ms | {size:,.0f} KB | {comparison}")


if __name__ == "__main__":
    main()
