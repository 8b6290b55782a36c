"""An audit's questions as a view in Analyze, and the way back from such a view."""

from pathlib import Path

from inspector.audits.contamination.rows import PER_QUESTION
from inspector.jobs.receipt import has_receipt
from inspector.sources.values import Source
from inspector.views.view import Layout, Step, View

_GENERATION = "audit"


def view_of(folder: Path, *tests: str) -> View:
    """An audit's questions. Each test is what follows `data[generation]` in a filter."""
    code = " and ".join(f"data[{_GENERATION!r}]{test}" for test in tests)
    return View(
        sources=(Source(_GENERATION, (str(folder / PER_QUESTION),)),),
        steps=(Step("files", code),) if tests else (),
        layout=Layout(
            columns=("original_rank",), hidden_fields=("logprobs", "reference_logprobs", "orders")
        ),
    )


def audit_folder(view: View) -> Path | None:
    """The folder of the audit whose results are the view's base generation, if they are."""
    source = next((each for each in view.sources if each.name == view.base_generation), None)
    if source is None or len(source.patterns) != 1:
        return None
    path = Path(source.patterns[0])
    folder = path.parent if path.name == PER_QUESTION else path
    return folder if (folder / PER_QUESTION).is_file() and has_receipt(folder) else None
