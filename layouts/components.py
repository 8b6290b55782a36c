"""Our own Dash components. Their browser halves are components.js and editor.js in assets/."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from dash.development.base_component import Component

from layouts.text.tree import Node

ComponentId = str | dict[str, Any]


class _Component(Component):
    _namespace = "generation_inspector"

    def __init__(self, **properties: Any) -> None:
        self._valid_wildcard_attributes: list[str] = []
        self.available_wildcard_properties: list[str] = []
        self.available_properties = self._prop_names
        super().__init__(**{name: value for name, value in properties.items() if value is not None})


class Markup(_Component):
    """Draws a tree from `layouts.text`, far more cheaply than one Dash component an element.

    A click on an element with `data-action` sets `action` to that element's `data-*` values and a
    running `count`, so one callback input serves any number of buttons.
    """

    _type = "Markup"
    _prop_names = ("id", "tree", "className", "action")

    def __init__(
        self, tree: Node | None = None, id: ComponentId | None = None, className: str | None = None
    ) -> None:
        super().__init__(tree=tree, id=id, className=className)


class CodeEditor(_Component):
    """A CodeMirror editor that starts one line high and grows.

    `value` follows the typing, and Ctrl+Enter adds one to `n_submit`. With `submit_on_enter`, so
    does Enter while the text is a single line. `completions` has the keys `generations` and
    `fields`; `history` is newest first; `error` has `message` and, counted from 1, `line`.
    """

    _type = "CodeEditor"
    _prop_names = (
        "id",
        "value",
        "n_submit",
        "placeholder",
        "label",
        "completions",
        "history",
        "error",
        "language",
        "submit_on_enter",
        "className",
    )

    def __init__(
        self,
        id: ComponentId,
        value: str = "",
        *,
        placeholder: str = "",
        label: str = "Code",
        completions: Mapping[str, Sequence[str]] | None = None,
        history: Sequence[str] | None = None,
        error: Mapping[str, Any] | None = None,
        language: Literal["python", "text"] = "python",
        submit_on_enter: bool = False,
        className: str | None = None,
    ) -> None:
        super().__init__(
            id=id,
            value=value,
            placeholder=placeholder,
            label=label,
            completions=completions,
            history=history,
            error=error,
            language=language,
            submit_on_enter=submit_on_enter,
            className=className,
        )
