"""Find an item's attachments in Zotero's database."""

import shutil
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_ATTACHMENTS = """
    SELECT parent.key, own.key, ifnull(attached.path, '')
    FROM itemAttachments AS attached
    JOIN items AS own ON own.itemID = attached.itemID
    LEFT JOIN items AS parent ON parent.itemID = attached.parentItemID
    WHERE attached.itemID NOT IN (SELECT itemID FROM deletedItems)
    ORDER BY attached.itemID
"""


class Attachment(NamedTuple):
    key: str
    path: str
    """`storage:NAME` for a file that Zotero keeps, `attachments:PATH` or a whole path for a linked one."""


def attachments_of(database: Path, key: str) -> list[Attachment]:
    """List the attachments of an item, or the attachment that has this key itself."""
    try:
        if not database.is_file():
            return []
        files = [file for file in (database, database.with_name(f"{database.name}-wal")) if file.is_file()]
        return _read(tuple((file, file.stat().st_mtime_ns) for file in files)).get(key, [])
    except OSError:
        return []


@lru_cache(maxsize=2)
def _read(files: tuple[tuple[Path, int], ...]) -> dict[str, list[Attachment]]:
    """Read a copy, with its write-ahead log, since Zotero keeps the database locked while it runs."""
    found = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for file, _ in files:
            shutil.copyfile(file, Path(folder) / file.name)
        with suppress(sqlite3.Error), closing(sqlite3.connect(Path(folder) / "zotero.sqlite")) as database:
            for parent, key, path in database.execute(_ATTACHMENTS):
                for name in filter(None, (parent, key)):
                    found[name].append(Attachment(key, str(path)))
    return dict(found)
