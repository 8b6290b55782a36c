"""Calling a program on a frame's samples or questions, by the quickest way that means the same."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from inspector.errors import suggestion
from inspector.snippets.errors import SnippetError
from inspector.snippets.program import SHAPES, Program
from inspector.snippets.running import Batch, Failure, Outcome, run_batch
from inspector.sources.coded import distinct_rows
from inspector.views.frame import Frame

# A batch is the grain of progress and of the time limit, and bounds a worker's memory.
_BATCH_SAMPLES = {True: 16_384, False: 2_048}
_BATCH_BYTES = 16 << 20
TITLES = {
    "files": "Filter",
    "questions": "Filter",
    "sort": "Sort",
    "update": "Update",
    "statistics": "Statistic",
    "general_statistics": "General statistic",
}


@dataclass(frozen=True)
class Calls:
    """Call `i` is about `questions[i]`, and about one of its files if `files` is given."""

    generations: tuple[str, ...]
    questions: np.ndarray
    files: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.questions)

    def take(self, positions: Any) -> "Calls":
        files = None if self.files is None else self.files[positions]
        return Calls(self.generations, self.questions[positions], files)

    def shares(self, frame: Frame) -> Iterator[tuple[str, int, np.ndarray]]:
        """Each file, with the calls that get a sample of it."""
        for generation in self.generations:
            for index, kept in enumerate(frame.kept[generation].T):
                given = kept[self.questions] if self.files is None else self.files == index
                yield generation, index, np.flatnonzero(given)


@dataclass(frozen=True)
class Answers:
    """Call `i` gave `values[groups[i]]`."""

    values: Any
    groups: np.ndarray
    failed: np.ndarray
    error: SnippetError | None
    other_generation: bool = False


@dataclass(frozen=True)
class Problem:
    """A snippet raised on some samples or questions, though not on all."""

    title: str
    code: str
    count: int
    total: int
    unit: str
    error: SnippetError

    def __str__(self) -> str:
        fate = {"Filter": "left out", "Sort": "put last", "Update": "left as they were"}
        outcome = fate.get(self.title, "given no value")
        return (
            f"{self.title} failed on {self.count:,} of {self.total:,} {self.unit}, which were "
            f"{outcome}. The first error: {self.error}"
        )


def sample_calls(kept: np.ndarray, generation: str) -> Calls:
    """A call for each kept sample, question by question."""
    return Calls((generation,), *np.nonzero(kept))


def call(frame: Frame, program: Program, calls: Calls) -> Answers:
    frame.prepare(calls.generations, program.reads.fields)
    chosen, groups = _choose(frame, program, calls)
    made = calls.take(chosen)
    whole = SHAPES[program.kind].depth == 2
    size = max(len(made), 1) if whole else _batch_size(frame, program, made)
    starts = range(0, max(len(made), whole), size)
    run = secrets.token_hex(8)
    batches = (_batch(frame, program, run, made.take(slice(at, at + size))) for at in starts)
    progress = frame.tools.progress
    progress.start(TITLES[program.kind], len(made))
    outcomes = frame.tools.pool.map(
        run_batch, ((batch, batch.count) for batch in batches), progress, parallel=program.pure
    )
    if any(outcome.other_generation for outcome in outcomes):
        return Answers([], groups, np.zeros(len(calls), bool), None, other_generation=True)

    groups = np.zeros(1, int) if whole else groups
    failed = np.zeros(1 if whole else len(made), bool)
    firsts: list[tuple[int, Failure]] = []
    for start, outcome in zip(starts, outcomes, strict=True):
        failed[start + np.array(outcome.failed, int)] = True
        if outcome.first_failure:
            position = -1 if whole else int(chosen[start + outcome.failed[0]])
            firsts.append((position, outcome.first_failure))
    error = _error(frame, program, calls, *min(firsts, key=lambda f: f[0])) if firsts else None
    return Answers(_joined(outcomes), groups, failed[groups], error)


def problems_of(program: Program, answers: Sequence[Answers]) -> tuple[Problem, ...]:
    """Count the failures of one program. If every call failed, raise instead."""
    error = next((each.error for each in answers if each.error), None)
    if error is None:
        return ()
    count = sum(int(each.failed.sum()) for each in answers)
    total = sum(len(each.failed) for each in answers)
    if count == total:
        raise error
    title = TITLES[program.kind] + (f" {program.statistic!r}" if program.statistic else "")
    unit = ("samples", "questions", "generations")[SHAPES[program.kind].depth]
    return (Problem(title, program.code, count, total, unit, error),)


def generation_hint(frame: Frame, name: str) -> str:
    """What to do about `data[name]`, where no generation is called that."""
    generations = list(frame.dataset.generations)
    if any(name in frame.field_names(generation) for generation in generations):
        return f" Name the generation first, as in data[base_generation][{name!r}]."
    return suggestion(name, generations) or f" There are: {', '.join(map(repr, generations))}."


def _choose(frame: Frame, program: Program, calls: Calls) -> tuple[np.ndarray, np.ndarray]:
    """The calls to make, and which of them stands for each of the others."""
    everything = np.arange(len(calls))
    fields = program.reads.fields
    if not program.pure or SHAPES[program.kind].depth == 2:
        return everything, everything
    columns = None if fields is None else _codes(frame, fields, calls)
    if columns is not None:
        return distinct_rows(columns, len(calls))
    if calls.files is None:
        return everything, everything
    # File by file, so that each batch reads one stretch of the disk.
    rows = frame.dataset.rows[calls.generations[0]][calls.questions, calls.files]
    chosen = np.concatenate(
        [given[np.argsort(rows[given], kind="stable")] for _, _, given in calls.shares(frame)]
    )
    groups = np.empty(len(calls), int)
    groups[chosen] = everything
    return chosen, groups


def _codes(frame: Frame, fields: frozenset[str], calls: Calls) -> list[np.ndarray] | None:
    """Columns in which two calls agree only if the program would get the same `data` in both."""
    columns: dict[Any, np.ndarray] = {} if calls.files is None else {None: calls.files}
    for generation, index, given in calls.shares(frame):
        share = (generation, index) if calls.files is None else None
        if share:
            columns[share] = np.zeros(len(calls), np.int32)
            columns[share][given] = 1
        for name in fields:
            values = frame.few_values(generation, index, name, calls.questions[given])
            if values is None:
                return None
            columns.setdefault((share, name), np.zeros(len(calls), np.int32))[given] = values.codes
    return list(columns.values())


def _batch_size(frame: Frame, program: Program, calls: Calls) -> int:
    files = [file for name in calls.generations for file in frame.dataset.generations[name]]
    sample_bytes = max((f.table.jsonl.snapshot.size / max(len(f), 1) for f in files), default=1)
    samples = min(_BATCH_SAMPLES[program.pure], _BATCH_BYTES / max(sample_bytes, 1))
    return max(1, int(samples / (max(len(files), 1) if calls.files is None else 1)))


def _batch(frame: Frame, program: Program, run: str, calls: Calls) -> Batch:
    portions = [
        frame.portion(generation, index, calls.questions[given], given, program.reads.fields)
        for generation, index, given in calls.shares(frame)
        if len(given) or index == 0
    ]
    return Batch(program, run, len(calls), portions, tuple(frame.dataset.generations))


def _joined(outcomes: list[Outcome]) -> Any:
    parts = [outcome.values for outcome in outcomes]
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts) if parts else np.empty(0, bool)
    lists = (part.tolist() if isinstance(part, np.ndarray) else part for part in parts)
    return [value for values in lists for value in values]


def _error(
    frame: Frame, program: Program, calls: Calls, position: int, failure: Failure
) -> SnippetError:
    where = ", ".join(calls.generations) if position < 0 else _place(frame, calls, position)
    hint = ""
    if (key := failure.missing_key) is not None:
        fields = [name for each in calls.generations for name in frame.field_names(each)]
        keyed = SHAPES[program.kind].keyed
        if key in frame.dataset.generations and not keyed:
            hint = " Here `data` already belongs to one generation: leave its name out."
        elif key not in fields:
            hint = suggestion(key, [*fields, *(frame.dataset.generations if keyed else ())])
    return SnippetError(failure.message + hint, failure.line, where)


def _place(frame: Frame, calls: Calls, position: int) -> str:
    question = calls.questions[position]
    place = f"question {frame.dataset.numbers[question]}"
    if calls.files is None:
        return place
    generation, index = calls.generations[0], calls.files[position]
    row = frame.dataset.rows[generation][question, index]
    return f"{place} at {frame.file(generation, index).table.describe(row)}"
