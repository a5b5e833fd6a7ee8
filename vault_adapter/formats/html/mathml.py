"""Write MathML on one line."""

import unicodedata

from vault_adapter.formats import maths
from vault_adapter.formats.html.tree import Element
from vault_adapter.formats.source import HOLE
from vault_adapter.patterns import word_set

_TOKENS = word_set("mi mn mo mtext ms")
_ROWS = word_set("math mrow mstyle mpadded mtd")
_SHOW_NOTHING = word_set("annotation annotation-xml mphantom none maligngroup malignmark")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))


def mathml_text(element: Element) -> str:
    tag = element.tag
    if tag in _TOKENS:
        return _token(element)
    if tag in _SHOW_NOTHING:
        return ""
    if tag == "mtable":
        return maths.matrix(map(mathml_text, row.elements) for row in element.elements)
    parts = [mathml_text(child) for child in element.elements]
    if tag in _ROWS:
        return _joined(parts)
    match tag, parts:
        case "semantics" | "maction", [shown, *_]:
            return shown
        case "mspace", _:
            return " "
        case "mover", [base, accent] if len(accent) == 1 and not accent.isalnum():
            return base + accent
        case "msup" | "mover", [base, above]:
            return base + maths.superscript(above)
        case "msub" | "munder", [base, below]:
            return base + maths.subscript(below)
        case "msubsup" | "munderover", [base, below, above]:
            return base + maths.subscript(below) + maths.superscript(above)
        case "mfrac", [above, below] if not element.get("linethickness").startswith("0"):
            return maths.fraction(above, below)
        case "msqrt", _:
            return maths.root(_joined(parts))
        case "mroot", [radicand, degree]:
            return maths.root(radicand, degree)
        case "mfenced", _:
            return (
                element.attributes.get("open", "(") + ",".join(parts) + element.attributes.get("close", ")")
            )
    return HOLE


def _token(element: Element) -> str:
    text = element.text().translate(_INVISIBLE_OPERATORS)
    if element.tag == "mtext":
        return text
    text = text.strip()
    if element.tag == "mn":
        return text
    # Italic and bold letters have code points of their own.
    text = "".join(unicodedata.normalize("NFKC", one) if one > "\uffff" else one for one in text)
    if len(text) > 1 and text.isalpha():
        return f" {text} "
    return text


def _joined(parts: list[str]) -> str:
    text = ""
    for part in parts:
        # A script such as `^0.5` must not run into the figure after it.
        if text[-1:].isdecimal() and part[:1].isdecimal():
            text += " "
        text += part
    return text
