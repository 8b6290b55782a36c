"""The element ids of the Overlap tab."""

from typing import Any

JOB = "overlap"

FILES = "overlap-files"
ANSWER = "overlap-answer"
EVIDENCE = "overlap-evidence"
OUT = "overlap-out"
GROUP_BY = "overlap-group-by"
PILOT = "overlap-pilot"
MODEL = "overlap-model"
SWITCHES = "overlap-switches"

SHOWN = "overlap-shown"  # The folder and generation on screen, and the version of their rows.
RESULTS = "overlap-results"
FLAGS = "overlap-flags"
SAMPLE_SIZE = "overlap-sample-size"
GROUP = "overlap-group"
GROUP_FLAG = "overlap-group-flag"

REMOVE = "overlap-remove"
CATEGORY = "overlap-category"
SAVE_TO = "overlap-save-to"
REPLACE = "overlap-replace"
SAVE = "overlap-save"
SAVED = "overlap-saved"


def threshold(metric: str) -> str:
    return f"overlap-threshold-{metric}"


def slider(metric: str) -> str:
    return f"overlap-slider-{metric}"


def queue(category: Any, order: Any) -> dict[str, Any]:
    return {"type": "overlap-queue", "category": category, "order": order}


def chart(name: Any) -> dict[str, Any]:
    return {"type": "overlap-chart", "name": name}


def metric_menu(chart: str) -> str:
    return f"overlap-metric-{chart}"


def chart_slot(name: str) -> str:
    return f"overlap-chart-{name}"
