"""The labels, comments and edits of a run of samples, and what operations do to them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from inspector.sources.coded import MISSING, Coded
from inspector.sources.file import File
from inspector.sources.patches import Patch
from inspector.sources.table import Table

LABELS, COMMENT = "labels", "inspector_comment"
# Where labels are saved when a file's own `labels` field means something else.
SPARE_LABELS = "inspector_labels"


class Marks:
    """Changed only while it is being built: `copy` one that others may hold."""

    def __init__(self, labels: Coded, comments: Coded) -> None:
        self.labels = Coded(labels.codes.copy(), list(labels.values))
        self.comments = Coded(comments.codes.copy(), list(comments.values))
        self.patches: Mapping[int, Patch] = {}
        self._label_codes = {tuple(value): code for code, value in enumerate(labels.values)}

    @staticmethod
    def blank(count: int) -> "Marks":
        return Marks(Coded.constant([], count), Coded.constant("", count))

    @staticmethod
    def saved_in(table: Table) -> "Marks":
        """The notes that the file itself holds, as a saved view does."""
        labels = _saved_labels(table, _own_labels_field(table)) or Coded.constant([], len(table))
        comments = Coded.constant("", len(table))
        if COMMENT in table.fields:
            saved = table.reader(np.arange(len(table)), [COMMENT]).values(COMMENT)
            comments = Coded.of(text if isinstance(text, str) else "" for text in saved)
        return Marks(labels, comments)

    def copy(self) -> "Marks":
        marks = Marks(self.labels, self.comments)
        marks.patches = self.patches
        return marks

    def label(self, rows: np.ndarray, label: str, on: bool) -> None:
        if on:
            self._relabel(rows, lambda labels: labels if label in labels else [*labels, label])
        else:
            self._relabel(rows, lambda labels: [other for other in labels if other != label])

    def comment(self, rows: Any, text: str) -> None:
        self.comments.codes[rows] = _append(self.comments, text)

    def edit(self, patches: Mapping[int, Patch]) -> None:
        """Apply edits. One that sets a note's field sets the note."""
        merged = dict(self.patches)
        for row, patch in patches.items():
            changed = dict(patch.changed)
            if LABELS in changed:
                self.labels.codes[row] = self._code(changed.pop(LABELS))
            if COMMENT in changed:
                self.comment(row, changed.pop(COMMENT))
            if changed or patch.removed:
                merged[row] = merged.get(row, Patch()).then(Patch(changed, patch.removed))
        self.patches = merged

    def noted(self) -> np.ndarray:
        noted = self.labels.where(len) | self.comments.where(len)
        noted[list(self.patches)] = True
        return noted

    def _relabel(self, rows: np.ndarray, change: Callable[[list[str]], list[str]]) -> None:
        before = self.labels.codes[rows]
        after = np.zeros(len(self.labels.values), np.int32)
        for code in np.flatnonzero(np.bincount(before)).tolist():
            after[code] = self._code(change(self.labels.values[code]))
        self.labels.codes[rows] = after[before]

    def _code(self, labels: list[str]) -> int:
        if tuple(labels) not in self._label_codes:
            self._label_codes[tuple(labels)] = _append(self.labels, labels)
        return self._label_codes[tuple(labels)]


def labels_field(file: File) -> str:
    """The field that holds this file's labels when it is saved."""
    if file.under and LABELS in file.under.fields and LABELS not in file.table.fields:
        theirs = _saved_labels(file.under.table, LABELS)
        if theirs is None or any(theirs.values):
            return SPARE_LABELS
    return _own_labels_field(file.table)


def _own_labels_field(table: Table) -> str:
    foreign = LABELS in table.fields and _saved_labels(table, LABELS) is None
    return SPARE_LABELS if foreign or SPARE_LABELS in table.fields else LABELS


def _saved_labels(table: Table, name: str) -> Coded | None:
    column = table.column(name) if name in table.fields else None
    if not isinstance(column, Coded):
        return None
    labels = column.map(lambda value: [] if value is MISSING else value)
    are_texts = (
        isinstance(value, list) and all(isinstance(label, str) for label in value)
        for value in labels.values
    )
    return labels if all(are_texts) else None


def _append(coded: Coded, value: Any) -> int:
    assert isinstance(coded.values, list)
    coded.values.append(value)
    return len(coded.values) - 1
