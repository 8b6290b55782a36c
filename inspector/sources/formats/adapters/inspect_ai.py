"""Inspect AI's samples, from a `.json` or an `.eval` log. Each epoch becomes a part."""

from collections.abc import Iterator
from typing import Any

from inspector.sources.formats.adapters.adapted import (
    Adapted,
    content_text,
    dig,
    number_in,
    question_in,
    said_by,
)
from inspector.sources.formats.reading import Reading
from inspector.sources.values import Record, Roles

NAME = "Inspect AI"
_GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "no": 0.0, "true": 1.0, "false": 0.0}
_REFERENCE = "attachment://"


def matches(record: Record) -> bool:
    has_output = isinstance(record.get("output"), dict)
    return has_output and {"id", "epoch", "input", "target"} <= record.keys()


def adapt(records: Iterator[Record], reading: Reading) -> Iterator[Adapted]:
    failed = 0
    for record in records:
        attachments = record.get("attachments")
        for name in ("input", "messages", "output"):
            if attachments and name in record:
                record[name] = _resolved(record[name], attachments)
        answer = dig(record, "output", "completion") or content_text(
            dig(record, "output", "choices", 0, "message", "content")
        )
        fields: Record = {"generation": answer}
        fields["question"] = question_in(record.get("input"))
        if not fields["question"]:
            reading.remark("the `input` of some samples has no text with the role 'user'.")
        if tool_results := said_by(record.get("messages"), "tool"):
            fields["tool_results"] = tool_results
        scores = dict(_scores(record.get("scores")))
        failed += bool(record.get("error"))
        roles = Roles(
            question="question",
            answer="generation",
            evidence="tool_results" if tool_results else None,
            expected="target",
            id="id",
        )
        part = f"epoch{record.get('epoch', 1)}"
        yield Adapted(reading.add(record, fields | scores), roles, tuple(scores), part)
    status = dig(reading.container, "wrapper", "status")
    if status not in (None, "success"):
        reading.remark(f"the run's status is {status!r}, so samples may be missing.")
    if failed:
        reading.remark(f"{failed:,} of its samples ended in an error; see their `error` field.")


def _resolved(value: Any, attachments: Any) -> Any:
    """Put long text back where the log holds a reference to it."""
    if isinstance(value, dict):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    if isinstance(value, str) and value.startswith(_REFERENCE):
        return dig(attachments, value.removeprefix(_REFERENCE)) or value
    return value


def _scores(scores: Any) -> Iterator[tuple[str, float | None]]:
    """One number a scorer, or one a key where its value is an object.

    Grades come first: an F1 that happens to be 0 throughout should not become the verdict.
    """
    named = scores if isinstance(scores, dict) else {}
    values = [(scorer, dig(score, "value")) for scorer, score in named.items()]
    for scorer, value in sorted(values, key=lambda pair: not isinstance(pair[1], str | bool)):
        if isinstance(value, dict):
            yield from ((f"score_{scorer}_{key}", _number(item)) for key, item in value.items())
        else:
            yield f"score_{scorer}", _number(value)


def _number(value: Any) -> float | None:
    """As Inspect counts: correct 1, partial 0.5, incorrect and no answer 0. NaN is unscored."""
    if isinstance(value, str) and value.strip().lower() in _GRADES:
        return _GRADES[value.strip().lower()]
    return number_in(value)
