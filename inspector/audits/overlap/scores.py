"""An audit's rows as arrays, about 130 bytes an answer, from which every figure is counted."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inspector.audits.overlap.flags import CONTROL, METRICS, Category, Thresholds
from inspector.sources.values import Record

_NUMBERS = (
    "input",
    "input_row",
    "answer_len_tokens",
    "n_evidence_sentences",
    "answer_cut",
    "n_evidence_cut",
    "cos_sentence",
    "review_order",
    *METRICS.values(),
    *(CONTROL + name for name in METRICS.values()),
)


@dataclass(frozen=True)
class Groups:
    """A field's distinct values, and which one each answer has."""

    codes: np.ndarray
    values: Sequence[object]


@dataclass(frozen=True)
class Scores:
    """One entry an answer. NaN stands for null. Answers with equal evidence share a parent."""

    numbers: dict[str, np.ndarray]
    parents: np.ndarray
    groups: dict[str, Groups]

    @classmethod
    def from_rows(cls, rows: Iterable[Record], group_by: Sequence[str] = ()) -> "Scores":
        numbers, hashes, codes = array("d"), array("Q"), array("i")
        seen: list[dict[str, tuple[int, object]]] = [{} for _ in group_by]
        for row in rows:
            numbers.extend([np.nan if row[name] is None else row[name] for name in _NUMBERS])
            hashes.append(int(row["evidence_hash"], 16))
            for name, known in zip(group_by, seen, strict=True):
                # By `repr`, so that 1, 1.0 and true stay apart and lists can be values.
                codes.append(known.setdefault(repr(row[name]), (len(known), row[name]))[0])
        columns = np.asarray(numbers).reshape(len(hashes), len(_NUMBERS)).T.copy()
        coded = np.asarray(codes).reshape(len(hashes), len(group_by)).T
        groups = {
            name: Groups(column, [value for _, value in known.values()])
            for name, column, known in zip(group_by, coded, seen, strict=True)
        }
        parents = np.unique(np.asarray(hashes), return_inverse=True)[1]
        return cls(dict(zip(_NUMBERS, columns, strict=True)), parents, groups)

    def __len__(self) -> int:
        return len(self.parents)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.numbers[name]

    def where(self, kept: np.ndarray) -> "Scores":
        if kept.all():
            return self
        return Scores(
            {name: column[kept] for name, column in self.numbers.items()},
            self.parents[kept],
            {name: Groups(group.codes[kept], group.values) for name, group in self.groups.items()},
        )

    def scored(self) -> "Scores":
        """The answers that had both words and evidence. Rates and distributions are of these."""
        return self.where((self["answer_len_tokens"] > 0) & (self["n_evidence_sentences"] > 0))

    def control(self) -> "Scores":
        """The same answers, measured against another parent's evidence."""
        swapped = {name: self[CONTROL + name] for name in METRICS.values()}
        control = Scores({**self.numbers, **swapped}, self.parents, {})
        return control.where(~np.isnan(control["lcs_tokens"]))

    @property
    def has_cosine(self) -> bool:
        return not np.isnan(self["cos_max"]).all()

    def flagged(self, category: Category, thresholds: Thresholds) -> np.ndarray:
        flagged: np.ndarray = category.holds(self.numbers, thresholds)
        return flagged

    def worst_first(self, category: Category, thresholds: Thresholds) -> np.ndarray:
        """The places of a category's answers, by its metrics in turn, highest first."""
        places = np.flatnonzero(self.flagged(category, thresholds))
        keys = [-np.nan_to_num(self[METRICS[name]][places]) for name in reversed(category.metrics)]
        return places[np.lexsort(keys)]
