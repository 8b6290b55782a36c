"""OpenAI batch results, joined by `custom_id` to the request file that lies beside them."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from inspector.files import json_line, loads
from inspector.sources.formats.adapters.adapted import (
    Adapted,
    content_text,
    dig,
    listed,
    question_in,
    said_by,
)
from inspector.sources.formats.containers import first_record_with, open_records
from inspector.sources.formats.reading import Reading
from inspector.sources.formats.settings import FormatSettings
from inspector.sources.values import Record, Roles

NAME = "OpenAI batch"


def matches(record: Record) -> bool:
    return _is_result(record) or _is_request(record)


def adapt(records: Iterator[Record], reading: Reading) -> Iterator[Adapted]:
    first = next(records)
    records = chain([first], records)
    if _is_request(first):
        for record in records:
            asked = {"question": question_in(_prompt(record))}
            yield Adapted(reading.add(record, asked), Roles(question="question", id="custom_id"))
        return
    unmatched = failed = 0
    # A database with no name lives in a temporary file, so prompts need not fit in memory.
    with closing(sqlite3.connect("")) as requests:
        _store_requests(requests, reading)
        for record in records:
            body = dig(record, "response", "body")
            answer = _answer(body)
            failed += answer is None
            prompt = None if "question" in record else _find_prompt(requests, record)
            unmatched += prompt is None and "question" not in record
            fields: Record = {} if prompt is None else {"question": question_in(prompt)}
            fields["generation"] = answer
            if isinstance(prompt, list):
                reply = dig(body, "choices", 0, "message")
                fields["messages"] = [*prompt, reply] if reply else prompt
            question = "question" if "question" in fields or "question" in record else None
            roles = Roles(question=question, answer="generation", id="custom_id")
            yield Adapted(reading.add(record, fields), roles)
    if unmatched:
        reading.remark(
            f"{unmatched:,} of its results have no question. Put the batch's request file, "
            "and no other with the same ids, in the same folder, and run `inspector cache clear`."
        )
    if failed:
        reading.remark(f"{failed:,} of its requests failed; see `error` and `response`.")


def without_requests(paths: list[Path]) -> list[Path]:
    """Leave out request files if there are results, to which they are joined instead."""
    firsts = {path: first_record_with(path, "custom_id", FormatSettings()) for path in paths}
    if not any(map(_is_result, firsts.values())):
        return paths
    return [path for path in paths if not _is_request(firsts[path])]


def _is_result(record: Record) -> bool:
    response = record.get("response", "")
    return "custom_id" in record and (response is None or dig(response, "status_code") is not None)


def _is_request(record: Record) -> bool:
    return "custom_id" in record and isinstance(record.get("body"), dict)


def _prompt(request: Record) -> Any:
    prompts = (dig(request, "body", name) for name in ("messages", "input", "prompt"))
    return next(filter(None, prompts), "")


def _store_requests(requests: sqlite3.Connection, reading: Reading) -> None:
    requests.execute("CREATE TABLE prompts (id BLOB, prompt BLOB)")
    for path in sorted(reading.path.parent.iterdir()):
        if _is_request(first_record_with(path, "custom_id", reading.settings)):
            _, records = open_records(path, reading.settings)
            rows = ((json_line(r.get("custom_id")), json_line(_prompt(r))) for r in records)
            requests.executemany("INSERT INTO prompts VALUES (?, ?)", rows)
    requests.execute("CREATE INDEX by_id ON prompts (id)")


def _find_prompt(requests: sqlite3.Connection, result: Record) -> Any:
    """Batches often reuse ids such as `request-1`. With two prompts, neither is taken."""
    query = "SELECT DISTINCT prompt FROM prompts WHERE id = ?"
    found = requests.execute(query, [json_line(result.get("custom_id"))]).fetchmany(2)
    return loads(found[0][0]) if len(found) == 1 else None


def _answer(body: Any) -> str | None:
    """The text from the chat, completions or responses endpoint. None if the request failed."""
    if choice := dig(body, "choices", 0):
        return content_text(dig(choice, "message", "content") or dig(choice, "text"))
    if output := listed(dig(body, "output")):
        return "\n".join(said_by(output, "assistant"))
    return None
