import json
import subprocess
import sys

import pandas
import pytest

import inspector
from tests.engine.helpers import read_jsonl, sums


@pytest.mark.parametrize("name", ["my runs", "a,b=c", "résumé (1) [x] ${y} #~"])
def test_awkward_paths_work_every_way(cli, write_jsonl, name):
    first, second = (write_jsonl(f"{name}/rs{seed}.jsonl", sums(2)) for seed in (0, 1))
    figures = cli(
        "query",
        f"++inspector_params.model_prediction.two={first} {second}",
        "-g",
        f"glob={first.parent}/rs*.jsonl",
        first.parent,
        f"++input_file={first}",
        "--json",
    ).json
    counts = [(name, each["samples"]) for name, each in figures["generations"].items()]
    assert counts == [("two", 4), ("glob", 4), (name, 4)]


def test_a_config_file_is_merged_over_the_defaults(cli, write_jsonl, tmp_path):
    path = write_jsonl("a.jsonl", sums(2, judgement="Judgement: Yes"))
    config = tmp_path / "config.yaml"
    config.write_text(
        f"inspector_params:\n  use_judgement: true\n  model_prediction:\n    m: {path}"
    )
    assert cli("query", "--config", config, "--json").json["generations"]["m"]["accuracy"] == 1
    overridden = cli("query", "--config", config, "inspector_params.use_judgement=false", "--json")
    assert overridden.json["generations"]["m"]["accuracy"] == 0.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a.jsonl", "++inspector_params.use_judgment=true"], "'inspector_params.use_judgement'"),
        (["a.jsonl", "++snippets.time_limit=soon"], "takes a number"),
        (["a.jsonn"], "Did you mean 'a.jsonl'"),
        (["z*.jsonl"], "No file matches"),
        (["a.jsonl", "--answer", "generatoin"], "Did you mean 'generation'"),
        (["a.jsonl", "--save", "a.jsonl/inside"], "Cannot write"),
        (["a.jsonl", "--config", "absent.yaml"], "absent.yaml"),
        (["a.jsonl", "--nonsense"], "--help"),
        (["-g", "x=a.jsonl", "-g", "x=a.jsonl"], "Two generations"),
        ([], "No files"),
    ],
)
def test_bad_input_gets_one_line(cli, write_jsonl, tmp_path, monkeypatch, words, message):
    write_jsonl("a.jsonl", sums(2))
    monkeypatch.chdir(tmp_path)
    outcome = cli("query", *words)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


def test_filters_and_updates_run_in_the_order_typed(cli, write_jsonl, tmp_path):
    path = write_jsonl("a.jsonl", sums(4))
    words = ["--filter", "data['a']['is_correct']", "--update", "{**data, 'is_correct': False}"]
    assert cli("query", path, *words, "--save", tmp_path / "out", "--json").json["questions"] == 2
    assert [each["is_correct"] for each in read_jsonl(tmp_path / "out/a/a.jsonl")] == [False] * 2
    assert cli("query", path, *words[2:], *words[:2], "--json").json["questions"] == 0


def test_help_loads_nothing_heavy():
    code = "import sys; from inspector.cli.main import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "hydra", "dash", "torch"} & set(loaded)


def test_the_cache_can_be_cleared(cli, config, write_jsonl):
    cli("query", write_jsonl("a.jsonl", sums(2)))
    (config.cache / "mine.txt").write_text("not the tool's")
    assert cli("cache", "clear").status == 0
    assert [path.name for path in config.cache.rglob("*") if path.is_file()] == ["mine.txt"]


def test_the_python_api_gives_what_the_command_does(cli, write_jsonl):
    first, second = write_jsonl("a.jsonl", sums(4)), write_jsonl("b.jsonl", sums(4))
    code, sort = "data['a']['is_correct']", "-data['question_index']"
    frame = inspector.query({"a": first, "b": second}, filter=code, sort=sort)
    assert frame[["question_index", "generation_name", "generation"]].to_numpy().tolist() == [
        [4, "a", "It is 8."],
        [4, "b", "It is 8."],
        [2, "a", "It is 4."],
        [2, "b", "It is 4."],
    ]
    assert (
        json.loads(json.dumps(frame.attrs))
        == cli("query", first, second, "--filter", code, "--sort", sort, "--json").json
    )
    assert inspector.query(first, filter="False").empty


def test_the_python_api_keeps_values_apart_and_warns(write_jsonl):
    path = write_jsonl(
        "a.jsonl", [{"x": x, "s": "\ud83d"} for x in (1, 1.0, True, None)] + [{"s": ""}, 7]
    )
    with pytest.warns(UserWarning, match="line 6"):
        frame = inspector.query(path)
    assert list(map(repr, frame["x"])) == ["1", "1.0", "True", "None", repr(pandas.NA)]
    with pytest.raises(inspector.InspectorError, match="does not exist"):
        inspector.query("absent.jsonl")
