"""Reads trees as a person would read the page."""

import json
import re

from layouts.text.tree import descendants

# All that drawing may consume, beside whitespace: Markdown's punctuation and colour codes.
MARKUP = re.compile(r"\x1b\[[0-9;]*m|[\s#*`~|:>_()\[\]•–-]")


def has_class(node, name):
    return name in node[1].get("class", "").split()


def shown(node):
    """The sample's own text: no captions of ours, and spelt-out characters put back."""
    if isinstance(node, str):
        return node
    if has_class(node, "text-caption"):
        return ""
    if has_class(node, "text-escape"):
        return "".join(chr(int(code, 16)) for code in node[2].split("\\u")[1:])
    return "".join(map(shown, node[2:]))


def find(tree, name):
    """The elements with this tag or class."""
    return [node for node in descendants(tree) if node[0] == name or has_class(node, name)]


def texts(tree, name):
    return [shown(node) for node in find(tree, name)]


def without_markup(text):
    return MARKUP.sub("", text)


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
