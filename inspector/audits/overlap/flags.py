"""The one definition of each flag: for rows, for counts and for review queues."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_
from typing import Any

from inspector.errors import InspectorError

# The field that each threshold applies to.
METRICS = {"lcs": "lcs_tokens", "ngram": "ngram5_overlap", "cos": "cos_max"}
CONTROL = "control_"


@dataclass(frozen=True)
class Thresholds:
    lcs: int
    ngram: int
    cos: float

    def __getitem__(self, metric: str) -> float:
        value: float = getattr(self, metric)
        return value

    def check(self) -> None:
        for metric in ("lcs", "ngram"):
            if self[metric] < 0:
                raise InspectorError(f"overlap.thresholds.{metric} is a count: give 0 or more.")
        if not 0 <= self.cos <= 1:
            raise InspectorError(
                f"overlap.thresholds.cos is a cosine: give 0 to 1, not {self.cos}."
            )


@dataclass(frozen=True)
class Category:
    """Answers over the threshold of any of `metrics`, or of all of them."""

    name: str
    title: str
    metrics: tuple[str, ...]
    needs_all: bool = False

    def holds(self, values: Mapping[str, Any], thresholds: Thresholds) -> Any:
        """Test numbers or arrays, by field. NaN, for not computed, is over no threshold."""
        over = (values[METRICS[metric]] > thresholds[metric] for metric in self.metrics)
        return reduce(and_ if self.needs_all else or_, over)

    def rule(self, thresholds: Thresholds) -> str:
        """The test in words, as in "ngram5_overlap > 3 or cos_max > 0.85"."""
        tests = (f"{METRICS[metric]} > {thresholds[metric]}" for metric in self.metrics)
        return (" and " if self.needs_all else " or ").join(tests)

    @property
    def needs_cosine(self) -> bool:
        """Whether the word metrics alone can flag nothing."""
        return "cos" in self.metrics and (self.needs_all or len(self.metrics) == 1)


CATEGORIES = {
    category.name: category
    for category in (
        Category("any", "Any", ("ngram", "cos")),
        Category("ngram", "N-gram", ("ngram",)),
        Category("cos", "Cosine", ("cos",)),
        Category("both", "Both", ("ngram", "cos"), needs_all=True),
        Category("lcs", "LCS", ("lcs",)),
    )
}


def flags_of(row: Mapping[str, Any], thresholds: Thresholds) -> dict[str, bool | None]:
    """A row's flag fields. With no cosine, `flag_cos` is null and `flag_any` is `flag_ngram`."""
    values = {name: float("nan") if row[name] is None else row[name] for name in METRICS.values()}
    flags = {
        f"flag_{metric}": None
        if row[name] is None
        else CATEGORIES[metric].holds(values, thresholds)
        for metric, name in METRICS.items()
    }
    return {**flags, "flag_any": CATEGORIES["any"].holds(values, thresholds)}
