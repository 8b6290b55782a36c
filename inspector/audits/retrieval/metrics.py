"""One question's metrics, from its ranked ids and its gold ids."""

import math
from collections.abc import Mapping, Sequence

# Metrics that are 0 or 1 for a question, so that their mean is a proportion.
YES_OR_NO = ("recall_any", "recall_all")
AT_K = (*YES_OR_NO, "coverage", "precision", "ndcg", "ndcg_any", "mrr", "map")
OF_WHOLE_LIST = ("ndcg", "mrr", "map")


def metric_names(cutoffs: Sequence[int]) -> list[str]:
    return [*(f"{metric}@{k}" for k in cutoffs for metric in AT_K), *OF_WHOLE_LIST]


def gold_ranks(ranked: Sequence[str], gold: Mapping[str, float]) -> dict[str, int]:
    """Return the first rank, from 1, of each gold id in the list, best first.

    A repeated id takes up its place and earns nothing more.
    """
    ranks: dict[str, int] = {}
    for rank, name in enumerate(ranked, start=1):
        if name in gold:
            ranks.setdefault(name, rank)
    return ranks


def question_metrics(
    ranked: Sequence[str], gold: Mapping[str, float], cutoffs: Sequence[int]
) -> dict[str, float]:
    """Return each metric at each k, then nDCG, MRR and MAP of the whole list.

    `gold` maps each relevant id to its grade, and is not empty. With `found` the gold ids in the
    top k:

    - recall_any is 1 if there is one, recall_all if all are there; coverage is found / gold.
    - precision is found / k, also for a list that is shorter than k.
    - mrr is 1 / the first one's rank; map sums the precision at each one's rank, over gold.
    - ndcg sums grade / log2(rank + 1), over the same sum for the best order cut at k.
    - ndcg_any is LongMemEval's: every grade is 1, and the discount is max(1, log2(rank)).
    """
    hits = [(rank, gold[name]) for name, rank in gold_ranks(ranked, gold).items()]
    grades = sorted(gold.values(), reverse=True)
    values = {}
    for k in cutoffs:
        values.update({f"{name}@{k}": value for name, value in _at(k, hits, grades).items()})
    whole = _at(max(len(ranked), len(gold)), hits, grades)
    return values | {name: whole[name] for name in OF_WHOLE_LIST}


def _at(k: int, hits: list[tuple[int, float]], grades: list[float]) -> dict[str, float]:
    found = [(rank, grade) for rank, grade in hits if rank <= k]
    ideal = list(enumerate(grades[:k], start=1))
    precisions = [count / rank for count, (rank, _) in enumerate(found, start=1)]
    return {
        "recall_any": int(bool(found)),
        "recall_all": int(len(found) == len(grades)),
        "coverage": len(found) / len(grades),
        "precision": len(found) / k,
        "ndcg": _gain(found) / _gain(ideal),
        "ndcg_any": _longmemeval_gain(found) / _longmemeval_gain(ideal),
        "mrr": 1 / found[0][0] if found else 0.0,
        "map": sum(precisions) / len(grades),
    }


def _gain(hits: list[tuple[int, float]]) -> float:
    return sum(grade / math.log2(rank + 1) for rank, grade in hits)


def _longmemeval_gain(hits: list[tuple[int, float]]) -> float:
    return sum(1 / max(1, math.log2(rank)) for rank, _ in hits)
