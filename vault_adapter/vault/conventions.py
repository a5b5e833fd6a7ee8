"""Read what a vault says about itself, in .citewatch.toml and SCHEMA.md."""

import re
from pathlib import PurePosixPath
from typing import Annotated

from vault_adapter.files.toml_config import Section, doc

CONVENTIONS_FILE = ".citewatch.toml"

_STYLE_LINE = re.compile(r"^[ \t>*+-]*link_style[* \t]*:[* \t`\"']*([\w-]+)", re.M | re.I)
_CITATIONS = re.compile(r"(#{1,4})[ \t]+citations?\b", re.I)


class Conventions(Section, frozen=True):
    """.citewatch.toml. A vault is untrusted, so nothing here may run, fetch, spend or reach outside it."""

    pages: Annotated[str, doc("The folder that holds the wiki's pages, where it is not a usual one.")] = ""
    sources: Annotated[tuple[str, ...], doc("Further folders that hold sources, not pages.")] = ()
    reports: Annotated[str, doc("The folder for reports, in place of the pages folder or `audits`.")] = ""
    exclude: Annotated[tuple[str, ...], doc("Folders, files or patterns that are not audited.")] = ()
    disable: Annotated[tuple[str, ...], doc("Finding codes that are turned off.")] = ()
    stamp_key: Annotated[
        str, doc("The frontmatter key of the stamp, for vaults that use `review` already.")
    ] = "review"
    require_citations: Annotated[
        bool | None,
        doc("Whether to look for uncited claims. By default, only in a vault with a citation convention."),
    ] = None
    bibliography: Annotated[
        tuple[str, ...], doc("BibTeX or CSL files in the vault. By default, all that are found there.")
    ] = ()

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z][\w-]*", self.stamp_key):
            raise ValueError("`stamp_key` must be one word of letters, digits, `-` and `_`.")
        for folder in (self.pages, self.reports, *self.sources):
            parts = PurePosixPath(folder.replace("\\", "/")).parts
            if any(part.startswith((".", "/")) or ":" in part for part in parts):
                raise ValueError(f"`{folder}` is not a visible folder inside the vault.")


def declared_style(schema: str) -> str | None:
    found = _STYLE_LINE.search(schema)
    return found[1].lower() if found else None


def citations_section(schema: str) -> str:
    """Return SCHEMA.md's Citations section with its heading, or an empty string."""
    lines: list[str] = []
    level, fenced = 0, False
    for line in schema.splitlines():
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and level and re.match(rf"#{{1,{level}}}\s", line):
            break
        if not fenced and not level and (heading := _CITATIONS.match(line)):
            level = len(heading[1])
        if level:
            lines.append(line.rstrip())
    return "\n".join(lines).strip()
