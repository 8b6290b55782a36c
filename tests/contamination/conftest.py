import pytest

from tests.contamination.models import saved, tiny_model


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    return saved(tiny_model(), tmp_path_factory.mktemp("models") / "tiny")
