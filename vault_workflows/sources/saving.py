"""Keep a fetched copy and its record. Each file appears whole, and the record before the copy."""

import os
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from vault_adapter.files.read import MB, read_bytes
from vault_adapter.sources.fetch_records import IN_VAULT, FetchRecord, hashes_of, record_name
from vault_adapter.sources.urls import cached_stem
from vault_adapter.writing import safe_write
from vault_audit.core.web.getting.model import Copy
from vault_workflows.workspace.recorded_edits import add_file
from vault_workflows.workspace.workspace import Workspace

_LEARNED = ("gone", "no-such-work", "another-work")


def copies_folder(ws: Workspace) -> str:
    return next((name for name in ws.vault.source_dirs if name.lower().endswith("assets")), "assets")


def save_copy(ws: Workspace, url: str, copy: Copy, *, in_vault: bool, run: str | None) -> FetchRecord:
    name = cached_stem(url) + copy.suffix
    record = replace(copy.record, url=url, fetched=ws.today, file=name, sha256=hashes_of(copy.body))
    path = f"{copies_folder(ws)}/{name}"
    if in_vault and os.path.lexists(ws.vault.root / path):
        # A source is never replaced. Its record stands, with what has been learned since.
        record = replace(ws.sources.fetched.of_url(url) or record, try_again=record.try_again)
        return _remember(ws, record)
    if not in_vault:
        _remember(ws, record)
        safe_write.put(ws.fetched_dir / name, copy.body, replace=True)
        return record
    beside = f"{IN_VAULT}/{record_name(url)}"
    if ws.vault.files.signature(beside):
        _remove_old_record(ws, beside)
    for where, data in ((beside, _encoded(record)), (path, copy.body)):
        if run:
            add_file(ws, where, data, summary=f"Fetch {url}", run=run)
        else:
            ws.writer.add(where, data)
    (ws.fetched_dir / record_name(url)).unlink(missing_ok=True)
    return record


def save_failure(ws: Workspace, url: str, record: FetchRecord) -> FetchRecord:
    """Remember why a work was not had. An abstract that is at hand keeps its record."""
    record = replace(record, url=url, fetched=ws.today)
    last = ws.sources.fetched.of_url(url)
    says_nothing_new = record.outcome == "no-answer" and last and last.outcome in _LEARNED
    if last and (last.try_again or says_nothing_new):
        _remember(ws, replace(last, not_before=record.not_before))
    else:
        _remember(ws, record)
    return record


def _remember(ws: Workspace, record: FetchRecord) -> FetchRecord:
    safe_write.put(ws.fetched_dir / record_name(record.url), _encoded(record), replace=True)
    return record


def _remove_old_record(ws: Workspace, path: str) -> None:
    """Remove the record of an abstract, or of a copy that is gone. Any other file there stays."""
    data = read_bytes(ws.vault.file(path), MB, path)
    with suppress(ValueError):
        if msgspec.json.decode(data, type=FetchRecord).sha256:
            ws.writer.take_back(path, data)


def _encoded(record: FetchRecord) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record)) + b"\n"
