"""Parse a bibliography, in BibTeX, BibLaTeX, RIS, CSL-JSON or CSL-YAML, into its entries."""

import io
import json
import logging
import re
import unicodedata
from typing import Any, NamedTuple
from urllib.parse import unquote

from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import decode
from vault_adapter.formats.registry import suffix_of
from vault_adapter.markdown.frontmatter import read_frontmatter
from vault_adapter.patterns import lazy

BIBLIOGRAPHY_SUFFIXES = (".bib", ".bibtex", ".biblatex", ".ris")

_FILE_FIELDS = ("file", "files", "pdf", "local-url", "localfile", "attachments")
_DRIVE = lazy(r"(?:^|(?<=[:;/]))([A-Za-z])(?:\$\\backslash\$|\\)?:(?=[\\/]|\$\\backslash)")
_KEY = lazy(r"@\w+\s*\{\s*https?://[^\s,{}]+,")
_SUFFIX = lazy(r"\.\w{2,5}$")
_KIND = lazy(r"\w{0,12}|[a-z]+/[\w.+-]+|[A-Z][\w ]{0,20}")


class Entry(NamedTuple):
    key: str
    title: str = ""
    author: str = ""
    year: str = ""
    files: str = ""
    """Its `file` field as written. `attached_files` reads it."""
    urls: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()


def parse_bibliography(path: str, data: bytes) -> list[Entry]:
    """Raises UnreadableError. An entry with a mistake in it keeps its key, and the others are read."""
    text, suffix = unicodedata.normalize("NFC", decode(data, path)[0]), suffix_of(path)
    if text.startswith("version https://git-lfs"):
        raise UnreadableError(f"{path} is only a Git LFS pointer.", "Run `git lfs pull`.")
    if suffix == ".ris":
        return _ris(text)
    if suffix == ".md":
        listed = read_frontmatter(text).data.get("references")
        return _csl_entries(listed if isinstance(listed, list) else [])
    if suffix not in (".json", ".yaml", ".yml"):
        return _bibtex(text)
    import yaml

    try:
        items = json.loads(text) if suffix == ".json" else yaml.load(text, yaml.BaseLoader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        problem = " ".join(str(error).split())[:200]
        raise UnreadableError(f"{path} cannot be read: {problem}.", "Export it again.") from error
    if isinstance(items, dict):
        items = items.get("items") or items.get("references") or [items]
    if not isinstance(items, list):
        raise UnreadableError(f"{path} is not a list of references.", "Export it as CSL-JSON or BibTeX.")
    return _csl_entries(items)


def attached_files(field: str) -> list[str]:
    """Return the paths in a `file` field, as Zotero, JabRef or Mendeley writes it on any system."""
    field = _DRIVE.sub("\\1\0", field).replace("$\\backslash$", "/").replace("file:", "file\0")
    field = re.sub(r"\{\\([_&%#$~])\}|(?<!\\)\\([_&%#$])", r"\1\2", field)
    paths = []
    for attachment in re.split(r"(?<!\\);", field):
        parts = re.split(r"(?<!\\):", attachment.strip())
        is_plain = _SUFFIX.search(parts[-1]) and "//" not in parts[-1] and parts[0]
        if is_plain and ("/" in parts[0] or any(part.startswith(" ") for part in parts[1:])):
            parts = [":".join(parts)]  # The colon is in the file's name.
        if len(parts) > 2:  # description:path:type, to which JabRef may add a URL
            end = next((at for at in range(2, len(parts)) if _KIND.fullmatch(parts[at])), len(parts))
            parts = [":".join(parts[1:end])]
        path = max(parts, key=lambda part: bool(_SUFFIX.search(part)))
        if path.startswith("file\0"):
            path = re.sub(r"^file\0/*(?:localhost/)?(?:(?=[A-Za-z]\0)|(?<=/))", "/", unquote(path))
            path = re.sub(r"^/(?=[A-Za-z]\0)", "", path)
        path = re.sub(r"\\([:;])", r"\1", path).replace("\0", ":")
        if "{" in path:
            path = _as_text(path)
        if path := re.sub(r"[\\/]+", "/", path).strip():
            paths.append(path)
    return paths


def _bibtex(text: str) -> list[Entry]:
    from bibtexparser.entrypoint import parse_string

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    # The parser takes no `=` in a key, which one that is a URL may have.
    text = _KEY.sub(lambda key: key[0].replace("=", "\0"), text)
    entries = []
    for block in parse_string(text, parse_stack=[]).blocks:
        whole: Any = getattr(block, "ignore_error_block", None) or block
        if not hasattr(whole, "fields"):
            broken = hasattr(block, "error") and re.match(
                r"\s*@\w+\s*[{(]\s*([^\s,={}]+)\s*,", block.raw or ""
            )
            entries += [Entry(broken[1])] if broken else []
            continue
        fields = {field.key.lower(): _unwrapped(field.value) for field in whole.fields}
        eprint = fields.get("eprint", "")
        entries.append(
            Entry(
                whole.key.strip().replace("\0", "="),
                _unbraced(fields.get("title", "")),
                _unbraced(fields.get("author") or fields.get("editor", "")),
                (fields.get("year") or fields.get("date", ""))[:4],
                ";".join(fields[name] for name in _FILE_FIELDS if name in fields),
                _urls(
                    fields.get("url", "").replace("\\", ""), fields.get("doi", "").replace("\\", ""), eprint
                ),
                tuple(re.findall(r"[^\s,]+", fields.get("ids", ""))),
            )
        )
    return entries


def _ris(text: str) -> list[Entry]:
    import rispy

    entries = []
    for item in rispy.load(io.StringIO(text, newline=None)):
        authors = item.get("authors") or item.get("first_authors") or []
        year = (item.get("year") or item.get("publication_year") or item.get("date", ""))[:4]
        # For an entry with no ID, Pandoc makes the key from its authors and year.
        made_up = "_".join([*(name.partition(",")[0].strip() for name in authors), year])
        entries.append(
            Entry(
                key=item.get("id", "").strip() or made_up,
                title=item.get("title") or item.get("primary_title", ""),
                author=" and ".join(authors),
                year=year,
                files=";".join(
                    item[name] for name in ("file_attachments1", "file_attachments2") if name in item
                ),
                urls=_urls(next(iter(item.get("urls", ())), ""), item.get("doi", ""), ""),
            )
        )
    return entries


def _csl_entries(items: list[Any]) -> list[Entry]:
    return [entry for item in items if isinstance(item, dict) and (entry := _csl(item)).key]


def _csl(item: dict[str, Any]) -> Entry:
    def text(*names: str) -> str:
        return next((str(item[name]) for name in names if isinstance(item.get(name), str | int)), "")

    def listed(name: str) -> list[Any]:
        value = item.get(name)
        return value if isinstance(value, list) else [value]

    people = [one for one in listed("author") + listed("creators") if isinstance(one, dict)]
    names = (one.get("family") or one.get("literal") or one.get("lastName") for one in people)
    files = (
        one.get("path") if isinstance(one, dict) else one for name in _FILE_FIELDS for one in listed(name)
    )
    year = re.search(r"\d{4}", str(item.get("issued") or item.get("date")))
    key = text("citation-key", "citationKey", "citekey", "id")
    return Entry(
        key,
        text("title"),
        " and ".join(str(name) for name in names if name),
        year[0] if year else "",
        ";".join(file for file in files if isinstance(file, str)),
        _urls(text("URL", "url"), text("DOI", "doi"), ""),
        (text("id"),) if text("id") not in ("", key) else (),
    )


def _urls(url: str, doi: str, eprint: str) -> tuple[str, ...]:
    arxiv = f"https://arxiv.org/abs/{eprint}" if re.match(r"\d{4}\.\d{4,5}", eprint) else ""
    return tuple(filter(None, (url, doi and (doi if "://" in doi else f"https://doi.org/{doi}"), arxiv)))


def _unwrapped(value: str) -> str:
    value = value.strip()
    return (value[1:-1] if value[:1] in ("{", '"') else value).strip()


def _unbraced(value: str) -> str:
    return " ".join(value.replace("{", "").replace("}", "").split())


def _as_text(latex: str) -> str:
    """Read the accents that Mendeley writes as LaTeX in a file's name."""
    from pylatexenc.latex2text import LatexNodes2Text

    return re.sub(r"\{\\[^{}]*(?:\{[^{}]*\})?\}", lambda m: LatexNodes2Text().latex_to_text(m[0]), latex)
