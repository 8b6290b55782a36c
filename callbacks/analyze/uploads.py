"""Files that the browser sends, and the paths that it may want to open."""

import os
import re
import shutil
from pathlib import Path
from typing import Any

from flask import Flask, request

from callbacks.analyze.replies import json_route
from callbacks.context import Context
from inspector.errors import InspectorError
from inspector.files import atomic_write

_SUGGESTIONS = 50


def register(server: Flask, context: Context) -> None:
    @json_route(server, "upload")
    def upload() -> dict[str, Any]:
        """Keep a file in the workspace, since the views and notes that name it are kept too."""
        batch, name = request.args["batch"], request.args["name"]
        if not batch.isdecimal() or not re.fullmatch(r"[^/\\\0]+", name) or name in (".", ".."):
            raise InspectorError(f"A file cannot be called {name!r}. Rename it.")
        path = context.config.workspace / "uploads" / batch / name
        if path.exists():
            raise InspectorError(f"Two of the files are called {name}. Rename one.")
        with atomic_write(path) as file:
            shutil.copyfileobj(request.stream, file)
        return {"path": str(path)}

    @json_route(server, "paths")
    def paths() -> dict[str, Any]:
        """Complete the last part of a path, as a shell would."""
        head, slash, start = request.get_json()["text"].rpartition("/")
        with os.scandir(Path(head + slash).expanduser()) as entries:
            names = [
                entry.name + ("/" if entry.is_dir() else "")
                for entry in entries
                if entry.name.startswith(start) and (start or not entry.name.startswith("."))
            ]
        return {"paths": [head + slash + name for name in sorted(names)[:_SUGGESTIONS]]}
