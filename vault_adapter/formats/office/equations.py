"""Write an equation of Word or PowerPoint on one line."""

from typing import TYPE_CHECKING

from vault_adapter.formats import maths
from vault_adapter.formats.office.parts import value_at
from vault_adapter.formats.source import HOLE
from vault_adapter.patterns import word_set

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_SEQUENCES = word_set("oMathPara oMath r e sub sup num den deg fName lim box ins moveTo sdt sdtContent")
_SHOW_NOTHING = word_set("del moveFrom phant bookmarkStart bookmarkEnd proofErr lastRenderedPageBreak")


def equation_text(element: "Element") -> str:
    def part(tag: str) -> str:
        return "".join(map(equation_text, element.findall(tag)))

    tag = element.tag
    if tag in _SHOW_NOTHING or tag.endswith("Pr") or element.find("rPr/vanish") is not None:
        return ""
    if tag in _SEQUENCES:
        return "".join(map(equation_text, element))
    match tag:
        case "t":
            return element.text or ""
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + maths.subscript(part("sub")) + maths.superscript(part("sup"))
        case "sPre":
            return maths.subscript(part("sub")) + maths.superscript(part("sup")) + part("e")
        case "limLow":
            return part("e") + maths.subscript(part("lim"))
        case "f" if value_at(element, "fPr/type") != "noBar":
            return maths.fraction(part("num"), part("den"))
        case "rad":
            return maths.root(part("e"), part("deg"))
        case "func":
            return f" {part('fName')} {part('e')}"
        case "acc":
            return part("e") + value_at(element, "accPr/chr", "\u0302")
        case "nary":
            limits = maths.subscript(part("sub")) + maths.superscript(part("sup"))
            return f"{value_at(element, 'naryPr/chr', '∫')}{limits} {part('e')}"
        case "d":
            inner = value_at(element, "dPr/sepChr", "|").join(map(equation_text, element.findall("e")))
            return value_at(element, "dPr/begChr", "(") + inner + value_at(element, "dPr/endChr", ")")
        case "m":
            return maths.matrix(map(equation_text, row.findall("e")) for row in element.findall("mr"))
        case "eqArr":
            return maths.matrix([equation_text(row)] for row in element.findall("e"))
    return HOLE
