"""The bar of labels under a question, and the forms that change labels and fields."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from layouts.analyze import controls
from layouts.analyze.controls import button, field, form, row, submit
from layouts.text import Node, element

KEYED_LABELS = 9


def label_bar(
    offered: Sequence[str], applied: Sequence[str], generation: str, counts: Mapping[str, int]
) -> Node:
    """`counts` gives each generation's samples in the view."""
    buttons = []
    for place, label in enumerate(dict.fromkeys((*offered, *applied))):
        keyed = place < min(len(offered), KEYED_LABELS)
        key = element("kbd", str(place + 1), aria_hidden="true") if keyed else None
        style = "button label-button"
        buttons.append(
            button((key, label), "label", {"label": label}, style=style, pressed=label in applied)
        )
    scopes = {"sample": "This sample", "question": "This question's samples"}
    if len(counts) > 1:
        scopes["question_own"] = f"This question's samples of {generation}"
    scopes["view"] = f"All {sum(counts.values()):,} filtered samples"
    if len(counts) > 1:
        scopes["view_own"] = f"All {counts[generation]:,} filtered samples of {generation}"
    return row(
        *buttons,
        controls.sheet_button("Edit labels", "labels"),
        controls.select("scope", scopes, id="analyze-scope", aria_label="Label and comment on"),
    )


def labelled(done: int, total: int) -> Node:
    share = done / total if total else 0
    return element(
        "div",
        f"{done:,} of {total:,} labelled",
        element("div", class_="meter", style=f"--done: {share:.1%}"),
        class_="labelled",
        title="Questions in this view that have a label. The key n finds the next that has none.",
    )


def labels_menu(offered: Sequence[str]) -> Node:
    box = controls.text_area("text", "\n".join(offered), rows=7, autofocus=True)
    note = "The keys 1 to 9 follow this order. Samples keep labels that you take off the list."
    return controls.menu(
        "Labels",
        form(
            "set_labels", field("One a line", box, note), row(submit("Done"), style="form-buttons")
        ),
    )


def edit_dialog(name: str, value: Any, address: Mapping[str, Any]) -> Node:
    # A text box cannot hold a carriage return or half a surrogate pair, so JSON spells them out.
    is_text = isinstance(value, str) and value.replace("\n", "").replace("\t", "").isprintable()
    written = value if is_text else json.dumps(value, ensure_ascii=False, indent=2)
    rows = min(18, 2 + written.count("\n") + len(written) // 80)
    kinds = {"text": "Text", "json": "JSON: number, true, false, null, list or object"}
    return controls.dialog(
        f"Edit {name}",
        form(
            "edit",
            field("Value", controls.text_area("text", written, rows=rows, autofocus=True)),
            field(
                "Type",
                controls.select("type", kinds, "text" if is_text else "json"),
                "The edit is kept in the workspace and can be undone. The file is not changed.",
            ),
            row(button("Cancel", "close"), submit("Store edit"), style="form-buttons"),
            given={"field": name, "address": json.dumps(address)},
        ),
        wide=True,
    )
