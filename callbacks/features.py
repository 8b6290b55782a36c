"""The features that plug into the shell.

Each is a module with `register(app, context)`. A page also has `page(context, view, query)`, and
any may have `sample_panel(context, view, sample)`, which Analyze shows under the active sample.
"""

import importlib
import logging
from types import ModuleType

PAGES = ("analyze", "inference", "overlap", "contamination", "retrieval")
_PARTS = ("jobs", "compare")


def features() -> dict[str, ModuleType]:
    modules = {}
    for name in (*PAGES, *_PARTS):
        try:
            module = importlib.import_module(f"callbacks.{name}")
            module.register  # noqa: B018
            modules[name] = module
        except Exception as error:  # TEMPORARY, while features are landing.
            logging.warning("Feature %s is not loaded: %r", name, error)
    return modules
