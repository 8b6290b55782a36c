"""The worker process: it reads pickled calls on stdin and writes their results on stdout."""

import contextlib
import faulthandler
import gc
import os
import pickle
import sys
import traceback
from typing import Any

import inspector.snippets.running  # noqa: F401 - loaded before the first call is waited for
from inspector.errors import InspectorError

READY, DONE, FAILED, OUT_OF_MEMORY = "ready", "done", "failed", "out of memory"
_NICENESS = 5  # With every core at work, the server and the browser still go first.


def main() -> None:
    # A snippet's own print() and input() must not touch the pipes.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.path.append(os.getcwd())  # noqa: PTH109 - lets snippets import the user's own modules
    if sys.platform != "win32":
        os.nice(_NICENESS)
    gc.freeze()
    gc.set_threshold(200_000)  # Batches make many dicts and no cycles.
    silence = os.open(os.devnull, os.O_WRONLY)

    reply = pickle.dumps((READY, None))
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            replies.write(reply)
            replies.flush()
            function, argument, seconds, memory = pickle.load(requests)
            if seconds:
                # The pool stops us sooner. This is for when the pool itself has been killed.
                faulthandler.dump_traceback_later(seconds + 10, exit=True, file=silence)
            _limit_memory(memory)
            reply = _call(function, argument)
            _limit_memory(None)
            faulthandler.cancel_dump_traceback_later()
    os._exit(0)


def _call(function: Any, argument: Any) -> bytes:
    try:
        return pickle.dumps((DONE, function(argument)), pickle.HIGHEST_PROTOCOL)
    except InspectorError as error:
        return pickle.dumps((FAILED, error))
    except MemoryError:
        pass  # The traceback holds the memory until this block ends.
    except Exception:
        return pickle.dumps((FAILED, RuntimeError(traceback.format_exc())))
    return pickle.dumps((OUT_OF_MEMORY, None))


def _limit_memory(limit: int | None) -> None:
    """Refuse one huge allocation outright. The pool watches for slower growth on any system."""
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (2 * limit if limit else ceiling, ceiling))
