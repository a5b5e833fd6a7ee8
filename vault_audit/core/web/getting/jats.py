"""Turn JATS, the XML in which PubMed Central keeps its articles, into HTML with a line for each paragraph."""

from html import escape
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_RENAMED = {
    "sec": "section",
    "abstract": "section",
    "list": "ul",
    "list-item": "li",
    "disp-quote": "blockquote",
    "italic": "i",
    "bold": "b",
    "monospace": "code",
    "preformat": "pre",
    "ref": "p",
    "label": "div",
}
_KEPT = ("p", "sub", "sup", "strike", "table", "thead", "tbody", "tr", "td", "th")
_WITHIN_A_WORD = ("sc", "underline", "xref", "ext-link", "named-content", "styled-content", "inline-formula")
_ENDS_A_LINE = ("p", "tr", "h2")
_MATHML = "{http://www.w3.org/1998/Math/MathML}"


def article_html(article: Element) -> str:
    title = article.find("front/article-meta/title-group/article-title")
    heading = "" if title is None else _inside(title)
    paths = ("front/article-meta/abstract", "body", "floats-group", "back")
    text = "".join(_html(part) for path in paths for part in article.findall(path))
    return f'<!doctype html><meta charset="utf-8">\n<h1>{heading}</h1>\n{text}\n'


def read_article(xml: bytes) -> Element | None:
    """Return the article, if the XML holds its whole text."""
    root = ElementTree.fromstring(xml)
    article = root if root.tag == "article" else root.find(".//article")
    if article is None or article.find("body//p") is None:
        return None
    return article


def _html(element: Element) -> str:
    name = element.tag
    if name == "alternatives" and len(element):
        # One formula or table, given in several notations.
        marked_up = (one for one in element if one.tag in ("table", f"{_MATHML}math"))
        return _html(next(marked_up, element[0]))
    if name == "tex-math":
        return f"<math>{_inside(element)}</math>"
    if name.startswith(_MATHML):
        tag = name.removeprefix(_MATHML)
    elif name == "title":
        tag = "h2"
    elif name in _KEPT:
        tag = name
    elif name in _WITHIN_A_WORD:
        tag = "span"
    else:
        tag = _RENAMED.get(name, "div")
    spans = "".join(
        f' {key}="{escape(element.attrib[key])}"' for key in element.attrib if key.endswith("span")
    )
    end = "\n" if tag in _ENDS_A_LINE else ""
    return f"<{tag}{spans}>{_inside(element)}</{tag}>{end}"


def _inside(element: Element) -> str:
    pieces = [_text(element.text)]
    for child in element:
        pieces += [_html(child), _text(child.tail)]
    return "".join(pieces)


def _text(text: str | None) -> str:
    return escape(text or "", quote=False).replace("\n", " ")
