"""The program that git runs to merge a page. `citewatch setup git` registers it by this module's name.

It merges the text as git would, and keeps a review stamp only if that still speaks for the merged text.
"""

import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from vault_adapter.errors import CitewatchError
from vault_adapter.files.git_process import run_git
from vault_adapter.files.read import decode
from vault_adapter.files.toml_config import load_toml
from vault_adapter.markdown.edits import apply_edits
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.markdown.stamps import page_digest, read_stamp, stamp_edits, stamp_removal
from vault_adapter.vault.conventions import CONVENTIONS_FILE, Conventions

CONFLICT, DECLINED = 3, 4
"""Exit statuses that Python itself never gives. After `DECLINED`, git merges the untouched files."""


def merge_files(base: Path, ours: Path, theirs: Path, marker_size: str, path: Path) -> int:
    """Put the merged page in `ours`, and return the exit status."""
    key = _stamp_key(path)
    versions = [file.read_bytes() for file in (ours, base, theirs)]
    pages = [_page(data) for data in versions]
    stamps = [read_stamp(page, key) for page in pages]
    if not any(stamps):
        return DECLINED
    data, clean = _merge(versions, marker_size)
    merged = _page(data)
    # Git may blend the lines of two stamps, or keep both, and see no conflict.
    if not clean or merged.frontmatter.error or read_stamp(merged, key) not in (stamps[0], stamps[2]):
        bare = [page.encoding.encode(apply_edits(page.text, stamp_removal(page, key))) for page in pages]
        data, clean = _merge(bare, marker_size)
        if clean:
            data = _restamped(_page(data), [pages[0], pages[2]], key)
    ours.write_bytes(data)
    return 0 if clean else CONFLICT


def _restamped(merged: Page, sides: list[Page], key: str) -> bytes:
    """Add the stamp of a side that reviewed this very text: the more cautious one, if both did."""
    digest = page_digest(merged, key)
    fitting = [(stamp, side) for side in sides if (stamp := read_stamp(side, key)) and stamp.digest == digest]
    edits = []
    if fitting:
        stamp, side = max(
            fitting, key=lambda fit: (fit[0].findings, fit[0].open, fit[0].unchecked, fit[0].date)
        )
        with suppress(CitewatchError):
            edits = stamp_edits(merged, stamp, key, flat=f"{key}-status" in side.frontmatter.data)
    return merged.encoding.encode(apply_edits(merged.text, edits))


def _merge(versions: list[bytes], marker_size: str) -> tuple[bytes, bool]:
    with TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, data in zip(files, versions, strict=True):
            file.write_bytes(data)
        labels = [part for file in files for part in ("-L", file.name)]
        done = run_git(Path(), "merge-file", "-p", f"--marker-size={marker_size}", *labels, *map(str, files))
    if not 0 <= done.returncode <= 127:
        raise CitewatchError("Git cannot merge these as text.", "Merge them yourself.")
    return done.stdout, not done.returncode


def _page(data: bytes) -> Page:
    page = parse_page("", *decode(data, "The page"))
    if page.encoding.encode(page.text) != data:
        raise CitewatchError("The page's bytes would change.", "Save it as UTF-8.")
    return page


def _stamp_key(path: Path) -> str:
    files = (folder / CONVENTIONS_FILE for folder in path.parents)
    return next((load_toml(Conventions, file) for file in files if file.exists()), Conventions()).stamp_key


if __name__ == "__main__":
    base_name, our_name, their_name, size, page_name = sys.argv[1:]
    try:
        sys.exit(merge_files(Path(base_name), Path(our_name), Path(their_name), size, Path(page_name)))
    except CitewatchError:
        sys.exit(DECLINED)
