"""Seeded properties of the `&&` splitter, the one other reader of what users type."""

import ast

from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.snippets.errors import SnippetError
from inspector.snippets.parsing import parse

texts = st.lists(st.sampled_from([*"&#'\"\\()[]{}\n a", "&&", "'''"]), max_size=6).map("".join)
strings = texts.map(repr) | st.sampled_from(
    ["'''a\n&& b'''", '"""it\'s " && """', r"r'\' &&'", "f'{x} && {{'", "b'&&'", "'' '&&'"]
)
expressions = st.recursive(
    strings | st.sampled_from(["data['a']['x']", "x & y", "1"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["{} in {}", "({} or\n {})", "f({}, {})", "[{},  # && '\n{}]", "{{{}: {}}}"]
        ),
        inner.map("({})".format),
        inner.map("({})".format),
    ),
    max_leaves=4,
)
joins = st.sampled_from(["&&", " && ", " &&\n", "\n&& ", " \\\n && ", "  # it's &&\n&&\r\n  "])
setups = st.sampled_from(["", "# a && b\n", "import re\n", "s = '&&'\n\n", "def f(a):\n  pass\n"])


@settings(max_examples=300)
@given(setups, st.lists(expressions, min_size=1, max_size=4), joins)
def test_joined_expressions_come_apart_unchanged(setup, clauses, join):
    found = [ast.dump(clause.result) for clause in parse(setup + join.join(clauses))]
    assert found == [ast.dump(ast.parse(clause, mode="eval").body) for clause in clauses]


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*"()[]'\"\\#\n\t x=;:,\0\f", "&&", "'''", "if ", "\ud83d"])))
def test_any_text_is_parsed_or_refused_with_a_message(pieces):
    try:
        assert parse("".join(pieces))
    except SnippetError as error:
        assert error.cause
