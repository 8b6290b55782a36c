"""Pure functions from a sample's values to trees that `Markup` draws and a report prints."""

from layouts.text.tree import Node, element, printable, to_html

__all__ = ["Node", "element", "printable", "to_html"]
