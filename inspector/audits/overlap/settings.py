"""The `overlap` section of the configuration."""

from dataclasses import dataclass

from inspector.audits.overlap.flags import Thresholds
from inspector.config import Config
from inspector.errors import InspectorError


@dataclass(frozen=True)
class Settings:
    thresholds: Thresholds
    cosine: bool
    model: str
    paraphrases: bool
    split_items: bool
    group_by: tuple[str, ...]
    sample: int
    seed: int
    real_labels: tuple[str, ...]

    @classmethod
    def from_config(cls, config: Config) -> "Settings":
        settings = config.section("overlap", cls)
        settings.thresholds.check()
        if settings.sample < 0:
            raise InspectorError(f"A sample of {settings.sample} answers is no sample. 0 is all.")
        if not settings.model.strip():
            raise InspectorError("Config key overlap.model is empty. Give a hub name or a folder.")
        return settings
