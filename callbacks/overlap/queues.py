"""Review queues, which are ordinary views, and their labels, read through the engine."""

from dataclasses import dataclass

import numpy as np
from dash.development.base_component import Component

from callbacks.context import Context
from callbacks.overlap.shown import Shown, folder_of, results_link
from inspector.audits.overlap import review
from inspector.audits.overlap.flags import CATEGORIES, Category, Thresholds
from inspector.audits.overlap.review import Review
from inspector.errors import InspectorError
from inspector.sources.coded import MISSING, Coded
from inspector.sources.dataset import Dataset
from inspector.views.view import View
from layouts.overlap.results import queue_panel


@dataclass(frozen=True)
class Labels:
    """For each scored answer that is shown: whether it has a label, and one that confirms it."""

    shown: Shown
    labelled: np.ndarray
    real: np.ndarray

    def review(self, members: np.ndarray) -> Review:
        order = self.shown.scored["review_order"]
        return review.review_of(order[members], self.labelled[members], self.real[members])

    def reviews(self, thresholds: Thresholds) -> dict[str, Review]:
        return {
            name: self.review(self.shown.scored.flagged(category, thresholds))
            for name, category in CATEGORIES.items()
        }


def labelled_answers(context: Context, shown: Shown) -> Labels:
    dataset, labels = checked_dataset(context, shown), labels_of(context, shown)
    real = labels.where(set(context.config["overlap.real_labels"]).intersection)
    return Labels(
        shown, *(_by_answer(shown, dataset, marks) for marks in (labels.where(len), real))
    )


def labels_of(context: Context, shown: Shown) -> Coded:
    """Each sample's labels, by [question, file]."""
    everything = context.engine.evaluate(View(shown.view().sources))
    labels = everything.values(shown.generation, "labels")
    return labels.map(lambda found: () if found is MISSING else found)


def checked_dataset(context: Context, shown: Shown, view: View | None = None) -> Dataset:
    """The audited files, unless one has changed since."""
    dataset = context.engine.dataset(view or shown.view())
    files = dataset.generations.get(shown.generation, ())
    shown.results.check_unchanged(shown.generation, [file.table for file in files])
    return dataset


def by_row(dataset: Dataset, generation: str, marks: np.ndarray) -> list[np.ndarray]:
    """Turn booleans by [question, file] into, for each file, booleans by row."""
    turned = []
    for index, file in enumerate(dataset.generations[generation]):
        rows = dataset.rows[generation][:, index]
        own = np.zeros(len(file), bool)
        own[rows[marks[:, index] & (rows >= 0)]] = True
        turned.append(own)
    return turned


def queue_view(shown: Shown, category: Category, thresholds: Thresholds, size: int | None) -> View:
    """A random sample of `size` flagged answers, or with None, all of them, worst first."""
    flagged = review.flag_filter(shown.generation, category, thresholds)
    if size is None:
        return shown.view(flagged, sort=review.worst_sort(category))
    order = shown.scored["review_order"][shown.scored.flagged(category, thresholds)]
    sampled = review.sample_filter(shown.generation, order, size)
    return shown.view(flagged, sampled, sort=review.RANDOM_SORT)


def queue_link(context: Context, view: View) -> str:
    labels = ",".join([*context.config["overlap.real_labels"], review.NOT_REAL])
    return context.link(view, review="1", labels=labels)


def sample_panel(context: Context, view: View, sample: object) -> Component | None:
    """Under a sample of an audit's view: how many are labelled, and the way back."""
    if (folder := folder_of(view)) is None:
        return None
    try:
        shown = Shown.load(context, {"folder": folder, "generation": view.base_generation})
        labels = labelled_answers(context, shown)
        dataset = checked_dataset(context, shown, view)
    except (InspectorError, OSError):  # Analyze itself says what happened to the files.
        return None
    kept = context.engine.evaluate(view).kept[view.base_generation]
    progress = labels.review(_by_answer(shown, dataset, kept))
    link = results_link(folder, shown.generation)
    return queue_panel(progress, view.sort == review.RANDOM_SORT, link)


def _by_answer(shown: Shown, dataset: Dataset, marks: np.ndarray) -> np.ndarray:
    inputs, rows = shown.scored["input"], shown.scored["input_row"].astype(np.intp)
    found = np.zeros(len(rows), bool)
    files = by_row(dataset, shown.generation, marks)
    for number, own in zip(shown.results.inputs_of(shown.generation), files, strict=True):
        found[inputs == number] = own[rows[inputs == number]]
    return found
