"""lm-evaluation-harness: `samples_{task}_{date}.jsonl`. Each filter becomes a part."""

from collections.abc import Iterator
from typing import Any

from inspector.sources.formats.adapters.adapted import Adapted, dig, listed, number_in
from inspector.sources.formats.reading import Reading
from inspector.sources.values import Record, Roles

NAME = "lm-evaluation-harness"
_ROLES = Roles(question="question", answer="generation", expected="target")
_QUESTIONS = ("question", "problem", "query", "prompt", "input", "goal", "ctx", "sentence", "text")
_EVIDENCE = ("context", "passage", "contexts", "support", "article", "story")
_USUAL_VERDICTS = ("exact_match", "acc", "acc_norm")
_NO_ANSWER = "[invalid]"


def matches(record: Record) -> bool:
    return {"doc_id", "doc", "resps", "filtered_resps"} <= record.keys()


def adapt(records: Iterator[Record], reading: Reading) -> Iterator[Adapted]:
    filters: dict[str, None] = {}
    for record in records:
        document = record["doc"] if isinstance(record.get("doc"), dict) else {}
        question = _named(document, _QUESTIONS)
        evidence = _named(document, _EVIDENCE)
        fields = {"question": document[question] if question else _argument(record, 0, 0)}
        fields.update(_answer(record))
        scores = _scores(record)
        part = str(record.get("filter", ""))
        filters[part] = None
        # Every task counts its documents from 0, and one folder holds many tasks.
        identity = "doc_id,doc_hash" if "doc_hash" in record else "doc_id"
        roles = _ROLES.over(Roles(evidence=f"doc.{evidence}" if evidence else None, id=identity))
        yield Adapted(reading.add(record, fields), roles, scores, part)
    if len(filters) > 1:
        reading.remark(
            f"each filter ({', '.join(filters)}) is shown as a file. They score the same "
            "responses, so read the accuracy of each file rather than their mean or pass@k."
        )


def _named(document: Record, names: tuple[str, ...]) -> str | None:
    texts = {name.lower(): name for name, value in document.items() if isinstance(value, str)}
    return next((texts[name] for name in names if name in texts), None)


def _argument(record: Record, request: int, position: int) -> Any:
    """Older versions write `arguments` as a list of lists."""
    named = dig(record, "arguments", f"gen_args_{request}", f"arg_{position}")
    return dig(record, "arguments", request, position) if named is None else named


def _answer(record: Record) -> Record:
    response = dig(record, "resps", 0, 0)
    if isinstance(response, str):
        extracted = dig(record, "filtered_resps", 0)
        extracted = dig(extracted, 0) if isinstance(extracted, list) else extracted
        if record.get("filter", "none") == "none":
            return {"generation": response}
        predicted = None if extracted == _NO_ANSWER else extracted
        return {"generation": response, "predicted_answer": predicted}
    # A multiple-choice task scores each option, and the model's answer is the likeliest.
    likelihoods = [number_in(dig(pair, 0)) for pair in listed(record.get("filtered_resps"))]
    known = [likelihood for likelihood in likelihoods if likelihood is not None]
    if len(known) < 2:
        return {}
    best = likelihoods.index(max(known))
    # In tasks such as WinoGrande the options differ in the context, not in the continuation.
    varying = int(_argument(record, 0, 1) != _argument(record, 1, 1))
    return {"generation": _argument(record, best, varying), "predicted_answer": str(best)}


def _scores(record: Record) -> tuple[str, ...]:
    """Older versions have no `metrics`, and put the scores last."""
    names = list(record)
    after = names[names.index("filtered_resps") :] if "filtered_resps" in names else []
    candidates = listed(record.get("metrics")) or [
        name for name in after if name != "question_index" and not name.endswith("_hash")
    ]
    scores = [
        name
        for name in candidates
        if isinstance(name, str) and number_in(record.get(name)) is not None
    ]
    return tuple(sorted(scores, key=lambda name: name not in _USUAL_VERDICTS))
