"""What a Word file's styles and lists make of a paragraph or a run."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_adapter.formats.office.parts import value_at
from vault_adapter.formats.source import HOLE

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_LONGEST_DESCENT = 20
_ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))

Properties = dict[str, str]
"""By tag. A property that is merely present, as `<w:vanish/>` is, has the value `on`."""


def properties_of(element: "Element | None") -> Properties:
    found: Properties = {}
    for one in () if element is None else element:
        if one.tag == "numPr":
            found |= properties_of(one)
        elif one.tag == "rFonts":
            found["font"] = one.get("ascii", "")
        elif one.tag == "framePr":
            found["dropCap"] = one.get("dropCap", "none")
        else:
            found[one.tag] = one.get("val", "on")
    return found


class Styles:
    def __init__(self, styles: "Element") -> None:
        self._styles = {style.get("styleId", ""): style for style in styles.iter("style")}
        self._known: dict[tuple[str, str], Properties] = {}

    def name(self, style: str) -> str:
        """Return a style's name, which unlike its id is the same in every language."""
        return (value_at(self._styles[style], "name") if style in self._styles else style).lower()

    def properties(self, style: str, group: str) -> Properties:
        """Return a style's `pPr` or `rPr`, with what it inherits."""
        if (style, group) not in self._known:
            found: Properties = {}
            for ancestor in self._descent(style):
                found = properties_of(ancestor.find(group)) | found
            self._known[style, group] = found
        return self._known[style, group]

    def _descent(self, style: str) -> Iterator["Element"]:
        for _ in range(_LONGEST_DESCENT):
            if style not in self._styles:
                return
            yield self._styles[style]
            style = value_at(self._styles[style], "basedOn")


class Lists:
    """Counts numbered paragraphs, whose numbers the file does not hold."""

    def __init__(self, numbering: "Element") -> None:
        abstract = {
            one.get("abstractNumId"): {
                level.get("ilvl", "0"): properties_of(level) for level in one.iter("lvl")
            }
            for one in numbering.iter("abstractNum")
        }
        self._series: dict[str, str] = {}
        self._levels: dict[str, dict[str, Properties]] = {}
        self._restarts: dict[tuple[str, str], str] = {}
        self._counts: dict[str, dict[int, int]] = {}
        for one in numbering.iter("num"):
            key, series = one.get("numId", ""), value_at(one, "abstractNumId")
            self._series[key], self._levels[key] = series, abstract.get(series, {})
            for override in one.iter("lvlOverride"):
                self._restarts[key, override.get("ilvl", "0")] = value_at(override, "startOverride")

    def next_label(self, key: str, level: str) -> str:
        """Count one more paragraph of a list, and return its number. A bullet has none."""
        levels = self._levels.get(key, {})
        own = levels.get(level, {})
        if own.get("numFmt", "bullet") in ("bullet", "none"):
            return ""
        counts = self._counts.setdefault(self._series[key], {})
        depth, restart = int(level), self._restarts.pop((key, level), "")
        counts[depth] = int(restart) if restart else counts.get(depth, int(own.get("start", 1)) - 1) + 1
        for deeper in [other for other in counts if other > depth]:
            del counts[deeper]

        def number(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            properties = levels.get(str(at), {})
            return _written(counts.get(at, int(properties.get("start", 1))), properties.get("numFmt", ""))

        return re.sub(r"%(\d)", number, own.get("lvlText", "")[:100])


def _written(number: int, style: str) -> str:
    if style == "decimal":
        return str(number)
    text = HOLE
    if style.endswith("Letter") and 0 < number <= 26:
        text = chr(ord("a") + number - 1)
    elif style.endswith("Roman") and 0 < number < 400:
        text = ""
        for letters, value in _ROMAN:
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if style.startswith("upper") else text
