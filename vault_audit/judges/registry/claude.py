"""Claude, or another model behind the same API."""

from vault_audit.judges.registry.entry import Judge, after_local

CLAUDE = Judge(
    "claude",
    "Claude with an API key, paid by use; claims and passages are sent to Anthropic",
    "{model}. Code checked quotes and figures",
    model=lambda settings: after_local(settings.claude.model, settings),
    make=lambda judges: judges.ladder(),
    is_paid=True,
    asks_claude=True,
)
