"""Which field plays which part, and how to read its value."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from inspector.sources.formats.names import plain
from inspector.sources.values import Record, Roles

# Best first. Names are compared as `plain` spells them.
_NAMES = {
    "question": "problem question user_input query prompt instruction input",
    "answer": "generation response model_answer model_response generated_answer phase1_answer "
    "completion output long_answer answer prediction messages",
    "evidence": "evidence evidence_sentences retrieved_contexts contexts context passages "
    "documents",
    "expected": "expected_answer ground_truth ground_truths reference gold_answer target "
    "final_decision",
    "predicted": "predicted_answer extracted_answer",
    "verdict": "is_correct symbolic_correct correct",
    "id": "id question_id problem_id qid unique_id uid uuid sample_id doc_id task_id custom_id "
    "source_id cid _id",
}
_CHILD_IDS = ("qa_index", "answer_id")
_EVIDENCE_TEXT_KEYS = ("text", "sentence", "content", "page_content", "passage")
_VERDICT_WORDS = {
    **dict.fromkeys(("true", "yes", "y", "correct", "pass", "c", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "incorrect", "wrong", "fail", "i", "n", "0", "0.0"), False),
}
_JUDGEMENT = re.compile(r"judge?ment[*_\s]*:[*_\s]*(yes|no)\b", re.IGNORECASE)


def detect_roles(examples: Mapping[str, Any]) -> Roles:
    """Guess the roles from field names. `examples` maps each field to one of its values."""
    found = {role: _find(examples, names.split()) for role, names in _NAMES.items()}
    for role in ("question", "evidence"):
        found[role] = found[role] or _find_nested(examples, _NAMES[role].split())
    if found["answer"] and plain(found["answer"]) != "answer":
        # Beside a model's own text, a field called `answer` is the reference.
        found["expected"] = found["expected"] or _find(examples, ["answer"])
    if found["verdict"] and plain(found["verdict"]) == "correct":
        # In a multiple-choice dataset it names the right option, and "C" is no verdict.
        example = examples[found["verdict"]]
        if example is not None and (verdict_of(example) is None or example in ("C", "c")):
            found["expected"], found["verdict"] = found["expected"] or found["verdict"], None
    if found["id"] and (child_id := _find(examples, _CHILD_IDS)):
        found["id"] = f"{found['id']},{child_id}"
    return Roles(**found)


def detect_children(records: Sequence[Record]) -> str | None:
    """Name the list that holds a parent's answers, if the records are nested."""
    answers = _NAMES["answer"].split()
    for record in records:
        if _find(record, answers) not in (None, "answer"):
            return None
        for name, value in record.items():
            holds_objects = isinstance(value, list) and value and isinstance(value[0], dict)
            is_evidence = plain(name) in _NAMES["evidence"].split()
            found = _find(value[0], answers) if holds_objects and not is_evidence else None
            if found and not _is_span(value[0][found]):
                return name
    return None


def field_value(sample: Mapping[str, Any], name: str | None, default: Any = None) -> Any:
    """Return a field. Dots reach into objects and lists, unless a key itself has the dots."""
    if not name:
        return default
    if name in sample:
        return sample[name]
    top, rest = split_name(name, sample)
    return reach(sample[top], rest, default) if top in sample else default


def split_name(name: str, fields: Iterable[str]) -> tuple[str, str]:
    """Split a dotted name into the top-level field and the path inside it."""
    tops = [field for field in fields if name == field or name.startswith(field + ".")]
    top = max(tops, key=len, default=name)
    return top, name[len(top) + 1 :]


def reach(value: Any, path: str, default: Any = None) -> Any:
    """Follow a dotted path inside a value."""
    if not path:
        return value
    if isinstance(value, dict):
        return field_value(value, path, default)
    index, _, rest = path.partition(".")
    is_index = index.removeprefix("-").isdecimal()
    if isinstance(value, list) and is_index and -len(value) <= int(index) < len(value):
        return reach(value[int(index)], rest, default)
    return default


def id_names(roles: Roles, fields: Iterable[str]) -> tuple[str, ...]:
    """The fields that together make the id."""
    if not roles.id:
        return ()
    return (roles.id,) if roles.id in fields else tuple(roles.id.split(","))


def text_of(value: Any) -> str:
    """A value as text: a string as it is, null as nothing, and anything else as JSON."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    return json.dumps(value, ensure_ascii=False, default=str)


def evidence_of(value: Any) -> str | list[str]:
    """Evidence as one text, or as a list of them. Objects give their `text` or the like."""
    if value is None:
        return []
    if isinstance(value, list):
        return [text for item in value for text in _evidence_texts(item)]
    if isinstance(value, dict):
        return _evidence_texts(value)
    return text_of(value)


def verdict_of(value: Any) -> bool | None:
    """Read a verdict. None means that the value is no verdict: null, or a partial score."""
    if isinstance(value, str):
        return _VERDICT_WORDS.get(value.strip().rstrip(".").lower())
    if isinstance(value, int | float) and value in (0, 1):
        return bool(value)
    return None


def judgement_of(value: Any) -> bool | None:
    """Whether a judge's last word was "Judgement: Yes". None if the sample was not judged."""
    if not isinstance(value, str):
        return verdict_of(value)
    found = _JUDGEMENT.findall(value)
    return bool(found) and found[-1].lower() == "yes"


def _is_span(value: Any) -> bool:
    """Whether a value is a start and an end, which points into an answer and is not one."""
    return isinstance(value, list) and [type(item) for item in value] == [int, int]


def _evidence_texts(item: Any) -> list[str]:
    if isinstance(item, list):
        return [text for inner in item for text in _evidence_texts(inner)]
    if not isinstance(item, dict):
        return [] if item is None else [text_of(item)]
    if isinstance(text := item.get("text"), str):  # The usual case, without a search.
        return [text]
    if key := _find(item, _EVIDENCE_TEXT_KEYS):
        return _evidence_texts(item[key])
    return _evidence_texts([value for value in item.values() if isinstance(value, str | list)])


def _find(fields: Iterable[str], wanted: Sequence[str]) -> str | None:
    spellings = {plain(name): name for name in fields}
    for name in wanted:
        if name in spellings:
            return name if name in fields else spellings[name]
    return None


def _find_nested(examples: Mapping[str, Any], wanted: Sequence[str]) -> str | None:
    for outer, value in examples.items():
        if isinstance(value, dict) and (inner := _find(value, wanted)):
            return f"{outer}.{inner}"
    return None
