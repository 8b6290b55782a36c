"""The views that a figure leads to. They are ordinary views of the result files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inspector.sources.values import Roles, Source
from inspector.views.view import Step, View


@dataclass(frozen=True)
class Queues:
    """Views of one run's questions, on one basis, at one k."""

    names: Sequence[str]
    files: Sequence[Path]
    run: str
    basis: str
    k: int

    def everything(self) -> View:
        return self._view([self.run], "recall_all", self._on_basis())

    def misses(self, metric: str, question_type: str | None = None) -> View:
        """Where `metric` falls short of 1. A question type is always on the basis `all`."""
        sample = f"data[{self.run!r}]"
        field = f"{sample}[{f'{metric}@{self.k}'!r}]"
        short = f"{field} not in (1, None)" if metric == "coverage" else f"{field} == 0"
        steps = self._on_basis()
        if question_type is not None:
            steps = [Step("files", f"{sample}['question_type'] == {question_type!r}")]
        verdict = "recall_all" if metric == "coverage" else metric
        return self._view([self.run], verdict, [*steps, Step("files", short)])

    def changed(self, base: str, run: str, name: str, *, won: bool) -> View:
        """Where `run` is above or below `base` on the metric called `name`."""
        code = (
            f"def change(data, metric):  # 0 unless both runs have the same gold.\n"
            f"    return sum(round(new[metric] - old[metric], 9)\n"
            f"        for old in data[{base!r}] for new in data[{run!r}]\n"
            f"        if new['gold_ids'] and set(new['gold_ids']) == set(old['gold_ids']))\n"
            f"change(data, {name!r}) {'>' if won else '<'} 0"
        )
        verdict = "recall_any" if name.startswith("recall_any") else "recall_all"
        # The run that did worse comes first, since its list is the one to explain.
        return self._view([base, run] if won else [run, base], verdict, [Step("questions", code)])

    def _on_basis(self) -> list[Step]:
        if self.basis == "all":
            return []
        negation = "not " if self.basis == "answerable" else ""
        return [Step("files", f"{negation}data[{self.run!r}]['abstention']")]

    def _view(self, runs: list[str], verdict: str, steps: list[Step]) -> View:
        roles = Roles(verdict=f"{verdict}@{self.k}", id="question_id")
        files = dict(zip(self.names, self.files, strict=True))
        sources = tuple(Source(run, (str(files[run]),), roles) for run in runs)
        return View(sources, steps=tuple(steps))
