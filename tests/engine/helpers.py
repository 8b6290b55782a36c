import json
from dataclasses import replace

from inspector.views.view import Step


def sums(count, **extra):
    return [
        {"problem": f"{n} + {n}?", "generation": f"It is {2 * n}.", "is_correct": n % 2 == 0}
        | extra
        for n in range(1, count + 1)
    ]


def filtered(view, *codes, kind="files"):
    return replace(view, steps=(*view.steps, *(Step(kind, code) for code in codes)))


def all_samples(result, generation=None):
    generation = generation or result.view.base_generation
    return [each for place in range(len(result)) for each in result.samples(place, generation)]


def labels_by_problem(result, generation=None):
    samples = all_samples(result, generation)
    return {each.own["problem"]: list(each.note.labels) for each in samples if each.note.labels}


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
