"""What the audits' pages share: opening a results folder, verifying it, and refusing a form."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from dash import Dash, Input, Output, State, set_props
from dash.development.base_component import Component

from callbacks import jobs
from callbacks.context import Context
from callbacks.errors import message_for
from inspector.audits.verify import verify
from inspector.errors import InspectorError
from inspector.jobs.receipt import has_receipt, read_receipt
from inspector.sources.paths import absolute
from layouts import audits, widgets
from layouts.jobs import part_id
from layouts.shell import AUDITS


def link(kind: str, folder: str | Path, **query: str) -> str:
    return f"{kind}?{urlencode({'folder': str(folder), **query})}"


def opener(
    kind: str, recent: Sequence[Path], shown: Path | None, *, is_example: bool = False
) -> list[Component]:
    can_verify = shown is not None and has_receipt(shown)
    listed = [shown, *recent] if shown and can_verify else recent
    return audits.opener(kind, listed, shown, is_example=is_example, can_verify=can_verify)


def needs_attention(context: Context, *kinds: str) -> bool:
    """Whether a job is running, or ended badly, so that its controls must be in sight."""
    statuses = (jobs.background(context).latest(kind) for kind in kinds)
    return any(status and status.state != "done" for status in statuses)


def pilot_size(typed: object, things: str) -> int:
    """What was typed in a pilot's field, or 0 for everything."""
    size = str(typed or "").strip().replace(",", "") or "0"
    if not size.isdecimal():
        raise InspectorError(f"A pilot is a number of {things}, not {typed!r}. Empty takes all.")
    return int(size)


def refusal(kind: str) -> Callable[[Exception], None]:
    """A start callback's `on_error`: the message stands by the button, until the next try."""

    def show(error: Exception) -> None:
        notice = widgets.notice(message_for(error), "danger")
        set_props(part_id("report", kind), {"children": notice})

    return show


def register(app: Dash, context: Context) -> None:
    shown_state = State(audits.SHOWN, "data")

    @app.callback(Input(audits.RECENT, "value"), shown_state, prevent_initial_call=True)
    def open_recent(folder: str | None, shown: dict[str, Any]) -> None:
        if folder and folder != shown["folder"]:
            context.go(link(shown["kind"], folder))

    @app.callback(
        Input(audits.OPEN, "n_clicks"),
        Input(audits.PATH, "n_submit"),
        State(audits.PATH, "value"),
        shown_state,
        prevent_initial_call=True,
        on_error=_show_under_the_heading,
    )
    def open_typed(clicks: int, submits: int, text: str | None, shown: dict[str, Any]) -> None:
        if not (clicks or submits):  # The controls were only drawn again.
            return
        if not (text and text.strip()):
            raise InspectorError("Name the folder that an audit wrote, then press Open.")
        path = Path(absolute(text.strip()))
        if not path.exists():
            raise InspectorError(f"{path} does not exist. Name the folder that an audit wrote.")
        folder = path.parent if path.is_file() else path
        kind = read_receipt(folder).kind if has_receipt(folder) else shown["kind"]
        context.go(link(kind if kind in AUDITS else shown["kind"], folder))

    @app.callback(
        Output(audits.MESSAGE, "children"),
        Input(audits.VERIFY, "n_clicks"),
        shown_state,
        running=[(Output(audits.VERIFY, "children"), "Verifying…", "Verify")],
        prevent_initial_call=True,
        on_error=_show_under_the_heading,
    )
    def check(clicks: int | None, shown: dict[str, Any]) -> Component | None:
        return audits.verification(verify(shown["folder"])) if clicks else None


def _show_under_the_heading(error: Exception) -> None:
    set_props(audits.MESSAGE, {"children": widgets.notice(message_for(error), "danger")})
