"""Routes that answer in JSON, with failures as a message."""

import json
import sqlite3
from collections.abc import Callable
from typing import Any

from flask import Flask, Response

from callbacks.errors import message_for
from inspector.snippets.errors import SnippetError

Handler = Callable[[], dict[str, Any]]


def json_route(server: Flask, name: str) -> Callable[[Handler], None]:
    def add(handler: Handler) -> None:
        def respond() -> Response:
            try:
                body = handler()
            except Exception as error:
                body = {"error": describe(error)}
            return Response(json.dumps(body, separators=(",", ":")), mimetype="application/json")

        server.add_url_rule(f"/api/analyze/{name}", f"analyze-{name}", respond, methods=["POST"])

    return add


def describe(error: Exception) -> dict[str, Any]:
    """A locked or full workspace is `temporary`: the browser keeps the note and tries again."""
    if isinstance(error, SnippetError):
        where = f" First at {error.sample}." if error.sample else ""
        stop = "" if error.cause.endswith((".", "?")) else "."
        return {"message": error.cause + stop + where, "line": error.line}
    return {
        "message": message_for(error),
        "temporary": isinstance(error.__cause__, sqlite3.OperationalError),
    }
