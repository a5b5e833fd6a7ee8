"""Build Office files and books from the markup of their parts."""

import re

from tests.documents import zipped

_SPACES = 'xmlns:w="urn:w" xmlns:m="urn:m" xmlns:r="urn:r"'
_WORD_PARTS = {
    "styles": '<w:style w:styleId="Hidden"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Child"><w:basedOn w:val="Hidden"/></w:style>',
    "footnotes": '<w:footnote w:id="3"><w:p><w:r><w:footnoteRef/><w:t>A note.</w:t></w:r></w:p></w:footnote>',
    "numbering": '<w:abstractNum w:abstractNumId="0">'
    '<w:lvl w:ilvl="0"><w:start w:val="3"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>'
    '<w:lvl w:ilvl="1"><w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%1(%2)"/></w:lvl>'
    '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
}


def word(body):
    """In `body`, {words} is a run, and {words|properties} one with properties."""
    body = re.sub(r"\{([^|}]*)\|?([^}]*)\}", r"<w:r><w:rPr>\2</w:rPr><w:t>\1</w:t></w:r>", body)
    parts = _WORD_PARTS | {"document": f"<w:body>{body}</w:body>"}
    return zipped({f"word/{name}.xml": _xml(inner) for name, inner in parts.items()})


def book(body, css=""):
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="c.opf"/></container>',
            "c.opf": '<package><item id="a" href="t/a.xhtml"/><itemref idref="a"/></package>',
            "t/a.xhtml": f'<head><title>A</title><link rel="stylesheet" href="../s.css"/></head><body>{body}',
            "s.css": css,
        }
    )


def workbook(sheets, strings=()):
    """`sheets` maps a sheet's attributes to its markup. Style 1 is a percentage, and style 2 has commas."""
    listed = "".join(f'<sheet {attributes} r:id="{n}"/>' for n, attributes in enumerate(sheets))
    styles = (
        '<numFmts><numFmt numFmtId="164" formatCode="0.0%"/></numFmts>'
        '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="3"/></cellXfs>'
    )
    return zipped(
        {
            "xl/workbook.xml": _xml(f"<sheets>{listed}</sheets>"),
            "xl/_rels/workbook.xml.rels": _related({n: f"/xl/{n}.xml" for n in range(len(sheets))}),
            "xl/styles.xml": _xml(styles),
            "xl/sharedStrings.xml": _xml("".join(f"<si><t>{one}</t></si>" for one in strings)),
            **{f"xl/{n}.xml": _xml(markup) for n, markup in enumerate(sheets.values())},
        }
    )


def slides(*shapes, hidden=()):
    """The parts are named in the reverse of the slides' order, as after a deck has been rearranged."""
    names = {n: f"{len(shapes) - n}.xml" for n in range(len(shapes))}
    listed = "".join(f'<sldId id="{256 + n}" r:id="{n}"/>' for n in names)
    return zipped(
        {
            "ppt/presentation.xml": _xml(f"<sldIdLst>{listed}</sldIdLst>"),
            "ppt/_rels/presentation.xml.rels": _related(names),
            **{
                f"ppt/{names[n]}": _xml(
                    f"<cSld><spTree>{one}</spTree></cSld>", f'show="{int(n not in hidden)}"'
                )
                for n, one in enumerate(shapes)
            },
        }
    )


def shape(words, role=""):
    return f'<sp><nvSpPr><nvPr><ph type="{role}"/></nvPr></nvSpPr><p><r><t>{words}</t></r></p></sp>'


def _xml(inner, attributes=""):
    return f"<root {_SPACES} {attributes}>{inner}</root>"


def _related(targets):
    return _xml("".join(f'<Relationship Id="{key}" Target="{name}"/>' for key, name in targets.items()))
