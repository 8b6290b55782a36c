"""The audit's scorer against one forward pass an order, and its forest against scikit-learn's.

    python -m benchmarks.contamination_speed [FILE ...] [--questions 24] [--threads 1]

The two sides take turns on the same questions, so that other load on the machine falls on both.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.contamination_training import CHOICES, MODEL, sample_questions
from inspector.audits import report
from inspector.audits.contamination.isolation import top_outlier_scores
from inspector.audits.contamination.local_scorer import LocalScorer
from inspector.audits.contamination.orders import Prompt, Template, orders_of
from inspector.models.hub import LanguageModel, load_language_model

QUESTIONS_A_TURN = 4


def one_pass_an_order(loaded: LanguageModel, prompt: Prompt, start: int) -> list[float]:
    """The plain loop. It stays in float32, where the paper's code pays for float64."""
    import torch

    scores = []
    with torch.inference_mode():
        for text in prompt.texts:
            tokens = loaded.tokenizer(text, return_tensors="pt")["input_ids"].to(
                loaded.model.device
            )
            logits = loaded.model(tokens).logits[0, :-1].float()
            logprobs = logits.gather(1, tokens[0, 1:, None])[:, 0] - logits.logsumexp(-1)
            scores.append(logprobs[start - 1 :].double().sum().item())
    return scores


def one_forest_a_question(scores: Sequence[Sequence[float]]) -> list[float]:
    from sklearn.ensemble import IsolationForest

    decisions = []
    for values in scores:
        column = np.array(values)[:, None]
        forest = IsolationForest(n_estimators=100, contamination="auto", random_state=42)
        decisions.append(forest.fit(column).decision_function(column)[column.argmax()])
    return decisions


class Side:
    """Adds up one side's time and results."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.seconds = 0.0
        self.results: list[Any] = []

    def run(self, function: Callable[..., Any], *arguments: Any) -> None:
        started = self.clock()
        self.results.extend(function(*arguments))
        self.seconds += self.clock() - started


def _row(name: str, baseline: Side, product: Side, found: Sequence[float]) -> list[str]:
    difference = np.abs(np.array(baseline.results) - np.array(found)).max()
    ratio = baseline.seconds / product.seconds
    seconds = [f"{side.seconds:.3g}" for side in (baseline, product)]
    return [name, *seconds, f"{ratio:.1f}×", f"{difference:.1e}"]


def main(argv: Sequence[str] | None = None) -> None:
    import torch

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--questions", type=int, default=24)
    parser.add_argument("--threads", type=int, default=1, help="with 1, CPU seconds are compared")
    arguments = parser.parse_args(argv)
    torch.set_num_threads(arguments.threads)
    files = arguments.files or sorted(CHOICES.glob("mmlu_*.csv"))
    prompts = [
        Template().prompt(question.text, question.options, orders_of(len(question.options), 120, 0))
        for question in sample_questions(files, arguments.questions, seed=0)
    ]
    plain = load_language_model(arguments.model)
    scorer = LocalScorer(load_language_model(arguments.model))
    one_pass_an_order(plain, Prompt("", prompts[0].texts[:2]), 1)
    on_one_core = arguments.threads == 1 and plain.model.device.type == "cpu"
    clock = time.process_time if on_one_core else time.perf_counter

    passes, tree, forests, together = (Side(clock) for _ in range(4))
    for first in range(0, len(prompts), QUESTIONS_A_TURN):
        turn = prompts[first : first + QUESTIONS_A_TURN]
        for prompt in turn:
            passes.run(one_pass_an_order, plain, prompt, scorer.tokenise(prompt).start)
        tree.run(scorer.score, turn)
    scores = [result.logprobs for result in tree.results]
    one_forest_a_question(scores[:1])
    forests.run(one_forest_a_question, scores)
    together.run(top_outlier_scores, scores)

    print(f"{arguments.model}, {len(prompts)} questions, {arguments.threads} thread(s)\n")
    header = ["Work", "Baseline, s", "Product, s", "Speed-up", "Largest difference"]
    rows = [
        _row("Scoring every order", passes, tree, np.concatenate(scores)),
        _row("Scenario b's forests", forests, together, together.results),
    ]
    print(report.table(header, rows))


if __name__ == "__main__":
    main()
