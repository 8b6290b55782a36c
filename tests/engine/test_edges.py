"""Empty files, empty results and slips that raise nothing."""

from dataclasses import replace

import pytest

import inspector
from inspector.views import engine as engine_module
from inspector.views.verdicts import ABSENT
from tests.engine.helpers import filtered, sums


@pytest.fixture
def path(write_jsonl):
    return write_jsonl("a.jsonl", sums(4, x=10, y=1))


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\n# Less:\n"])
def test_an_expression_over_several_lines_keeps_its_first(engine, view_of, path, gap):
    code = f"data['a']['x']{gap}  - data['a']['y']\n  - data['a']['y'] == 8\n"
    assert len(engine.evaluate(filtered(view_of(a=path), code))) == 4


def test_a_condition_that_is_thrown_away_is_warned_of(engine, view_of, path):
    result = engine.evaluate(filtered(view_of(a=path), "data['a']['x'] > 99\ndata['a']['y']"))
    assert ["line 1 is not used" in warning for warning in result.warnings] == [True]


def test_an_empty_generation_is_tested_only_if_it_is_meant(engine, view_of, path, write_jsonl):
    view = view_of(a=path, b=write_jsonl("b.jsonl", []))
    assert len(engine.evaluate(filtered(view, "name = 'a'\ndata[name]['is_correct']"))) == 2
    assert len(engine.evaluate(filtered(view, "name = 'b'\ndata[name]['is_correct']"))) == 0


def test_overall_statistics_of_nothing(cli, path, tmp_path):
    statistics = "{'count': len, 'mean': lambda questions: 1 / len(questions)}"
    rest = ["--update", "data", "--sort", "1", "--stats", "{'n': len}", "--save", tmp_path / "out"]
    found = cli("query", path, "--filter", "False", *rest, "--general-stats", statistics, "--json")
    stats = found.json["generations"]["a"]["stats"]
    assert (stats["count"], stats["mean"], found.json["warnings"]) == (0, None, [])
    assert cli("query", tmp_path / "out", "--json").json["questions"] == 0


def test_a_verdict_that_an_update_adds_gives_an_accuracy(cli, write_jsonl):
    path = write_jsonl("a.jsonl", [{"problem": str(n), "generation": "1"} for n in range(4)])
    grade = "{**data, 'is_correct': data['problem'] == data['generation']}"
    found = cli("query", path, "--update", grade, "--json").json
    assert found["generations"]["a"]["accuracy"] == 0.25


def test_stages_after_a_random_filter_follow_it_when_it_runs_again(
    config, view_of, write_jsonl, monkeypatch
):
    monkeypatch.setattr(engine_module, "_REMEMBERED_RESULTS", 8)
    whole = view_of(a=write_jsonl("a.jsonl", sums(64)))
    view = filtered(whole, "import random\nrandom.random() < 0.5")
    with engine_module.Engine(config) as engine:
        first = engine.evaluate(view)
        for number in range(8):  # The filter is forgotten, while its verdicts stay in use.
            first.verdicts("a")
            engine.evaluate(replace(whole, sort=str(number)))
        again = engine.evaluate(view)
        assert ((again.verdicts("a") != ABSENT) == again.kept["a"]).all()


@pytest.mark.parametrize(
    ("extra", "words", "warning"),
    [
        ({"no_response": True}, [], "snippets see the computed one"),
        ({"answers": ["x"]}, ["--children", "answrs"], "Did you mean 'answers'?"),
    ],
)
def test_a_field_that_cannot_be_used_is_warned_of(cli, write_jsonl, extra, words, warning):
    assert warning in cli("query", write_jsonl("a.jsonl", sums(1, **extra)), *words).err


@pytest.mark.parametrize(
    ("words", "settings", "message"),
    [
        (["--save", ""], "", "No folder was named"),
        (["--undo", "9" * 30], "", "no change number"),
        (["--stats", "{'n': lambda samples: (s for s in samples)}"], "", "Wrap it in list()"),
        (["--update", "{**data, 'n': 10**5000}"], "", "too many digits"),
        ([], "cache: {max_gb: null}", "cache.max_gb"),
        ([], "workspace: 5", "takes a path"),
        ([], "inspector_params: {model_prediction: {b: 5}}", "takes a path"),
    ],
)
def test_odd_values_get_one_line(cli, path, tmp_path, words, settings, message):
    (tmp_path / "config.yaml").write_text(settings)
    outcome = cli("query", path, "--config", tmp_path / "config.yaml", *words)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert message in outcome.err


def test_a_function_in_place_of_a_snippet_is_explained(path):
    with pytest.raises(inspector.InspectorError, match="Put the code in quotes"):
        inspector.query(path, filter=lambda data: True)
