"""The Overlap tab: run the audit, explore its results, review the flags, and save a clean copy."""

from dash import Dash

from callbacks.context import Context
from callbacks.overlap import exploring, running, saving
from callbacks.overlap.queues import sample_panel
from callbacks.overlap.running import page

__all__ = ["page", "register", "sample_panel"]


def register(app: Dash, context: Context) -> None:
    for part in (running, exploring, saving):
        part.register(app, context)
