"""The user's own coding agent, or a program of their own, as the judge."""

from typing import Any

from vault_audit.judges.registry.entry import Judge, after_local


def _program(name: str, summary: str) -> Judge:
    def model(settings: Any) -> str:
        from vault_audit.judges.prompting import digest

        own = settings.program
        chosen = own.model or "its own model"
        if own.command:
            chosen += f", version {digest(*own.command)[:6]}"
        return after_local(chosen, settings)

    return Judge(
        name,
        summary,
        f"`{name}` with {{model}}. Code checked quotes and figures",
        model=model,
        make=lambda judges: judges.ladder(),
        is_paid=True,
    )


PROGRAM_JUDGES = (
    _program("claude-code", "your own Claude Code, on its plan, which sends text to Anthropic"),
    _program("codex", "your own Codex, on its plan, which sends text to OpenAI"),
    _program("gemini", "your own Gemini CLI, with its key, which sends text to Google"),
    _program("command", "the program in `program.command`"),
)
