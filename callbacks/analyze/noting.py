"""Actions that store notes: labels, comments and edits, and undoing them."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from callbacks.analyze.turn import Action, Outcome, Turn, panes_of, position_in, sample_at
from callbacks.context import Context
from inspector.errors import InspectorError
from inspector.views.noting import Everything, Targets
from inspector.views.result import Result, SampleRef
from layouts.text.options import counted

_LABELS_KEY = "analyze.labels"
_USUAL_LABELS = ["good", "bad", "unsure"]
_OVERLAP_LABELS = ["copied", "paraphrase", "fine"]


def label(turn: Turn) -> Outcome:
    name, on, scope = turn.given["label"], turn.given["on"], turn.given["scope"]
    targets, count = _targets(turn)
    # By number, since the labelled question may leave the view and shift the rest.
    advances = on and turn.given["advance"] and not scope.startswith("view")
    following = _following(turn) if advances else Outcome()
    change = turn.context.engine.label(turn.view, targets, name, on, turn.request)
    extras: dict[str, Any] = {"change": change}
    if scope != "sample":
        verb = f"Put {name} on" if on else f"Took {name} off"
        extras["message"] = f"{verb} {counted(count, 'sample')}. Press u to undo."
    return replace(following, extras=extras)


def comment(turn: Turn) -> Outcome:
    targets, count = _targets(turn)
    text = turn.given["text"].strip()
    change = turn.context.engine.comment(turn.view, targets, text, turn.request)
    extras: dict[str, Any] = {"change": change}
    if turn.given["scope"] != "sample":
        extras["message"] = f"Set the comment of {counted(count, 'sample')}. Press u to undo."
    return Outcome(extras=extras)


def edit(turn: Turn) -> Outcome:
    value = turn.given["text"]
    if turn.given["type"] == "json":
        try:
            value = json.loads(value)
        except (ValueError, RecursionError) as error:
            raise InspectorError(
                f"That is not JSON: {error}. For text, change the type."
            ) from error
    ref = SampleRef(**json.loads(turn.given["address"])["ref"])
    change = turn.context.engine.edit(turn.view, ref, turn.given["field"], value, turn.request)
    return Outcome(extras={"change": change})


def undo(turn: Turn) -> Outcome:
    turn.context.engine.undo(turn.given["change"])
    return _back_at_change(turn, "Undone.")


def redo(turn: Turn) -> Outcome:
    turn.context.engine.redo(turn.given["change"])
    return _back_at_change(turn, "Redone.")


def next_unlabelled(turn: Turn) -> Outcome:
    waiting = np.flatnonzero(~turn.result.has_label())
    if not len(waiting):
        return Outcome(extras={"message": "Every question in this view has a label."})
    later = waiting[waiting > turn.position]
    return Outcome(position=int(later[0] if len(later) else waiting[0]))


def set_labels(turn: Turn) -> Outcome:
    lines = (line.strip() for line in turn.given["text"].splitlines())
    labels = list(dict.fromkeys(line for line in lines if line))
    if not labels:
        raise InspectorError("Write at least one label.")
    turn.context.engine.notes.put(_LABELS_KEY, labels)
    return Outcome(labels=labels)


def offered_labels(context: Context, result: Result) -> list[str]:
    """The labels that the user chose last, or some that suit the data."""
    has_evidence = any(file.roles.evidence for _, _, file in result.dataset.files())
    return context.engine.notes.get(_LABELS_KEY) or (
        _OVERLAP_LABELS if has_evidence else _USUAL_LABELS
    )


def _targets(turn: Turn) -> tuple[Targets, int]:
    """The samples that a note goes to, and how many they are."""
    address, scope = turn.given["sample"], turn.given["scope"]
    if scope == "sample":
        return [SampleRef(**address["ref"])], 1
    result = turn.result
    names = (address["generation"],) if scope.endswith("_own") else tuple(result.kept)
    if scope.startswith("view"):
        if turn.given["shown"] != turn.state["view"]:
            raise InspectorError("The filters changed in the meantime. Try again.")
        return Everything(names), sum(result.summary(name).samples for name in names)
    sample_at(result, address)
    position = position_in(result, address["question"], None)
    refs = [sample.ref for name in names for sample in result.samples(position, name)]
    return refs, len(refs)


def _following(turn: Turn) -> Outcome:
    """The column's next unlabelled sample of this question, or else the next question."""
    address, result = turn.given["sample"], turn.result
    position = result.position_of(address["question"])
    if position is None:
        return Outcome()
    if turn.given["scope"] == "sample" and panes_of(turn.view)[turn.pane].file is None:
        for sample in result.samples(position, address["generation"]):
            if sample.file != address["file"] and not sample.note.labels:
                return Outcome(question=address["question"], file=sample.file)
    is_last = position + 1 == len(result)
    return Outcome(question=None if is_last else int(result.numbers[position + 1]))


def _back_at_change(turn: Turn, message: str) -> Outcome:
    """Show the question where a change was made, so that the user sees what happened."""
    given, extras = turn.given, {"message": message}
    if given["view"] != turn.state["view"]:
        return Outcome(extras=extras)
    return Outcome(
        question=given["question"], pane=given["pane"], file=given["file"], extras=extras
    )


ACTIONS: dict[str, Action] = {
    action.__name__: action
    for action in (label, comment, edit, undo, redo, next_unlabelled, set_labels)
}
