import pytest

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def reference_model():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MODEL)
