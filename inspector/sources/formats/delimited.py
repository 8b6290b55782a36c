"""CSV and TSV. One pass finds what each column holds, and a second yields the records."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from inspector.sources.formats.cells import value_of
from inspector.sources.formats.column_kinds import Column, decide_kinds
from inspector.sources.formats.csv_layout import CsvLayout, find_layout
from inspector.sources.formats.reading import Reading
from inspector.sources.formats.settings import MEGABYTE
from inspector.sources.values import Record

_TOTAL = re.compile(r"(grand )?totals?|sum|average|avg|mean|overall", re.IGNORECASE)
_FIGURE = re.compile(r"[-+0-9.,%\s]*")
_UNIT = re.compile(r"[(\[][^\s]{1,10}[)\]]|[-%]|m?s|sec|tokens|")


def read_delimited(reading: Reading) -> Iterator[Record]:
    # The limit is the process's own, so it is only ever raised.
    csv.field_size_limit(
        max(csv.field_size_limit(), min(reading.settings.max_line_bytes, 2**31 - 1))
    )
    with reading.open_text() as text:
        head = text.read(MEGABYTE // 4)
    layout = find_layout(head, "\t" if reading.container["kind"] == "tsv" else ",")
    if layout is None:
        return
    quoted = True
    columns, faults = _survey(reading, layout, quoted)
    if faults and layout.delimiter == "\t":
        # Many programs write TSV with no quoting, so that a quotation mark is only a character.
        unquoted_columns, unquoted_faults = _survey(reading, layout, quoted=False)
        if unquoted_faults < faults:
            columns, quoted = unquoted_columns, False
    kinds, remarks = decide_kinds(columns, layout.delimiter)
    if layout.header is None:
        # With no names, an option "0.50" cannot be told from a score.
        kinds, remarks = ["text"] * len(columns), []
    for remark in (*_layout_remarks(layout), *remarks):
        reading.remark(remark)
    # A trailing delimiter, or an empty margin in a spreadsheet, is no column.
    kept = [
        index
        for index, column in enumerate(columns)
        if column.filled or layout.header is None or layout.header[index].strip()
    ]
    reading.container.update(
        kind="tsv" if layout.delimiter == "\t" else "csv",
        delimiter=layout.delimiter,
        quoted=quoted,
        header=None if layout.header is None else [layout.header[index] for index in kept],
        columns={columns[index].name: [kinds[index], columns[index].spelling] for index in kept},
    )
    for line, cells in _rows(reading, layout, quoted):
        record = {layout.names[index]: value_of(cells[index], kinds[index]) for index in kept}
        if reading.accepts(record, line):
            yield record


def _survey(reading: Reading, layout: CsvLayout, quoted: bool) -> tuple[list[Column], int]:
    trial = replace(reading, skipped=[], remarks=[])
    columns = [Column(name) for name in layout.names]
    for line, cells in _rows(trial, layout, quoted):
        for column, cell in zip(columns, cells, strict=True):
            column.observe(cell, line)
    return columns, len(trial.skipped)


def _layout_remarks(layout: CsvLayout) -> Iterator[str]:
    if layout.title:
        yield (
            f"the table starts on line {layout.lines_above + 1}; "
            f"{layout.title[:60]!r} above it is taken for a title."
        )
    if layout.header is None:
        yield (
            "the first row looks like data, so the columns are named column_1, column_2 and so "
            "on. Add a header row to name them."
        )
        return
    for written, name in zip(layout.header, layout.names, strict=True):
        if written.strip().lstrip("\ufeff") not in ("", name):
            yield f"two columns are named {written.strip()!r}, so the later one is {name!r}."


def _rows(reading: Reading, layout: CsvLayout, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield each row of data, as wide as the header, with the line on which it starts."""
    width = len(layout.names)
    header = None if layout.header is None else [cell.strip() for cell in layout.header]
    short_lines: list[int] = []
    rows = _split(reading, layout, quoted)
    for index, (line, cells, ended) in enumerate(islice(rows, header is not None, None)):
        if not any(map(str.strip, cells)) or cells == ["\x1a"]:
            continue
        if header and width > 1 and _is_header(cells, header):
            reading.remark("the header comes again further down, and is passed over there.")
        elif _is_total(cells):
            reading.remark(f"line {line} is taken for a row of totals, and passed over.")
        elif index == 0 and width > 2 and all(_UNIT.fullmatch(cell.strip()) for cell in cells):
            reading.remark(f"line {line} is taken for a row of units, and passed over.")
        elif any(map(str.strip, cells[width:])):
            reading.skip(
                line,
                f"{len(cells)} cells for {width} columns; "
                f"put quotation marks around text that holds {layout.delimiter!r}",
            )
        elif len(cells) < width and not ended:
            reading.skip(line, "cut off; it will be read once it is complete")
        elif len(cells) == 1 and width > 2:
            reading.skip(line, f"1 cell for {width} columns; complete or remove the line")
        else:
            if len(cells) < width and not short_lines and (not header or header[len(cells)]):
                short_lines.append(line)
            yield line, (cells + [""] * width)[:width]
    if short_lines:
        reading.remark(
            f"some rows, first on line {short_lines[0]}, have too few cells. "
            "Their last fields are read as empty."
        )


def _is_header(cells: list[str], header: list[str]) -> bool:
    if cells[-1].strip() != header[-1]:
        return False
    return [cell.strip().lstrip("\ufeff") for cell in cells] == header


def _is_total(cells: list[str]) -> bool:
    """A word such as Total, then only figures, with gaps under the columns of text."""
    if not _TOTAL.fullmatch(cells[0].strip(" :")):
        return False
    return "" in cells and any(cells[1:]) and all(map(_FIGURE.fullmatch, cells[1:]))


def _split(
    reading: Reading, layout: CsvLayout, quoted: bool
) -> Iterator[tuple[int, list[str], bool]]:
    """Yield each row's first line, its cells, and whether a line ending closes it."""
    latest = ""

    def remembered(lines: Iterator[str]) -> Iterator[str]:
        nonlocal latest
        for line in lines:
            latest = line
            yield line

    with reading.open_text() as text:
        reader = csv.reader(
            remembered(islice(reading.lines(text), layout.lines_above, None)),
            delimiter=layout.delimiter,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=layout.skip_spaces,
            strict=True,
        )
        while True:
            first = layout.lines_above + reader.line_num + 1
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                if "field limit" in str(error):
                    raise reading.error(first, f"a cell is {reading.settings.too_long}") from error
                last = layout.lines_above + reader.line_num
                extent = f", which spoils all up to line {last}" if last > first else ""
                reading.skip(
                    first, f'a quotation mark is not closed{extent}; write one inside a cell as ""'
                )
                cells = []
            yield first, cells, latest.endswith(("\n", "\r"))
