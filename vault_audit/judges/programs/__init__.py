"""Ask a program on this machine, such as claude, codex or gemini: as the judge, or for a second opinion."""
