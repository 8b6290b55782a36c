"""A generation's first questions, read without waiting for its files to be indexed."""

from inspector.errors import InspectorError
from inspector.sources.lines import Snapshot, scan
from inspector.sources.paths import find_files
from inspector.sources.roles import detect_roles, field_value, text_of
from inspector.sources.table import ReadOptions
from inspector.sources.values import Source

_QUESTIONS = 20


def first_questions(source: Source, options: ReadOptions) -> list[str]:
    """Empty unless the first file is plain JSONL. Opening it properly reports any fault."""
    try:
        path = find_files(source.patterns)[0]
        if path.suffix.lower() != ".jsonl":
            return []
        block = next(scan(Snapshot.take(path), options.formats), None)
    except (InspectorError, OSError):
        return []
    if block is None or not block.records:
        return []
    name = source.roles.over(options.roles).over(detect_roles(block.records[0])).question
    return [text_of(field_value(each, name)) for each in block.records[:_QUESTIONS] if name]
