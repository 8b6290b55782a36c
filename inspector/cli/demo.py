"""`inspector demo`: the pages, on the examples that ship with the package."""

import argparse

from inspector.cli.serve import add_server_arguments, serve
from inspector.config import Config
from inspector.files import bundled
from inspector.views.building import build_view


def configure(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser)


def run(arguments: argparse.Namespace, config: Config) -> int:
    folder = bundled("assets") / "demo" / "generations"
    view = build_view([(name, [str(folder / name)]) for name in ("small", "large")], config)
    return serve(arguments, config, view, demo=True)
