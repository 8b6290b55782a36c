"""Drawing may take Markdown's punctuation away, and nothing else."""

import json
import random
from html.parser import HTMLParser

import pytest

from inspector.files import bundled
from layouts.text import TextOptions, rich_text, to_html
from layouts.text.tree import descendants, text_content
from tests.text.reading import find, read_jsonl, shown, without_markup

PIECES = [
    *"\n\n\n\n    \t\r*_`~$\\#>|-+=[](){}<>&!:.,%\"'\0\x0c\x85\xa0\u2028\ufffc\ud83d🙂字",
    *["\n\n", "\r\n", "**", "$$", "\n- ", "\n  * ", "\n7. ", "\n2) ", "\n> ", "\n## ", "\n---\n"],
    *["\n```\n", "\n```python\n", "\n```pycon\n", "\n~~~ a b\n", "\n```output\n", "\n|-|-:|\n"],
    *[" | ", "\n|", r"\(", r"\)", r"\[", r"\]", r"\boxed{", r"\begin{align}", r"\end{align}"],
    *["<think>", "</think>", "<llm-code>", "</llm-code>", "<llm-code-output>", "<|python_tag|>"],
    *["<|eom_id|>", "<<", ">>", "<b>", "&amp;", "](http://a.b/c)", "http://a.b", "]: ", "\x1b[31m"],
]
ALLOWED_TAGS = {"div", "span", "p", "pre", "code", "a", "strong", "em", "blockquote", "hr"}
ALLOWED_TAGS |= {"ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td"}
ALLOWED_TAGS |= {"details", "summary"}


def random_texts(count):
    generator = random.Random(0)
    for _ in range(count):
        pieces = generator.sample(PIECES, generator.randint(2, 12))
        yield "".join(
            generator.choice(pieces) if generator.random() < 0.7 else f"w{place}"
            for place in range(generator.randint(1, 40))
        )


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from strings_in(child)


def test_random_markup_loses_no_text_and_keeps_its_order():
    for text in random_texts(4_000):
        tree = rich_text(text, TextOptions())
        assert without_markup(shown(tree)) == without_markup(text), repr(text)
        assert {node[0] for node in descendants(tree)} <= ALLOWED_TAGS
        assert all(link[1]["href"].startswith("http") for link in find(tree, "a"))
        json.dumps(tree, ensure_ascii=False).encode()


def test_random_arithmetic_keeps_every_sign():
    generator = random.Random(0)
    signs = ["*", "**", "-", "/", "+", "_", "|", ">", "<", "=", "~", "#", ":", "\\"]
    for _ in range(1_000):
        space = generator.choice(["", " "])
        terms = generator.choices(["3", "x", "(a+b)", "rows[0]", "12.5"], k=6)
        text = "".join(term + space + generator.choice(signs) + space for term in terms) + "1"
        assert shown(rich_text(text, TextOptions())) == text


def test_raw_text_is_exact():
    for text in filter(str.strip, random_texts(1_000)):
        assert shown(rich_text(text, TextOptions(raw=True))) == text


class Reader(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html.replace("<pre>\n", "<pre>"))

    def handle_starttag(self, tag, attributes):
        self.tags.append([tag, dict(attributes)])

    def handle_data(self, data):
        self.text += data


def test_html_holds_the_trees_elements_and_text_and_no_others():
    for text in random_texts(500):
        tree = rich_text(text, TextOptions())
        read = Reader(to_html(tree))
        assert read.tags == [node[:2] for node in descendants(tree)]
        assert read.text == text_content(tree)


@pytest.mark.parametrize(
    "pattern",
    [
        "gsm8k/*/*.jsonl",
        "nemo_skills/*/*.jsonl",
        "overlap/*.json*",
        "lm_eval/*.jsonl",
        "inspect_ai/*.json",
        "awkward/[rsv]*.jsonl",
    ],
)
def test_real_data_loses_no_text(shared_data, pattern):
    files = [
        read_jsonl(path) if path.suffix == ".jsonl" else json.loads(path.read_bytes())
        for path in shared_data.glob(pattern)
    ]
    assert files
    for text in set(strings_in(files)):
        tree = rich_text(text, TextOptions())
        assert without_markup(shown(tree)) == without_markup(text), repr(text)
        if pattern.startswith("gsm8k"):
            assert not find(tree, "text-maths"), repr(text)
            assert shown(tree).count("*") == text.count("*"), repr(text)


def test_the_demo_shows_each_kind_of_content_and_grades_itself_rightly():
    files = sorted(bundled("assets").glob("demo/generations/*/*.jsonl"))
    samples = [sample for path in files for sample in read_jsonl(path)]
    trees = ["div", {}, *(rich_text(sample["generation"], TextOptions()) for sample in samples)]
    for kind in ("text-maths", "text-block-output", "text-reasoning", "ansi-red", "table"):
        assert find(trees, kind), kind
    for sample in samples:
        assert sample["is_correct"] == (sample["predicted_answer"] == sample["expected_answer"])
        assert (sample["predicted_answer"] or "") in sample["generation"]
