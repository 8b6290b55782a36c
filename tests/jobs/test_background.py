import threading

import pytest

from inspector.errors import InspectorError
from inspector.jobs.background import Background
from tests.jobs.tasks import wait_for


@pytest.fixture
def background(tmp_path):
    holder = Background(tmp_path / "workspace")
    yield holder
    holder.close()


def ended(background, job):
    wait_for(lambda: background.status(job).state != "running")
    return background.status(job)


def until_cancelled(progress):
    progress.start("Scoring", 10, 4)
    while True:
        progress.check()
        threading.Event().wait(0.01)


def test_a_job_is_watched_and_cancelled(background, tmp_path):
    job = background.start("overlap", tmp_path, until_cancelled)
    wait_for(lambda: background.status(job).done == 4)
    status = background.latest("overlap")
    assert (status.id, status.state, status.stage, status.total) == (job, "running", "Scoring", 10)
    with pytest.raises(InspectorError, match="already writing"):
        background.start("retrieval", tmp_path, until_cancelled)
    background.cancel(job)
    assert ended(background, job).state == "cancelled"
    assert ended(background, background.start("overlap", tmp_path, lambda _: 7)).result == 7


@pytest.mark.parametrize(
    "error, message",
    [
        (InspectorError("No evidence."), "No evidence."),
        (FileNotFoundError(2, "No such file", "a.jsonl"), "a.jsonl: No such file."),
        (KeyError("x"), "KeyError: 'x'. The server's log has more."),
    ],
)
def test_a_failure_becomes_a_message(background, tmp_path, error, message):
    def work(progress):
        raise error

    status = ended(background, background.start("overlap", tmp_path, work))
    assert (status.state, status.message) == ("failed", message)


def test_folders_are_remembered_across_restarts(background, tmp_path):
    folders = [tmp_path / name for name in "abc"]
    for folder in [*folders, folders[0]]:
        folder.mkdir(exist_ok=True)
        background.remember("overlap", folder)
    folders[1].rmdir()
    restarted = Background(tmp_path / "workspace")
    assert restarted.recent("overlap") == [folders[0], folders[2]]
    assert restarted.recent("retrieval") == []


def test_a_damaged_list_of_folders_starts_again(background, tmp_path):
    background.remember("overlap", tmp_path)
    (tmp_path / "workspace" / "recent_jobs.json").write_text('{"overlap": 3')
    assert background.recent("overlap") == []
    background.remember("overlap", tmp_path)
    assert background.recent("overlap") == [tmp_path]
