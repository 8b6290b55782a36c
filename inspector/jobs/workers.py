"""Workers on this machine. A worker holds one loaded task and returns a shard's rows as JSONL.

Workers never write to the output folder, so one that outlives its job can do no harm.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any, Protocol

import cloudpickle

from inspector.errors import Cancelled, InspectorError, describe_os_error
from inspector.files import json_line
from inspector.jobs.tasks import Shard, Task

ATTEMPTS = 3
POLL_SECONDS = 0.1

# The child takes our import path, so that it finds the same modules from any working directory.
_CHILD = "import sys; sys.path[:] = sys.argv[1:]; import inspector.jobs.workers as w; w.serve()"


class WorkerLost(Exception):
    """The worker died. It can be started again."""


class Worker(Protocol):
    def start(self) -> None:
        """Return once this worker can take a shard."""

    def compute(self, shard: Shard) -> bytes: ...

    def close(self) -> None: ...


class LoadedTask:
    """A worker inside this process. Threads may share it."""

    def __init__(self, task: Task, device: str, check: Callable[[], None] = lambda: None) -> None:
        self._task = task
        self._device = device
        self._check = check
        self._loading = threading.Lock()
        self._loaded = False
        self._closed = False
        self._model: Any = None

    def start(self) -> None:
        """The first shard loads the task."""

    def compute(self, shard: Shard) -> bytes:
        with self._loading:
            self._stop_if_unwanted()
            if not self._loaded:
                self._model = self._task.load(self._device)
                self._loaded = True
        lines = []
        for row in self._task.rows(self._model, shard):
            self._stop_if_unwanted()
            lines.append(json_line(row))
        return b"".join(lines)

    def reply(self, shard: Shard) -> bytes | Exception:
        """Compute for another process, with any failure in a form that survives pickling."""
        try:
            return self.compute(shard)
        except InspectorError as error:
            return _portable(error)
        except OSError as error:
            return InspectorError(describe_os_error(error))
        except Exception:
            return RuntimeError(f"A worker failed:\n{traceback.format_exc()}")

    def close(self) -> None:
        self._closed = True

    def _stop_if_unwanted(self) -> None:
        self._check()
        if self._closed:
            raise Cancelled


class ProcessWorker:
    """A worker in a process of its own.

    `multiprocessing` would either fork a threaded server or run the user's script again.
    """

    def __init__(self, task: Task, device: str, threads: int) -> None:
        self._greeting = cloudpickle.dumps((task, device))
        self._environment = {"OMP_NUM_THREADS": str(threads), **os.environ}
        self._changing = threading.Lock()
        self._closed = False
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """The first shard starts the process."""

    def compute(self, shard: Shard) -> bytes:
        message = cloudpickle.dumps(shard)
        with self._changing:
            if self._closed:
                raise Cancelled
            if self._process is None:
                self._process = self._spawn()
                message = self._greeting + message
            process = self._process
        assert process.stdin and process.stdout
        try:
            process.stdin.write(message)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            self._stop()
            raise WorkerLost(f"exit status {process.returncode}") from error
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _spawn(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
            start_new_session=True,  # Ctrl+C is for the job, which then closes its workers.
        )

    def _stop(self) -> None:
        with self._changing:
            process, self._process = self._process, None
            if process:
                process.kill()
                with contextlib.suppress(OSError), process:  # Closes the pipes and waits.
                    pass


def serve() -> None:
    """Be the other end of a `ProcessWorker`."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    # What a task reads or prints must stay out of the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    try:
        loaded = LoadedTask(*pickle.load(requests))
        while True:
            pickle.dump(loaded.reply(pickle.load(requests)), replies)
            replies.flush()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        threading.Event().wait(0.5)
    os._exit(0)


def _portable(error: InspectorError) -> InspectorError:
    """Keep the error's own class where pickling rebuilds it faithfully."""
    with contextlib.suppress(Exception):
        if str(pickle.loads(pickle.dumps(error))) == str(error):
            return error
    return InspectorError(str(error))
