"""The rows of `per_question.jsonl`: each question with its scores, its rank and its flags."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, permutations

from inspector.audits.contamination.isolation import THRESHOLDS, top_outlier_scores
from inspector.audits.contamination.natural_order import natural_order
from inspector.audits.contamination.orders import LETTERS, Order, Scores
from inspector.audits.contamination.questions import Question
from inspector.audits.contamination.ranks import has_clear_best, original_rank
from inspector.sources.values import Record

PER_QUESTION = "per_question.jsonl"
FLAG_A = "flag_a"
FLAGS_B = dict(zip(("flag_b_020", "flag_b_017", "flag_b_015"), THRESHOLDS, strict=True))
FLAGS = (FLAG_A, *FLAGS_B)


@dataclass(frozen=True)
class Scored:
    question: Question
    orders: Sequence[Order]
    scores: Scores
    reference: Scores | None = None


def build_rows(scored: Sequence[Scored]) -> list[Record]:
    """Make one row a question, also for those that could not be scored."""
    rows = [_row(entry) for entry in scored]
    _mark_repeats(rows)
    for row, entry, judgement in zip(rows, scored, judge(rows), strict=True):
        row.update(judgement, tested=is_tested(row))
        row["best_order"] = None
        if (logprobs := row.pop("logprobs")) is not None:
            row["best_order"] = spell(entry.orders[logprobs.index(max(logprobs))])
        row["logprobs"] = logprobs
        if not _is_every_order(entry.orders):
            row["orders"] = [spell(order) for order in entry.orders]
        if entry.reference:
            theirs = entry.reference.logprobs
            row["reference_rank"] = original_rank(theirs) if theirs else None
            row["reference_logprobs"] = theirs
            row["reference_error"] = entry.reference.error
    return rows


def judge(rows: Sequence[Record], field: str = "logprobs") -> list[Record]:
    """Return each row's rank, outlier score and flags, from the scores in `field`.

    Scenario a flags an original order that is clearly the best. Scenario b flags a best order
    that is an outlier. Neither flags a tie for first place, or a question with duplicate options.
    """
    outlier_scores = iter(top_outlier_scores([row[field] for row in rows if row[field]]))
    judgements: list[Record] = []
    for row in rows:
        if not row[field]:
            judgements.append(dict.fromkeys(("original_rank", "outlier_score", *FLAGS)))
            continue
        rank, outlier_score = original_rank(row[field]), float(next(outlier_scores))
        counts = has_clear_best(row[field]) and not row["duplicate_options"]
        judgements.append(
            {
                "original_rank": rank,
                "outlier_score": outlier_score,
                FLAG_A: counts and rank == 1,
                **{flag: counts and outlier_score < limit for flag, limit in FLAGS_B.items()},
            }
        )
    return judgements


def is_tested(row: Record) -> bool:
    """Whether a row counts towards rates and p-values."""
    return bool(row["logprobs"]) and not row["duplicate_options"] and row["repeat_of"] is None


def is_row(record: Record) -> bool:
    """Whether a sample is a row of `per_question.jsonl` with its scores and options in step."""
    notes = ("error", "natural_order", "duplicate_options", "repeat_of", "original_rank", *FLAGS)
    if not all(field in record for field in ("logprobs", "options", *notes)):
        return False
    logprobs, options = record["logprobs"], record["options"]
    if logprobs is None:
        return True
    if not (isinstance(logprobs, list) and isinstance(options, list)):
        return False
    if orders := record.get("orders"):
        return len(logprobs) == len(orders) and len(options) == len(orders[0])
    return len(logprobs) == math.factorial(len(options))


def spell(order: Order) -> str:
    """Name an order by the original letters of its options, as in "BADC"."""
    return "".join(LETTERS[index] for index in order)


def spelt_orders(row: Record) -> list[str]:
    """Name the order that each of a row's `logprobs` belongs to."""
    return row.get("orders") or list(map(spell, permutations(range(len(row["options"])))))


def _is_every_order(orders: Sequence[Order]) -> bool:
    return list(orders) == list(islice(permutations(orders[0]), len(orders) + 1))


def _row(entry: Scored) -> Record:
    question = entry.question
    return {
        "index": question.index,
        **({} if question.id is None else {"id": question.id}),
        "subject": question.subject,
        "question": question.text,
        "options": list(question.options),
        "expected_answer": question.answer,
        "natural_order": natural_order(question.options),
        "duplicate_options": len(_option_set(question.options)) < len(question.options),
        "repeat_of": None,
        "error": entry.scores.error,
        "logprobs": entry.scores.logprobs,
    }


def _option_set(options: Sequence[str]) -> frozenset[str]:
    # Case is kept, since "Aa" and "AA" are different answers in genetics.
    return frozenset(" ".join(option.split()) for option in options)


def _mark_repeats(rows: Sequence[Record]) -> None:
    """Mark what is no independent evidence: a repeated question, or options used again."""
    first_index: dict[tuple[str, frozenset[str]], int] = {}
    for row in rows:
        key = (row["question"].strip(), _option_set(row["options"]))
        if first_index.setdefault(key, row["index"]) != row["index"]:
            row["repeat_of"] = first_index[key]
    uses = Counter(options for _, options in first_index)
    for row in rows:
        if uses[_option_set(row["options"])] > 1:
            row["natural_order"] = row["natural_order"] or "recurring"
