import pytest

from inspector.views.building import build_view
from inspector.views.engine import Engine


@pytest.fixture
def engine(config):
    with Engine(config) as engine:
        yield engine


@pytest.fixture
def view_of(config):
    """Make a view of generations given as name=path."""

    def make(**paths):
        return build_view([(name, [str(path)]) for name, path in paths.items()], config)

    return make
