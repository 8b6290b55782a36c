"""Finding where a JSON document keeps its records."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from inspector.sources.formats.json_scanner import CutOff, Scanner
from inspector.sources.formats.names import FAMILIAR, QUESTIONS, plain

_RECORD_LISTS = frozenset(
    {"samples", "data", "records", "rows", "results", "items", "examples", "questions"}
    | {"instances", "entries", "generations", "predictions", "outputs"}
)
# With this many members of one kind and none of another, the keys are ids.
_ENOUGH_MEMBERS = 200
_DEEPEST_WRAPPER = 3


@dataclass(frozen=True)
class Shape:
    """`kind` says how the value at `keys` holds records.

    array: a list of them. keyed: an object of them. grouped: an object of lists of them.
    values: an object of other things by id. columns: an object of fields. objects: one record,
    or several with nothing between them.
    """

    kind: str
    keys: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()  # Other lists of objects, which might have been meant.


@dataclass
class _Member:
    name: str
    kind: str  # records, list, object, numbered (an object with keys 0, 1, ...), text or other.
    size: int = 0
    inner: Shape | None = None


def find_shape(scanner: Scanner) -> Shape:
    if scanner.peek() == "[":
        return Shape("array")
    members: list[_Member] = []
    with suppress(CutOff):
        if _survey(scanner, members, depth=1) and scanner.peek():
            return Shape("objects")
    return _shape_of(members)


def _survey(scanner: Scanner, members: list[_Member], depth: int) -> bool:
    """Describe an object's members. Returns False if it stopped before the object's end."""
    for name in scanner.members():
        member = _Member(name, "other")
        if len(members) <= _ENOUGH_MEMBERS or plain(name) in _RECORD_LISTS:
            members.append(member)
        _describe(scanner, member, depth)
        if depth == 1 and len(members) == _ENOUGH_MEMBERS and len({m.kind for m in members}) == 1:
            return False
    return True


def _describe(scanner: Scanner, member: _Member, depth: int) -> None:
    start = scanner.peek()
    if start == "[":
        member.kind = "list"
        for _ in scanner.items():
            if scanner.peek() == "{":
                member.kind = "records"
            scanner.value()
            member.size += 1
    elif start == "{" and plain(member.name) in _RECORD_LISTS and depth < _DEEPEST_WRAPPER:
        member.kind = "object"
        inner: list[_Member] = []
        try:
            _survey(scanner, inner, depth + 1)
        finally:
            member.inner, member.size = _shape_of(inner), len(inner)
    elif start == "{":
        member.kind = "object"
        value = scanner.value()
        if value and all(key.isdigit() for key in islice(value, 20)):
            member.kind = "numbered"
    elif isinstance(scanner.value(), str):
        member.kind = "text"


def _shape_of(members: list[_Member]) -> Shape:
    names = {plain(member.name) for member in members}
    kinds = {member.kind for member in members}
    lists = [member for member in members if member.kind == "records"]
    if {"eval", "status"} <= names and names & {"samples", "plan"}:  # An Inspect AI log.
        return Shape("array", ("samples",))
    if names >= {"columns", "data"} and kinds == {"list"}:
        return Shape("columns")
    if names & FAMILIAR and kinds == {"numbered"}:
        return Shape("columns")
    same_size = len({member.size for member in members}) == 1
    if names & FAMILIAR and "list" in kinds and kinds <= {"list", "records"} and same_size:
        return Shape("columns")
    named = [member for member in lists if plain(member.name) in _RECORD_LISTS]
    asks = any(member.kind == "text" and plain(member.name) in QUESTIONS for member in members)
    if not named and (asks or "messages" in names):
        return Shape("objects")
    if not named and len(lists) > 1 and all(m.kind == "records" or _is_empty(m) for m in members):
        return Shape("grouped")
    if not named:
        for member in members:
            if member.inner and member.inner.kind in ("array", "keyed"):
                return Shape(member.inner.kind, (member.name, *member.inner.keys))
    if lists:
        chosen = max(named or lists, key=lambda member: member.size)
        others = tuple(member.name for member in lists if member is not chosen)
        return Shape("array", (chosen.name,), others)
    objects = sum(member.kind in ("object", "numbered") for member in members)
    if objects * 2 > len(members) and not names & FAMILIAR:
        return Shape("keyed")
    for member in members:
        if _is_empty(member) and plain(member.name) in _RECORD_LISTS:
            return Shape("array", (member.name,))
    if not names & FAMILIAR and (kinds == {"list"} or len(members) >= _ENOUGH_MEMBERS):
        return Shape("values")
    return Shape("objects")


def _is_empty(member: _Member) -> bool:
    return member.kind == "list" and member.size == 0
