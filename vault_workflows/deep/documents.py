"""Open the target of a deep check: a page, any file, or a URL that the user names."""

import json
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from vault_adapter.errors import CitewatchError
from vault_adapter.files.read import SOURCE_LIMIT, read_bytes
from vault_adapter.sources.urls import cached_stem
from vault_audit.core.web.client import PoliteClient
from vault_audit.core.web.lookups import look_up_all
from vault_audit.core.web.references import references_in
from vault_audit.facts.audit_input import AuditInput
from vault_audit.facts.document import Draft, read_document
from vault_audit.facts.questioning import Questioner
from vault_audit.judges.claude.asker import Asker
from vault_audit.judges.prompting import digest
from vault_workflows.workspace.workspace import Workspace


def is_url(target: str) -> bool:
    return bool(re.match(r"https?://", target, re.I))


def read_target(ws: Workspace, target: str) -> Draft:
    if is_url(target):
        from vault_audit.core.web.fetch import fetch

        fetched = fetch(target, ws.settings.web)
        if not fetched.suffix:
            raise CitewatchError(f"{target} is {fetched.media_type}.", "Name Markdown, HTML, text or a PDF.")
        return read_document(target, cached_stem(target) + fetched.suffix, fetched.body)
    file = Path(target).expanduser().resolve()
    if file.is_file() and not file.is_relative_to(ws.vault.root):
        return read_document(str(file), file.name, read_bytes(file, SOURCE_LIMIT))
    if file.is_file():
        return read_vault_file(ws, file.relative_to(ws.vault.root).as_posix())
    return read_vault_file(ws, target if target in ws.vault.files else ws.vault.find_page(target))


def read_vault_file(ws: Workspace, path: str) -> Draft:
    return read_document(path, path, read_bytes(ws.vault.file(path), SOURCE_LIMIT, path), ws.vault.link_style)


def read_again(ws: Workspace, document: Draft) -> Draft:
    """Return a file's present text. A URL is not fetched again."""
    if is_url(document.name):
        return document
    return (
        read_target(ws, document.name)
        if Path(document.name).is_absolute()
        else read_vault_file(ws, document.name)
    )


def open_case(ws: Workspace, document: Draft, *, web: bool) -> AuditInput:
    references = references_in(document.frozen) if web else []
    records = look_up_all(references, PoliteClient(ws.settings.web), ws.store.cache) if references else {}
    return AuditInput(document, ws.view(), ws.now().date(), records)


def open_desk(ws: Workspace, asker: Asker, purpose: str, document: Draft) -> Questioner:
    return Questioner(asker, purpose, document, ws.vault.citation_rules, ws.now().date())


def short_name(document: Draft) -> str:
    return PurePosixPath(document.page.path).stem


def file_name(document: Draft) -> str:
    """Return a name that is unique to the target, and safe on any file system."""
    return (
        f"{re.sub(r'[^A-Za-z0-9]+', '-', short_name(document))[:40].strip('-')}-{digest(document.name)[:8]}"
    )


def keep_json(ws: Workspace, kind: str, document: Draft, data: Mapping[str, Any]) -> Path:
    """Save the result as JSON, beside citewatch's other state."""
    file = ws.state_dir / "results" / f"{kind}-{file_name(document)}.json"
    file.parent.mkdir(mode=0o700, exist_ok=True)
    file.write_text(json.dumps({"schema": f"citewatch/{kind}/v1", **data}, indent=1), encoding="utf-8")
    return file
