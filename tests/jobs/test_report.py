from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from inspector.audits import report
from inspector.statistics import wilson

PIECES = [*"\\`*_[]()<>|~$#=+-!&;:. \n1a中", "amp;", "<b>", "http://x.test", "---", "    "]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).filter(str.strip)


def parsed(markdown):
    """The block elements, and the text that a reader sees. Inline markup fails."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} <= {"text", "hardbreak"}
    blocks = {token.tag for token in tokens if token.type != "inline"}
    return blocks, " ".join(child.content for child in inline).split()


@settings(max_examples=300)
@given(TEXTS)
@example("![x](http://x.test/a.png) <script>alert(1)</script> __bold__ a\\|b")
def test_text_stays_text_in_every_block(text):
    words = text.split()
    assert parsed(report.paragraph(text)) == ({"p"}, words)
    assert parsed(report.heading(text)) == ({"h2"}, words)
    assert parsed(report.bullets([text])) == ({"ul", "li", "p"}, words)
    assert parsed(report.quote(text)) == ({"blockquote", "p"}, words)
    assert parsed(report.table(["a", "b"], [[text, "end"]]))[1] == ["a", "b", *words, "end"]


def test_a_report_reads_well_as_plain_text():
    rows = [["flag_any", 1234, report.rate(wilson(1, 8))], [report.code("a|`b"), None, "–"]]
    assert report.document(
        report.heading("Rates"), "", report.table(["Flag", "n", "Rate"], rows)
    ) == (
        "## Rates\n\n"
        "| Flag | n | Rate |\n"
        "| --- | ---: | ---: |\n"
        "| flag_any | 1,234 | 12.5% (2.2–47.1%) |\n"
        "| `` a\\|`b `` | – | – |\n"
    )
