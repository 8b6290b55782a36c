"""Which model to ask, and how it should sample."""

import math
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from inspector.config import Config
from inspector.errors import InspectorError, suggestion

DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LOCAL = "local"
SERVER_TYPES = {
    "auto": "Detect",
    "vllm": "vLLM",
    "sglang": "SGLang",
    "llamacpp": "llama.cpp",
    "ollama": "Ollama",
    "trtllm": "TensorRT-LLM",
    "transformers": "transformers serve",
    "openai": "Hosted API or other",
    LOCAL: "Local model",
}


@dataclass(frozen=True)
class ServerSettings:
    """The config section `server`. It holds the name of the key's variable, never the key."""

    host: str | None = None
    port: int | None = None
    base_url: str | None = None
    model: str | None = None
    server_type: str = "auto"
    api_key_env: str | None = "OPENAI_API_KEY"
    ssh_server: str | None = None
    ssh_key_path: str | None = None
    ssh_key: str | None = None
    ssh_config: str | None = None
    timeout: float = 300.0
    max_retries: int = 4

    def __post_init__(self) -> None:
        if self.server_type not in SERVER_TYPES:
            hint = suggestion(self.server_type, SERVER_TYPES)
            hint = hint or f" Use one of {', '.join(SERVER_TYPES)}."
            raise InspectorError(f"Unknown server.server_type {self.server_type!r}.{hint}")
        _require(self.port is None or 0 < self.port < 65536, "server.port", "from 1 to 65535")
        _require(0 < self.timeout < math.inf, "server.timeout", "above 0")
        _require(self.max_retries >= 0, "server.max_retries", "0 or more")
        if self.has_server:
            _check_url(self.url, "server.base_url" if self.base_url else "server.host")

    @classmethod
    def from_config(cls, config: Config) -> "ServerSettings":
        return config.section("server", cls)

    @property
    def is_local(self) -> bool:
        return self.server_type == LOCAL

    @property
    def has_server(self) -> bool:
        """Whether the user named a server. No address is ever tried on a guess."""
        return not self.is_local and bool(
            self.host or self.port or self.base_url or self.ssh_server
        )

    @property
    def url(self) -> str:
        """The API's root, such as `http://127.0.0.1:8000/v1`. A URL with no path gets `/v1`."""
        url = self.base_url or self._host_and_port()
        url = url.strip().rstrip("/").removesuffix("/chat/completions").removesuffix("/completions")
        if "://" not in url:
            url = f"http://{url}"
        return url if "/" in url.partition("://")[2] else f"{url}/v1"

    @property
    def address(self) -> str:
        """The server as messages name it."""
        return f"{self.url} through {self.ssh_server}" if self.ssh_server else self.url

    def _host_and_port(self) -> str:
        host = (self.host or "127.0.0.1").strip()
        if "://" in host or host.count(":") == 1:
            if self.port or "://" in host:
                raise InspectorError(
                    "server.host takes a name alone. Put a URL in server.base_url."
                )
            return host
        if ":" in host and not host.startswith("["):
            host = f"[{host}]"
        return f"{host}:{self.port or 8000}"


@dataclass(frozen=True)
class Sampling:
    """The config section `inference`."""

    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int = 0
    tokens_to_generate: int = 1024
    random_seed: int = 0
    repetition_penalty: float = 1.0
    stop_phrases: tuple[str, ...] = ()
    seeds: int = 1
    concurrency: int = 8
    answer_pattern: str | None = None

    def __post_init__(self) -> None:
        _require(0 <= self.temperature < math.inf, "inference.temperature", "0 or more")
        _require(0 < self.top_p <= 1, "inference.top_p", "above 0 and at most 1")
        _require(self.top_k >= -1, "inference.top_k", "0, for no limit, or more")
        _require(self.tokens_to_generate > 0, "inference.tokens_to_generate", "1 or more")
        _require(0 <= self.random_seed < 2**31, "inference.random_seed", "from 0 to 2147483647")
        _require(0 < self.repetition_penalty < math.inf, "inference.repetition_penalty", "above 0")
        _require(all(self.stop_phrases), "inference.stop_phrases", "free of empty phrases")
        _require(1 <= self.seeds <= 1024, "inference.seeds", "from 1 to 1024")
        _require(1 <= self.concurrency <= 1024, "inference.concurrency", "from 1 to 1024")

    @classmethod
    def from_config(cls, config: Config) -> "Sampling":
        return config.section("inference", cls)

    def per_seed(self) -> list["Sampling"]:
        """One copy for each seed, counting up from `random_seed`."""
        first = self.random_seed
        return [replace(self, random_seed=first + step, seeds=1) for step in range(self.seeds)]

    @property
    def warnings(self) -> list[str]:
        if self.seeds > 1 and self.temperature == 0:
            return ["At temperature 0 the seed has no effect. Raise it to get different answers."]
        return []


def _require(holds: bool, key: str, wanted: str) -> None:
    if not holds:
        raise InspectorError(f"{key} must be {wanted}.")


def _check_url(url: str, key: str) -> None:
    """The messages do not repeat the URL, since it may hold a secret."""
    if "@" in url or "?" in url or "#" in url:
        raise InspectorError(
            f"{key} must hold no user, password or query. "
            "Put a key in the environment variable that server.api_key_env names."
        )
    try:
        parts = urlsplit(url)
        (parts.hostname or "").encode("idna")
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not url.isprintable() or " " in url:
        example = "http://gpu-box:8000/v1" if key == "server.base_url" else "gpu-box"
        raise InspectorError(f"{key} is no address. Write it as in {example}.")
