"""Actions that move through a view, or change how it is laid out."""

from dataclasses import replace

from callbacks.analyze.turn import Action, Outcome, Turn, clamp, panes_of
from inspector.errors import InspectorError
from inspector.views.result import Result
from inspector.views.view import Pane

_LONGEST_RUN = 99


def show(turn: Turn) -> Outcome:
    return Outcome()


def move(turn: Turn) -> Outcome:
    return Outcome(position=turn.position + int(turn.given["by"]))


def jump(turn: Turn) -> Outcome:
    typed = str(turn.given["question"]).strip().lstrip("#").replace(",", "")
    if not typed:
        return Outcome()
    position = (
        turn.result.position_of(int(typed)) if typed.isdecimal() and len(typed) < 19 else None
    )
    if position is None:
        raise InspectorError(f"There is no question {typed} in this view.")
    return Outcome(position=position)


def focus_pane(turn: Turn) -> Outcome:
    return Outcome(pane=turn.pane + int(turn.given.get("by", 0)))


def choose_file(turn: Turn) -> Outcome:
    """Show a given file in a pane, or the one `by` places on among the question's samples."""
    pane = panes_of(turn.view)[turn.pane]
    if "file" in turn.given:
        return _with_pane(turn, replace(pane, file=int(turn.given["file"])))
    samples = turn.result.samples(turn.position, pane.generation) if len(turn.result) else []
    files = [sample.file for sample in samples]
    if not files:
        return Outcome()
    shown = (turn.state["sample"] or {}).get("file")
    place = files.index(shown) if shown in files else 0
    return _with_pane(turn, replace(pane, file=files[(place + turn.given["by"]) % len(files)]))


def choose_generation(turn: Turn) -> Outcome:
    return _with_pane(turn, Pane(turn.given["generation"]))


def add_pane(turn: Turn) -> Outcome:
    """Add a generation that is not shown, or else a file that is not."""
    panes, generations = panes_of(turn.view), turn.result.dataset.generations
    shown = {(pane.generation, pane.file or 0) for pane in panes}
    new_generations = [Pane(name) for name in generations if all(name != one for one, _ in shown)]
    new_files = [
        Pane(name, index)
        for name, index, _ in turn.result.dataset.files()
        if (name, index) not in shown
    ]
    return turn.with_layout(panes=(*panes, [*new_generations, *new_files, panes[-1]][0]))


def remove_pane(turn: Turn) -> Outcome:
    panes = panes_of(turn.view)
    return turn.with_layout(panes=panes[: turn.pane] + panes[turn.pane + 1 :])


def toggle(turn: Turn) -> Outcome:
    setting = "raw" if turn.given["setting"] == "raw" else "diff"
    return turn.with_layout(**{setting: not getattr(turn.view.layout, setting)})


def set_min_run(turn: Turn) -> Outcome:
    if not turn.given["words"].isdecimal():
        raise InspectorError("The shortest highlighted run is a whole number of words.")
    return turn.with_layout(min_run=1 + clamp(int(turn.given["words"]) - 1, _LONGEST_RUN))


def hide_field(turn: Turn) -> Outcome:
    outcome = turn.with_layout(hidden_fields=(*turn.view.layout.hidden_fields, turn.given["field"]))
    outcome.extras["message"] = f"{turn.given['field']} is hidden. The Fields menu brings it back."
    return outcome


def set_fields(turn: Turn) -> Outcome:
    hidden = [name for name in field_names(turn.result) if name not in turn.given["ticked"]]
    return turn.with_layout(hidden_fields=tuple(hidden))


def set_columns(turn: Turn) -> Outcome:
    return turn.with_layout(columns=tuple(turn.given["ticked"]))


def field_names(result: Result) -> list[str]:
    """The fields that can be hidden, which include nested ones that play a role."""
    dataset = result.dataset
    names = [name for generation in dataset.generations for name in result.field_names(generation)]
    roles = [
        name
        for _, _, file in dataset.files()
        for name in (file.roles.question, file.roles.answer, file.roles.evidence)
        if name
    ]
    shown = dict.fromkeys((*names, *roles))
    return [name for name in shown if name not in ("labels", "no_response")]


def _with_pane(turn: Turn, pane: Pane) -> Outcome:
    panes = list(panes_of(turn.view))
    panes[turn.pane] = pane
    return replace(turn.with_layout(panes=tuple(panes)), pane=turn.pane)


ACTIONS: dict[str, Action] = {
    action.__name__: action
    for action in (
        show,
        move,
        jump,
        focus_pane,
        choose_file,
        choose_generation,
        add_pane,
        remove_pane,
        toggle,
        set_min_run,
        hide_field,
        set_fields,
        set_columns,
    )
}
