"""Splits a generation into prose, code, code output and reasoning."""

import re
from dataclasses import dataclass
from typing import Literal

from layouts.text.options import TextOptions

Kind = Literal["prose", "code", "output", "reasoning"]

INLINE_CODE = r"(?<!`)(?P<ticks>`{1,3}+)(?P<code>[^\n]{1,300}?)(?<!`)(?P=ticks)(?!`)"

_FENCE = r"^(?P<indent> *+)(?P<fence>`{3,}+|~{3,}+)(?P<info>[^`~\n]*+)$"
_REASONING_TAG = r"<(?P<slash>/?)(?P<tag>think|thinking|reasoning|thought)>"
_OUTPUT_NAMES = frozenset({"output", "stdout", "stderr"})


@dataclass(frozen=True)
class Block:
    """`opening` and `closing` are the markers as written, and empty where one is missing."""

    kind: Kind
    text: str
    opening: str = ""
    closing: str = ""
    fence_info: str | None = None  # What follows a Markdown fence; None for other markers.


@dataclass(frozen=True)
class _Separators:
    kind: Kind
    opening: str
    closing: str  # A regular expression.


def split_blocks(text: str, options: TextOptions, *, reasoning: bool = True) -> list[Block]:
    """Return the blocks in order. One that is never closed runs to the end of the text.

    A closing reasoning tag with no opening one closes reasoning that began with the text, as it
    does when a chat template has put the opening tag into the prompt.
    """
    separators = _separators(options)
    openings = [
        f"(?P<separator{index}>{re.escape(pair.opening)})" for index, pair in enumerate(separators)
    ]
    # Inline code is matched only to be passed over: a marker in backticks is being talked about.
    marker = re.compile("|".join([*openings, _FENCE, _REASONING_TAG, INLINE_CODE]), re.MULTILINE)
    blocks: list[Block] = []
    start = position = 0
    has_reasoned = False
    while found := marker.search(text, position):
        position = found.end()
        if found["ticks"] or (found["tag"] and not reasoning):
            continue
        if found["slash"]:
            if has_reasoned:
                continue
            blocks = [Block("reasoning", text[: found.start()], closing=found[0])]
        else:
            block, position = _block_after(found, text, separators)
            blocks += [Block("prose", text[start : found.start()]), block]
        has_reasoned = has_reasoned or bool(found["tag"])
        start = position
    blocks.append(Block("prose", text[start:]))
    return [block for block in blocks if block.kind != "prose" or block.text.strip(" \t\n")]


def _separators(options: TextOptions) -> list[_Separators]:
    configured: list[tuple[Kind, tuple[str, str]]] = [
        ("code", options.code_separators),
        ("output", options.output_separators),
    ]
    separators = [
        *(_Separators(kind, pair[0], re.escape(pair[1].strip())) for kind, pair in configured),
        _Separators("code", "<|python_tag|>", r"<\|eo[mt]_id\|>"),
        _Separators("output", "<|start_header_id|>ipython<|end_header_id|>", r"<\|eo[mt]_id\|>"),
    ]
    # One opening may begin with another, as "```output" does with "```".
    return sorted(separators, key=lambda pair: -len(pair.opening))


def _block_after(
    found: re.Match[str], text: str, separators: list[_Separators]
) -> tuple[Block, int]:
    """The block that a marker opens, and where it ends."""
    kind: Kind
    info = None
    if found["tag"]:
        kind, closing = "reasoning", f"</{found['tag']}>"
    elif found["fence"]:
        info = found["info"].strip(" ")
        kind = "output" if info.lower() in _OUTPUT_NAMES else "code"
        closing = rf"^ *+{found['fence']}{found['fence'][0]}*+ *+$"
    else:
        pair = separators[int(str(found.lastgroup).removeprefix("separator"))]
        kind, closing = pair.kind, pair.closing
    end = re.compile(closing, re.MULTILINE).search(text, found.end())
    body = text[found.end() : end.start() if end else len(text)]
    if found["indent"]:
        body = re.sub(rf"(?m)^ {{1,{len(found['indent'])}}}", "", body)
    block = Block(kind, body, found[0], end[0] if end else "", info)
    return block, end.end() if end else len(text)
