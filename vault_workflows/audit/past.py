"""See a vault as it was before some of its files changed, and tell which look-ups the change bears on."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from vault_workflows.workspace.workspace import Workspace

Contents = Mapping[str, bytes | None]
"""What some files held. None means that there was no such file."""


@contextlib.contextmanager
def as_it_was(ws: Workspace, contents: Contents) -> Iterator[Workspace]:
    """Open the vault read-only, with these contents in place of the present ones."""
    with TemporaryDirectory() as folder:
        stand_ins = dict(ws.vault.files.stand_ins)
        for number, (path, data) in enumerate(contents.items()):
            stand_ins[path] = Path(folder, f"{number}{PurePosixPath(path).suffix[:9]}")
            if data is not None:
                stand_ins[path].write_bytes(data)
        past = Workspace(ws.vault.root, ws.settings, write=False, now=ws.now, stand_ins=stand_ins)
        past.may_search = ws.may_search
        with contextlib.closing(past):
            yield past


def is_overturned(noted: str, ws: Workspace, past: Workspace) -> bool:
    """Say whether a recorded look-up has another answer now than it had, or leads to a file that changed."""
    kind = noted.partition("\0")[0]
    # All sources are searched only to suggest a repair.
    if kind in ("sources", "names"):
        return False
    now = ws.view().ask_again(noted)
    if now != past.view().ask_again(noted):
        return True
    answer = now.rpartition("\0")[2].split("\n")[:-2]
    return kind == "source" and any(path in past.vault.files.stand_ins for path in answer)
