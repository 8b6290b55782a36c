"""Opening an output folder, finished or not, and joining its rows to the audited samples."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

import msgspec
import numpy as np

from inspector.audits.overlap.figures import ROWS
from inspector.audits.overlap.flags import Thresholds
from inspector.audits.overlap.rows import ATTACHED
from inspector.audits.overlap.scores import Scores
from inspector.errors import InspectorError
from inspector.files import loads
from inspector.jobs.receipt import STATE_FOLDER, has_receipt, read_receipt, read_rows
from inspector.sources.opening import open_source
from inspector.sources.table import ReadOptions, Table
from inspector.sources.values import Attachment, Roles, Source

PREVIEW_ROWS = Path(STATE_FOLDER, "preview", "rows.jsonl")
PREVIEW_SETUP = Path(STATE_FOLDER, "preview", "setup.json")


@dataclass(frozen=True)
class Audited:
    """One input. A relative path starts from the output folder."""

    generation: str
    path: str
    digest: str
    roles: Roles
    answers: int  # A pilot scores fewer.


@dataclass(frozen=True)
class Setup:
    """What a run was given. It is the `details` of the receipt."""

    inputs: tuple[Audited, ...]
    thresholds: Thresholds
    ids: tuple[str, ...]
    group_by: tuple[str, ...]
    split_items: bool
    seed: int
    warnings: tuple[str, ...]

    def answers(self, generation: str | None = None) -> int:
        return sum(one.answers for one in self.inputs if generation in (None, one.generation))


@dataclass(frozen=True)
class Results:
    folder: Path
    rows: Path
    setup: Setup
    scores: Scores
    _scored: dict[str, Scores] = field(default_factory=dict, init=False, repr=False)

    @property
    def finished(self) -> bool:
        return self.rows.name == ROWS

    @property
    def generations(self) -> list[str]:
        return list(dict.fromkeys(one.generation for one in self.setup.inputs))

    def inputs_of(self, generation: str) -> list[int]:
        inputs = enumerate(self.setup.inputs)
        return [number for number, one in inputs if one.generation == generation]

    def scores_of(self, generation: str) -> Scores:
        if len(self.generations) == 1:
            return self.scores
        return self.scores.where(np.isin(self.scores["input"], self.inputs_of(generation)))

    def scored(self, generation: str) -> Scores:
        if generation not in self._scored:
            self._scored[generation] = self.scores_of(generation).scored()
        return self._scored[generation]

    def source(self, generation: str) -> Source:
        """A generation's audited files, with the audit's fields attached."""
        inputs = [self.setup.inputs[number] for number in self.inputs_of(generation)]
        paths = dict.fromkeys(self._path_of(one) for one in inputs)
        # Files whose fields are named differently are each left to find their own roles again.
        shared = {
            role: name
            for role, name in vars(inputs[0].roles).items()
            if all(getattr(one.roles, role) == name for one in inputs)
        }
        digests = tuple(one.digest for one in self.setup.inputs)
        attachment = Attachment(str(self.rows), ATTACHED, digests)
        return Source(generation, tuple(paths), Roles(**shared), (attachment,))

    def tables(self, generation: str, options: ReadOptions) -> dict[int, Table]:
        """A generation's tables by input number, unless one has changed since the audit."""
        tables = open_source(self.source(generation), options)
        self.check_unchanged(generation, tables)
        return dict(zip(self.inputs_of(generation), tables, strict=True))

    def check_unchanged(self, generation: str, tables: Sequence[Table]) -> None:
        inputs = [self.setup.inputs[number] for number in self.inputs_of(generation)]
        for one, table in zip_longest(inputs, tables):
            if one is None or table is None or one.digest != table.digest:
                path = (one or inputs[-1]).path
                raise InspectorError(f"{path} has changed since the audit. Run the audit again.")

    def _path_of(self, one: Audited) -> str:
        return one.path if Path(one.path).is_absolute() else str((self.folder / one.path).resolve())


class Shelf:
    """The results that a server has opened lately, read again when their rows change."""

    def __init__(self) -> None:
        self._open = lru_cache(maxsize=4)(lambda folder, version: open_results(folder))
        self._lock = threading.Lock()

    def open(self, folder: Path) -> Results:
        with self._lock:
            return self._open(folder, rows_version(folder))


def attached_folder(attachment: Attachment) -> Path | None:
    """The output folder that an attachment's rows lie in, if they are this audit's."""
    path = Path(attachment.path)
    for rows in (Path(ROWS), PREVIEW_ROWS):
        if path.parts[-len(rows.parts) :] == rows.parts:
            return path.parents[len(rows.parts) - 1]
    return None


def rows_version(folder: Path) -> str:
    """Changes whenever the rows to show do. Empty if there are none."""
    with suppress(OSError):
        if rows := _rows_file(folder):
            return f"{rows.name} {rows.stat().st_mtime_ns}"
    return ""


def _rows_file(folder: Path) -> Path | None:
    """The rows to show: the result, else the preview of an unfinished run, else None."""
    if has_receipt(folder):
        return folder / ROWS
    return folder / PREVIEW_ROWS if (folder / PREVIEW_ROWS).is_file() else None


def open_results(folder: Path) -> Results:
    rows = _rows_file(folder)
    try:
        if rows and rows.name != ROWS:
            details = loads((folder / PREVIEW_SETUP).read_bytes())
        else:
            receipt = read_receipt(folder)
            if receipt.kind != "overlap":
                raise InspectorError(
                    f"{folder} holds a {receipt.kind} run. Name the folder of an overlap audit."
                )
            details, rows = receipt.details, folder / ROWS
        setup = msgspec.convert(details, Setup)
        return Results(folder, rows, setup, Scores.from_rows(read_rows(rows), setup.group_by))
    except (FileNotFoundError, KeyError, TypeError, ValueError, msgspec.ValidationError) as error:
        raise InspectorError(
            f"The results in {folder} are damaged ({type(error).__name__}: {error}). "
            "Run the audit again to restore them."
        ) from error
