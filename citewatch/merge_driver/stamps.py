"""Merge a page, and keep a review stamp only if it still speaks for the merged text."""

from contextlib import suppress
from pathlib import Path

from citewatch.merge_driver.plain import Merged, PlainMerge, Versions
from vault_adapter.errors import CitewatchError
from vault_adapter.files.read import decode
from vault_adapter.files.toml_config import load_toml
from vault_adapter.markdown.edits import apply_edits
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.markdown.stamps import page_digest, read_stamp, stamp_edits, stamp_removal
from vault_adapter.vault.conventions import CONVENTIONS_FILE, Conventions


def merge_page(versions: Versions, path: Path, plain: PlainMerge) -> Merged:
    whole = plain.merge(versions)
    # A page that cannot be read here keeps what git made of it.
    with suppress(CitewatchError):
        if plain.rule != "binary":
            return _with_stamps_settled(versions, whole, _stamp_key(path), plain)
    return whole


def _with_stamps_settled(versions: Versions, whole: Merged, key: str, plain: PlainMerge) -> Merged:
    pages = [_page(data) for data in versions]
    _, ours, theirs = pages
    if not any(read_stamp(page, key) for page in pages):
        return whole
    # Git may blend the lines of two stamps, or keep both, and see no conflict.
    if whole.clean and _has_a_stamp_of(_page(whole.data), [ours, theirs], key):
        return whole
    bare = plain.merge(Versions._make(_without_stamp(page, key) for page in pages))
    if bare.clean:
        return Merged(_restamped(_page(bare.data), [ours, theirs], key), clean=True)
    if whole.clean:
        return whole
    return bare


def _has_a_stamp_of(merged: Page, sides: list[Page], key: str) -> bool:
    # YAML lets a repeated key pass, and a union repeats them, so the lines are counted too.
    stamps = [(read_stamp(side, key), _stamp_lines(side, key)) for side in sides]
    return not merged.frontmatter.error and (read_stamp(merged, key), _stamp_lines(merged, key)) in stamps


def _stamp_lines(page: Page, key: str) -> int:
    return page.text.count("\n") - apply_edits(page.text, stamp_removal(page, key)).count("\n")


def _without_stamp(page: Page, key: str) -> bytes:
    return page.encoding.encode(apply_edits(page.text, stamp_removal(page, key)))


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


def _page(data: bytes) -> Page:
    page = parse_page("", *decode(data, "The page"))
    if page.encoding.encode(page.text) != data:
        raise CitewatchError("The page's bytes would change.", "Save it as UTF-8.")
    return page


def _stamp_key(path: Path) -> str:
    files = (folder / CONVENTIONS_FILE for folder in path.parents)
    return next((load_toml(Conventions, file) for file in files if file.exists()), Conventions()).stamp_key
