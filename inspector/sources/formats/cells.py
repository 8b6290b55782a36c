"""The values that the cells of a CSV file stand for, decided a whole column at a time."""

import ast
import io
import json
import re
import tokenize
import warnings
from dataclasses import dataclass, field
from typing import Any

from inspector.files import loads
from inspector.sources.formats.names import QUESTIONS, plain

_MISSING = frozenset({"", "null", "none", "nan", "na", "n/a", "#n/a", "<na>", "\\n", "-"})
_BOOLEANS = (("true", "false"), ("wahr", "falsch"), ("vrai", "faux"), ("verdadero", "falso"))
_TRUTH = {word: word == pair[0] for pair in _BOOLEANS for word in pair}
# A leading zero makes a code, such as 007, rather than a number.
_WHOLE = r"[-+]?(?:0|[1-9][0-9]{0,99})"
_INTEGER = re.compile(_WHOLE)
_NUMBER = re.compile(rf"(?:{_WHOLE}(?:\.[0-9]+)?|-?\.[0-9]+)(?:[eE][-+]?[0-9]{{1,2}})?|-?inf")
_COMMA_NUMBER = re.compile(rf"{_WHOLE}(?:,[0-9]+)?(?:[eE][-+]?[0-9]{{1,2}})?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_PROSE = QUESTIONS | {"generation", "response", "completion", "text", "judgement", "comment"}
_OPTION = re.compile(r"(choice|option)_?\w?|[a-j]")
_COMPARED = re.compile(r"(\w+_)?(answer|target|prediction)|expected|predicted|gold|ground_truth")


@dataclass
class Column:
    """Gathers, cell by cell, the kinds that a column could still be."""

    name: str
    possible: list[str] = field(
        default_factory=lambda: ["boolean", "number", "comma number", "json", "python"]
    )
    filled: int = 0
    numbers: int = 0
    first_text: tuple[int, str] | None = None  # The first cell that is no number, and its line.
    only_thousands: bool = True  # Every comma so far could as well separate thousands.
    spelling: dict[str, str] = field(default_factory=dict)  # Of true and false.

    def observe(self, cell: str, line: int) -> None:
        cell = cell.strip()
        if len(cell) < 5 and cell.lower() in _MISSING:
            return
        self.filled += 1
        if _NUMBER.fullmatch(cell):
            self.numbers += 1
        elif self.first_text is None:
            self.first_text = (line, cell[:40])
        if not self.possible:
            return
        self.possible = [kind for kind in self.possible if self._fits(kind, cell)]
        if "boolean" in self.possible:
            self.spelling.setdefault(str(_TRUTH[cell.lower()]), cell)
        if "comma number" in self.possible and "," in cell and not _THOUSANDS.fullmatch(cell):
            self.only_thousands = False

    def _fits(self, kind: str, cell: str) -> bool:
        if kind == "python" and "json" in self.possible and _parse("json", cell) is not None:
            return True
        return _parse(kind, cell) is not None


def decide_kinds(columns: list[Column]) -> tuple[list[str], list[str]]:
    """Return each column's kind, and remarks on those that were left as text in doubt."""
    kinds, remarks = [], []
    for column in columns:
        kind = column.possible[0] if column.possible and column.filled else "text"
        name = plain(column.name)
        if (name in _PROSE or _OPTION.fullmatch(name)) and kind not in ("json", "python"):
            kind = "prose"
        elif kind == "comma number" and column.only_thousands:
            kind = "text"
            remarks.append(
                f"column {column.name!r} is left as text, because a comma as in 1,234 may mark "
                "decimals or thousands. Save it with decimal points and no separators."
            )
        elif kind == "text" and column.first_text and _meant_as_numbers(column):
            line, cell = column.first_text
            remarks.append(
                f"column {column.name!r} is left as text, because {cell!r} on line {line} "
                "is not a plain number."
            )
        kinds.append(kind)
    # An expected 18 must equal a predicted 18, though another prediction is "x + 1".
    compared = [
        index
        for index, column in enumerate(columns)
        if column.filled and _COMPARED.fullmatch(plain(column.name))
    ]
    if len({kinds[index] for index in compared}) > 1:
        for index in compared:
            if kinds[index] not in ("json", "python"):
                kinds[index] = "text"
    return kinds, remarks


def _meant_as_numbers(column: Column) -> bool:
    name = plain(column.name)
    may_be_text = _COMPARED.fullmatch(name) or name.endswith("id")
    return column.numbers * 2 > column.filled and not may_be_text


def value_of(cell: str, kind: str) -> Any:
    """An empty cell is null, but for prose, where it is empty text."""
    if kind == "prose":
        return cell
    if kind == "text":
        return cell or None
    stripped = cell.strip()
    if len(stripped) < 5 and stripped.lower() in _MISSING:
        return None
    value = _parse(kind, stripped)
    return cell if value is None else value


def cell_of(value: Any, kind: str = "text", spelling: dict[str, str] | None = None) -> str:
    """Write a value in the way that its column was written."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return (spelling or {}).get(str(value), str(value).lower())
    if isinstance(value, int | float):
        return str(value).replace(".", ",") if kind == "comma number" else str(value)
    return repr(value) if kind == "python" else json.dumps(value, ensure_ascii=False)


def is_plain_value(cell: str) -> bool:
    return any(_parse(kind, cell.strip()) is not None for kind in ("boolean", "number", "json"))


def _parse(kind: str, cell: str) -> Any:
    """Return the cell as a value of that kind, or None if it is not one."""
    if kind == "boolean":
        return _TRUTH.get(cell.lower()) if len(cell) < 10 else None
    if kind in ("number", "comma number"):
        if _INTEGER.fullmatch(cell):
            return int(cell)
        pattern = _NUMBER if kind == "number" else _COMMA_NUMBER
        return float(cell.replace(",", ".")) if pattern.fullmatch(cell) else None
    if cell[:1] + cell[-1:] not in ("[]", "{}"):
        return None
    try:
        return loads(cell)
    except (ValueError, RecursionError):
        return _python_literal(cell) if kind == "python" else None


def _python_literal(cell: str) -> Any:
    """Read a list as pandas writes it: Python's `repr`, or NumPy's, which has no commas."""
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(_with_commas(cell))
        return json.loads(json.dumps(value))
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError, tokenize.TokenError):
        return None


def _with_commas(cell: str) -> str:
    """Python would silently join NumPy's `['a' 'b']` into one string."""
    if not re.search(r"""['"0-9.]\s+['"0-9-]""", cell):
        return cell
    words: list[str] = []
    after_value = False
    for token in tokenize.generate_tokens(io.StringIO(cell).readline):
        if not token.string.strip():
            continue
        is_value = token.type in (tokenize.STRING, tokenize.NUMBER)
        if after_value and is_value:
            words.append(",")
        words.append(token.string)
        after_value = is_value
    return " ".join(words)
