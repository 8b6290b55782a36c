"""Lining up: which row of each file answers which question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from inspector.sources.derived import NO_NUMBER, Derived, mix, numbered
from inspector.sources.file import File
from inspector.sources.paths import were_saved_together
from inspector.sources.roles import id_names

BY_ID, BY_INDEX, BY_TEXT, BY_LINE = "id", "question_index", "question text", "line number"
_NUMBERS = Derived("number", ("question_index",))


@dataclass(frozen=True)
class Lineup:
    """`rows[question, file]` is a row, or -1. Questions are in order of first appearance."""

    method: str
    rows: np.ndarray
    mismatched: np.ndarray  # The questions whose text is not the same in all their files.

    @property
    def pairs(self) -> int:
        return int((self.rows >= 0).sum()) - len(self.rows)


def line_up(files: Sequence[File]) -> Lineup:
    """Use an id that is unique in every file, else `question_index`, else the question's text
    with repeats in order, else the line number.

    Ids that pair nothing name samples rather than questions, and give way. So do ids that pair
    different questions where `question_index` does not, as can happen in a filtered copy. In a
    saved view `question_index` records the pairing, and has the last word.
    """
    candidates = _candidates(files)
    best = next(candidates)
    if best.method != BY_ID or len(files) == 1:
        return best
    is_sound = best.pairs and not len(best.mismatched)
    if is_sound and not _are_one_saved_view(files):
        return best
    other = next(candidates)
    if other.method == BY_INDEX and _are_one_saved_view(files):
        return best if np.array_equal(best.rows, other.rows) else other
    if is_sound:
        return best
    if other.method == BY_LINE or len(other.mismatched):
        return best
    if other.method == BY_INDEX or (other.pairs and not best.pairs):
        return other
    return best


def question_numbers(files: Sequence[File], lineup: Lineup) -> np.ndarray | None:
    """Each question's `question_index`, if the files all have one and agree on it."""
    if not all(_indexes(file) is not None for file in files if len(file)):
        return None
    numbers = np.full(len(lineup.rows), NO_NUMBER)
    for file, rows in zip(files, lineup.rows.T, strict=True):
        if len(file):
            present = rows >= 0
            own = file.derived(_NUMBERS)[rows[present]]
            if ((numbers[present] != own) & (numbers[present] != NO_NUMBER)).any():
                return None
            numbers[present] = own
    return numbers if _unique(numbers) else None


def in_number_order(lineup: Lineup, numbers: np.ndarray) -> tuple[Lineup, np.ndarray]:
    """If every file is in the order of `numbers`, so are the questions, whichever lack some."""
    if (numbers[1:] > numbers[:-1]).all():
        return lineup, numbers
    order = np.argsort(numbers)
    rows = lineup.rows[order]
    if any((np.diff(own[own >= 0]) < 0).any() for own in rows.T):
        return lineup, numbers
    mismatched = np.flatnonzero(np.isin(order, lineup.mismatched))
    return Lineup(lineup.method, rows, mismatched), numbers[order]


def _are_one_saved_view(files: Sequence[File]) -> bool:
    """An id that the user chose says that they want another pairing."""
    chosen = any(file.table.chosen_roles.id for file in files)
    return not chosen and were_saved_together([file.table.path for file in files])


def _candidates(files: Sequence[File]) -> Iterator[Lineup]:
    readers = {BY_ID: _ids, BY_INDEX: _indexes, BY_TEXT: _texts, BY_LINE: _lines}
    for method, read in readers.items():
        keys = []
        for file in files:
            found = read(file) if len(file) else np.empty(0)
            if found is None:
                break
            keys.append(found.astype(np.uint64))
        else:
            rows = _match(keys)
            mismatched = np.empty(0, int) if method == BY_TEXT else _mismatched(files, rows)
            yield Lineup(method, rows, mismatched)


def _ids(file: File) -> np.ndarray | None:
    hashes = [file.derived(Derived("hash", (name,))) for name in id_names(file.roles, file.fields)]
    if not hashes or not all(part.all() for part in hashes):
        return None
    keys = mix(hashes)
    return keys if _unique(keys) else None


def _indexes(file: File) -> np.ndarray | None:
    if "question_index" not in file.table.fields:
        return None
    numbers = file.derived(_NUMBERS)
    return numbers if (numbers != NO_NUMBER).all() and _unique(numbers) else None


def _texts(file: File) -> np.ndarray | None:
    hashes = _text_hashes(file)
    return numbered(hashes) if hashes is not None and hashes.any() else None


def _lines(file: File) -> np.ndarray:
    return file.table.ordinals()


def _text_hashes(file: File) -> np.ndarray | None:
    question = file.roles.question
    return file.derived(Derived("hash", (question,))) if question and len(file) else None


def _unique(keys: np.ndarray) -> bool:
    ordered = np.sort(keys)
    return not (ordered[1:] == ordered[:-1]).any()


def _match(keys: Sequence[np.ndarray]) -> np.ndarray:
    known = np.empty(0, np.uint64)
    questions = []
    for own in keys:
        if np.array_equal(own, known[: len(own)]):
            questions.append(np.arange(len(own)))
            continue
        found = find(own, known)
        new = found < 0
        found[new] = len(known) + np.arange(new.sum())
        known = np.concatenate([known, own[new]])
        questions.append(found)
    rows = np.full((len(known), len(keys)), -1, np.int32)
    for index, found in enumerate(questions):
        rows[found, index] = np.arange(len(found))
    return rows


def find(wanted: np.ndarray, among: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
    """The position of each wanted key, or -1. `order` sorts `among`, if that is already known."""
    if not len(among):
        return np.full(len(wanted), -1)
    order = np.argsort(among) if order is None else order
    # In rising order, each search finds the last one's path in the processor's cache.
    rising = np.argsort(wanted)
    places = np.searchsorted(among, wanted[rising], sorter=order)
    nearest = np.empty(len(wanted), np.intp)
    nearest[rising] = order[places.clip(max=len(among) - 1)]
    return np.where(among[nearest] == wanted, nearest, -1)


def _mismatched(files: Sequence[File], rows: np.ndarray) -> np.ndarray:
    texts = np.zeros(len(rows), np.uint64)
    differs = np.zeros(len(rows), bool)
    for file, own_rows in zip(files, rows.T, strict=True):
        if (hashes := _text_hashes(file)) is not None:
            own = np.where(own_rows >= 0, hashes[own_rows], np.uint64(0))
            differs |= (own != 0) & (texts != 0) & (own != texts)
            texts = np.where(texts == 0, own, texts)
    return np.flatnonzero(differs)
