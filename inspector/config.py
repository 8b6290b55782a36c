"""The configuration: Hydra defaults from `configs/`, then a user's file, then overrides."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import platformdirs
import yaml
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf

from inspector.errors import InspectorError, suggestion
from inspector.files import bundled

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Config:
    """Plain nested values, in which every key is known to exist."""

    values: dict[str, Any]

    def __getitem__(self, key: str) -> Any:
        """Return the value at a dotted key."""
        value: Any = self.values
        for part in key.split("."):
            value = value[part]
        return value

    def section(self, key: str, kind: type[Settings]) -> Settings:
        """Return a section as a dataclass, checking the type of each value."""
        try:
            return msgspec.convert(self[key], kind, strict=False)
        except msgspec.ValidationError as error:
            cause, _, place = str(error).partition(" - at `$")
            raise InspectorError(f"Config key {key}{place.rstrip('`')}: {cause}.") from error

    def updated(self, changes: Mapping[str, Any]) -> "Config":
        """Return a copy with new values at dotted keys."""
        values = self.values
        for key, value in changes.items():
            values = _merge(values, _nest(key, value), _defaults())
        return Config(values)

    @property
    def workspace(self) -> Path:
        """The folder that holds notes."""
        return self._folder("workspace", platformdirs.user_data_path("generation-inspector"))

    @property
    def cache(self) -> Path:
        """The folder that holds what can be made again."""
        return self._folder("cache.dir", platformdirs.user_cache_path("generation-inspector"))

    def _folder(self, key: str, default: Path) -> Path:
        variable = "INSPECTOR_" + key.partition(".")[0].upper()
        chosen = self[key] or os.environ.get(variable)
        if chosen and not isinstance(chosen, str | os.PathLike):
            raise InspectorError(f"Config key {key} takes a path, not {chosen!r}. Quote it.")
        return Path(chosen).expanduser().absolute() if chosen else default


def load_config(overrides: Sequence[str] = (), file: str | Path | None = None) -> Config:
    """Merge `file`, then `++key=value` overrides, over the defaults.

    An override's value is taken as typed, so paths and prompts need no Hydra quoting.
    """
    values = _defaults()
    if file is not None:
        try:
            values = _merge(values, _read_file(Path(file)), _defaults())
        except InspectorError as error:
            raise InspectorError(f"{file}: {error}") from error
    config = Config(values)
    for override in overrides:
        key, equals, text = override.lstrip("+").partition("=")
        if not equals:
            raise InspectorError(f"The override {override!r} has no value. Write ++{key}=VALUE.")
        config = config.updated({key: _parse_value(key, text)})
    return config


def known_keys() -> list[str]:
    """Every dotted key of the defaults."""
    return list(_leaves(_defaults()))


@cache
def _defaults() -> dict[str, Any]:
    with initialize_config_dir(config_dir=str(bundled("configs")), version_base="1.3"):
        values: Any = OmegaConf.to_container(compose("inspector"), resolve=False)
    return values


def _leaves(values: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, dict) and value:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key


def _read_file(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load(path.expanduser().read_bytes())
    except OSError as error:
        raise InspectorError(f"{error.strerror}. Check the path after --config.") from error
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}: " if mark else ""
        cause = getattr(error, "problem", None) or "unreadable text"
        raise InspectorError(f"{place}{cause}. Correct the YAML.") from error
    if not isinstance(values, dict | None):
        raise InspectorError("A config file holds `key: value` lines, and this one does not.")
    # Files written for NeMo Inspector carry Hydra's own bookkeeping.
    return {key: value for key, value in (values or {}).items() if key not in ("defaults", "hydra")}


def _nest(key: str, value: Any) -> dict[str, Any]:
    """Turn a dotted key into nested mappings. Names under a free-form mapping may hold dots."""
    for parent in _leaves(_defaults()):
        if key.startswith(parent + ".") and Config(_defaults())[parent] == {}:
            key, value = parent, {key.removeprefix(parent + "."): value}
            break
    for part in reversed(key.split(".")):
        value = {part: value}
    return value


def _parse_value(key: str, text: str) -> Any:
    if len(text) >= 2 and text[0] == text[-1] and text[0] in "'\"" and text[0] not in text[1:-1]:
        return text[1:-1]
    if text == "null":
        return None
    try:
        default = Config(_defaults())[key]
    except (KeyError, TypeError):
        default = None
    if isinstance(default, bool | int | float | list | dict):
        try:
            return yaml.safe_load(text)
        except yaml.YAMLError as error:
            raise InspectorError(f"Config key {key}: cannot read {text!r} as YAML.") from error
    return text


def _merge(
    values: dict[str, Any], changes: Mapping[Any, Any], defaults: dict[str, Any], prefix: str = ""
) -> dict[str, Any]:
    """Merge recursively. A default of `{}` marks a mapping whose keys are the user's own."""
    merged = dict(values)
    for name, value in changes.items():
        key = f"{prefix}{name}"
        if not defaults:
            merged[str(name)] = value
        elif name not in defaults:
            raise _unknown_key(next(_leaves({key: value})))
        elif not isinstance(defaults[name], dict):
            merged[name] = _checked(key, value, defaults[name])
        elif isinstance(value, Mapping | None):
            merged[name] = _merge(values[name], value or {}, defaults[name], key + ".")
        else:
            example = next(_leaves(defaults[name]), "NAME")
            raise InspectorError(
                f"Config key {key} is a section. Set a key such as {key}.{example}."
            )
    return merged


def _checked(key: str, value: Any, default: Any) -> Any:
    if isinstance(default, list) and not isinstance(value, list | tuple):
        return [] if value is None else [value]
    if value is None or not isinstance(default, bool | int | float):
        return value
    try:
        return msgspec.convert(value, type(default), strict=False)
    except msgspec.ValidationError as error:
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[type(default)]
        raise InspectorError(f"Config key {key} takes {wanted}, not {value!r}.") from error


def _unknown_key(key: str) -> InspectorError:
    keys = known_keys()
    same_ending = [known for known in keys if known.endswith("." + key.rpartition(".")[2])]
    hint = suggestion(key, keys) or suggestion(same_ending[0] if same_ending else "", keys)
    return InspectorError(f"Unknown config key {key!r}.{hint or ' See docs/configuration.md.'}")
