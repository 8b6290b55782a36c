"""The config section `contamination`."""

from dataclasses import dataclass

from inspector.audits.contamination.orders import Order, Template, orders_of
from inspector.audits.contamination.rows import FLAGS
from inspector.config import Config
from inspector.errors import InspectorError

_MOST_ORDERS = 5040


@dataclass(frozen=True)
class Settings:
    model: str | None
    reference_model: str | None
    template: str
    option_template: str
    max_orders: int
    sample: int
    seed: int
    clean_by: str
    batch_tokens: int
    trust_remote_code: bool

    def __post_init__(self) -> None:
        _require(2 <= self.max_orders <= _MOST_ORDERS, "max_orders", f"2 to {_MOST_ORDERS}")
        _require(self.sample >= 0, "sample", "0 (all questions) or more")
        _require(self.batch_tokens >= 0, "batch_tokens", "0 (automatic) or more")
        _require(self.clean_by in FLAGS, "clean_by", f"one of {', '.join(FLAGS)}")
        Template(self.template, self.option_template)

    @classmethod
    def from_config(cls, config: Config) -> "Settings":
        return config.section("contamination", cls)

    @property
    def wording(self) -> Template:
        return Template(self.template, self.option_template)

    def orders(self, option_count: int) -> tuple[Order, ...]:
        return orders_of(option_count, self.max_orders, self.seed)


def _require(holds: bool, key: str, wanted: str) -> None:
    if not holds:
        raise InspectorError(f"Config key contamination.{key} takes {wanted}.")
