"""Hide what a reader of a source or a quote does not see, while every other character keeps its offset.

It works on any fragment of text, which may be cut out of Markdown, HTML, a PDF or captions, and so cannot
use the page parser.
"""

import html
import re
import unicodedata

from vault_adapter.patterns import lazy
from vault_audit.core.text.words import any_of

BRACKETED = r"\[\d{1,3}(?:[,–-]\ ?\d{1,3})*\\?\]"
"""A reference such as `[12]`, which quotes leave out."""
STRUCK = (
    r"(?<!~)~~(?=[^\s~])(?:[^~\n]|~(?!~)|\n(?!\n)){1,2000}+~~"
    r"|<(?P<struck>del|s|strike)(?:\s[^<>]{0,300})?>(?s:.{0,2000}?)</(?P=struck)>"
)
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_DESTINATION = r"\]\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}\)"
# The first alternative's look-ahead lets the search pass over plain text quickly.
_MARKUP = lazy(
    rf"""(?=[!\]\[<%~=&^$\\{{《{RAISED}ı\u2e80-\u2fdf\uf900-\ufaff])(?:
        !\[[^\[\]\n]{{0,300}}{_DESTINATION} | {_DESTINATION} | \[\[[^\[\]|\n]{{1,300}}\|
      | \[\\?{BRACKETED}{_DESTINATION} | (?<!\[){BRACKETED}(?!\() | \[\^[^\]\s]{{1,100}}\]
      | \[(?:citation\ needed|edit|[Mm]usic|[Aa]pplause|[Ll]aughter|музыка|аплодисменты|смех)\]
      | {STRUCK} | <r[tp]>[^<>]{{0,100}}</r[tp]> | (?<=[\u3400-\u9fff])《[ぁ-ヿ]{{1,20}}》
      | \{{(?P<ruby>[\u3400-\u9fff々]{{1,20}})\|[ぁ-ヿ|]{{1,40}}\}}
      | (?P<raised>[{RAISED}]{{1,3}}(?:[,˒⁻–-][{RAISED}]{{1,3}}){{0,20}}(?![{RAISED}])
          | <sup>(?:\d{{1,3}}(?:[,–-]\ ?\d{{1,3}}){{0,20}}|[a-z])</sup>
          | \^\d{{1,3}}(?:[,–-]\d{{1,3}}){{0,20}}\^)
      | <sup>(?:<a\ [^<>]{{0,300}}>[^<>]{{1,8}}</a>|\[\d{{1,3}}{_DESTINATION})</sup>
      | (?<=\d)<sup>(?P<ordinal>st|nd|rd|th)</sup>
      | <(?P<tag>[A-Za-z][\w:-]{{0,30}})> | </?[A-Za-z][\w:-]{{0,30}}(?:\s+[\w:-]+=[^<>]{{0,500}})?\s?/?>
      | <!--[^<>]{{0,2000}}--> | %%[^%\n]{{1,500}}%% | <(?P<address>(?:https?://|www\.|mailto:|[\w.+-]+@)[^\s<>]{{1,500}})>
      | <(?=https?://) | ~~ | ={{3,}}
      | (?<!\S)==(?=[\w*]) | (?<=[\w.*!?,])==(?![^\s.,;:]) | &\#?\w{{2,8}}; | (?<=[ ])\^[a-z\d-]{{6,20}}$
      | \$(?P<maths>-?[\d.,{{}}]{{1,24}}(?:\\?%)? | [A-Za-z]
          | (?=[^$\n]{{0,200}}[\\^_=<>])[^\s$][^$\n]{{0,200}}+(?<!\s)) \$(?!\d)
      | \\\((?P<inline>[^\n]{{1,200}}?)\\\)
      | (?P<glyph>(?<=[¨ˆ´`])ı | [\u2e80-\u2fdf\uf900-\ufaff])
    ) | ^[ \t]*+(?:>[ \t]*+)*+(?:\+|\d{{1,3}}[.)])[ \t] | ^[ \t]*+(?:>[ \t]*+)++""",
    re.VERBOSE | re.MULTILINE,
)
_OFTEN_UNCLOSED = lazy(r"[abipu]|br|hr|wbr|li|[ou]l|t[dhr]|div|table|span|em|strong|su[bp]|code", re.I)
_GLYPHS = dict(
    zip(
        "ı⻄⻓⻔⻢⺠⻅⻉⻋⻘⻛⻜⻝⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳⻚⻆",
        "i西长门马民见贝车青风飞食骨鬼鱼鸟麦黄齐齿龙龟页角",
        strict=True,
    )
)
"""What text taken from a PDF has in place of a letter, where Unicode does not know the two for the same."""

_COMMAND = lazy(
    r"\\frac\{(?P<above>\w+)\}\{(?P<below>\w+)\}|\^\{?\\circ\}?|\\(?P<name>[A-Za-z]+)|\\[,;:! ]|~|[{}]"
)
_NAMES = """
    pm:± mp:∓ times:× cdot:· div:÷ le:≤ leq:≤ ge:≥ geq:≥ lt:< gt:> ne:≠ neq:≠ approx:≈ sim:~ ll:≪ gg:≫ infty:∞
    in:∈ notin:∉ sqrt:√ to:→ rightarrow:→ degree:° propto:∝ sum:∑ lambda:λ Lambda:Λ
"""
_SIGNS = dict(pair.split(":") for pair in _NAMES.split())
_ONE_FIGURE = lazy(r"[\d.,%\\\0 ]+")
_STYLE = lazy(r"text\w*|math\w+|mbox|rm|bf|it|emph|left|right|operatorname|boldsymbol|q?quad")

_BASE = lazy(r"(?:(?P<figure>\d[\d,.]*(?<=\d))|(?P<word>[^\W\d_]+)|\S)[*_]*\Z")
_HAS_POWERS = lazy(rf"{any_of('has_powers')}|.*米", re.I)


def without_markup(text: str) -> str:
    """Turn markup, struck-out text and note marks to NULs, and entities and maths to what they show."""
    return _MARKUP.sub(_shown, text)


def _shown(markup: re.Match[str]) -> str:
    written, group = markup[0], markup.lastgroup
    if group in ("maths", "inline"):
        shown = _COMMAND.sub(_typeset, markup[group])
        # Maths ignores spaces, and converters of PDFs put one between any two digits.
        if _ONE_FIGURE.fullmatch(shown):
            shown = re.sub(r"[\0\\]| (?<!, )", "", shown.replace(" , ", ","))
        return shown.center(len(written), "\0")
    if group in ("ruby", "address"):
        return f"\0{markup[group]}".ljust(len(written), "\0")
    if group == "ordinal":
        return markup[group].ljust(len(written), "\0")
    if group == "glyph":
        return _GLYPHS.get(written) or unicodedata.normalize("NFKC", written)
    if group == "raised" and not _is_note_mark(markup):
        # The caret tells an exponent from a figure that merely follows.
        return written.replace("<sup>", "\0\0\0\0^").replace("</sup>", "\0" * 6)
    if written == "<sup>":
        return "\0\0\0\0^"
    # The `<int>` of `List<int>` is no tag.
    if group == "tag" and not _OFTEN_UNCLOSED.fullmatch(markup[group]):
        closed = markup.string.find(f"</{markup[group]}>", markup.end(), markup.end() + 5000) >= 0
        return "\0" * len(written) if closed else written
    shown = html.unescape(written) if written[0] == "&" else ""
    # Soft hyphens pad an entity, since they do not part a word.
    return shown.ljust(len(written), "\u00ad" if shown.isalpha() else "\0")


def _typeset(command: re.Match[str]) -> str:
    """Return what a LaTeX command shows. One that is not known stays as a word."""
    written, name = command[0], command["name"]
    shown = (
        "°" if "\\circ" in written else f"{command['above']}/{command['below']}" if command["above"] else ""
    )
    if name and not _STYLE.fullmatch(name):
        try:
            case = "CAPITAL" if name[0].isupper() else "SMALL"
            shown = _SIGNS.get(name) or unicodedata.lookup(f"GREEK {case} LETTER {name.removeprefix('var')}")
        except KeyError:
            return written
    return shown.rjust(len(written), "\0")


def _is_note_mark(raised: re.Match[str]) -> bool:
    """Tell the mark of `wind¹²` or `in 1962³` from the exponent of `m²` or `10⁶`, and from `¹⁴C`."""
    text, start = raised.string, raised.start()
    base = _BASE.search(text, max(0, start - 24), start)
    if not base:
        return bool(start) and not text[raised.end() : raised.end() + 1].isalnum()
    is_power = re.sub(r"[a-z<>/^]", "", unicodedata.normalize("NFKC", raised[0])) in ("2", "3")
    if figure := base["figure"]:
        number = int(digits) if (digits := figure.replace(",", "")).isdecimal() else 0
        return number > 100 and number.bit_count() > 1 and digits.rstrip("0") != "1"
    if word := base["word"]:
        if word[-1] in RAISED or _HAS_POWERS.fullmatch(word):
            return False
        return word[-1] > "\u3000" or len(word) > (3 if is_power else 1)
    return base[0][0] in '.,;:!?"”’»%。，、；」' or (base[0][0] in ")]）" and not is_power)
