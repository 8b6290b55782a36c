"""The view that a program starts from."""

from collections.abc import Iterable, Sequence

from inspector.config import Config
from inspector.errors import InspectorError
from inspector.sources.paths import absolute, sources_from, split_patterns
from inspector.sources.values import Source
from inspector.views.view import View


def build_view(given: Iterable[tuple[str | None, str | Sequence[str]]], config: Config) -> View:
    """Make a view of (name or None, paths) pairs. Raises if any path names no file."""
    sources: list[Source] = []
    for name, paths in given:
        if not paths:
            raise InspectorError(f"No path was given for {name or 'a generation'}. Name its files.")
        listed = paths if isinstance(paths, list | tuple) else [paths]
        if not all(isinstance(path, str) for path in listed):
            raise InspectorError(f"{name} takes a path or a list of paths, not {paths!r}.")
        patterns = split_patterns(paths) if isinstance(paths, str) else tuple(map(absolute, paths))
        sources += sources_from(patterns, name, [source.name for source in sources])
    input_file = config["input_file"]
    return View(
        sources=tuple(sources),
        input_file=absolute(str(input_file)) if input_file else None,
        use_judgement=bool(config["inspector_params.use_judgement"]),
    )
