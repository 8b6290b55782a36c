"""The action that draws a menu or a dialog, and the actions on saved views."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from callbacks.analyze.browsing import field_names
from callbacks.analyze.turn import Action, Outcome, Turn, sample_at
from callbacks.context import Context
from inspector.errors import InspectorError
from inspector.sources.roles import field_value
from inspector.views.result import Result
from inspector.views.view import View
from layouts.analyze import files, keys, notes, snippets, summary
from layouts.text import Node


def sheet(turn: Turn) -> Outcome:
    return Outcome(redraw=False, extras={"sheet": _SHEETS[turn.given["name"]](turn)})


def name_view(turn: Turn) -> Outcome:
    name = turn.given["name"].strip()
    if not name:
        raise InspectorError("Give the view a name.")
    if saved_views(turn.context).get(name, (turn.view,))[0] != turn.view:
        raise InspectorError(f"Another view is called {name!r}. Forget it, or choose a new name.")
    turn.context.engine.name_view(name, turn.view)
    return Outcome(redraw=False, extras={"message": f"Saved the view as {name}."})


def forget_view(turn: Turn) -> Outcome:
    name = turn.given["name"]
    link = {"textContent": "Open it once more", "href": saved_views(turn.context)[name][1]}
    turn.context.engine.name_view(name, None)
    return Outcome(redraw=False, extras={"message": f"Forgot the view {name}.", "link": link})


def saved_views(context: Context) -> dict[str, tuple[View, str]]:
    """Each named view, and its link."""
    views = {name: context.view(view_id) for name, view_id in context.engine.named_views().items()}
    return {name: (view, context.link(view)) for name, view in views.items()}


def _generation(turn: Turn) -> Node:
    view, name = turn.view, turn.given["generation"]
    source = next(source for source in view.sources if source.name == name)
    is_base = name == view.base_generation
    if turn.state["stage"] == "failed":
        return files.generation_menu(source, is_base, (), (), {})
    own = turn.result.dataset.generations[name]
    first = own[0].samples([0])[0] if len(own[0]) else {}
    nested = [
        f"{outer}.{inner}"
        for outer, value in first.items()
        if isinstance(value, dict)
        for inner in value
    ]
    fields = [*(field for file in own for field in file.fields), *nested]
    scores = dict.fromkeys(score for file in own for score in file.table.scores)
    means = {score: _mean(turn.result, name, score) for score in scores}
    return files.generation_menu(source, is_base, own, fields, means)


def _mean(result: Result, generation: str, score: str) -> float | None:
    """Over the view's samples that have a finite number there."""
    column = result.values(generation, score)
    numbers = [value if isinstance(value, int | float) else np.nan for value in column.values]
    found = np.array(numbers, float)[column.codes[result.kept[generation]]]
    found = found[np.isfinite(found)]
    return float(found.mean()) if len(found) else None


def _examples(turn: Turn) -> Node:
    offered = snippets.examples(turn.result.dataset, turn.view.base_generation)
    return snippets.examples_menu(turn.given["kind"], offered[turn.given["kind"]])


def _history(turn: Turn) -> Node:
    kind = turn.given["kind"]
    return snippets.history_menu(kind, turn.context.engine.history(kind))


def _columns(turn: Turn) -> Node:
    chosen, statistics = turn.view.layout.columns, turn.result.statistics
    names = [name for name in field_names(turn.result) if name not in statistics]
    names += [name for name in chosen if name not in names]
    return summary.choice_menu("Columns of the list", "set_columns", names, chosen)


def _fields(turn: Turn) -> Node:
    names = field_names(turn.result)
    shown = [name for name in names if name not in turn.view.layout.hidden_fields]
    return summary.choice_menu("Fields to show", "set_fields", names, shown)


def _edit(turn: Turn) -> Node:
    address, name = turn.given["sample"], turn.given["field"]
    return notes.edit_dialog(name, field_value(sample_at(turn.result, address).own, name), address)


def _save(turn: Turn) -> Node:
    """Offer a folder that does not exist yet, so that Enter is always safe."""
    usual = Path(turn.context.config["inspector_params.save_generations_path"] or "saved")
    folder, number = usual.expanduser().absolute(), 1
    while folder.exists():
        number += 1
        folder = folder.with_name(f"{usual.name}_{number}")
    result = turn.result
    samples = sum(result.summary(name).samples for name in result.dataset.generations)
    return files.save_dialog(str(folder), len(result), samples)


_SHEETS: dict[str, Callable[[Turn], Node]] = {
    "generation": _generation,
    "examples": _examples,
    "history": _history,
    "columns": _columns,
    "fields": _fields,
    "edit": _edit,
    "save": _save,
    "open": lambda turn: files.open_dialog(),
    "keys": lambda turn: keys.keys_dialog(),
    "labels": lambda turn: notes.labels_menu(turn.state["labels"]),
    "views": lambda turn: files.views_menu(saved_views(turn.context)),
    "warnings": lambda turn: summary.warnings_menu(turn.result),
}
ACTIONS: dict[str, Action] = {"sheet": sheet, "name_view": name_view, "forget_view": forget_view}
