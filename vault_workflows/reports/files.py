"""Name, write and remove report files: one for each audit and subject, never over another's file."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.files.read import SOURCE_LIMIT, read_text
from vault_adapter.markdown.frontmatter import read_frontmatter
from vault_adapter.vault.exclusions import is_named_as_report
from vault_adapter.writing.gitignore import ensure_ignored, ignore_line
from vault_workflows.reports.escape import escape, one_line
from vault_workflows.workspace.workspace import Workspace

_LONGEST_NAME = 160  # bytes, well inside the 255 that file systems allow


def write_report(ws: Workspace, kind: str, subject: str, title: str, body: str) -> str | None:
    """Write the `kind` audit's report on `subject` (a path or URL) and return its path.

    It takes the place of the last one; if it says the same, the old file and date stay.
    `title` is plain text and `body` is finished Markdown. Nothing is written to a vault opened read-only.
    """
    if not ws.write:
        return None
    try:
        ensure_ignored(ws.vault, ws.writer)
    except CitewatchError as error:
        notice = f"{error.cause} Add the line `{ignore_line(ws.vault)}` to it, to keep reports out of git."
        (ws.on_report_error or ws.writer.note)(notice)
    with ws.reporting():
        return _replace_report(ws, kind, subject, title, body)
    return None


def _replace_report(ws: Workspace, kind: str, subject: str, title: str, body: str) -> str:
    old = current_report(ws, kind, subject)
    if old:
        text = _text(ws, old)
        if text == _document(kind, subject, title, body, read_frontmatter(text).text("updated")):
            return old
    path = next(name for name in _names(ws, kind, subject) if _is_free(ws, name, kind, subject))
    ws.writer.replace_owned(path, _document(kind, subject, title, body, ws.today))
    if old and old != path:
        ws.writer.remove_owned(old)
    ws.store.put_record(f"report:{kind}", subject, path)
    return path


def current_report(ws: Workspace, kind: str, subject: str) -> str | None:
    if not ws.store.record("state", "reports-listed"):
        list_reports(ws)
    path = ws.store.report_of(kind, subject)
    return path if path and _marks(ws, path) == (kind, subject) else None


def _remove_report(ws: Workspace, kind: str, subject: str) -> None:
    if ws.write:
        if path := current_report(ws, kind, subject):
            with ws.reporting():
                ws.writer.remove_owned(path)
        ws.store.drop_record(f"report:{kind}", subject)


def forget(ws: Workspace, path: str) -> None:
    """Drop the result and the report of a page that is gone."""
    _remove_report(ws, "citations", path)
    ws.store.forget(path)
    for kind in ("logged", "assistant"):
        ws.store.drop_record(kind, path)


def list_reports(ws: Workspace) -> None:
    """Learn of reports that the store does not know: it may be new, or another device may have written them.

    Of several on one subject only the newest is kept, and a page's report goes when the page has.
    """
    found: dict[tuple[str, str], list[str]] = {}
    for path in ws.vault.files:
        if is_named_as_report(path) and (marks := _marks(ws, path)):
            found.setdefault(marks, []).append(path)
    for (kind, subject), paths in found.items():
        paths.sort(key=lambda path: path[-len("2026-01-01.md") :])
        orphan = (
            kind == "citations" and subject not in ws.vault.files and not ws.vault.files.signature(subject)
        )
        if (not orphan or not ws.write) and ws.store.report_of(kind, subject) != paths[-1]:
            ws.store.put_record(f"report:{kind}", subject, paths[-1])
        if ws.write and not ws.vault.files.denied:
            for path in paths if orphan else paths[:-1]:
                with ws.reporting():
                    ws.writer.remove_owned(path)
    ws.store.put_record("state", "reports-listed", True)


def _document(kind: str, subject: str, title: str, body: str, date: str) -> str:
    return (
        f"---\ntitle: {_yaml(one_line(title))}\ntags: [audit, maintenance]\nsources: []\nupdated: {date}\n"
        f"generator: citewatch\naudit: {kind}\nsubject: {_yaml(subject)}\n---\n\n"
        f"# {escape(title)}\n\n{body.strip()}\n"
    )


def _yaml(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _names(ws: Workspace, kind: str, subject: str) -> Iterator[str]:
    """Yield the plain file name, and then ever more particular ones."""
    path = PurePosixPath(subject.rstrip("/"))
    prefix = "audit" if kind == "citations" else f"audit-{kind}"
    digest = hashlib.sha256(subject.encode(errors="replace")).hexdigest()
    middles = [path.stem, f"{path.parent.name}-{path.stem}"]
    for middle in [*map(_safe, middles), *(f"{_safe(path.stem)}-{digest[:n]}" for n in range(4, 65, 4))]:
        yield f"{ws.vault.reports_dir}/{'-'.join(filter(None, (prefix, middle.strip('-'), ws.today)))}.md"


def _safe(name: str) -> str:
    name = re.sub(r'[\\/:*?"<>|#^\[\]]', "-", one_line(name))
    return name.encode()[:_LONGEST_NAME].decode(errors="ignore")


def _is_free(ws: Workspace, path: str, kind: str, subject: str) -> bool:
    # Names that differ only in letter case are one file on macOS and Windows.
    twins = ws.vault.files.named(path.rpartition("/")[2])
    taken = {*twins, path} if (ws.vault.root / path).is_symlink() or ws.vault.files.signature(path) else twins
    return all(_marks(ws, other) == (kind, subject) for other in taken)


def _marks(ws: Workspace, path: str) -> tuple[str, str] | None:
    """Return the audit and subject of a report that citewatch wrote."""
    matter = read_frontmatter(_text(ws, path))
    if "citewatch" not in matter.yaml or matter.text("generator") != "citewatch":
        return None
    return matter.text("audit"), matter.text("subject")


def _text(ws: Workspace, path: str) -> str:
    with suppress(UnreadableError):
        return read_text(ws.vault.file(path), SOURCE_LIMIT).replace("\r\n", "\n")
    return ""
