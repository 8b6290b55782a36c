"""A result's figures as plain data, for `inspector query --json` and the Python API."""

from dataclasses import asdict
from typing import Any

from inspector.views.result import Result
from inspector.views.scores import score_means

_FIRST_QUESTIONS = 20


def overview(result: Result) -> dict[str, Any]:
    return {
        "questions": len(result),
        "question_indexes": result.numbers[:_FIRST_QUESTIONS].tolist(),
        "generations": {name: _generation(result, name) for name in result.kept},
        "warnings": result.warnings,
        "total_questions": len(result.dataset),
        "pairing": result.dataset.pairing,
        "skipped_lines": result.dataset.skipped_count,
    }


def _generation(result: Result, generation: str) -> dict[str, Any]:
    first = result.questions[:_FIRST_QUESTIONS]
    files = result.dataset.generations[generation]
    return {
        **asdict(result.summary(generation)),
        "question_stats": {
            name: result.frame.statistic(name).values[generation].take(first).tolist()
            for name in result.statistics
        },
        "labels": {name: n for name, n in result.label_counts([generation]).items() if n},
        "scores": score_means(result, generation),
        "roles": {role: name for role, name in asdict(files[0].roles).items() if name},
    }
