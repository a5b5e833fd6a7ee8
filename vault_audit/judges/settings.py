"""The [claude], [program], [budget] and [review] settings."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from vault_adapter.files.toml_config import Count, Number, PositiveCount, PositiveNumber, Section, doc

_USERS_OWN = "command"
ReviewerName = Literal["auto", "claude-code", "codex", "gemini", "claude", "local", "command"]


class ClaudeSettings(Section, frozen=True):
    model: Annotated[str, doc("The model that judges.")] = "claude-sonnet-5-6"
    base_url: Annotated[
        str,
        doc(
            "Another server with the same API, such as Ollama. Empty means ANTHROPIC_BASE_URL, or Anthropic."
            " Its key, if it needs one, is CITEWATCH_SERVER_KEY."
        ),
    ] = ""
    workspace_id: Annotated[str, doc("The Anthropic workspace to use, for a key that needs one named.")] = ""
    send: Annotated[
        Literal["all", "doubtful"],
        doc("Which claims Claude gets. `doubtful` means those that the local model doubts or flags."),
    ] = "all"
    effort: Annotated[
        Literal["low", "medium", "high", "xhigh", "max"], doc("How long Claude thinks. More costs more.")
    ] = "medium"
    parallel: Annotated[PositiveCount, doc("The most calls in flight at once.")] = 4
    timeout: Annotated[PositiveNumber, doc("How long to wait for a silent server.")] = 300
    context_tokens: Annotated[
        Annotated[int, Meta(ge=2048)] | None,
        doc("The model's context window. Unset means 200,000 for Claude and 4,096 for any other model."),
    ] = None
    input_price: Annotated[
        Number | None, doc("USD per million input tokens, in place of the built-in price.")
    ] = None
    output_price: Annotated[
        Number | None, doc("USD per million output tokens, in place of the built-in price.")
    ] = None

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ValueError("`claude.model` is empty.")
        if self.base_url and not re.fullmatch(r"https?://[^\s/]\S*", self.base_url):
            raise ValueError("`claude.base_url` must be a URL that starts with http:// or https://.")
        if not re.fullmatch(r"[\w-]*", self.workspace_id, re.ASCII):
            raise ValueError("`claude.workspace_id` must be an id such as wrkspc_01Abc.")


class ProgramSettings(Section, frozen=True):
    command: Annotated[
        tuple[str, ...], doc("The judge `command`: a program that reads a request on stdin and prints JSON.")
    ] = ()
    model: Annotated[str, doc("The model that claude-code, codex or gemini is to use, if not its own.")] = ""
    send: Annotated[
        Literal["all", "doubtful"] | None, doc("Which claims the program gets. Unset means as `claude.send`.")
    ] = None
    pass_env: Annotated[tuple[str, ...], doc("Further environment variables that the program may see.")] = ()
    parallel: Annotated[PositiveCount, doc("The most runs at once.")] = 3
    timeout: Annotated[PositiveNumber, doc("How long one run may take.")] = 600


class BudgetSettings(Section, frozen=True):
    daily_usd: Annotated[Number, doc("The most to spend on Claude in a day, over all of your vaults.")] = 1.0
    daily_program_calls: Annotated[
        Count, doc("The most runs of programs in a day, as judge or as reviewer.")
    ] = 50


class ReviewSettings(Section, frozen=True):
    reviewer: Annotated[
        ReviewerName, doc("Who gives the second opinion. With `auto`, the daemon runs no program.")
    ] = "auto"
    command: Annotated[
        tuple[str, ...],
        doc("Your own reviewer. It reads the request on stdin and prints a JSON array of findings."),
    ] = ()
    pass_env: Annotated[
        tuple[str, ...], doc("Further environment variables that a reviewer program may see.")
    ] = ()
    claude_model: Annotated[
        str,
        doc("The model of the `claude` reviewer. Empty means Sonnet, or `claude.model` on another server."),
    ] = ""
    timeout: Annotated[PositiveNumber, doc("How long a reviewer program may run.")] = 300
    stamp: Annotated[
        Literal["nested", "flat", "off"],
        doc("The stamp's form. Obsidian's Properties view can show only `flat` keys."),
    ] = "nested"

    def __post_init__(self) -> None:
        if self.reviewer == _USERS_OWN and not self.command:
            raise ValueError('`review.reviewer` is "command", but `review.command` is empty.')

    @property
    def program(self) -> ProgramSettings:
        """How a reviewer program is run."""
        return ProgramSettings(command=self.command, pass_env=self.pass_env, timeout=self.timeout)
