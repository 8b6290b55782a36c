"""The Chat mode."""

from collections.abc import Mapping

from dash import dcc, html
from dash.development.base_component import Component

from inspector.models.chat import Conversation, Exchange
from inspector.models.replies import Reply
from layouts import widgets
from layouts.components import Markup
from layouts.inference import ids
from layouts.inference.inputs import poll, text_area
from layouts.inference.replies import action, empty, notice, reply_body, reply_facts
from layouts.text import Node, TextOptions, element, printable, rich_text

NEW = "new"


def chat_mode(conversation: Conversation, titles: Mapping[str, str]) -> Component:
    system = text_area(ids.CHAT_SYSTEM, conversation.system, placeholder="Optional")
    menu = widgets.select(ids.CHAT_TITLES, title_options(titles), conversation.id or NEW)
    header = widgets.row(
        widgets.field("System prompt", system),
        widgets.field("Conversation", menu),
        widgets.button("New", ids.CHAT_NEW),
        widgets.button("Delete", ids.CHAT_DELETE, disabled=not conversation.id),
    )
    turns = html.Div(
        [Markup(id=ids.CHAT_HISTORY), Markup(id=ids.CHAT_LIVE)], className="chat-turns"
    )
    log = html.Div(
        turns, className="chat-log", tabIndex=0, role="region", **{"aria-label": "Messages"}
    )
    return html.Div(
        [
            html.Div(header, className="chat-header"),
            log,
            _composer(),
            dcc.ConfirmDialog(id=ids.CHAT_CONFIRM, message="Delete this conversation for good?"),
            dcc.Store(id=ids.CONVERSATION, data=conversation.id),
            dcc.Store(id=ids.CHAT_EDITING),
            dcc.Store(id=ids.CHAT_RUNNING),
            poll(ids.CHAT_POLL),
        ],
        className="chat",
    )


def title_options(titles: Mapping[str, str]) -> dict[str, str]:
    return {NEW: "New conversation", **{id: printable(title) for id, title in titles.items()}}


def history(conversation: Conversation, arriving: bool, options: TextOptions) -> Node:
    """Every turn that has ended."""
    if not conversation.exchanges:
        return empty(
            "Talk to a model",
            "Connect to a server on the left, or run a small local model with one click. "
            "Conversations are kept in the workspace.",
        )
    turns: list[Node] = []
    for place, exchange in enumerate(conversation.exchanges):
        edit = None if arriving else action("Edit", "edit", place=place)
        turns.append(_turn("user", "You", [rich_text(exchange.message, options)], [edit]))
        is_last = place == len(conversation.exchanges) - 1
        if not (is_last and arriving):
            turns.append(_ended(exchange, place, is_last, options))
    return element("div", *turns)


def live(reply: Reply | None, options: TextOptions) -> Node:
    return _turn("model", "Model", reply_body(reply, options), []) if reply else ""


def _ended(exchange: Exchange, place: int, is_last: bool, options: TextOptions) -> Node:
    reply = exchange.reply
    label = "Regenerate" if reply and not reply.error else "Try again"
    again = action(label, "regenerate") if is_last else None
    if reply is None:
        lost = notice("The inspector was stopped before the reply came.", "warning")
        return _turn("model", "Model", [lost], [again])
    keep = action("Add to Analyze", "keep", place=place) if reply.text else None
    footer = [reply_facts(reply, f"seed {exchange.seed}"), again, keep]
    return _turn("model", "Model", reply_body(reply, options), footer)


def _turn(role: str, name: str, body: list[Node | None], footer: list[Node | None]) -> Node:
    return element(
        "div",
        element("div", name, class_="turn-speaker"),
        element("div", *body, class_="turn-body"),
        element("div", *footer, class_="turn-footer"),
        class_=f"turn turn-{role}",
    )


def _composer() -> Component:
    message = text_area(
        ids.CHAT_MESSAGE,
        "",
        placeholder="Enter sends. Shift+Enter starts a new line.",
        submit_on_enter=False,
    )
    editing = widgets.row(
        html.Span("Editing a message. Any later ones stay in the old conversation."),
        widgets.button("Cancel", ids.CHAT_CANCEL_EDIT),
    )
    return html.Div(
        [
            html.Div(editing, id=ids.CHAT_EDIT_NOTE, hidden=True, className="notice tone-info"),
            widgets.row(
                widgets.field("Message", message),
                widgets.button("Send", ids.CHAT_SEND, primary=True),
                widgets.button("Stop", ids.CHAT_STOP, hidden=True),
            ),
        ],
        className="chat-composer",
    )
