"""Labels and comments apart from their files, and merging a colleague's into one's own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from inspector.errors import InspectorError
from inspector.notes.identity import Identity, Keys
from inspector.notes.ledger import FileNotes, Note
from inspector.notes.store import Entry, Operation, OperationKind
from inspector.sources.formats import FormatSettings, open_records
from inspector.sources.values import Skipped

Prefer = Literal["mine", "theirs", "both"]


@dataclass(frozen=True)
class SharedNote:
    """One line of a labels file. It names its sample by content, so paths do not matter."""

    generation_name: str
    file_name: str
    question_index: int
    labels: tuple[Annotated[str, msgspec.Meta(pattern=r"\S")], ...]
    comment: str
    sample_key: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]
    key_fields: tuple[str, ...]  # What `sample_key` is a hash of.
    file_digest: str


@dataclass(frozen=True, eq=False)
class OpenFile:
    generation: str
    name: str
    notes: FileNotes
    numbers: np.ndarray  # Each row's `question_index`.


@dataclass(frozen=True)
class Conflict:
    """Each side has a label, or a line of comment, that the other lacks."""

    generation: str
    file: str
    question_index: int
    mine: Note
    theirs: Note

    def __str__(self) -> str:
        return (
            f"{self.generation}/{self.file}, question {self.question_index}: "
            f"mine {_described(self.mine)}; theirs {_described(self.theirs)}"
        )


@dataclass
class Merge:
    """Every note that was read is counted once: added, same, in conflict or unmatched."""

    added: int = 0
    same: int = 0
    unmatched: int = 0
    conflicts: list[Conflict] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    change: int | None = None  # For `Engine.undo`. None if nothing was stored.

    def __str__(self) -> str:
        return (
            f"Notes added: {self.added:,}. Already here: {self.same:,}. "
            f"In conflict: {len(self.conflicts):,}. Matching no sample: {self.unmatched:,}."
        )


def shared_notes(file: OpenFile, rows: np.ndarray) -> Iterator[SharedNote]:
    """The notes of those of `rows` that have a label or a comment."""
    marks, keys = file.notes.marks, file.notes.keys
    noted = marks.labels.where(len) | marks.comments.where(len)
    for row in rows[noted[rows]].tolist():
        note = _note_at(file, row)
        yield SharedNote(
            generation_name=file.generation,
            file_name=file.name,
            question_index=int(file.numbers[row]),
            labels=note.labels,
            comment=note.comment,
            sample_key=f"{keys.keys[row]:016x}",
            key_fields=keys.identity.content,
            file_digest=keys.table.digest,
        )


def read_shared(path: Path, settings: FormatSettings) -> tuple[list[SharedNote], list[Skipped]]:
    reading, records = open_records(path, settings)
    notes = []
    for record in records:
        try:
            notes.append(msgspec.convert(record, SharedNote))
        except (msgspec.ValidationError, UnicodeEncodeError) as error:
            reason = f"not an exported label ({error}); use a file made by exporting labels"
            reading.skip(reading.line, reason)
    if reading.skipped and not notes:
        raise InspectorError(f"{reading.skipped[0]}.")
    return notes, reading.skipped


def plan_merge(
    shared: Sequence[SharedNote], files: Sequence[OpenFile], prefer: Prefer
) -> tuple[Merge, list[Entry]]:
    """Work out what importing would do, and the entries that do it. Nothing is stored."""
    groups: dict[tuple[object, ...], list[SharedNote]] = defaultdict(list)
    for note in shared:
        groups[note.generation_name, note.file_name, note.file_digest, note.key_fields].append(note)
    merge = Merge()
    incoming: dict[OpenFile, list[tuple[int, SharedNote]]] = defaultdict(list)
    for group in groups.values():
        title = f"{group[0].generation_name}/{group[0].file_name}"
        file, rows = _locate(group, files)
        if missing := [note for note, row in zip(group, rows, strict=True) if row < 0]:
            merge.unmatched += len(missing)
            merge.warnings.append(
                f"{len(missing):,} notes on {title} match no open sample, first that on question "
                f"{missing[0].question_index}. Open the same file, under the same name."
            )
        if file is None:
            continue
        if file.notes.keys.table.digest != group[0].file_digest:
            merge.warnings.append(
                f"{file.generation}/{file.name} differs from their {title}. Only samples with the "
                "same text got notes."
            )
        incoming[file] += [pair for pair in zip(rows, group, strict=True) if pair[0] >= 0]
    entries = [_merge_into(file, notes, prefer, merge) for file, notes in incoming.items()]
    return merge, [entry for entry in entries if entry.operations]


def _locate(
    group: list[SharedNote], files: Sequence[OpenFile]
) -> tuple[OpenFile | None, list[int]]:
    """Find the file that these notes were made on, and each one's row in it or -1.

    Seeds and runs often give the very same answer, so holding a sample does not make a file the
    one. It must have the same content or the same name, and no other may fit as well.
    """
    first = group[0]
    wanted = np.array([int(note.sample_key, 16) for note in group], np.uint64)
    candidates = []
    for file in files:
        keys = file.notes.keys
        identical, named = keys.table.digest == first.file_digest, file.name == first.file_name
        if not (identical or named):
            continue
        if keys.identity.content != first.key_fields:
            keys = Keys(keys.table, Identity((), first.key_fields))
        rows = keys.rows_of(wanted)
        if found := int((rows >= 0).sum()):
            fit = (identical, found, file.generation == first.generation_name, named)
            candidates.append((fit, file, rows))
    best = [each for each in candidates if each[0] == max(fit for fit, _, _ in candidates)]
    if len({file.notes.keys.table for _, file, _ in best}) != 1:
        return None, [-1] * len(group)
    return best[0][1], best[0][2].tolist()


def _merge_into(
    file: OpenFile, incoming: list[tuple[int, SharedNote]], prefer: Prefer, merge: Merge
) -> Entry:
    # Labels files may be joined, so a sample can come up twice.
    merged: dict[int, Note] = {}
    for row, shared in incoming:
        mine = merged.get(row) or _note_at(file, row)
        theirs = Note(shared.labels, shared.comment)
        labels, labels_clash = _combined(mine.labels, theirs.labels, prefer)
        lines, comments_clash = _combined(_lines(mine), _lines(theirs), prefer)
        merged[row] = Note(labels, "\n".join(lines))
        if labels_clash or comments_clash:
            number = int(file.numbers[row])
            merge.conflicts.append(Conflict(file.generation, file.name, number, mine, theirs))
            if prefer == "mine":
                merged[row] = mine
        elif merged[row] == mine:
            merge.same += 1
        else:
            merge.added += 1
    return Entry(file.notes.file_id, file.notes.keys, _operations(file, merged))


def _combined(
    mine: tuple[str, ...], theirs: tuple[str, ...], prefer: Prefer
) -> tuple[tuple[str, ...], bool]:
    """What to keep, and whether each side has something that the other lacks."""
    if set(theirs) <= set(mine):
        return mine, False
    if set(mine) <= set(theirs):
        return theirs, False
    both = (*mine, *(each for each in theirs if each not in mine))
    return {"mine": mine, "theirs": theirs, "both": both}[prefer], True


def _operations(file: OpenFile, merged: dict[int, Note]) -> list[Operation]:
    rows: dict[tuple[OperationKind, str], list[int]] = defaultdict(list)
    for row, after in merged.items():
        before = _note_at(file, row)
        for label in before.labels:
            if label not in after.labels:
                rows["unlabel", label].append(row)
        for label in dict.fromkeys(after.labels):
            if label not in before.labels:
                rows["label", label].append(row)
        if after.comment != before.comment:
            rows["comment", after.comment].append(row)
    keys = file.notes.keys
    return [
        Operation(kind, value, keys.keys[which], keys.anchors[which])
        for (kind, value), which in rows.items()
    ]


def _note_at(file: OpenFile, row: int) -> Note:
    labels, comments = file.notes.marks.labels, file.notes.marks.comments
    return Note(tuple(labels.values[labels.codes[row]]), comments.values[comments.codes[row]])


def _lines(note: Note) -> tuple[str, ...]:
    return tuple(note.comment.split("\n")) if note.comment else ()


def _described(note: Note) -> str:
    labels = ", ".join(note.labels) or "no label"
    return f"{labels} ({note.comment!r})" if note.comment else labels
