"""Read text that is set in a font whose letters are other signs, as `m` is μ in Symbol."""

from vault_adapter.formats.source import HOLE
from vault_adapter.patterns import lazy

_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x61)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA0)),
    **dict(enumerate("ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xC0)),
}
_PICTURE_FONT = lazy(r"(?i)dings|dingbats|mt extra|marlett|awesome|icons")
_PRIVATE = lazy("[\ue000-\uf8ff]")
_SYMBOL_AREA = range(0xF000, 0xF100)
"""Word also keeps a sign of such a font at this offset."""


def as_shown(text: str, font: str) -> str:
    """Return what `text` shows in the font. A sign that only the font knows is a hole."""
    if font.lower() in ("symbol", "symbolmt", "symbol mt"):
        return "".join(map(_symbol, text))
    if font and _PICTURE_FONT.search(font):
        return "".join(letter if letter.isspace() else HOLE for letter in text)
    return _PRIVATE.sub(HOLE, text)


def _symbol(letter: str) -> str:
    code = ord(letter)
    if code in _SYMBOL_AREA:
        code -= _SYMBOL_AREA.start
    elif letter.isspace() or code > 0xFF:
        return letter
    return _SYMBOL.get(code, HOLE)
