from dataclasses import replace

import pytest

from inspector.sources.values import Source
from inspector.views.engine import Engine
from inspector.views.view import Step, View


@pytest.fixture
def engine(config):
    engine = Engine(config)
    yield engine
    engine.close()


@pytest.fixture
def view_of(write_jsonl):
    """A view of generations, each given as a list of files of records."""

    def build(**generations):
        return View(
            tuple(
                Source(
                    name,
                    tuple(
                        str(write_jsonl(f"{name}/rs{index}.jsonl", records))
                        for index, records in enumerate(files)
                    ),
                )
                for name, files in generations.items()
            )
        )

    return build


@pytest.fixture
def gsm8k(shared_data):
    names = ("small", "large")
    return View(tuple(Source(name, (str(shared_data / "gsm8k" / name),)) for name in names))


@pytest.fixture
def filtered(engine):
    """Evaluate a view with one more filter, which must raise on no sample."""

    def evaluate(view, kind, code):
        result = engine.evaluate(replace(view, steps=(*view.steps, Step(kind, code))))
        assert not result.problems, code
        return result

    return evaluate
