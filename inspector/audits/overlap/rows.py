"""Joining the stages' rows with each answer's ids, into the rows of `per_qa_leakage.jsonl`."""

from collections import Counter
from collections.abc import Iterable, Iterator

import xxhash

from inspector.audits.overlap.corpus import Corpus
from inspector.audits.overlap.flags import CONTROL, METRICS, flags_of
from inspector.audits.overlap.settings import Settings
from inspector.errors import InspectorError, suggestion
from inspector.sources.roles import field_value, id_names, split_name
from inspector.sources.values import Record

# What a sample gains in a view.
ATTACHED = (
    *METRICS.values(),
    "flag_lcs",
    "flag_ngram",
    "flag_cos",
    "flag_any",
    "answer_len_tokens",
    "n_evidence_sentences",
    "review_order",
    "paraphrases",
)
_RESULTS = (
    *ATTACHED,
    *(CONTROL + name for name in METRICS.values()),
    "cos_sentence",
    "answer_cut",
    "n_evidence_cut",
    "evidence_hash",
    "input",
    "input_row",
)
_ORIGIN = ("generation_name", "file_name")
_USUAL_GROUPS = ("split", "topic", "model", "category", "subject", "domain", "task", "language")
_USUAL_IDS = ("cid", "qa_index")


def group_fields(corpus: Corpus, settings: Settings) -> tuple[str, ...]:
    """The fields chosen, or else the usual ones that the data has."""
    fields = _fields(corpus)
    for name in settings.group_by:
        if name in _RESULTS:
            raise InspectorError(f"The audit writes a field {name!r} itself. Group by another.")
        if name not in _ORIGIN and split_name(name, fields)[0] not in fields:
            hint = suggestion(name, fields) or f" The fields are: {', '.join(fields[:30])}."
            raise InspectorError(f"There is no field {name!r} to group by.{hint}")
    files = Counter(one.generation for one in corpus.inputs)
    varies = (len(files) > 1, max(files.values()) > 1)
    origin = [name for name, is_varied in zip(_ORIGIN, varies, strict=True) if is_varied]
    usual = [name for name in fields if name.lower() in _USUAL_GROUPS]
    return tuple(dict.fromkeys(settings.group_by or [*origin, *usual]))


def id_fields(corpus: Corpus) -> tuple[str, ...]:
    names = [name for one in corpus.inputs for name in id_names(one.table.roles, one.table.fields)]
    names += [name for name in _fields(corpus) if name in _USUAL_IDS]
    return tuple(name for name in dict.fromkeys(names) if name not in _RESULTS)


def joined_rows(corpus: Corpus, settings: Settings, *stages: Iterable[Record]) -> Iterator[Record]:
    """The fields of a stage that is not given are null."""
    usual = [name for name in _fields(corpus) if name.lower() in _USUAL_GROUPS]
    kept = dict.fromkeys([*id_fields(corpus), *usual, *group_fields(corpus, settings)])
    blank = dict.fromkeys(_RESULTS)
    for (number, place, sample), *results in zip(corpus.samples(), *stages, strict=True):
        one = corpus.inputs[number]
        row = {name: field_value(sample, name) for name in kept}
        row.update(blank, input=number, input_row=place)
        row.update(generation_name=one.generation, file_name=one.table.name)
        for result in results:
            row.update(result)
        row.pop("embedder", None)
        row.update(flags_of(row, settings.thresholds))
        row["review_order"] = _random_fraction(f"{settings.seed} {one.table.digest} {place}")
        yield row


def _fields(corpus: Corpus) -> list[str]:
    return list(dict.fromkeys(name for one in corpus.inputs for name in one.table.fields))


def _random_fraction(key: str) -> float:
    return (1 + xxhash.xxh3_64_intdigest(key.encode()) % 10**10) / 10**10
