"""Code blocks, highlighted by Pygments, and the output that follows them."""

from itertools import groupby

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String, _TokenType

from layouts.text.ansi import STYLE_CODE, terminal_text
from layouts.text.blocks import Block
from layouts.text.tree import Node, element, visible

# A model chooses the language, and some of Pygments' 500 lexers take minutes on odd input.
_LANGUAGES = frozenset(
    {"python", "python3", "py", "pycon", "bash", "sh", "shell", "console", "sql", "r", "julia"}
    | {"c", "cpp", "c++", "csharp", "java", "kotlin", "scala", "swift", "go", "rust", "haskell"}
    | {"javascript", "js", "typescript", "ts", "html", "css", "xml", "php", "ruby", "lua"}
    | {"json", "yaml", "toml", "diff", "latex", "tex", "lean", "lean4", "matlab"}
)
_LONGEST_HIGHLIGHTED = 20_000
_LONGEST_HIGHLIGHTED_LINE = 1_000

# The class names are CodeMirror's, so that the editor and code blocks share one palette.
_CLASSES = (
    (Comment, "tok-comment"),
    (String, "tok-string"),
    (Number, "tok-number"),
    (Keyword.Constant, "tok-bool"),
    (Keyword, "tok-keyword"),
    (Operator.Word, "tok-keyword"),
    (Name.Function, "tok-definition"),
    (Name.Class, "tok-definition"),
    (Name.Builtin, "tok-definition"),
    (Name.Tag, "tok-definition"),
    (Generic.Inserted, "tok-inserted"),
    (Generic.Deleted, "tok-deleted"),
)


def code_block(block: Block, *, report_unclosed: bool = True) -> Node:
    """Draw code or output under a bar that names it and shows the markers around it."""
    fenced = block.fence_info is not None
    text = block.text.lstrip("\n").rstrip(" \n")
    language = (block.fence_info or "").partition(" ")[0] if fenced else "python"
    body = terminal_text(text) if block.kind == "output" else highlighted(text, language)
    unclosed = report_unclosed and not block.closing
    return element(
        "div",
        element("span", *visible(block.fence_info), class_="text-block-name")
        if block.fence_info
        else element("span", block.kind, class_="text-block-name text-caption"),
        None if fenced else _marker(block.opening),
        element("pre", element("code", *body)),
        None if fenced else _marker(block.closing),
        element("span", "never closed", class_="text-warning-note text-caption")
        if unclosed
        else None,
        class_=f"text-block text-block-{block.kind}",
    )


def highlighted(code: str, language: str) -> list[Node]:
    """Code as coloured spans; plain where the language is unknown or the code very long."""
    if (
        language.lower() not in _LANGUAGES
        or len(code) > _LONGEST_HIGHLIGHTED
        or max(map(len, code.split("\n"))) > _LONGEST_HIGHLIGHTED_LINE
        or STYLE_CODE.search(code)
    ):
        return terminal_text(code)
    tokens = list(get_lexer_by_name(language).get_tokens_unprocessed(code))
    if "".join(text for _, _, text in tokens) != code:
        # Some lexers drop a last line that has no line break.
        return visible(code)
    nodes: list[Node] = []
    classes = {kind: _class_of(kind) for kind in {kind for _, kind, _ in tokens}}
    for name, group in groupby(tokens, key=lambda token: classes[token[1]]):
        pieces = visible("".join(text for _, _, text in group))
        nodes += [element("span", *pieces, class_=name)] if name else pieces
    return nodes


def _class_of(kind: _TokenType) -> str | None:
    return next((name for parent, name in _CLASSES if kind in parent), None)


def _marker(text: str) -> Node | None:
    marker = text.strip()
    return element("span", marker, class_="text-token") if marker else None
