"""A model on a server: who provides it, what it costs and how much it can read."""

import ipaddress
import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from vault_audit.judges.settings import ClaudeSettings

ANTHROPIC_URL = "https://api.anthropic.com"
SONNET = "claude-sonnet-5-6"
SEARCH_USD = 0.01
CACHE_WRITE, CACHE_READ = 1.25, 0.1

# USD per million tokens, in and out, by the first entry that the model's name holds.
_PRICES = {
    "claude-sonnet-5": (2.0, 10.0),
    "claude-sonnet-4": (3.0, 15.0),
    "claude-opus-5-5": (4.0, 20.0),
    "claude-opus-5-6": (4.0, 20.0),
    "claude-opus-5": (5.0, 25.0),
    "claude-opus-4-0": (15.0, 75.0),
    "claude-opus-4-1": (15.0, 75.0),
    "claude-opus-4-2025": (15.0, 75.0),
    "claude-opus-4-": (5.0, 25.0),
    "claude-haiku-5-5": (0.1, 0.5),
    "claude-haiku-4-5": (1.0, 5.0),
}
# A model of unknown price counts as the dearest current one, so that the cap errs on the safe side.
_DEAREST = (10.0, 50.0)
_PRIVATE_NAME = re.compile(r"[^.]+|.+\.(?:local|localhost|lan|internal|home\.arpa|ts\.net)")


@dataclass(frozen=True)
class Endpoint:
    settings: ClaudeSettings

    @property
    def model(self) -> str:
        return self.settings.model

    @property
    def base_url(self) -> str:
        url = self.settings.base_url or os.environ.get("ANTHROPIC_BASE_URL", "").strip()
        # Other tools want the /v1, and the SDK adds its own.
        return url.rstrip("/").removesuffix("/v1") or ANTHROPIC_URL

    @property
    def is_anthropic(self) -> bool:
        return self.base_url.lower().removesuffix(":443") == ANTHROPIC_URL

    @property
    def host(self) -> str:
        try:
            return urlsplit(self.base_url).hostname or ""
        except ValueError:
            return ""

    @property
    def is_claude(self) -> bool:
        return "claude" in self.model.lower()

    @property
    def is_self_hosted(self) -> bool:
        """The model runs on this machine or the user's own network. Ollama passes `cloud` models on."""
        if self.is_claude or self.model.lower().endswith((":cloud", "-cloud")):
            return False
        try:
            return not ipaddress.ip_address(self.host).is_global
        except ValueError:
            return bool(_PRIVATE_NAME.fullmatch(self.host))

    @property
    def provider(self) -> str:
        if self.is_claude:
            return "anthropic"
        return "self-hosted" if self.is_self_hosted else "custom"

    @property
    def context_tokens(self) -> int:
        # Ollama's default window is 4,096 tokens, and it cuts a longer prompt without a word.
        return self.settings.context_tokens or (200_000 if self.is_claude else 4096)

    @property
    def whole_window(self) -> int:
        """What the server lets in, whatever the settings say. A PDF that it fetches can fill all of it."""
        has_small_window = re.search(r"haiku-4|-4[-.][015]|-4-2025", self.model)
        return max(self.context_tokens, 200_000 if has_small_window else 1_000_000)

    @property
    def effort(self) -> str | None:
        return self.settings.effort if self.is_claude and "haiku-4" not in self.model else None

    def cost(self, input_tokens: float, output_tokens: float, searches: int = 0, prompt: int = 0) -> float:
        """Price a call in USD. `prompt` is the whole prompt, where caching makes `input_tokens` less."""
        # Gateways write names such as `anthropic/claude-sonnet-5.6`.
        model, unknown = self.model.lower().replace(".", "-"), (0.0, 0.0) if self.is_self_hosted else _DEAREST
        read, write = next((price for name, price in _PRICES.items() if name in model), unknown)
        if "claude-haiku-5" in model and max(prompt, input_tokens) > 100_000:
            read, write = read * 5, write * 5
        read = read if self.settings.input_price is None else self.settings.input_price
        write = write if self.settings.output_price is None else self.settings.output_price
        return (input_tokens * read + output_tokens * write) / 1e6 + searches * SEARCH_USD


def tokens_in(text: str) -> int:
    """Estimate tokens, a little high. Counting bytes keeps that true of other scripts."""
    return len(text.encode(errors="replace")) // 3 + 1
