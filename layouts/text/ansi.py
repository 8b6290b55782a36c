"""Terminal colour codes, drawn in a palette that is readable in both themes."""

import colorsys
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from layouts.text.tree import Node, element, visible

STYLE_CODE = re.compile(r"\x1b\[([0-9;]{0,60})m")

# Black and white would each vanish in one theme, so both are drawn as plain text.
_COLOURS = ("plain", "red", "green", "yellow", "blue", "magenta", "cyan", "plain")
_HUES = ("red", "yellow", "green", "cyan", "blue", "magenta")
_SWITCHES = {1: "bold", 3: "italic", 4: "underline"}
_SWITCHES_OFF = {22: "bold", 23: "italic", 24: "underline"}


@dataclass(frozen=True)
class _Style:
    colour: str = ""
    background: str = ""
    switches: frozenset[str] = frozenset()

    @property
    def classes(self) -> str:
        names = [self.colour, self.background and f"on-{self.background}", *sorted(self.switches)]
        return " ".join(f"ansi-{name}" for name in names if name)


def terminal_text(text: str) -> list[Node]:
    """Apply colour codes. Any other escape sequence is spelt out, so none can erase text."""
    nodes: list[Node] = []
    style = _Style()
    for index, piece in enumerate(STYLE_CODE.split(text)):
        if index % 2:
            style = _restyled(style, (int(code or 0) for code in piece.split(";")))
        elif piece and style.classes:
            nodes.append(element("span", *visible(piece), class_=style.classes))
        else:
            nodes += visible(piece)
    return nodes


def _restyled(style: _Style, codes: Iterator[int]) -> _Style:
    for code in codes:
        if code == 0:
            style = _Style()
        elif code in _SWITCHES:
            style = replace(style, switches=style.switches | {_SWITCHES[code]})
        elif code in _SWITCHES_OFF:
            style = replace(style, switches=style.switches - {_SWITCHES_OFF[code]})
        elif code // 10 in (3, 9):
            style = replace(style, colour=_colour(code % 10, codes))
        elif code // 10 in (4, 10):
            style = replace(style, background=_colour(code % 10, codes))
    return style


def _colour(digit: int, codes: Iterator[int]) -> str:
    """0 to 7 name a colour, 9 is the default, and 8 is followed by `5;index` or `2;r;g;b`."""
    if digit != 8:
        return _COLOURS[digit] if digit < 8 else ""
    if next(codes, 0) == 2:
        return _nearest(*(next(codes, 0) for _ in range(3)))
    index = next(codes, 0)
    if index < 16:
        return _COLOURS[index % 8]
    cube = index - 16
    return _nearest(cube // 36, cube // 6 % 6, cube % 6) if cube < 216 else "plain"


def _nearest(red: int, green: int, blue: int) -> str:
    hue, saturation, _ = colorsys.rgb_to_hsv(red, green, blue)
    return _HUES[round(hue * 6) % 6] if saturation > 0.25 else "plain"
