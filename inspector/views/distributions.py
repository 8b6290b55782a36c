"""Any field of a view as counts or rates by group, each with the filter that it stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from inspector.errors import InspectorError, suggestion
from inspector.sources.coded import MISSING, Coded
from inspector.sources.derived import Derived, values_of
from inspector.sources.roles import split_name
from inspector.sources.values import Record
from inspector.statistics import Interval, clustered_rate
from inspector.views.grouping import Access, Grouping, bins, group_values
from inspector.views.result import Result
from inspector.views.survivors import Survivors

ACCURACY = "accuracy"

_LONG_TEXT = 100
_EXAMPLES = 8
_USUAL_GROUPS = ("topic", "subject", "category", "question_type", "level", "type", "model", "split")


@dataclass(frozen=True)
class Bar:
    """One group's samples in one generation."""

    samples: int
    rate: Interval | None
    filter: str  # In Files mode, it keeps exactly these samples of the generation.


@dataclass(frozen=True)
class Distribution:
    field: str
    rate: str | None
    labels: Sequence[str]
    edges: Sequence[float]  # Empty, unless the groups are ranges of numbers.
    bars: dict[str, list[Bar]]  # For each generation that has the field, a bar a label.
    others: int  # Samples in no group: rarer values, or no number where the rest are numbers.


@dataclass(frozen=True)
class Choices:
    """What is worth charting. Long text is offered by its length, as `len(name)`."""

    fields: list[str]
    rates: list[str]
    field: str  # The chart to begin with.
    rate: str | None


@dataclass(frozen=True)
class _Characters(Derived):
    """The length of a string, and -1 for any other value, which `len` would treat otherwise."""

    def compute(self, samples: Sequence[Record]) -> np.ndarray:
        values = values_of(samples, self.names[0])
        return np.array([len(value) if type(value) is str else -1 for value in values], np.int32)


def choices(result: Result) -> Choices:
    """Judge the fields by a few samples of each generation."""
    examples: dict[str, list[Any]] = {}
    answers, verdicts = [], set()
    for generation, files in result.dataset.generations.items():
        answers += [f"len({file.roles.answer})" for file in files]
        verdicts |= {file.roles.verdict for file in files}
        for sample in _examples(result, generation):
            for name, value in _flattened(sample):
                examples.setdefault(name, []).append(value)
        for name in result.field_names(generation):
            examples.setdefault(name, [])
    fields = [
        f"len({name})" if f"len({name})" in answers or _is_long(values) else name
        for name, values in examples.items()
        if not any(map(_is_structure, values))
    ]
    flags = [
        name
        for name, values in examples.items()
        if name not in verdicts
        and (name.startswith("flag_") or any(isinstance(value, bool) for value in values))
    ]
    graded = any(Survivors(result, generation).graded.any() for generation in result.kept)
    default = next(name for name in (*_USUAL_GROUPS, *answers, "file_name") if name in fields)
    flags.sort(key=lambda name: name != "flag_any")
    rates = [ACCURACY] * graded + flags
    return Choices(fields, rates, default, rates[0] if rates and default in _USUAL_GROUPS else None)


def distribution(result: Result, field: str, rate: str | None = None) -> Distribution:
    """Group the view's samples by `field`, which may be `name`, `name.key` or `len(name)`.

    `rate` is "accuracy" or a field of true and false. Its interval clusters samples by question.
    """
    by_length = field.startswith("len(") and field.endswith(")") and not _having(result, field)
    name = field[4:-1] if by_length else field
    for needed in {name, rate or ACCURACY} - {ACCURACY}:
        if not _having(result, needed):
            known = [name for generation in result.kept for name in result.field_names(generation)]
            raise InspectorError(f"No sample has a field {needed!r}.{suggestion(needed, known)}")
    generations = [Survivors(result, generation) for generation in _having(result, name)]
    columns = [(_lengths if by_length else _values)(samples, name) for samples in generations]
    values, codes = _joined(columns)
    counts = np.bincount(np.concatenate([np.empty(0, int), *codes]), minlength=len(values))
    grouping = _by_length(values, counts) if by_length else group_values(values, counts)
    grouped = np.zeros(len(values), bool)
    for group in grouping.groups:
        grouped |= group.members
    bars = {}
    for samples, column, own_codes in zip(generations, columns, codes, strict=True):
        present = map(column.values.__getitem__, np.flatnonzero(np.bincount(column.codes)).tolist())
        lacking = (-1 in present) if by_length else any(value is MISSING for value in present)
        access = _access(samples, name, lacking)
        bars[samples.generation] = _bars(samples, own_codes, grouping, access, rate)
    labels = [group.label for group in grouping.groups]
    return Distribution(field, rate, labels, grouping.edges, bars, int(counts[~grouped].sum()))


def _bars(
    samples: Survivors, codes: np.ndarray, grouping: Grouping, access: Access, rate: str | None
) -> list[Bar]:
    hits, trials = _outcomes(samples, rate)
    questions = np.nonzero(samples.kept)[0]
    bars = []
    for group in grouping.groups:
        members = np.flatnonzero(group.members[codes])
        found = None
        if rate and members.size:
            starts = np.flatnonzero(np.diff(questions[members], prepend=-1))
            found = clustered_rate(
                np.add.reduceat(hits[members], starts, dtype=int),
                np.add.reduceat(trials[members], starts, dtype=int),
            )
        bars.append(Bar(members.size, found, group.condition(access)))
    return bars


def _outcomes(samples: Survivors, rate: str | None) -> tuple[np.ndarray, np.ndarray]:
    """For each sample: whether it counts towards the rate, and whether it counts at all."""
    if rate is None or rate == ACCURACY:
        return samples.correct[samples.kept], samples.graded[samples.kept]
    if samples.generation not in _having(samples.result, rate):
        return (np.zeros(samples.kept.sum(), bool),) * 2
    flags = _values(samples, rate)
    return flags.where(lambda value: value is True), flags.where(lambda value: type(value) is bool)


def _having(result: Result, name: str) -> list[str]:
    """The generations that have a field."""
    return [
        generation
        for generation in result.kept
        if split_name(name, fields := result.field_names(generation))[0] in fields
    ]


def _values(samples: Survivors, name: str) -> Coded:
    return samples.result.values(samples.generation, name).take(samples.kept)


def _lengths(samples: Survivors, name: str) -> Coded:
    files = samples.files
    if any(split_name(name, file.fields)[0] in file.fields for file in files):
        lengths = samples.derived([_Characters("characters", (name,))] * len(files), fill=-1)
        return Coded.of_integers(lengths[samples.kept])
    return _values(samples, name).map(lambda value: len(value) if type(value) is str else -1)


def _by_length(values: Sequence[int], counts: np.ndarray) -> Grouping:
    lengths = np.array(values, float)
    guard = "isinstance({}, str) and " if counts[lengths < 0].any() else ""
    lengths[(lengths < 0) | (counts == 0)] = np.nan
    return bins(lengths, guard + "{low} <= len({}) < {high}")


def _joined(columns: Sequence[Coded]) -> tuple[list[Any], list[np.ndarray]]:
    """One list of values for all generations, so that they share their groups."""
    values: list[Any] = []
    codes = []
    for column in columns:
        codes.append(column.codes + len(values))
        values.extend(column.values)
    return values, codes


def _access(samples: Survivors, name: str, sometimes_missing: bool) -> Access:
    top, key = split_name(name, samples.result.field_names(samples.generation))
    sample = f"data[{samples.generation!r}]"
    if not sometimes_missing:
        return Access(f"{sample}[{top!r}]" + (f"[{key!r}]" if key else ""), "")
    if key:
        sample = f"({sample}[{top!r}] if isinstance({sample}.get({top!r}), dict) else {{}})"
    return Access(f"{sample}.get({key or top!r})", f"{key or top!r} not in {sample}")


def _examples(result: Result, generation: str) -> list[Record]:
    files = result.dataset.generations[generation][:1]
    return [
        sample
        for file in files
        for sample in file.samples(np.arange(0, len(file), len(file) // _EXAMPLES + 1))
    ]


def _flattened(sample: Record) -> list[tuple[str, Any]]:
    inner = [
        (f"{name}.{key}", item)
        for name, value in sample.items()
        if isinstance(value, dict)
        for key, item in list(value.items())[:50]
    ]
    return [*sample.items(), *inner]


def _is_long(values: Sequence[Any]) -> bool:
    return any(isinstance(value, str) and len(value) > _LONG_TEXT for value in values)


def _is_structure(value: Any) -> bool:
    if isinstance(value, list):
        return _is_long(value) or any(isinstance(item, list | dict) for item in value)
    return isinstance(value, dict)
