"""`leakage_summary.md`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from inspector.audits import report
from inspector.audits.overlap import figures
from inspector.audits.overlap.flags import CATEGORIES, Thresholds
from inspector.audits.overlap.results import Results, Setup
from inspector.audits.overlap.scores import Scores
from inspector.sources.values import Record

_CURVE = (5, 10, 15, 20, 25, 30, 40, 50, 75, 100)
_GROUPS_SHOWN = 50
NOT_COMPUTED = "not computed"


def summary_report(setup: Setup, scores: Scores, model: Record | None) -> str:
    scored = scores.scored()
    return report.document(
        report.heading("Overlap audit", 1),
        report.heading("Set-up"),
        report.bullets(_setup_lines(setup, model)),
        report.heading("Rows"),
        report.bullets([*coverage_lines(scores, setup.answers()), *setup.warnings]),
        *(_findings(setup, scored) if len(scored) else ()),
    )


def terminal_summary(results: Results) -> str:
    """The headline, for the end of a command-line run."""
    scored, thresholds = results.scores.scored(), results.setup.thresholds
    control = scored.control()
    lines = [*coverage_lines(results.scores, results.setup.answers()), ""]
    lines.append(f"{'Flag':<8}{'Answers':>9}  {'Rate (95% interval)':<24}{'Control':<9}Rule")
    for category in CATEGORIES.values():
        found = figures.flag_rate(scored, category, thresholds)
        by_chance = figures.flag_rate(control, category, thresholds)
        count = report.number(found.flagged if found else None)
        chance = report.percent(by_chance.interval.value if by_chance else None)
        rule = category.rule(thresholds)
        lines.append(f"{category.title:<8}{count:>9}  {_text(found):<24}{chance:<9}{rule}")
    closing = f"The results are in {results.folder}. To review: `inspector`, then Audits, Overlap."
    return "\n".join([*lines, "", closing])


def coverage_lines(scores: Scores, answers: int) -> list[str]:
    """What was scored of the `answers` there are, and what the model did not read to its end."""
    scored = scores.scored()
    parents = len(np.unique(scored.parents))
    lines = [f"Answers scored: {len(scored):,}. Parents (distinct evidence): {parents:,}."]
    if len(scores) < answers:
        lines.append(f"This is a pilot: a uniform sample of {len(scores):,} from {answers:,}.")
    if len(scored) < len(scores):
        empty = int((scores["answer_len_tokens"] == 0).sum())
        lines.append(
            f"Left out of every rate: {empty:,} with no answer, and "
            f"{len(scores) - len(scored) - empty:,} with no evidence."
        )
    cut = figures.texts_cut(scored)
    if cut and not any(cut.values()):
        lines.append("The model's length limit cut no text.")
    elif cut:
        lines.append(
            f"Texts cut by the model's length limit: {sum(cut.values()):,} "
            f"(answers {cut['answers']:,}, evidence sentences {cut['evidence_sentences']:,})."
        )
    return lines


def _setup_lines(setup: Setup, model: Record | None) -> Iterator[str]:
    for one in setup.inputs:
        roles = ", answer ", report.code(one.roles.answer), ", evidence "
        yield report.join("Input ", report.code(one.path), *roles, report.code(one.roles.evidence))
    yield (
        "Tokens: lowercase, split on whitespace, ASCII punctuation stripped from both ends; "
        "a token a character in scripts without spaces"
    )
    items = "is split into sentences too" if setup.split_items else "is one sentence"
    yield f"Evidence: a string is split into sentences, and each item of a list {items}"
    if model:
        details = f", revision {model['revision']}, which reads {model['limit']} tokens of a text"
        yield report.join("Model: ", report.code(model["name"]), details)
    else:
        yield "Model: none. Cosine was not computed, so flag_any is flag_ngram alone"
    yield f"Seed: {setup.seed}"


def _findings(setup: Setup, scored: Scores) -> Iterator[str]:
    yield from _flag_rates(scored, setup.thresholds)
    yield from _co_flagging(scored, setup.thresholds)
    yield from _curve(scored, setup.thresholds)
    yield report.heading("Distributions")
    described = {name: figures.distribution(scored[name]) for name in figures.DESCRIBED}
    yield report.table(
        ["Metric", "mean", "median", "p90", "p95", "p99", "max"],
        (
            [name, *(report.number(value, 3 if name == "cos_max" else 1) for value in row.values())]
            for name, row in described.items()
            if row
        ),
    )
    for field in setup.group_by:
        yield from _by_group(scored, field, setup.thresholds)


def _flag_rates(scored: Scores, thresholds: Thresholds) -> Iterator[str]:
    control = scored.control()
    rows = []
    for category in CATEGORIES.values():
        found = figures.flag_rate(scored, category, thresholds)
        by_chance = figures.flag_rate(control, category, thresholds)
        rule = report.code(category.rule(thresholds))
        rows.append([category.title, rule, found and found.flagged, _text(found), _text(by_chance)])
    yield report.heading("Flag rates")
    yield report.table(["Flag", "Rule", "Answers", "Rate", "Control rate"], rows)
    yield (
        "Intervals are 95%, and count each parent as a cluster. The control rate is that of the "
        f"same answers against another parent's evidence ({len(control):,} of them had one): what "
        "common phrasing alone would flag."
    )


def _co_flagging(scored: Scores, thresholds: Thresholds) -> Iterator[str]:
    names = ("lcs", "ngram", "cos") if scored.has_cosine else ("lcs", "ngram")
    flags = np.column_stack([scored.flagged(CATEGORIES[name], thresholds) for name in names])
    rows = []
    for pattern in np.ndindex(*[2] * len(names)):
        count = int((flags == pattern).all(axis=1).sum())
        marks = ["yes" if is_set else "no" for is_set in pattern]
        rows.append([*marks, count, report.percent(count / len(scored))])
    yield report.heading("Co-flagging")
    yield report.table([*(f"flag_{name}" for name in names), "Answers", "Share"], rows)


def _curve(scored: Scores, thresholds: Thresholds) -> Iterator[str]:
    control = scored.control()
    rows = []
    for limit in sorted({*_CURVE, thresholds.lcs}):
        moved = replace(thresholds, lcs=limit)
        found = figures.flag_rate(scored, CATEGORIES["lcs"], moved)
        by_chance = figures.flag_rate(control, CATEGORIES["lcs"], moved)
        rows.append([limit, found and found.flagged, _text(found), _text(by_chance)])
    yield report.heading("LCS threshold curve")
    yield report.table(["lcs_tokens over", "Answers", "Rate", "Control rate"], rows)


def _by_group(scored: Scores, field: str, thresholds: Thresholds) -> Iterator[str]:
    groups, others = figures.largest_groups(scored, field, _GROUPS_SHOWN)
    categories = [
        category
        for category in CATEGORIES.values()
        if scored.has_cosine or not category.needs_cosine
    ]
    rows = []
    for group in groups:
        rates = [figures.flag_rate(group.scores, category, thresholds) for category in categories]
        rows.append([group.name, len(group.scores), *map(_text, rates)])
    yield report.heading(f"Rates by {field}")
    yield report.table([field, "Answers", *(category.title for category in categories)], rows)
    if others:
        yield f"Smaller groups not shown: {others:,}."


def _text(rate: figures.Rate | None) -> str:
    return report.rate(rate.interval) if rate else NOT_COMPUTED
