"""The overlap audit's scoring against the plain method: `python -m benchmarks.overlap`."""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.overlap_data import generated_parents, pubmedqa_parents
from benchmarks.overlap_plain import plain_word_metrics
from inspector.audits import report
from inspector.audits.overlap.corpus import Parent, batches_of
from inspector.audits.overlap.scoring import CosineTask, ParaphraseTask, WordTask
from inspector.config import load_config
from inspector.jobs.tasks import Shard, Task

Texts = Sequence[tuple[list[str], list[str]]]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pubmedqa", type=Path, help="use the real text of this file")
    parser.add_argument("--parents", type=int, default=200, help="for the word metrics")
    parser.add_argument("--embedded", type=int, default=20, help="parents for the embedding")
    arguments = parser.parse_args(argv)
    real = arguments.pubmedqa
    texts = pubmedqa_parents(real) if real else generated_parents(arguments.parents)
    rows = [_word_metrics(texts[: arguments.parents])]
    if arguments.embedded:
        rows += _embedding(texts[: arguments.embedded])
    header = ["Work", "Answers", "Sentences", "Plain, CPU s", "Audit, CPU s", "Ratio", "Difference"]
    print(report.table(header, rows))


def _word_metrics(texts: Texts) -> list[Any]:
    """The best of three turns each. Only the audit's side computes the control too."""
    task = WordTask(split_items=False, seed=0)
    plain_seconds = seconds = float("inf")
    for _ in range(3):
        plain, taken = _timed(lambda: [plain_word_metrics(pair[1], pair[0]) for pair in texts])
        plain_seconds = min(plain_seconds, taken)
        rows, taken = _score(task, None, texts)
        seconds = min(seconds, taken)
    if [(row["lcs_tokens"], row["ngram5_overlap"]) for row in rows] != list(chain(*plain)):
        raise SystemExit("The word metrics differ from the plain method's.")
    return _row("Word metrics", texts, plain_seconds, seconds, "none")


def _embedding(texts: Texts) -> list[list[Any]]:
    import torch

    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as cache:
        settings = load_config()["overlap.model"], Path(cache), False, 0
        task = CosineTask(*settings)
        embedder = task.load("cpu")
        plain, plain_seconds = _timed(lambda: _plain_cosines(embedder.model, texts))
        rows, seconds = _score(task, embedder, texts)
        _, paraphrase_seconds = _score(ParaphraseTask(*settings), embedder, texts)
        _, cached_seconds = _score(task, embedder, texts)
    difference = float(np.abs(np.array([row["cos_max"] for row in rows]) - plain).max())
    if difference > 1e-4:
        raise SystemExit(f"The cosines differ from the plain method's by {difference}.")
    return [
        _row(name, texts, plain_seconds, taken, f"{difference:.0e}")
        for name, taken in (
            ("Cosine", seconds),
            ("Cosine and paraphrases", seconds + paraphrase_seconds),
            ("Cosine again, from the cache", cached_seconds),
        )
    ]


def _plain_cosines(model: Any, texts: Texts) -> list[float]:
    """One call for all sentences and one for all answers, so that each sorts well by length."""
    sentences, answers = (
        iter(model.encode([text for pair in texts for text in pair[side]], batch_size=256))
        for side in (0, 1)
    )
    cosines = []
    for own_sentences, own_answers in texts:
        evidence = np.array([next(sentences) for _ in own_sentences])
        cosines += [float((evidence @ next(answers)).max()) for _ in own_answers]
    return cosines


def _score(task: Task, model: Any, texts: Texts) -> tuple[list[Any], float]:
    parents = (
        Parent(sentences, f"{number:016x}", list(range(len(answers))), answers)
        for number, (sentences, answers) in enumerate(texts)
    )
    shards = [Shard([batch]) for batch in batches_of(parents)]
    return _timed(lambda: [row for shard in shards for row in task.rows(model, shard)])


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def _row(name: str, texts: Texts, plain: float, audit: float, difference: str) -> list[Any]:
    sentences, answers = (sum(len(pair[side]) for pair in texts) for side in (0, 1))
    ratio = f"{plain / audit:,.1f}×"
    return [name, answers, sentences, f"{plain:.1f}", f"{audit:.2f}", ratio, difference]


if __name__ == "__main__":
    main()
