"""Notes are a log of changes. Undoing marks a change, and nothing is ever deleted."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from inspector.errors import InspectorError
from inspector.notes.database import Database
from inspector.notes.identity import Identity, Keys, KnownFile, place_of

OperationKind = Literal["label", "unlabel", "comment", "edit"]
_KEY = np.dtype("<u8")
_NEXT_REVISION = "(SELECT coalesce(max(revision), 0) + 1 FROM changes)"


@dataclass(frozen=True, eq=False)
class Operation:
    """One thing done to some samples of one file.

    `value` is a label, a comment, or for an edit a `[changed, removed]` pair a sample.
    """

    kind: OperationKind
    value: Any
    keys: np.ndarray
    anchors: np.ndarray
    id: int = 0


@dataclass(frozen=True)
class Entry:
    """Operations on a file, which is new to the workspace if it has no id."""

    file_id: int | None
    keys: Keys
    operations: Sequence[Operation]


class NoteStore:
    def __init__(self, workspace: Path) -> None:
        self._database = Database(workspace)

    def close(self) -> None:
        self._database.close()

    def revision(self) -> int:
        """A number that grows with every change, undo and redo, by any process."""
        rows = self._database.read("SELECT max(revision) FROM changes")
        return (rows and rows[0][0]) or 0

    def commit(self, entries: Iterable[Entry], request: str | None = None) -> int:
        """Store one undoable change and return its id. A repeated `request` is stored once."""
        with self._database.transaction() as connection:
            find = "SELECT id FROM changes WHERE request = ?"
            if earlier := connection.execute(find, (request,)).fetchone():
                return int(earlier[0])
            insert = f"INSERT INTO changes (request, revision) VALUES (?, {_NEXT_REVISION})"
            change = connection.execute(insert, (request,)).lastrowid
            for entry in entries:
                file_id = _record_file(connection, entry)
                connection.executemany(
                    "INSERT INTO operations (change, file, kind, value, keys, anchors) "
                    "VALUES (?, ?, ?, ?, ?, ?)",
                    [(change, file_id, *_columns(operation)) for operation in entry.operations],
                )
        return int(change or 0)

    def set_undone(self, change: int, undone: bool) -> None:
        with self._database.transaction() as connection:
            update = f"UPDATE changes SET undone = ?, revision = {_NEXT_REVISION} WHERE id = ?"
            if abs(change) >= 2**63 or not connection.execute(update, (undone, change)).rowcount:
                raise InspectorError(f"This workspace has no change number {change}.")

    def operation_ids(self, file_id: int) -> list[int]:
        """The operations in force, in order."""
        rows = self._database.read(
            "SELECT operations.id FROM operations JOIN changes ON changes.id = change "
            "WHERE file = ? AND NOT undone ORDER BY 1",
            file_id,
        )
        return [operation_id for (operation_id,) in rows]

    def operations(self, ids: Sequence[int]) -> list[Operation]:
        rows = self._database.read(
            "SELECT kind, value, keys, anchors, id FROM operations "
            "WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
            json.dumps(ids),
        )
        return [
            Operation(kind, json.loads(value), _keys(keys), _keys(anchors), operation_id)
            for kind, value, keys, anchors, operation_id in rows
        ]

    def known_files(self) -> list[KnownFile]:
        rows = self._database.read("SELECT id, place, identity, sketch FROM files")
        return [
            KnownFile(file_id, place, _identity(identity), _keys(sketch))
            for file_id, place, identity, sketch in rows
        ]

    def places(self) -> list[tuple[int, str]]:
        return self._database.read("SELECT id, place FROM files ORDER BY id")

    def move_file(self, file_id: int, place: str) -> None:
        with self._database.transaction() as connection:
            connection.execute("UPDATE files SET place = ? WHERE id = ?", (place, file_id))

    def get(self, name: str, default: Any = None, kind: str = "state") -> Any:
        """Read a small JSON value."""
        query = "SELECT value FROM entries WHERE kind = ? AND name = ?"
        rows = self._database.read(query, kind, json.dumps(name))
        return json.loads(rows[0][0]) if rows else default

    def put(self, name: str, value: Any, kind: str = "state") -> None:
        """Store a small JSON value. None removes it."""
        key = (kind, json.dumps(name))
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM entries WHERE kind = ? AND name = ?", key)
            if value is not None:
                connection.execute(
                    "INSERT INTO entries VALUES (?, ?, ?)", (*key, json.dumps(value))
                )

    def entries(self, kind: str, limit: int = -1) -> dict[str, Any]:
        """The values of one kind, newest first."""
        query = "SELECT name, value FROM entries WHERE kind = ? ORDER BY rowid DESC LIMIT ?"
        rows = self._database.read(query, kind, limit)
        return {json.loads(name): json.loads(value) for name, value in rows}


def _record_file(connection: sqlite3.Connection, entry: Entry) -> int:
    place, sketch = place_of(entry.keys.table), entry.keys.sketch.astype(_KEY).tobytes()
    identity = json.dumps(asdict(entry.keys.identity))
    file_id = entry.file_id
    if file_id is None:
        # Another process may have made this file's first note a moment ago.
        find = "SELECT max(id) FROM files WHERE place = ? AND identity = ?"
        (file_id,) = connection.execute(find, (place, identity)).fetchone()
    written = connection.execute(
        "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", (file_id, place, identity, sketch)
    )
    return int(written.lastrowid or 0)


def _columns(operation: Operation) -> tuple[str, str, bytes, bytes]:
    keys, anchors = (array.astype(_KEY).tobytes() for array in (operation.keys, operation.anchors))
    return operation.kind, json.dumps(operation.value), keys, anchors


def _keys(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, _KEY)


def _identity(text: str) -> Identity:
    return Identity(**{name: tuple(fields) for name, fields in json.loads(text).items()})
