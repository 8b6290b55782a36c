"""Two people, with the same files at different paths, share their labels."""

import json

import pytest

from inspector.errors import InspectorError
from inspector.sources.values import Source
from inspector.views.engine import Engine
from inspector.views.export import export_labels, import_labels
from inspector.views.view import View

# Both seeds give the same answer to the first question.
SEEDS = [
    [{"problem": f"q{n}", "generation": f"answer {n * (seed + 1)}"} for n in range(4)]
    for seed in (0, 1)
]


class Person:
    def __init__(self, engine, folder):
        self.engine = engine
        self.folder = folder
        self.view = View((Source(folder.name, (str(folder),)),))

    def sample(self, question, seed):
        return self.engine.evaluate(self.view).samples(question, self.folder.name)[seed]

    def note(self, question, *labels, comment="", seed=0):
        targets = [self.sample(question, seed).ref]
        for label in labels:
            self.engine.label(self.view, targets, label)
        self.engine.comment(self.view, targets, comment)

    def notes(self):
        result = self.engine.evaluate(self.view)
        return {
            (sample.own["problem"], sample.file): (*sample.note.labels, sample.note.comment)
            for position in range(len(result))
            for sample in result.samples(position, self.folder.name)
            if sample.note.labels or sample.note.comment
        }

    def send(self):
        path = self.folder.parent / f"{self.folder.name}-labels.jsonl"
        export_labels(self.engine.evaluate(self.view), path, overwrite=True)
        return path

    def take(self, path, prefer="mine"):
        return import_labels(self.engine, self.view, path, prefer)


@pytest.fixture
def people(config, tmp_path, write_jsonl):
    for name in ("theirs", "mine"):
        for seed, rows in enumerate(SEEDS):
            write_jsonl(f"{name}/rs{seed}.jsonl", rows)
    first, second = (config.updated({"workspace": str(tmp_path / name)}) for name in "ab")
    with Engine(first) as their_engine, Engine(second) as my_engine:
        yield Person(their_engine, tmp_path / "theirs"), Person(my_engine, tmp_path / "mine")


def test_notes_reach_the_same_samples_once_and_can_be_undone(people):
    them, me = people
    them.note(0, "copied", "长", comment="See\nthis", seed=1)
    them.note(2, comment="Odd")
    path = them.send()
    assert "answer" not in path.read_text("utf-8")
    merge = me.take(path)
    assert (merge.added, merge.unmatched, merge.conflicts, merge.warnings) == (2, 0, [], [])
    assert me.notes() == {("q0", 1): ("copied", "长", "See\nthis"), ("q2", 0): ("Odd",)}
    again = me.take(path)
    assert (again.added, again.same, again.change) == (0, 2, None)
    me.engine.undo(merge.change)
    assert me.notes() == {}


@pytest.mark.parametrize(
    ("prefer", "labelled", "commented"),
    [
        ("mine", ("fine", ""), ("not ok",)),
        ("theirs", ("copied", ""), ("ok",)),
        ("both", ("fine", "copied", ""), ("not ok\nok",)),
    ],
)
def test_conflicts_are_listed_and_settled_as_asked(people, prefer, labelled, commented):
    them, me = people
    for person, label, comment in ((them, "copied", "ok"), (me, "fine", "not ok")):
        person.note(0, label)
        person.note(1, comment=comment)
        person.note(2, "long")
    them.note(2, "slow")
    before = me.notes()
    merge = me.take(them.send(), prefer)
    assert list(map(str, merge.conflicts)) == [
        "mine/rs0, question 1: mine fine; theirs copied",
        "mine/rs0, question 2: mine no label ('not ok'); theirs no label ('ok')",
    ]
    assert me.notes() == {
        ("q0", 0): labelled,
        ("q1", 0): commented,
        ("q2", 0): ("long", "slow", ""),
    }
    me.engine.undo(merge.change)
    assert me.notes() == before


def test_a_renamed_file_is_known_by_its_content(people):
    them, me = people
    them.note(0, "copied")
    (me.folder / "rs0.jsonl").rename(me.folder / "rs2.jsonl")
    (me.folder / "rs1.jsonl").rename(me.folder / "rs0.jsonl")
    me.take(them.send())
    assert me.notes() == {("q0", 1): ("copied", "")}


def test_a_reordered_file_gets_notes_only_where_the_text_is_the_same(people, write_jsonl):
    them, me = people
    them.note(1, "copied")
    them.note(3, "fine")
    write_jsonl("mine/rs0.jsonl", [{"problem": "q3", "generation": "new"}, *SEEDS[0][2::-1]])
    merge = me.take(them.send())
    assert me.notes() == {("q1", 0): ("copied", "")}
    assert merge.unmatched == 1
    assert "first that on question 4" in merge.warnings[0]
    assert "differs from their theirs/rs0" in merge.warnings[1]


def test_another_seed_with_the_same_answer_gets_no_note(people):
    them, me = people
    them.note(0, "copied")
    (me.folder / "rs0.jsonl").unlink()
    merge = me.take(them.send())
    assert (merge.unmatched, merge.change, me.notes()) == (1, None, {})


def test_only_the_view_is_exported_but_an_import_ignores_filters(people):
    them, me = people
    them.note(1, "copied")
    them.note(2, "fine")
    them.view = View(them.view.sources, search="q2")
    import_labels(me.engine, View(me.view.sources, search="q0"), them.send())
    assert me.notes() == {("q2", 0): ("fine", "")}


def test_a_labels_file_among_the_sources_is_not_one_of_them(people):
    them, me = people
    them.note(1, "copied")
    me.take(them.send().rename(me.folder / "review.jsonl"))
    assert len(me.engine.dataset(me.view).generations["mine"]) == 2


def test_bad_lines_are_reported_and_another_file_is_refused(people):
    them, me = people
    them.note(1, "copied")
    path = them.send()
    good = json.loads(path.read_text())
    lines = [good | {"labels": "copied"}, good | {"sample_key": "f" * 17}, good]
    path.write_text("\n".join(map(json.dumps, lines)), "utf-16")
    merge = me.take(path)
    assert (merge.added, len(merge.warnings)) == (1, 2)
    assert "line 2: not an exported label" in merge.warnings[1]
    with pytest.raises(InspectorError, match=r"rs0\.jsonl, line 1: not an exported label"):
        me.take(me.folder / "rs0.jsonl")


def test_the_command_line_exports_imports_and_undoes(people, cli, tmp_path):
    them, me = people
    them.note(1, "copied")
    them.note(2, "copied")
    me.note(2, "fine")
    theirs, mine = (
        ("query", person.folder, "--workspace", person.engine.config.workspace) for person in people
    )
    labels, table = tmp_path / "labels.jsonl", tmp_path / "view.csv"
    written = cli(*theirs, "--export-labels", labels, "--export", table, "--json").json
    assert written["saved"] == [str(table), str(labels)]
    figures = cli(*mine, "--import-labels", labels, "--json").json
    assert figures["generations"]["mine"]["labels"] == {"copied": 1, "fine": 1}
    assert figures["imported"]["conflicts"][0]["theirs"] == {"labels": ["copied"], "comment": ""}
    assert "mine fine; theirs copied" in cli(*mine, "--import-labels", labels).out
    undone = cli(*mine, "--undo", figures["imported"]["change"], "--json").json
    assert undone["generations"]["mine"]["labels"] == {"fine": 1}
