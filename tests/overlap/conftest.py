import json

import pytest

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def reference_model():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MODEL)


def read_rows(folder):
    return [
        json.loads(line) for line in (folder / "per_qa_leakage.jsonl").read_bytes().splitlines()
    ]


def nested_records(count=6):
    """Each parent has one answer that copies ten tokens, and two that copy none."""
    return [
        {
            "cid": number,
            "split": "test" if number % 3 == 0 else "train",
            "evidence_sentences": [
                {"text": " ".join(f"w{number}x{place}" for place in range(12))},
                {"text": "Nothing else is known."},
            ],
            "qa_pairs": [
                {"qa_index": index, "topic": topic, "question": f"{number}?", "phase1_answer": text}
                for index, (topic, text) in enumerate(
                    [
                        ("copy", "So " + " ".join(f"w{number}x{place}" for place in range(10))),
                        ("own", "Put in other words entirely."),
                        ("own", "Nothing else."),
                    ]
                )
            ],
        }
        for number in range(count)
    ]


@pytest.fixture
def nested(write_jsonl):
    return write_jsonl("qa.jsonl", nested_records())


@pytest.fixture
def audit(cli, tmp_path):
    """Run the word metrics into `tmp_path / "out"`."""
    return lambda *words: cli("overlap", *words, "--out", tmp_path / "out", "--no-cosine", "--json")
