"""A JSON document: an array, an object keyed by id, a wrapped list, or a table of columns."""

from collections.abc import Iterator
from typing import Any

from inspector.errors import InspectorError
from inspector.sources.formats.json_scanner import CutOff, Scanner
from inspector.sources.formats.json_shapes import Shape, find_shape
from inspector.sources.formats.reading import Reading
from inspector.sources.values import Record

# The longest list beside the records that is kept for copies of the file.
_LONGEST_KEPT = 1000


def read_json_document(reading: Reading) -> Iterator[Record]:
    with reading.open_text() as text:
        shape = find_shape(Scanner(text, reading))
    reading.container.update(shape=shape.kind, keys=list(shape.keys))
    if shape.passed_over:
        others = ", ".join(map(repr, shape.passed_over[:5]))
        reading.remark(f"the records are taken from {shape.keys[-1]!r}, not from {others}.")
    with reading.open_text() as text:
        scanner = Scanner(text, reading)
        try:
            wrapper = reading.container.setdefault("wrapper", {}) if shape.keys else {}
            yield from _unwrap(scanner, reading, shape, shape.keys, wrapper)
            # Appending to a file of one array, or joining two such files, leaves several.
            while shape == Shape("array") and scanner.peek() == "[":
                reading.remark("it holds several JSON arrays, which are read as one.")
                yield from _array(scanner, reading)
            if scanner.peek():
                raise scanner.fault("there is more after the end of the document")
        except CutOff:
            reading.skip(scanner.line, "cut off; the rest will be read once it is complete")


def _unwrap(
    scanner: Scanner, reading: Reading, shape: Shape, keys: tuple[str, ...], wrapper: Record
) -> Iterator[Record]:
    """Go down to the records, keeping what lies around them in `wrapper`."""
    if not keys:
        yield from _READERS[shape.kind](scanner, reading)
        return
    for name in scanner.members():
        opening = "[" if shape.kind == "array" and len(keys) == 1 else "{"
        if name == keys[0] and scanner.peek() == opening:
            wrapper[name] = {}
            yield from _unwrap(scanner, reading, shape, keys[1:], wrapper[name])
        elif scanner.peek() == "[":
            items = (scanner.value() for _ in scanner.items())
            kept = [item for index, item in enumerate(items) if index <= _LONGEST_KEPT]
            if len(kept) <= _LONGEST_KEPT:
                wrapper[name] = kept
        else:
            wrapper[name] = scanner.value()


def _record(scanner: Scanner, reading: Reading) -> Iterator[Record]:
    scanner.peek()
    line = scanner.line
    value = scanner.value()
    if reading.accepts(value, line):
        yield value


def _array(scanner: Scanner, reading: Reading) -> Iterator[Record]:
    for _ in scanner.items():
        yield from _record(scanner, reading)


def _objects(scanner: Scanner, reading: Reading) -> Iterator[Record]:
    while scanner.peek():
        yield from _record(scanner, reading)


def _keyed(scanner: Scanner, reading: Reading) -> Iterator[Record]:
    for key in scanner.members():
        for record in _record(scanner, reading):
            yield _with_key(reading, record, key, "id")


def _grouped(scanner: Scanner, reading: Reading) -> Iterator[Record]:
    for key in scanner.members():
        if scanner.peek() != "[":
            reading.skip(scanner.line, f"{key!r} is not a list like the others; make it one")
            scanner.value()
            continue
        for record in _array(scanner, reading):
            yield _with_key(reading, record, key, "group")
    reading.remark(
        f"its lists are read as one, with each name in {reading.container.get('key')!r}."
    )


def _with_key(reading: Reading, record: Record, key: str, name: str) -> Record:
    """Put the key in a field: `name`, or `_name` if the first record has a field so called."""
    if "key" not in reading.container:
        while name in record:
            name = "_" + name
        reading.container["key"] = name
    name = reading.container["key"]
    if name in record and str(record[name]) != key:
        raise reading.error(
            reading.line,
            f"the record under {key!r} has a different {name!r}; "
            f"give every record that field, or none",
        )
    return {name: key, **record}


def _values(scanner: Scanner, reading: Reading) -> Iterator[Record]:
    reading.container["key"] = "id"
    for key in scanner.members():
        line = scanner.line
        record = {"id": key, "value": scanner.value()}
        if reading.accepts(record, line):
            yield record


def _columns(scanner: Scanner, reading: Reading) -> Iterator[Record]:
    """What `Dataset.to_dict` and pandas' `to_json` write. A row needs every column in memory."""
    columns: dict[str, Any] = {name: scanner.value() for name in scanner.members()}
    rows: Iterator[Record]
    if isinstance(columns.get("columns"), list) and "data" in columns:
        names = [str(name) for name in columns["columns"]]
        if any(not isinstance(row, list) or len(row) != len(names) for row in columns["data"]):
            raise InspectorError(f"{reading.path}: give each row of 'data' one value a column.")
        rows = (dict(zip(names, row, strict=True)) for row in columns["data"])
    else:
        cells = {name: _by_row(column) for name, column in columns.items()}
        labels = dict.fromkeys(label for column in cells.values() for label in column)
        rows = (
            {name: column[label] for name, column in cells.items() if label in column}
            for label in labels
        )
    yield from (row for row in rows if reading.accepts(row, 1))


def _by_row(column: Any) -> dict[Any, Any]:
    if isinstance(column, dict):
        return column
    return dict(enumerate(column if isinstance(column, list) else [column]))


_READERS = {
    "array": _array,
    "objects": _objects,
    "keyed": _keyed,
    "grouped": _grouped,
    "values": _values,
    "columns": _columns,
}
