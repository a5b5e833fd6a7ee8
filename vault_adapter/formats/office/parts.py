"""Find the parts of an Office file by their relationships."""

import posixpath
from typing import TYPE_CHECKING, NamedTuple

from vault_adapter.formats.archive import Archive, linked

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


class Related(NamedTuple):
    kind: str
    """The last word of the relationship's type, such as `styles`."""
    name: str


def related(archive: Archive, name: str) -> dict[str, Related]:
    """Return the parts that a part refers to, by their ids. An empty name is the file itself."""
    folder, base = posixpath.split(name)
    listing = posixpath.join(folder, "_rels", f"{base}.rels")
    if listing not in archive.names:
        return {}
    parts = {
        one.get("Id", ""): Related(
            posixpath.basename(one.get("Type", "")), linked(name, one.get("Target", ""))
        )
        for one in archive.xml(listing)
    }
    return {key: part for key, part in parts.items() if part.name in archive.names}


def main_part(archive: Archive, usual_name: str) -> str:
    return next(
        (one.name for one in related(archive, "").values() if one.kind == "officeDocument"), usual_name
    )


def side_part(archive: Archive, main: str, kind: str) -> "Element":
    """Parse the part of a kind that goes with the main one, such as its styles. An absent one is empty."""
    from xml.etree.ElementTree import Element

    usual_name = posixpath.join(posixpath.dirname(main), f"{kind}.xml")
    name = next((one.name for one in related(archive, main).values() if one.kind == kind), usual_name)
    return archive.xml(name) if name in archive.names else Element(kind)


def value_at(element: "Element", path: str, default: str = "") -> str:
    """Return the `val` of the element at `path`, which is how Office writes most settings."""
    found = element.find(path)
    return default if found is None else found.get("val", default)


def is_on(value: str | None) -> bool:
    return value is not None and value not in ("0", "false", "off", "none")
