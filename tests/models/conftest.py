from contextlib import ExitStack, closing

import pytest

from inspector.models.client import ServerClient
from inspector.models.settings import ServerSettings
from tests.models.scripted import ScriptedServer
from tests.models.servers import real_server, sshd  # noqa: F401


@pytest.fixture(autouse=True)
def no_api_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture
def scripted():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def client_for():
    with ExitStack() as stack:

        def connect(server, **settings):
            chosen = ServerSettings(base_url=server.url, **settings)
            return stack.enter_context(closing(ServerClient(chosen)))

        yield connect
