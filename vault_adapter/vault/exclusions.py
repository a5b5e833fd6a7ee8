"""Recognise the Markdown files that are not pages: conflict copies, reports and excluded files."""

import fnmatch
import re
from collections.abc import Iterable

from vault_adapter.files.listing import fold_name
from vault_adapter.markdown.frontmatter import read_frontmatter

_CONFLICT = re.compile(
    r"\.sync-conflict-"  # Syncthing
    r"|\((?:[^()]* )?(?:conflicted copy|(?:case|selective sync|whitespace|unicode encoding) conflict)[^()]*\)"
    r"|[(\[] ?(?:sf)?conflict(?:ed)?[ _-][^()\]]*(?:\d{8}|\d{4}-\d\d-\d\d)[^()\]]*[)\]]"  # FSNotes, Seafile
    r"|[(\[]conflicted[)\]]|\[conflict\]|\(# (?:edit conflict|name clash) "  # pCloud, Google Drive, Proton
    r"|_conflict-\d{8}-\d{4,6}|_\w{3}-\d+-\d{6}-\d{4}_\w*conflict"  # ownCloud, Synology
    r"|\.conflict(?:\d+|[-_]\d[\w-]*)?\.md$|\(\w*konflikt\w* [^()]*\d{4}-\d\d-\d\d[^()]*\)"  # rclone, German
    r"|\([^()]*(?:in konflikt stehende kopie|copie en conflit|copia en conflicto)[^()]*\)",
    re.I,
)
_NUMBERED_COPY = re.compile(r"(.+) [2-9]\.md")
_DATED_REPORT = re.compile(r"(?:audit-(?:.+-)?|lint-)\d{4}-\d\d-\d\d(?:-\d+)?\.md", re.I)
_TEMPLATE_FOLDER = re.compile(r"(?:^|/)_?templates/")
_REGEX_SECONDS = 0.05


def is_conflict_copy(path: str) -> bool:
    name = path.rpartition("/")[2]
    # The test of every file's name is on the path of each sweep, and most names are spared the pattern.
    return ("(" in name or "confl" in name.lower()) and _CONFLICT.search(name) is not None


def original_of(path: str) -> str | None:
    """Return `page.md` for `page 2.md`, which is how iCloud names a conflict copy."""
    return f"{numbered[1]}.md" if (numbered := _NUMBERED_COPY.fullmatch(path)) else None


def is_named_as_report(path: str) -> bool:
    """Say whether a name is a report's, which ends in a date. `audit-trail.md` is not."""
    return _DATED_REPORT.fullmatch(path.rpartition("/")[2]) is not None


def reads_as_report(text: str) -> bool:
    """Confirm a file that is named as a report. One that cites sources and has no such tag is a page."""
    tags = {tag.lower() for tag in read_frontmatter(text).items("tags")}
    return "maintenance" in tags or not re.search(r"^\[\^[^\]\n]+\]:|\^\[", text, re.M)


class Exclusions:
    """The user's patterns (a folder, a file or a glob, at any depth), Obsidian's filters, and templates."""

    def __init__(
        self, patterns: Iterable[str], obsidian_filters: Iterable[str], within: str = "", opened: str = ""
    ) -> None:
        """Obsidian's filters start from its own root.

        `within` is the vault's folder in a larger Obsidian vault, and `opened` the one folder of the vault
        that Obsidian opens.
        """
        self._within, self._opened = within, opened
        self.warnings: list[str] = []
        globs = []
        for pattern in patterns:
            glob = fold_name(pattern).replace("\\", "/").replace("**/", "*").rstrip("/")
            starts = [glob[1:]] if glob.startswith("/") else [glob, f"*/{glob}"]
            globs += [fnmatch.translate(start + ending) for start in starts for ending in ("", "/*")]
        self._globs = re.compile("|".join(globs)) if globs else None
        filters = list(obsidian_filters)
        self._regexes = [item[1:-1] for item in filters if len(item) > 2 and item[0] == item[-1] == "/"]
        prefixes = (fold_name(item) for item in filters if item[1:-1] not in self._regexes)
        # The owner may hide the whole wiki from Obsidian's search, and still have asked for its audit.
        self._prefixes = tuple(prefix for prefix in prefixes if not fold_name(within).startswith(prefix))

    def __contains__(self, path: str) -> bool:
        folded = fold_name(path)
        return bool(
            folded.endswith(".excalidraw.md")
            or ("templates/" in folded and _TEMPLATE_FOLDER.search(folded))
            or (self._globs and self._globs.match(folded))
            or self._hidden_in_obsidian(path)
        )

    def _hidden_in_obsidian(self, path: str) -> bool:
        if not (self._prefixes or self._regexes) or not path.startswith(self._opened):
            return False
        shown = self._within + path.removeprefix(self._opened)
        if fold_name(shown).startswith(self._prefixes):
            return True
        return any(self._matches(pattern, shown) for pattern in tuple(self._regexes))

    def _matches(self, pattern: str, path: str) -> bool:
        import regex

        try:
            return regex.search(pattern, path, regex.I, timeout=_REGEX_SECONDS) is not None
        except (regex.error, TimeoutError, RecursionError):
            self._regexes = [other for other in self._regexes if other != pattern]
            self.warnings.append(
                f"Obsidian's excluded-files pattern /{pattern}/ cannot be run, and is ignored."
            )
            return False
