"""Check claims about files and counts, inside the vault's root only and never in dotfiles."""

import csv
import io
import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from vault_adapter.errors import UnreadableError
from vault_adapter.files.listing import is_hidden
from vault_adapter.files.read import PAGE_LIMIT, read_text
from vault_adapter.vault.vault import Vault
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.evidence import RetrievedText
from vault_audit.core.finding import Finding
from vault_audit.facts.codes import COUNT_WRONG

_PATH = re.compile(r"`([^`\n]{1,200})`|\]\(([^()\s:]{1,200})\)|(?<![\w/:.~-])([\w.-]++(?:/[\w.-]*+)++)")
_COUNT = re.compile(
    r"[`)]? (?:has|holds|contains|lists) (\d{1,3}(?:,\d{3})+|\d+) (rows|records|entries|lines|files)"
    r"(?=\s*(?:[.,;:|]|\[\^|\Z)|\s+in (?:all|total))"
)
_SHOWN = 3000


@dataclass(frozen=True, slots=True)
class Counted:
    path: str
    counts: dict[str, tuple[int, ...]]
    """For each unit, the fair counts: rows with and without the header, files at one depth or all."""
    head: str = ""

    @property
    def summary(self) -> str:
        return (
            f"{self.path} has " + " and ".join(f"{ns[0]:,} {unit}" for unit, ns in self.counts.items()) + "."
        )


def file_exhibits(words: str, vault: Vault, from_path: str) -> list[RetrievedText]:
    """Describe what the files and folders that `words` names really hold."""
    found = {one.path: one for _, one in _mentions(words, vault, from_path)}
    return [
        RetrievedText(one.path, f"{one.summary}\n{one.head}".strip(), cited=True) for one in found.values()
    ]


def check_counts(sentence: Sentence, vault: Vault, from_path: str) -> Iterator[Finding]:
    """Check a count that follows its file's name, unless it is narrowed, as in "rows for 1920"."""
    if not _COUNT.search(sentence.written):
        return
    for end, counted in _mentions(sentence.written, vault, from_path):
        if stated := _COUNT.match(sentence.written, end):
            fair = counted.counts.get("rows" if stated[2] in ("records", "entries") else stated[2])
            if fair and int(stated[1].replace(",", "")) not in fair:
                message = f"{counted.path} has {fair[0]:,} {stated[2]}, not {stated[1]}."
                yield COUNT_WRONG.at(
                    sentence.line,
                    message,
                    claim=sentence.prose,
                    source=counted.path,
                    evidence=counted.summary,
                    span=(sentence.start + stated.start(1), sentence.start + stated.end(1)),
                )


def _mentions(words: str, vault: Vault, from_path: str) -> Iterator[tuple[int, Counted]]:
    for match in _PATH.finditer(words):
        name = (match[1] or match[2] or match[3]).rstrip(".")
        for base in ("", posixpath.dirname(from_path)):
            path = posixpath.normpath(posixpath.join(base, name))
            if path != from_path and (counted := _count(path, vault)):
                yield match.end(), counted
                break


def _count(path: str, vault: Vault) -> Counted | None:
    if path.startswith(("/", ".")) or is_hidden(path):
        return None
    try:
        real = vault.file(path)
        # A link may lead from a plain name to a dotfile, or to a source root.
        if not real.is_relative_to(vault.root) or is_hidden(real.relative_to(vault.root).as_posix()):
            return None
        if real.is_dir():
            return _count_folder(path, vault)
        # Another page is never evidence, and a report would bring an earlier verdict in.
        if vault.is_page(path) or vault.is_system(path):
            return None
        text = read_text(real, PAGE_LIMIT, path)
    except (UnreadableError, OSError):
        return None
    counts: dict[str, tuple[int, ...]] = {"lines": (len(text.splitlines()), text.count("\n"))}
    if rows := _rows(path, text):
        counts = {"rows": rows} | counts
    return Counted(path, counts, text[:_SHOWN])


def _count_folder(path: str, vault: Vault) -> Counted:
    inside = [file[len(path) + 1 :] for file in vault.files if file.startswith(f"{path}/")]
    inside = [name for name in inside if not vault.is_report(f"{path}/{name}")]
    kinds = Counter(posixpath.splitext(name)[1] or "no extension" for name in inside)
    head = "By kind: " + ", ".join(f"{count} {kind}" for kind, count in kinds.most_common(10))
    return Counted(path, {"files": (len(inside), sum("/" not in name for name in inside))}, head)


def _rows(path: str, text: str) -> tuple[int, ...]:
    suffix = posixpath.splitext(path)[1].lower()
    try:
        if suffix in (".csv", ".tsv"):
            rows = sum(map(bool, csv.reader(io.StringIO(text), delimiter="," if suffix == ".csv" else "\t")))
            return max(rows - 1, 0), rows
        if suffix == ".jsonl":
            return (sum(bool(line.strip()) for line in text.split("\n")),)
        return (len(data),) if suffix == ".json" and isinstance(data := json.loads(text), list) else ()
    except (csv.Error, ValueError, RecursionError):
        return ()
