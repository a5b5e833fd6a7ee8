"""EPUB books, read in the order of their spine. They are cited by chapter or heading."""

from functools import cache
from urllib.parse import unquote

from vault_adapter.files.read import decode
from vault_adapter.formats.archive import Archive, encrypted, linked, open_archive
from vault_adapter.formats.html.reader import HtmlWriter
from vault_adapter.formats.html.styles import Stylesheet
from vault_adapter.formats.html.tree import HEADINGS, Element, parse
from vault_adapter.formats.layout import Layout
from vault_adapter.formats.source import File, Format, Source


def read_epub(source: Source, file: File) -> Source:
    layout = Layout(source.path)
    with open_archive(source.path, file.data) as archive:

        @cache
        def shared_stylesheet(names: tuple[str, ...]) -> Stylesheet:
            stylesheet = Stylesheet()
            for name in names:
                stylesheet.add(decode(archive.read(name), source.path)[0])
            return stylesheet

        for name, title in _chapters(archive).items():
            root = parse(decode(archive.read(name), source.path, html=True)[0], source.path)
            for head_title in list(root.find("title")):
                head_title.children.clear()
            _add_title(layout, root, title)
            links = [link for link in root.find("link") if link.get("rel").lower() == "stylesheet"]
            sheets = [linked(name, link.get("href")) for link in links]
            stylesheet = shared_stylesheet(tuple(sheet for sheet in sheets if sheet in archive.names))
            HtmlWriter(layout, Stylesheet(stylesheet)).write_document(root)
    return layout.complete(source)


def _chapters(archive: Archive) -> dict[str, str]:
    """Return the name of each part in the spine, with its title in the table of contents."""
    package_name = archive.xml("META-INF/container.xml").findall(".//rootfile")[0].attrib["full-path"]
    package = archive.xml(package_name)
    names = {item.get("id"): linked(package_name, item.get("href", "")) for item in package.iter("item")}
    pictures = {item.get("id") for item in package.iter("item") if _is_picture(item.get("media-type", ""))}
    spine = [names[ref.get("idref")] for ref in package.iter("itemref") if ref.get("idref") not in pictures]
    if not _encrypted_parts(archive).isdisjoint(spine):
        raise encrypted(archive.path)
    titles: dict[str, str] = {}
    for item in package.iter("item"):
        name = names[item.get("id")]
        if "nav" in item.get("properties", "").split() or name.endswith(".ncx"):
            titles = _chapter_titles(archive, name) | titles
    return {name: titles.get(name, "") for name in spine}


def _is_picture(media_type: str) -> bool:
    return media_type.startswith("image/") and "svg" not in media_type


def _add_title(layout: Layout, root: Element, title: str) -> None:
    """Many books set a chapter's title as a picture, or as a styled paragraph."""
    headings = list(root.find(*HEADINGS))
    if title and all(" ".join(one.text().split()).lower() != title.lower() for one in headings):
        with layout.heading(min((int(one.tag[1]) for one in headings), default=1), label=title):
            pass


def _encrypted_parts(archive: Archive) -> set[str]:
    """List the parts under DRM. Books without DRM list their scrambled fonts in the same place."""
    if "META-INF/encryption.xml" not in archive.names:
        return set()
    references = archive.xml("META-INF/encryption.xml").iter("CipherReference")
    return {unquote(one.get("URI", "")) for one in references}


def _chapter_titles(archive: Archive, name: str) -> dict[str, str]:
    """Return the first title that the table of contents gives each file. A broken table gives none."""
    try:
        contents = archive.xml(name)
    except (KeyError, SyntaxError):
        return {}
    links = [(link.get("href", ""), "".join(link.itertext())) for link in contents.iter("a")]
    for point in contents.iter("navPoint"):
        title = point.findtext("navLabel/text", "")
        links += [(content.get("src", ""), title) for content in point.findall("content")]
    return {linked(name, href): " ".join(title.split()) for href, title in reversed(links) if title.strip()}


EPUB = Format("epub", (".epub",), read_epub, binary=True, lines=False, slow=True)
