"""The audited files, streamed as answers, as parents, and as shards of parents."""

import json
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import xxhash

from inspector.audits.overlap.settings import Settings
from inspector.errors import InspectorError
from inspector.jobs.tasks import Shard
from inspector.sources import table as tables
from inspector.sources.opening import open_source
from inspector.sources.roles import evidence_of, field_value, text_of
from inspector.sources.table import ReadOptions, Table
from inspector.sources.values import Record, Source

# A batch is a few seconds of embedding. Controls are drawn within it, so it needs several parents.
_BATCH_CHARACTERS = 150_000
_BATCH_PARENTS = 4
_PARENT_ANSWERS = 512
_RECORDS_PER_READ = 64


@dataclass(frozen=True)
class Parent:
    """Evidence, and the consecutive answers that were given it."""

    evidence: str | list[str]
    digest: str  # Of the evidence.
    rows: list[int]
    answers: list[str]


Batch = Sequence[Parent]


class Input(NamedTuple):
    generation: str
    table: Table


@dataclass(frozen=True)
class Corpus:
    inputs: tuple[Input, ...]
    pilot: frozenset[int] | None  # The places, among all answers, of those to score.

    @classmethod
    def open(cls, sources: Sequence[Source], options: ReadOptions, settings: Settings) -> "Corpus":
        inputs = tuple(
            Input(source.name, table)
            for source in sources
            for table in open_source(source, options)
        )
        total = sum(len(one.table) for one in inputs)
        if not total:
            raise InspectorError("There are no answers to audit. Name a file that has some.")
        for one in inputs:
            _check_roles(one.table)
        if not 0 < settings.sample < total:
            return cls(inputs, None)
        drawn = random.Random(settings.seed).sample(range(total), settings.sample)
        return cls(inputs, frozenset(drawn))

    @property
    def total(self) -> int:
        return sum(len(one.table) for one in self.inputs)

    def __len__(self) -> int:
        return self.total if self.pilot is None else len(self.pilot)

    def samples(self) -> Iterator[tuple[int, int, Record]]:
        """Each sample to score, in input order, after its input's number and its row."""
        first = 0
        for number, one in enumerate(self.inputs):
            for record in records_of(one.table):
                for row, sample in zip(record.rows, record.samples, strict=True):
                    if self.pilot is None or first + row in self.pilot:
                        yield number, row, sample
            first += len(one.table)

    def shards(self, batches: int = 1) -> Iterator[Shard]:
        """Shards whose data is a list of batches. Every stage sees the same batches."""
        remaining = batches_of(self._parents())
        while data := list(islice(remaining, batches)):
            yield Shard(data, sum(len(parent.rows) for batch in data for parent in batch))

    def _parents(self) -> Iterator[Parent]:
        parent, written = None, None
        for number, row, sample in self.samples():
            roles = self.inputs[number].table.roles
            value = field_value(sample, roles.evidence)
            is_same = value is written or value == written
            if parent is None or not is_same or len(parent.rows) == _PARENT_ANSWERS:
                if parent:
                    yield parent
                parent, written = _new_parent(evidence_of(value)), value
            parent.rows.append(row)
            parent.answers.append(text_of(field_value(sample, roles.answer)))
        if parent:
            yield parent


def records_of(table: Table) -> Iterator[tables.Parent]:
    for start in range(0, table.record_count, _RECORDS_PER_READ):
        yield from table.records(start, min(start + _RECORDS_PER_READ, table.record_count))


def _new_parent(evidence: str | list[str]) -> Parent:
    if not any(map(str.strip, evidence)):
        evidence = []
    return Parent(evidence, xxhash.xxh3_64_hexdigest(json.dumps(evidence).encode()), [], [])


def batches_of(parents: Iterable[Parent]) -> Iterator[Batch]:
    full: list[Parent] = []  # Held back, to take in a remainder too small for controls.
    batch: list[Parent] = []
    characters = 0
    for parent in parents:
        batch.append(parent)
        texts = [parent.evidence] if isinstance(parent.evidence, str) else parent.evidence
        characters += sum(map(len, texts)) + sum(map(len, parent.answers)) + len(parent.rows)
        if characters >= _BATCH_CHARACTERS and len(batch) >= _BATCH_PARENTS:
            if full:
                yield full
            full, batch, characters = batch, [], 0
    yield from filter(None, [full, batch] if len(batch) >= _BATCH_PARENTS else [full + batch])


def _check_roles(table: Table) -> None:
    for role in ("answer", "evidence"):
        if len(table) and not getattr(table.roles, role):
            raise InspectorError(
                f"{table.path}: no field looks like the {role}. Name it with --{role} FIELD. "
                f"The fields are: {', '.join(islice(table.fields, 30))}."
            )
