"""Create the files of a new wiki, and its owner's first settings."""

import json
from collections.abc import Callable
from pathlib import Path

from link_styles.style import LinkStyle
from vault_adapter.files.git import in_git
from vault_adapter.files.listing import fold_name
from vault_adapter.files.read import decode
from vault_adapter.files.toml_config import from_table
from vault_adapter.vault.conventions import CONVENTIONS_FILE
from vault_adapter.vault.layout import find
from vault_adapter.vault.vault import Vault
from vault_adapter.writing.safe_write import put
from vault_workflows.audit.pipeline import guarded_audit
from vault_workflows.settings.schema import Settings
from vault_workflows.state.paths import config_file
from vault_workflows.state.tally import Tally
from vault_workflows.workspace.workspace import Workspace

_SCHEMA = """\
# Wiki Schema

## Identity

- **Domain:** what this wiki is about
- **Created:** {today}

## Cross-References

- **link_style:** {style}
- **link_style_rules:** config/link-style.md

## Index Categories

Sources
Entities
Concepts
Analyses

## Layout

- `raw/` holds the sources. They never change, so their line numbers last.
- `assets/` holds saved copies of web pages.
- `{pages}/` holds the pages. A page about a source has a `**Source:**` line with its path or URL.

"""
_CITATIONS = """\
## Citations

Cite every factual claim beyond common knowledge, by paragraph or by claim. A footnote names a source
page, a file in `raw/` or `assets/`, or a URL. Then it gives a place in it, and quotes it word for word
or says what it shows:

```
[^1]: {link} §3.2 L142-143 — "the words as they stand in the source"
[^2]: raw/survey.pdf p.7 [synthesis] — what the cited part shows
```

A text source needs a line range, a PDF a page, and a transcript a time such as `[12:30]`.
"""
ADOPTED = "# This file makes the folder a wiki for citewatch, and may hold its conventions.\n"
_LINK_RULES = """\
# Link style: {style}

## Emit

Link to a page as `{link}`, where slug is its file's name without the ending.

## Parse

```
\\[\\[([a-z0-9-]+)\\]\\]
\\[\\[([a-z0-9-]+)\\]\\(pages/\\1\\.md\\)\\]
```
"""


def citations_section(style: LinkStyle) -> str:
    return _CITATIONS.format(link=style.emit("source-page"))


def has_its_own_layout(vault: Vault) -> bool:
    """Tell whether the pages are laid out already, so that the convention's folders would be in the way."""
    if vault.layout != "plain":
        return vault.layout == "other"
    pages = [fold_name(path).split("/") for path in vault.pages()]
    folders = {folder for *above, name in pages if name not in ("index.md", "log.md") for folder in above}
    if any("wiki" in folder or folder == "pages" for folder in folders):
        return True
    # A repository's documents are its wiki, whatever their folder is called.
    return bool(folders) and in_git(vault.root) and not find(vault.root, ".obsidian")


def tally_as_a_wiki(ws: Workspace, advance: Callable[[int], object]) -> Tally:
    """Count what code would find after `make_wiki`. `ws` is of no further use."""
    vault = ws.vault
    if vault.layout == "plain" and not has_its_own_layout(vault):
        vault.layout, vault.wiki_dir, vault.pages_dir = "convention", "wiki", "wiki/pages"
    vault.is_wiki = True
    tally = Tally()
    for path in vault.pages():
        tally.add(guarded_audit(ws, path, judged=False, recorded=False).tally)
        advance(1)
    return tally


def make_wiki(ws: Workspace, style: LinkStyle) -> list[str]:
    """Add what the convention has and the folder lacks, and say what that was."""
    vault = ws.vault
    if has_its_own_layout(vault):
        added = not vault.is_wiki and ws.writer.add(CONVENTIONS_FILE, ADOPTED.encode())
        return [CONVENTIONS_FILE] if added else []
    pages = vault.pages_dir if vault.layout == "convention" else "wiki/pages"
    home = pages.removesuffix("pages") if pages.endswith("pages") else ""
    files = {
        "SCHEMA.md": _SCHEMA.format(style=style.name, pages=pages, today=ws.today) + citations_section(style),
        f"{home}index.md": "# Index\n",
        f"{home}log.md": "# Log\n",
        # Git keeps no empty folder.
        **{f"{folder}/.gitkeep": "" for folder in (pages, "raw", "assets") if not find(vault.root, folder)},
    }
    if not find(vault.root, "SCHEMA.md"):
        files["config/link-style.md"] = _LINK_RULES.format(style=style.name, link=style.emit("slug"))
    return [
        path
        for path, text in files.items()
        if not find(vault.root, path) and ws.writer.add(path, text.encode())
    ]


def add_settings(judge: str | None, root: Path | None, daily_usd: float | None) -> list[str]:
    """Add the settings that config.toml lacks, and say of each what happened. None is changed.

    The judge is for the vault at `root`, or with None for every vault.
    """
    import tomlkit

    file = config_file()
    text, encoding = decode(file.read_bytes() if file.exists() else b"", str(file))
    document, said = tomlkit.parse(text.replace("\r\n", "\n")), []
    wanted: list[tuple[str, str, object]] = []
    if judge and root:
        wanted.append(("vault_judges", root.as_posix(), judge))
    elif judge:
        wanted.append(("", "judge", judge))
    if daily_usd is not None:
        wanted.append(("budget", "daily_usd", daily_usd))
    for section, key, value in wanted:
        table = document.setdefault(section, tomlkit.table()) if section else document
        name = f"{section}.{tomlkit.key(key).as_string().strip()}".lstrip(".")
        if key not in table:
            table[key] = value
            said.append(f"Set {name} = {json.dumps(value)} in {file}")
        elif table[key] != value:
            said.append(f"{file} sets {name} = {json.dumps(table[key])} already. Edit it there to change it.")
    if (new := tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")) != text:
        from_table(Settings, document.unwrap(), file)
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        put(file.resolve(), encoding.encode(new), replace=True)
    return said
