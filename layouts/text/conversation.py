"""Chat `messages` as a conversation, with reasoning and tool calls."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from layouts.text.code import highlighted
from layouts.text.fields import Budget, literal, value_tree
from layouts.text.options import TextOptions, left_out
from layouts.text.rich import capped, reasoning, rich_text
from layouts.text.tree import Node, element, visible

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_CAPTION_FIELDS = ("name", "tool_call_id")
_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")
_LONGEST_CAPTION = 200


def show_value(value: Any, options: TextOptions) -> Node:
    """Draw any value in the way that suits it: prose, a conversation, a tree or a literal."""
    if isinstance(value, str):
        return rich_text(value, options)
    if is_conversation(value):
        return conversation(value, options)
    return value_tree(value, options, Budget(options.limit))


def is_conversation(value: Any) -> bool:
    """Whether a value is a list of messages that each have a role."""
    if not isinstance(value, list | tuple) or not all(isinstance(one, Mapping) for one in value):
        return False
    has_roles = all(_is_caption(message.get("role")) for message in value)
    return has_roles and any("content" in message or "tool_calls" in message for message in value)


def conversation(messages: Sequence[Mapping[str, Any]], options: TextOptions) -> Node:
    """Draw each message. If there is too much to draw, the last one, the answer, is still there."""
    budget = Budget(options.limit)
    drawn = []
    for index, message in enumerate(messages[:-1]):
        if budget.left <= 0:
            drawn.append(left_out(len(messages) - 1 - index, "message", options))
            break
        drawn.append(_message(message, options, budget))
    if messages:
        drawn.append(_message(messages[-1], options, Budget(options.limit)))
    return element("div", *drawn, class_="text-conversation")


def _message(message: Mapping[str, Any], options: TextOptions, budget: Budget) -> Node:
    """Each field is taken from `rest` as it is drawn, and what remains is shown as a tree."""
    rest = dict(message)
    role = str(rest.pop("role", ""))
    budget.spend(role, options)
    captions = [rest.pop(name) for name in _CAPTION_FIELDS if _is_caption(rest.get(name))]
    nodes = [_caption(role, captions)]
    for name in _REASONING_FIELDS:
        if isinstance(rest.get(name), str) and (text := rest.pop(name)):
            nodes.append(reasoning(text, budget.spend(text, options)))

    # A tool's result is data, and Markdown would misread it.
    style = replace(options, raw=True) if role in ("tool", "function") else options
    calls = rest.pop("tool_calls") if isinstance(rest.get("tool_calls"), list) else []
    content = rest.pop("content", None)
    if isinstance(content, list):
        parts = content + calls
    else:
        parts = calls if calls and content in (None, "") else [content, *calls]
    for index, part in enumerate(parts):
        if index and budget.left <= 0:
            nodes.append(left_out(len(parts) - index, "part", options))
            break
        nodes += _part(part, style, budget)
    nodes += _remainder(rest, options, budget)
    return element("div", *nodes, class_="text-message", data_role=role if role in _ROLES else None)


def _part(part: Any, options: TextOptions, budget: Budget) -> list[Node]:
    if isinstance(part, str):
        return [rich_text(part, budget.spend(part, options))]
    match part:
        case {"type": "text" | "input_text" | "output_text", "text": str(text), **rest}:
            return [*_part(text, options, budget), *_remainder(rest, options, budget)]
        case {"type": "reasoning" | "thinking" as kind, **rest} if isinstance(rest.get(kind), str):
            text = str(rest.pop(kind))
            folded = reasoning(text, budget.spend(text, options))
            return [folded, *_remainder(rest, options, budget)]
        case {"function": {"name": name, "arguments": arguments, **inner}, **rest} if not inner:
            return [_tool_call(name, arguments, rest, options, budget)]
        case {"function": str(name), "arguments": arguments, **rest} | {
            "type": "tool_use",
            "name": name,
            "input": arguments,
            **rest,
        }:
            return [_tool_call(name, arguments, rest, options, budget)]
    return [value_tree(part, options, budget)]


def _tool_call(
    name: Any, arguments: Any, rest: dict[Any, Any], options: TextOptions, budget: Budget
) -> Node:
    if rest.get("type") == "function":
        del rest["type"]
    identifiers = [rest.pop("id")] if _is_caption(rest.get("id")) else []
    written = arguments if isinstance(arguments, str) else literal(arguments)
    code = capped(written, budget.spend(written, options), lambda text: highlighted(text, "json"))
    return element(
        "div",
        _caption(f"calls {str(name)[:_LONGEST_CAPTION]}", identifiers),
        element("pre", element("code", *code)),
        *_remainder(rest, options, budget),
        class_="text-tool-call",
    )


def _caption(title: str, details: Sequence[str]) -> Node:
    tokens = (element("span", *visible(detail), class_="text-token") for detail in details)
    return element("div", element("span", *visible(title)), *tokens, class_="text-speaker")


def _remainder(rest: Mapping[Any, Any], options: TextOptions, budget: Budget) -> list[Node]:
    return [value_tree(rest, options, budget)] if rest else []


def _is_caption(value: Any) -> bool:
    return isinstance(value, str) and len(value) <= _LONGEST_CAPTION
