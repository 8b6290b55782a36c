"""A small run of each audit, with a real model, and its undisturbed local result."""

import json
import signal
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import pytest

from inspector.audits.verify import verify
from inspector.cli.main import main
from inspector.jobs.receipt import read_receipt, read_rows
from inspector.sources.formats import FormatSettings, open_records
from tests.jobs.tasks import wait_for


@dataclass(frozen=True)
class Audit:
    words: list[str]
    stage: str  # The one that uses the model.
    rows: str
    local: Path

    def shards(self, out):
        return sorted((out / ".job" / self.stage).glob("*.rows"))

    def pause_half_way(self, process, out):
        """Stop the process once some of its shards are done, and some are not."""
        wait_for(lambda: self.shards(out) or process.poll() is not None)
        assert process.poll() is None, process.communicate()
        process.send_signal(signal.SIGSTOP)
        assert len(self.shards(out)) < len(self.shards(self.local))

    def assert_same_as_local(self, out):
        assert verify(out).problems == ()
        rows, wanted = (list(read_rows(folder / self.rows)) for folder in (out, self.local))
        assert wanted
        assert_close(rows, wanted)
        assert_close(read_receipt(out).figures, read_receipt(self.local).figures)
        assert read_receipt(out).model == read_receipt(self.local).model


def assert_close(found, wanted):
    """Equal, but for the rounding that comes with another number of threads."""
    if isinstance(wanted, dict):
        assert list(found) == list(wanted)
        assert_close(list(found.values()), list(wanted.values()))
    elif isinstance(wanted, list):
        for pair in zip(found, wanted, strict=True):
            assert_close(*pair)
    else:
        assert found == (pytest.approx(wanted, abs=1e-3) if isinstance(wanted, float) else wanted)


def overlap(shared_data, folder):
    # A sentence is embedded once, so repeating one makes several shards out of little work.
    filler = [{"id": 0, "text": "Nothing" + "." * 400}] * 100
    with (folder / "in.jsonl").open("w") as file:
        for parent in islice(read_rows(shared_data / "overlap/nested_gold.jsonl"), 20):
            parent["evidence_sentences"] += filler
            parent["qa_pairs"] = parent["qa_pairs"][:2]
            print(json.dumps(parent), file=file)
    words = ["overlap", folder / "in.jsonl", "++overlap.paraphrases=false"]
    return words, "cosine", "per_qa_leakage.jsonl"


def contamination(shared_data, folder):
    questions = [
        {"question": f"What is {n} and 2", "choices": [str(n + step) for step in (2, 7, 0, 5)]}
        for n in range(16)
    ]
    (folder / "in.json").write_text(json.dumps(questions))
    words = ["contamination", folder / "in.json", "--model", "distilbert/distilgpt2"]
    words.append("++contamination.option_template={option}\n")
    return words, "model", "per_question.jsonl"


def retrieval(shared_data, folder):
    _, records = open_records(
        shared_data / "retrieval/longmemeval_s_part.json.gz", FormatSettings()
    )
    questions = list(islice(records, 6))
    for question in questions:
        sessions = question["haystack_sessions"]
        question["haystack_sessions"] = [
            [turn for turn in session if turn["role"] == "user"][:1] for session in sessions
        ]
    (folder / "in.json").write_text(json.dumps(questions))
    words = ["retrieval", "run", folder / "in.json", "--retriever", "dense"]
    return words, "search", "retrieval_results.jsonl"


@pytest.fixture(scope="session")
def local_audit(shared_data, tmp_path_factory):
    """Running it also fetches the model, for the tests that have no network."""

    @cache
    def run(prepare):
        folder = tmp_path_factory.mktemp(prepare.__name__)
        words, stage, rows = prepare(shared_data, folder)
        words = [*map(str, words), "++jobs.device=cpu"]
        assert main([*words, "--out", str(folder / "out"), f"++cache.dir={folder / 'cache'}"]) == 0
        return Audit(words, stage, rows, folder / "out")

    return run


@pytest.fixture(params=[overlap, contamination, retrieval])
def audit(request, local_audit, capsys):
    finished = local_audit(request.param)
    capsys.readouterr()
    return finished
