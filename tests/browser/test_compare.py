import re

from playwright.sync_api import expect

MARKUP = "<a href='https://example.test'>link</a> <b>&amp; %{x}"


def open_charts(page, server):
    page.goto(server.url)
    expect(page.locator("#question-count")).to_contain_text("questions")
    page.get_by_role("button", name="Charts").click()


def test_from_a_cell_and_a_histogram_to_their_samples(
    page, serve, shared_data, check_accessibility
):
    open_charts(page, serve(shared_data / "gsm8k/small", shared_data / "gsm8k/large"))
    panel = page.locator(".compare")
    expect(panel.get_by_role("row", name=re.compile("^small"))).to_contain_text("30.4%")
    expect(panel).to_contain_text("large is ahead of small")
    expect(panel).to_contain_text("+15.1 points")
    expect(panel).not_to_contain_text("describes the selection")
    expect(page.locator("#compare-graph .bars .point").first).to_be_attached()
    check_accessibility(page)

    page.get_by_label("Solved when").select_option("all")
    cell = page.locator(".compare-cell.only_b[title*='== 1']")
    count = cell.locator("strong").inner_text()
    cell.click()
    expect(page.locator("#question-count")).to_contain_text(f"{count} of 1,319")
    expect(page.locator(".step-chip")).to_contain_text("data['small'][0]['correct_responses'] < 1")
    expect(page.locator(".compare-cell.neither")).to_be_disabled()
    expect(panel).to_contain_text("describes the selection, not the models")
    expect(page.get_by_label("Solved when")).to_have_value("all")

    expect(page.locator("#compare-graph .bars .point").first).to_be_attached()
    page.locator(".compare .chart").first.focus()
    for key in ["ArrowRight"] * 4:
        page.keyboard.press(key)
    tooltip = page.locator("#compare-graph .hovertext")
    expect(tooltip).to_contain_text("150 to 199")
    samples = re.search(r"small: (\d+) sample", tooltip.text_content())[1]
    page.keyboard.press("Enter")
    expect(page.locator(".step-chip").last).to_contain_text(
        "150 <= len(data['small']['generation']) < 200"
    )
    row = panel.get_by_role("row", name=re.compile("^small"))
    expect(row.get_by_role("cell").nth(1)).to_have_text(samples)


def test_head_to_head_starts_with_the_generation_opened_last(page, serve, write_jsonl):
    rows = [{"problem": f"q{n}", "generation": "g", "is_correct": True} for n in range(2)]
    files = [write_jsonl(f"{name}.jsonl", rows) for name in ("small", "large", "rerun")]
    open_charts(page, serve(*files))
    expect(page.locator(".compare")).to_contain_text("Only rerun")


def test_a_bars_label_stays_text_and_a_click_opens_its_samples(page, serve, write_jsonl):
    rows = [
        {"problem": f"q{n}", "generation": "g", "topic": topic, "is_correct": topic == "plain"}
        for n, topic in enumerate(["plain", MARKUP, MARKUP, "plain", "plain"])
    ]
    open_charts(page, serve(write_jsonl("run.jsonl", rows)))
    expect(page.locator("#compare-graph .ytick").first).to_contain_text(MARKUP[:20])
    # Its accuracy is 0, so what is clicked is the unseen bar. Plotly listens on a layer above.
    target = page.locator("#compare-graph .bars").last.locator(".point").first
    target.hover(force=True)
    expect(page.locator("#compare-graph .hovertext")).to_contain_text(MARKUP)
    expect(page.locator("#compare-graph a")).to_have_count(0)
    target.click(force=True)
    expect(page.locator("#question-count")).to_contain_text("2 of 5")
    page.get_by_role("button", name="Charts").click()
    expect(page.locator("#question-title")).to_have_text("Question 2")
