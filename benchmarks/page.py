"""Time the Analyze page in Chromium, from a key to the frame that shows its result.

The baseline is `json.loads` of every line, which a tool that holds its data in dicts must do before
it can show anything.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.corpus import DATA, write_runs
from tests.browser.server import Server, launch_chromium

_REPEATS = 15
_PATIENCE_MS = 120_000
# Resolves on the first frame after the queue that the next key starts has emptied.
_STOPWATCH = """() => {
  window.timing = new Promise((resolve) => {
    let start = 0;
    addEventListener("keydown", (event) => (start = event.timeStamp), { capture: true });
    const watcher = new MutationObserver(() => {
      if (start && document.body.dataset.busy === "false") {
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
      }
    });
    watcher.observe(document.body, { attributeFilter: ["data-busy"] });
  });
}"""


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=125_000)
    questions = parser.parse_args(argv).questions
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        runs = write_runs(DATA, questions).values()
        paths = [path for run in runs for path in run.glob("*.jsonl")]
        baseline = _parse_all(paths)
        folders = {"INSPECTOR_WORKSPACE": f"{name}/workspace", "INSPECTOR_CACHE": f"{name}/cache"}
        words = ["serve", *runs]
        server = Server(words, folder / "server.log", env={**os.environ, **folders})
        page = launch_chromium(playwright).new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(_PATIENCE_MS)
        seconds = {}
        try:
            first, whole = _open(page, server)
            seconds["First open, from the command to the first questions"] = first
            seconds["First open, from the command to the whole page"] = whole
            server.kill()
            seconds["Open again, from the command"] = _open(page, server)[1]
            seconds |= _work(page)
        finally:
            server.kill()
    print(f"{questions * len(paths):,} samples. Parsing every line took {baseline:.1f} s.\n")
    print("| Work | Seconds | Share of the parse |\n|---|---|---|")
    for work, taken in seconds.items():
        print(f"| {work} | {taken:.3f} | {taken / baseline:.3f} |")


def _parse_all(paths: list[Path]) -> float:
    start = time.perf_counter()
    for path in paths:
        with path.open() as file:
            records = [json.loads(line) for line in file]
        del records
    return time.perf_counter() - start


def _open(page: Page, server: Server) -> tuple[float, float]:
    """From typing the command, so Python's start and the page's scripts count too."""
    start = time.perf_counter()
    server.start()
    page.goto(server.url)
    page.locator(".ag-row-selected, .question-preview li").first.wait_for()
    first = time.perf_counter() - start
    page.locator(".ag-row-selected").wait_for()
    return first, time.perf_counter() - start


def _work(page: Page) -> dict[str, float]:
    seconds = {
        "Next question (median)": statistics.median(_time(page, "j") for _ in range(_REPEATS)),
        "Label (median)": statistics.median(_time(page, "1") for _ in range(_REPEATS)),
    }
    page.keyboard.press("g")
    page.keyboard.type(str(page.evaluate("inspector.analyze.state.count")))
    seconds["Go to the last question"] = _time(page, "Enter")
    page.locator(".ag-row-selected").wait_for()
    for work, key, code in [
        ("First `&&` filter", "f", "data['small']['is_correct'] && data['large']['is_correct']"),
        (
            "A second `&&` filter",
            "f",
            "data['small']['is_correct'] && data['large']['page_index'] < 3",
        ),
        ("First sort by length", "s", "len(data['generation'])"),
        ("A second sort by length", "s", "-len(data['generation'])"),
    ]:
        page.keyboard.press(key)
        page.locator(".cm-content").fill(code)
        seconds[work] = _time(page, "Enter")
    page.locator("#analyze-scope").select_option("view")
    seconds["Label everything filtered"] = _time(page, "2")
    seconds["Next question, after that"] = _time(page, "j")
    seconds["Undo that label"] = _time(page, "u")
    return seconds


def _time(page: Page, key: str) -> float:
    page.wait_for_timeout(300)  # The pace of someone who glances at each sample.
    page.evaluate(_STOPWATCH)
    page.keyboard.press(key)
    return page.evaluate("window.timing") / 1000


if __name__ == "__main__":
    main()
