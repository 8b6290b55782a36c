"""Jobs that run in threads of the server while its pages stay responsive."""

import json
import logging
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import filelock
import msgspec

from inspector.errors import Cancelled, InspectorError, describe_os_error
from inspector.files import atomic_write
from inspector.progress import Progress

REMEMBERED = 20
State = Literal["running", "done", "failed", "cancelled"]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status:
    """A job at one moment."""

    id: str
    kind: str
    folder: Path
    state: State = "running"
    stage: str = ""
    done: int = 0
    total: int = 0
    seconds: float = 0.0
    remaining: float | None = None  # Seconds left in this stage, once there is a rate to go by.
    stopping: bool = False
    message: str = ""
    result: Any = None  # What the work returned.


class _Run:
    """One job's thread."""

    def __init__(self, status: Status, work: Callable[[Progress], Any]) -> None:
        self.progress = Progress(self._note_pace)
        self.thread = threading.Thread(target=self._work, args=(work,), daemon=True)
        self._status = status
        self._started = time.monotonic()
        self._pace_from = ("", self._started, 0)

    def status(self) -> Status:
        if self._status.state != "running":
            return self._status
        now, progress = time.monotonic(), self.progress
        _, since, done_then = self._pace_from
        pace = (progress.done - done_then) / max(now - since, 1e-9)
        known = pace > 0 and progress.total > progress.done and now - since > 2
        return replace(
            self._status,
            stage=progress.stage,
            done=progress.done,
            total=progress.total,
            seconds=now - self._started,
            remaining=(progress.total - progress.done) / pace if known else None,
            stopping=progress.cancelled,
        )

    def _note_pace(self, progress: Progress) -> None:
        """Measure from a stage's first moments on, so that resumed shards do not count as speed."""
        stage, since, _ = self._pace_from
        if progress.stage != stage:
            self._pace_from = (progress.stage, time.monotonic(), progress.done)
        elif time.monotonic() - since < 0.5:
            self._pace_from = (stage, since, progress.done)

    def _work(self, work: Callable[[Progress], Any]) -> None:
        try:
            self._end("done", result=work(self.progress))
        except Cancelled:
            self._end("cancelled")
        except InspectorError as error:
            self._end("failed", str(error))
        except OSError as error:
            self._end("failed", describe_os_error(error))
        except (Exception, SystemExit) as error:
            logger.exception("The %s job in %s failed", self._status.kind, self._status.folder)
            self._end("failed", f"{type(error).__name__}: {error}. The server's log has more.")

    def _end(self, state: State, message: str = "", result: Any = None) -> None:
        self._status = replace(
            self.status(), state=state, message=message, result=result, remaining=None
        )


class Background:
    """The server's jobs, and the output folders that it has seen, kept in the workspace."""

    def __init__(self, workspace: Path) -> None:
        self._recent_file = workspace / "recent_jobs.json"
        self._runs: dict[str, _Run] = {}
        self._lock = threading.Lock()

    def start(self, kind: str, folder: str | Path, work: Callable[[Progress], Any]) -> str:
        """Run `work(progress)` in a thread, and return the job's id."""
        status = Status(secrets.token_hex(8), kind, Path(folder).expanduser().absolute())
        with self._lock:
            if any(other.folder == status.folder for other in self.running()):
                raise InspectorError(
                    f"A job is already writing to {status.folder}. Wait for it, or cancel it."
                )
            run = _Run(status, work)
            run.thread.start()
            self._runs = {**self._runs, status.id: run}
        self.remember(kind, status.folder)
        return status.id

    def status(self, job: str | None) -> Status | None:
        """None for an id from before the server restarted."""
        run = self._runs.get(job or "")
        return run.status() if run else None

    def latest(self, kind: str) -> Status | None:
        statuses = (run.status() for run in reversed(self._runs.values()))
        return next((status for status in statuses if status.kind == kind), None)

    def running(self) -> list[Status]:
        statuses = (run.status() for run in self._runs.values())
        return [status for status in statuses if status.state == "running"]

    def cancel(self, job: str | None) -> None:
        if run := self._runs.get(job or ""):
            run.progress.cancel()

    def recent(self, kind: str) -> list[Path]:
        """The output folders of a kind that still exist, newest first."""
        folders = map(Path, self._read_recent().get(kind, []))
        return [folder for folder in folders if folder.is_dir()]

    def remember(self, kind: str, folder: str | Path) -> None:
        name = str(Path(folder).expanduser().absolute())
        try:
            with filelock.FileLock(self._recent_file.with_suffix(".lock"), timeout=10):
                recent = self._read_recent()
                others = [other for other in recent.get(kind, []) if other != name]
                recent[kind] = [name, *others][:REMEMBERED]
                with atomic_write(self._recent_file, durable=False) as file:
                    file.write(json.dumps(recent, indent=2).encode())
        except (OSError, InspectorError) as error:
            logger.warning("%s will not be listed among recent results: %s", name, error)

    def close(self) -> None:
        """Stop every job. Their finished shards stay, so each can be resumed."""
        for run in self._runs.values():
            run.progress.cancel()
        for run in self._runs.values():
            run.thread.join(timeout=5)

    def _read_recent(self) -> dict[str, list[str]]:
        try:
            return msgspec.convert(json.loads(self._recent_file.read_bytes()), dict[str, list[str]])
        except (OSError, ValueError, msgspec.ValidationError):
            return {}
