"""A Python process that does heavy work away from the web server, and ends when we do."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

Note = dict[str, Any]
ENDED = "ended"


class Child:
    """Runs `python -m module`, and exchanges JSON lines with it."""

    def __init__(self, module: str, *arguments: str) -> None:
        # -P keeps the working folder, which may hold any module name, off the path.
        root = str(Path(__file__).resolve().parents[2])
        path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), root]))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": path},
        )
        self._notes: queue.SimpleQueue[Note] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def send(self, **note: Any) -> None:
        """If the process has died, `receive` says so."""
        assert self.process.stdin is not None
        with suppress(OSError, ValueError):
            self.process.stdin.write(json.dumps(note).encode() + b"\n")
            self.process.stdin.flush()

    def receive(self, timeout: float) -> Note:
        """The next note; `{}` if none came in time; one with the key `ENDED` once it has died."""
        try:
            note = self._notes.get(timeout=timeout)
        except queue.Empty:
            return {}
        if ENDED in note:
            self._notes.put(note)
        return note

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        if self.process.stdin is not None:
            with suppress(OSError):
                self.process.stdin.close()

    def _listen(self) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as lines, suppress(ValueError):
            for line in lines:
                self._notes.put(json.loads(line))
        self._notes.put({ENDED: self.process.wait()})


def parent_channel(
    urgent: Callable[[Note], bool] = lambda note: False,
) -> tuple[Iterator[Note], Callable[..., None]]:
    """In the child: the parent's notes, and a function that answers.

    `urgent` sees each note as it arrives, even while work goes on, and returns True to keep it.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What libraries print must not mix with the answers.
    notes: queue.SimpleQueue[Note] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(ValueError):
            for line in os.fdopen(os.dup(0), "rb"):
                if not urgent(note := json.loads(line)):
                    notes.put(note)
        os._exit(0)

    def answer(**note: Any) -> None:
        print(json.dumps(note), file=answers, flush=True)

    threading.Thread(target=listen, daemon=True).start()
    return iter(notes.get, None), answer
