"""Saving the audited files without some of their samples, in the shape they came in."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from inspector.audits.overlap.corpus import records_of
from inspector.audits.overlap.flags import CATEGORIES
from inspector.audits.overlap.results import Results
from inspector.errors import InspectorError
from inspector.sources.formats import container_suffix, write_records
from inspector.sources.patches import Patch
from inspector.sources.table import ReadOptions, Table
from inspector.sources.values import Record


@dataclass(frozen=True)
class Cleaning:
    """One file, whether each of its rows goes, and the edits of those that stay."""

    generation: str
    table: Table
    removed: np.ndarray
    edits: Mapping[int, Patch] = field(default_factory=dict)


@dataclass(frozen=True)
class Saved:
    files: tuple[Path, ...]
    kept: int
    removed: int
    unreadable: int  # Lines of the sources that were never samples, and are not in the copies.

    def __str__(self) -> str:
        place = self.files[0] if len(self.files) == 1 else Path(os.path.commonpath(self.files))
        lost = f" Unreadable lines left out: {self.unreadable:,}." if self.unreadable else ""
        return f"Saved to {place}. Samples kept: {self.kept:,}; removed: {self.removed:,}.{lost}"


def flagged_cleanings(results: Results, options: ReadOptions) -> list[Cleaning]:
    """Remove the rows with `flag_any`. Those that a pilot did not score stay."""
    scores = results.scores
    flagged = scores.flagged(CATEGORIES["any"], results.setup.thresholds)
    cleanings = []
    for generation in results.generations:
        for number, table in results.tables(generation, options).items():
            removed = np.zeros(len(table), bool)
            removed[scores["input_row"][flagged & (scores["input"] == number)].astype(int)] = True
            cleanings.append(Cleaning(generation, table, removed))
    return cleanings


def save_cleaned(cleanings: Sequence[Cleaning], folder: Path, *, overwrite: bool = False) -> Saved:
    """Write `folder/<generation>/<file>`, each atomically.

    A nested record loses the removed answers from its list, and goes when it loses them all.
    """
    paths = _paths(cleanings, folder)
    sources = [cleaning.table.path for cleaning in cleanings]
    for path in filter(os.path.lexists, paths):
        if path.exists() and any(map(path.samefile, sources)):
            raise InspectorError(f"{path} is a source file. Choose another folder.")
        if not overwrite:
            raise InspectorError(f"{path} exists. Choose another folder, or ask to replace it.")
    for cleaning, path in zip(cleanings, paths, strict=True):
        write_records(path, _kept_records(cleaning), cleaning.table.container)
    removed = sum(int(cleaning.removed.sum()) for cleaning in cleanings)
    kept = sum(len(cleaning.table) for cleaning in cleanings) - removed
    unreadable = sum(cleaning.table.skipped_count for cleaning in cleanings)
    return Saved(tuple(paths), kept, removed, unreadable)


def _paths(cleanings: Sequence[Cleaning], folder: Path) -> list[Path]:
    paths: list[Path] = []
    for cleaning in cleanings:
        place = folder / re.sub(r"[/\\\0]|^\.", "_", cleaning.generation)
        name, suffix = cleaning.table.name, container_suffix(cleaning.table.container)
        names = [name, *(f"{name}_{number}" for number in range(2, len(paths) + 2))]
        candidates = (place / (name + suffix) for name in names)
        paths.append(next(path for path in candidates if path not in paths))
    return paths


def _kept_records(cleaning: Cleaning) -> Iterator[Record]:
    children = cleaning.table.roles.children or ""
    for parent in records_of(cleaning.table):
        is_nested = bool(children) and isinstance(parent.record.get(children), list)
        members = parent.record[children] if is_nested else [parent.record]
        kept = []
        for row, member in zip(parent.rows, members, strict=True):
            if cleaning.removed[row]:
                continue
            if edit := cleaning.edits.get(row):
                member = _edited(member, edit, children)
            kept.append(member)
        if not is_nested:
            yield from kept
        elif kept or not members:
            yield {**parent.record, children: kept}


def _edited(member: object, edit: Patch, children: str) -> object:
    """An edit of a parent's field goes on the one answer that it was made for."""
    if not isinstance(member, dict):
        return edit.changed.get(children, member)
    edited = dict(member)
    edit.apply(edited)
    return edited
