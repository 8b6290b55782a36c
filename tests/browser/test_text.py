"""The Markup and CodeEditor components in Chromium, on a small page of their own."""

import logging
import threading

import pytest
from dash import Dash, Input, Output, State, html, set_props
from playwright.sync_api import expect
from werkzeug.serving import make_server

from inspector.files import bundled
from layouts.components import CodeEditor, Markup
from layouts.text import (
    TextOptions,
    element,
    evidence_view,
    field_tree,
    rich_text,
    show_value,
    word_diff,
)
from tests.text.reading import read_jsonl

OPTIONS = TextOptions()
NAMES = {"generations": ["small", "large"], "fields": ["is_correct", "it's"]}


def bench_app():
    app = Dash(
        assets_folder=str(bundled("assets")),
        assets_path_ignore=["^vendor$", "^demo$", "^analyze$"],
        assets_ignore=r"^(?!components\.js|editor\.|text|0-tokens)",
        url_base_pathname="/prefix/",
        external_stylesheets=["assets/vendor/bootstrap/bootstrap.min.css"],
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en" data-bs-theme="light">')
    app.layout = html.Main(
        [
            CodeEditor(
                "editor",
                placeholder="Filter",
                label="Snippet",
                completions=NAMES,
                history=["newer", "older\nlines"],
                submit_on_enter=True,
            ),
            html.Button("Next"),
            html.Pre(id="heard"),
            Markup(id="markup"),
        ]
    )

    @app.callback(Input("editor", "n_submit"), State("editor", "value"), prevent_initial_call=True)
    def submit(count, value):
        set_props("heard", {"children": f"{count}: {value}"})
        if "bad" in value:
            set_props("editor", {"error": {"line": 2, "message": "No such name."}})
        elif value == "clear":
            set_props("editor", {"value": ""})

    @app.callback(Output("heard", "children"), Input("markup", "action"), prevent_initial_call=True)
    def act(action):
        return f"{action['count']}: {action['action']} {action['field']}"

    return app


@pytest.fixture(scope="module")
def address():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, bench_app().server, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}/prefix/"
    server.shutdown()


@pytest.fixture
def bench(page, address):
    page.goto(address)
    page.wait_for_selector(".cm-content")
    return page


def draw(page, *trees):
    page.evaluate("tree => dash_clientside.set_props('markup', {tree})", element("div", *trees))


def test_awkward_text_is_all_there_and_does_nothing(bench, shared_data):
    requests = []
    bench.on("request", lambda request: requests.append(request.url))
    samples = read_jsonl(shared_data / "awkward/rendering.jsonl")
    samples += read_jsonl(shared_data / "awkward/values.jsonl")[6:]
    draw(bench, *(rich_text(sample["generation"], OPTIONS) for sample in samples))
    expect(bench.locator(".katex")).to_have_count(3)
    bench.get_by_text("bold?").hover()
    expect(bench.get_by_text("Try 6 times 7.").first).to_be_hidden()
    bench.locator("summary").first.click()
    text = bench.inner_text("#markup")
    for part in (
        "Try 6 times 7.",
        "She pays $12 for lunch and $30 for dinner.",
        "Return Map<str, int>; 3 * 4 = <<3*4=12>>12",
        samples[5]["generation"],
        "IndexError in rows[0]",
        "print(6 * 7",
        "=SUM(A1:A2)",
        r"one\u2028two",
        r"cut \ud83d",
    ):
        assert part in text
    assert bench.title() != "1"
    assert bench.locator("#markup :is(img, b)").count() == 0
    assert all("/prefix/assets/vendor/katex/" in url for url in requests)


def test_maths_that_fails_or_would_hide_text_shows_its_source(bench):
    sources = [r"$\frac{1}{$", r"$\href{http://a.b}{x}$", r"$\phantom{7}$", r"$\def\a{7}x$"]
    draw(bench, rich_text(" ".join([*sources, "$x = 50% + y$", "<think>$z$</think>."]), OPTIONS))
    expect(bench.locator("[data-state=source]")).to_have_text(sources)
    expect(bench.locator(".katex-html")).to_have_text(["x=50%+y"])
    bench.click("summary")
    expect(bench.locator(".katex-html")).to_have_text(["x=50%+y", "z"])


def test_a_span_brings_its_partner_into_view(bench):
    filler = "Nothing of note happens here. " * 200
    evidence = ["🌋 Basalt forms when lava cools. " + filler + "Granite grows far below ground."]
    answer = "🙂 Basalt forms when lava cools, and granite grows far below ground."
    draw(bench, evidence_view(answer, evidence))
    in_evidence = bench.locator(".evidence-pane-evidence mark")
    in_answer = bench.locator(".evidence-pane-answer mark")
    expect(in_evidence).to_have_text(
        ["Basalt forms when lava cools", "Granite grows far below ground"]
    )
    expect(in_evidence.last).not_to_be_in_viewport()
    in_answer.last.hover()
    expect(in_evidence.last).to_be_in_viewport()
    expect(bench.locator(".is-paired")).to_have_count(2)
    bench.mouse.move(0, 0)
    in_answer.first.focus()
    expect(in_evidence.first).to_be_in_viewport()
    expect(in_evidence.first).to_contain_class("is-paired")
    draw(bench, evidence_view("Granite grows far below ground.", evidence))
    expect(in_evidence).to_have_count(1)
    expect(in_evidence).to_be_in_viewport()


def test_buttons_report_actions_and_an_equal_tree_keeps_its_folds(bench):
    tree = field_tree({"run": {"step": "deep"}}, OPTIONS, actions=["edit"])
    draw(bench, tree)
    bench.click("summary")
    draw(bench, tree)
    for count in (1, 2):
        bench.get_by_role("button", name="Edit run").click()
        expect(bench.locator("#heard")).to_have_text(f"{count}: edit run")
    expect(bench.locator(".field-text")).to_be_visible()


def test_the_editor_completes_names_and_submits(bench):
    bench.get_by_role("textbox", name="Snippet").click()
    bench.keyboard.type("data['la")
    accept(bench, "large")
    bench.keyboard.type("['it")
    accept(bench, "it's")
    bench.keyboard.press("Control+Enter")
    expect(bench.locator("#heard")).to_have_text(r"1: data['large']['it\'s']")
    expect(bench.locator(".tok-string").first).to_have_text("'large'")


def accept(page, name):
    expect(page.locator("[role=option][aria-selected] .cm-completionLabel")).to_have_text(name)
    page.keyboard.press("Tab")


def test_fast_typing_is_submitted_whole_and_the_server_can_clear_it(bench):
    code = "len(data['small']['generation']) > 3 && not data['large']['is_correct']"
    bench.click(".cm-content")
    bench.keyboard.type(code + "\n")
    expect(bench.locator("#heard")).to_have_text(f"1: {code}")
    for count in (2, 3):
        bench.fill(".cm-content", "clear")
        bench.keyboard.press("Control+Enter")
        expect(bench.locator("#heard")).to_have_text(f"{count}: clear")
        expect(bench.locator(".cm-placeholder")).to_have_text("Filter")


def test_the_editor_grows_marks_an_error_and_clears_it_on_typing(bench):
    one_line = bench.locator(".code-editor-box").bounding_box()["height"]
    bench.click(".cm-content")
    bench.keyboard.type("if x:\nbad")
    bench.keyboard.press("Control+Enter")
    expect(bench.get_by_role("alert")).to_have_text("Line 2: No such name.")
    assert bench.text_content(".code-editor-error-line") == "    bad"
    assert bench.locator(".code-editor-box").bounding_box()["height"] > 1.5 * one_line
    bench.keyboard.type("ly")
    expect(bench.locator(".code-editor-error-line, [role=alert]")).to_have_count(0)


def test_arrows_recall_history_and_tab_leaves(bench):
    bench.fill(".cm-content", "draft")
    for key, lines in (
        ("ArrowUp", ["newer"]),
        ("ArrowUp", ["older", "lines"]),
        ("ArrowDown", ["newer"]),
        ("ArrowDown", ["draft"]),
    ):
        bench.keyboard.press(key)
        expect(bench.locator(".cm-line")).to_have_text(lines)
    bench.keyboard.press("Tab")
    expect(bench.get_by_role("button", name="Next")).to_be_focused()


def test_a_ten_megabyte_sample_leaves_the_page_usable(bench):
    paragraph = "So $x^2 = 9$, and **then** " + "more words " * 20 + "\n\n"
    draw(bench, rich_text(paragraph * 42_000, OPTIONS))
    expect(bench.locator(".text-gap")).to_contain_text("not drawn")
    last_formula = bench.locator(".text-maths").last
    last_formula.scroll_into_view_if_needed()
    expect(last_formula).to_have_attribute("data-state", "typeset")
    bench.fill(".cm-content", "still here")
    bench.keyboard.press("Enter")
    expect(bench.locator("#heard")).to_have_text("1: still here")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_kind_of_text_is_accessible(bench, check_accessibility, theme):
    bench.evaluate("theme => document.documentElement.dataset.bsTheme = theme", theme)
    bench.set_viewport_size({"width": 480, "height": 900})
    draw(bench, *every_kind())
    expect(bench.locator(".katex").first).to_be_visible()
    check_accessibility(bench)


def every_kind():
    colours = "".join(f"\x1b[{30 + code};{47 - code}m colour" for code in range(8))
    wide = "$$" + " + ".join(f"x_{{{index}}}" for index in range(60)) + "$$"
    table = "|" + "heading|" * 12 + "\n" + "|-" * 12 + "|\n" + "|cell" * 12 + "|"
    code = "```python\ndef f(x):  # note\n    return 'a' * 2 or None\n```\n```output\n" + colours
    runs = [" ".join(f"word{run}{index}" for index in range(5)) + "." for run in range(7)]
    pair = {"answer": [0, 35], "sentence": 0, "evidence": [0, 35], "cosine": 0.9}
    call = {"id": "c1", "function": {"name": "add", "arguments": '{"a": 2}'}}
    return [
        rich_text(
            f"<think>a</think>## A\n- `b` http://a.b \0\n\n{wide}\n\n{table}\n{code}", OPTIONS
        ),
        word_diff("one two", "one three", OPTIONS),
        evidence_view(" ".join(runs), runs, question=runs[6], paraphrases=[pair]),
        field_tree({"a": 1, "b": {"c": None}, "d": "text " * 50}, OPTIONS, actions=["edit"]),
        show_value(
            [{"role": "user", "content": "Hi"}, {"role": "ai", "tool_calls": [call]}], OPTIONS
        ),
    ]
