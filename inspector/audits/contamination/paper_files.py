"""The files of the paper's own code: writing them, and reading scores back from a pair."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, permutations
from pathlib import Path
from typing import Any

from inspector.audits.contamination.orders import LETTERS, Order, Scores, shared_length
from inspector.audits.contamination.questions import Question
from inspector.audits.contamination.rows import FLAG_A, FLAGS_B, Scored
from inspector.errors import InspectorError
from inspector.files import json_line
from inspector.jobs.job import Job
from inspector.sources.formats import FormatSettings, open_text
from inspector.sources.values import Record

INSTRUCTIONS = "permutations_data.json"
LOGPROBS = "logprobs.json"
OUTLIERS = {
    FLAG_A: "outliers_max.json",
    **{flag: f"outliers{threshold}.json" for flag, threshold in FLAGS_B.items()},
}
PAPER_FILES = (INSTRUCTIONS, LOGPROBS, *OUTLIERS.values())

Texts = Callable[[Scored], Sequence[str]]


def write_paper_files(
    job: Job, scored: Sequence[Scored], rows: Sequence[Record], texts_of: Texts
) -> None:
    """A question that was not scored is in none of the files, so the pair stays in step."""
    done = [(entry, row) for entry, row in zip(scored, rows, strict=True) if row["logprobs"]]
    instructions = ({"instruction": text} for entry, _ in done for text in texts_of(entry))
    _write_list(job, INSTRUCTIONS, instructions)
    _write_list(job, LOGPROBS, (value for _, row in done for value in row["logprobs"]))
    for flag, name in OUTLIERS.items():
        _write_list(job, name, (_outlier(row, texts_of(entry)) for entry, row in done if row[flag]))


def _outlier(row: Record, texts: Sequence[str]) -> Record:
    best = row["logprobs"].index(max(row["logprobs"]))
    # The paper's code writes both indexes as strings.
    return {
        "index": str(row["index"]),
        "max_value_index": str(best),
        "data": texts[best],
        "logprobs": row["logprobs"][best],
    }


def _write_list(job: Job, name: str, items: Iterable[Any]) -> None:
    with job.write(name) as file:
        file.write(b"[")
        for index, item in enumerate(items):
            file.write((b",\n" if index else b"\n") + json_line(item).rstrip())
        file.write(b"\n]\n")


def holds_instructions(path: Path) -> bool:
    """Whether a file begins as `permutations_data.json` does, whatever its name."""
    with path.open("rb") as file:
        head = file.read(2**16).decode("utf-8-sig", "replace")
    return bool(re.match(r'\s*\[\s*\{\s*"instruction"\s*:\s*"(?:[^"\\]|\\.)*"\s*\}', head))


def read_pair(
    instructions: Path, logprobs: Path, subject: str, settings: FormatSettings
) -> tuple[list[Scored], Texts]:
    """Recover the questions from their texts. A question's orders share the same characters."""
    texts = _read_list(instructions, settings, _instruction, '{"instruction": TEXT}')
    values = _read_list(logprobs, settings, _number, "a number")
    if len(texts) != len(values):
        raise InspectorError(
            f"{instructions} has {len(texts):,} texts, but {logprobs} has {len(values):,} "
            "log-probabilities. Use two files from the same run."
        )
    scored: list[Scored] = []
    starts: list[int] = []
    sizes: dict[int, int] = {}
    start = 0
    for group in _groups(texts):
        where = f"{instructions}, item {start + 1}"
        text, options, orders = _recover(group, where)
        if len(orders) < 2 or sizes.setdefault(len(options), len(orders)) != len(orders):
            raise InspectorError(
                f"{where}: {len(orders)} order(s) of a question with {len(options)} options, "
                f"where others have {sizes.get(len(options), 'more')}. Use a complete file."
            )
        question = Question(len(scored), text, options, subject)
        scored.append(Scored(question, orders, Scores.of(values[start : start + len(group)])))
        starts.append(start)
        start += len(group)

    def texts_of(entry: Scored) -> Sequence[str]:
        first = starts[entry.question.index]
        return texts[first : first + len(entry.orders)]

    return scored, texts_of


def _read_list(path: Path, settings: FormatSettings, read: Callable[[Any], Any], kind: str) -> list:
    try:
        with open_text(path, settings) as file:
            items = json.load(file)
    except json.JSONDecodeError as error:
        raise InspectorError(
            f"{path}, line {error.lineno}: not JSON ({error.msg}). Use a complete file."
        ) from error
    if not isinstance(items, list) or not items:
        raise InspectorError(f"{path} must be a JSON list in which each item is {kind}.")
    values = [read(item) for item in items]
    if None in values:
        raise InspectorError(f"{path}, item {values.index(None) + 1}: each item must be {kind}.")
    return values


def _instruction(item: Any) -> str | None:
    text = item.get("instruction") if isinstance(item, dict) else None
    return text if isinstance(text, str) else None


def _number(item: Any) -> float | None:
    return float(item) if type(item) in (int, float) else None


def _groups(texts: Sequence[str]) -> Iterator[list[str]]:
    """Split where the characters change, and between neighbours that happen to share them all."""
    for _, run in groupby(texts, key=sorted):
        group = list(run)
        _, options = _parse(group[0]) or ("", ())
        size = math.factorial(len(options)) if options else len(group)
        if len(set(options)) == len(options) and group[0] in group[1:size]:
            size = group.index(group[0], 1)  # A repeated question, with a sample of its orders.
        yield from (group[first : first + size] for first in range(0, len(group), size))


def _parse(text: str) -> tuple[str, tuple[str, ...]] | None:
    """Split a text at the last line that starts with "A:" or the like, then at B, C and so on."""
    firsts = list(re.finditer(r"\n\(?A[:.)：、]", text))
    if not firsts:
        return None
    label, rest = firsts[-1][0], text[firsts[-1].end() :]
    options = []
    for letter in LETTERS[1:]:
        option, found, rest = rest.partition(label.replace("A", letter))
        options.append(option.strip())
        if not found:
            break
    return text[: firsts[-1].start()].strip().removesuffix(":"), tuple(options)


def _recover(group: Sequence[str], where: str) -> tuple[str, tuple[str, ...], Sequence[Order]]:
    # Lines that end every order, such as "Answer:", are no part of the last option.
    shared = min(shared_length(group[0][::-1], text[::-1]) for text in group)
    ending = group[0][len(group[0]) - shared :].partition("\n")[2]
    is_varied = len(set(group)) > 1
    parsed = [_parse(text.removesuffix(ending) if is_varied else text) for text in group]
    if parsed[0] is None or len(parsed[0][1]) < 2:
        raise InspectorError(
            f"{where}: no option lines such as 'A:…' and 'B:…'. Use {INSTRUCTIONS} as written."
        )
    question, options = parsed[0]
    listed = [entry[1] if entry else () for entry in parsed]
    if len(group) == math.factorial(len(options)):
        every = list(permutations(range(len(options))))
        if listed == [tuple(options[index] for index in order) for order in every]:
            return question, options, every
    if any(sorted(entry) != sorted(options) for entry in listed):
        raise InspectorError(
            f"{where}: the texts that follow do not hold the same options. "
            f"Use {INSTRUCTIONS} as written."
        )
    return question, options, [_order_of(entry, options) for entry in listed]


def _order_of(listed: Sequence[str], options: Sequence[str]) -> Order:
    unused = list(range(len(options)))
    order = []
    for text in listed:
        order.append(next(index for index in unused if options[index] == text))
        unused.remove(order[-1])
    return tuple(order)
