"""What each column of a CSV file holds, decided from all of its cells."""

import re
from collections import Counter
from dataclasses import dataclass, field

from inspector.sources.formats.cells import PLAIN_NUMBER, is_missing, parse
from inspector.sources.formats.names import QUESTIONS, plain

_KINDS = ("boolean", "number", "comma number", "json", "python")
_NUMBERS = ("number", "comma number")
_LISTS = ("json", "python")
_PROSE = re.compile(r"generation|response|completion|text|judgement|(choice|option)_?\w?|[a-j]")
_COMPARED = re.compile(r"(\w+_)?(answer|target|prediction)|expected|predicted|gold|ground_truth")
_VERDICT = re.compile(r"(\w+_)?correct")
_CODE = re.compile(r"0[0-9]+")
# A kind is given up once this many cells, and most so far, do not fit it.
_PATIENCE = 200


@dataclass
class Column:
    name: str
    filled: int = 0
    fits: Counter[str] = field(default_factory=Counter)
    misfits: dict[str, tuple[int, str]] = field(default_factory=dict)  # Each kind's first.
    spelling: dict[str, str] = field(default_factory=dict)  # Of true and false.
    two_readings: str = ""  # A cell such as 1.234, which depends on the decimal mark.
    has_codes: bool = False

    def __post_init__(self) -> None:
        self._kinds = [*_KINDS, "yes or no"] if _VERDICT.fullmatch(plain(self.name)) else _KINDS

    def observe(self, cell: str, line: int) -> None:
        cell = cell.strip()
        if is_missing(cell):
            return
        self.filled += 1
        if self.filled % _PATIENCE == 0:
            self._kinds = [kind for kind in self._kinds if self.fits[kind] * 2 > self.filled]
        if not self._kinds:
            return
        values = {kind: parse(cell, kind) for kind in self._kinds}
        for kind, value in values.items():
            if value is None:
                self.misfits.setdefault(kind, (line, cell[:40]))
            else:
                self.fits[kind] += 1
                if isinstance(value, bool):
                    self.spelling.setdefault(str(value), cell)
        with_point, with_comma = map(values.get, _NUMBERS)
        if with_point is None:
            self.has_codes |= bool(_CODE.fullmatch(cell))
            return
        self.fits["plain number"] += bool(PLAIN_NUMBER.fullmatch(cell))
        if with_comma not in (None, with_point):
            self.two_readings = cell

    def likeliest(self) -> str:
        """The kind that most cells fit, or text if none fits over half of them."""
        kind = max(self._kinds, key=self.fits.__getitem__, default="text")
        is_code = kind in _NUMBERS and self.has_codes
        return kind if self.fits[kind] * 2 > self.filled and not is_code else "text"


def decide_kinds(columns: list[Column], delimiter: str) -> tuple[list[str], list[str]]:
    """Return each column's kind, and remarks on what is in doubt."""
    kinds = {column.name: _by_name_or_cells(column) for column in columns}
    _keep_comparable(columns, kinds)
    numeric = [column for column in columns if kinds[column.name] in _NUMBERS]
    clear = [column for column in numeric if column.fits["number"] != column.fits["comma number"]]
    marks = {kinds[column.name] for column in clear}
    remarks = []
    for column in columns:
        if column in numeric and column not in clear and column.two_readings:
            if len(marks) == 1:
                kinds[column.name] = next(iter(marks))
            elif "," in column.two_readings or delimiter == ";":
                kinds[column.name] = "text"
                remarks.append(
                    f"column {column.name!r} is left as text, because {column.two_readings} may "
                    "have decimals or thousands. Save it with commas between cells and plain "
                    "numbers."
                )
        if misfit := column.misfits.get(kinds[column.name]):
            count = column.filled - column.fits[kinds[column.name]]
            wanted = "numbers" if column in numeric else "true or false"
            wanted = "lists or objects" if kinds[column.name] in _LISTS else wanted
            remarks.append(
                f"column {column.name!r} holds {wanted}, but for {count:,} of its cells, which "
                f"stay text. The first is {misfit[1]!r} on line {misfit[0]}."
            )
    return list(kinds.values()), remarks


def _by_name_or_cells(column: Column) -> str:
    name = plain(column.name)
    kind = column.likeliest()
    all_fit = column.fits[kind] == column.filled
    if _PROSE.fullmatch(name) or (name in QUESTIONS and not (kind in _LISTS and all_fit)):
        return "prose"
    if _COMPARED.fullmatch(name) or name == "id" or name.endswith("_id"):
        # Here "1,2" is two roots, and one odd cell is no mistake.
        is_plain = kind not in _NUMBERS or column.fits["plain number"] == column.filled
        return kind if all_fit and is_plain else "text"
    return kind


def _keep_comparable(columns: list[Column], kinds: dict[str, str]) -> None:
    """An expected 18 must equal a predicted 18, though another prediction is "x + 1"."""
    compared = [column for column in columns if _COMPARED.fullmatch(plain(column.name))]
    texts = [column for column in compared if kinds[column.name] == "text"]
    for column in compared:
        if any(other.fits[kinds[column.name]] for other in texts):
            kinds[column.name] = "text"
