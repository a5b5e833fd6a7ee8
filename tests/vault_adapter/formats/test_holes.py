"""The one rule of holes, for every format: what is not rendered or not shown decides nothing."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import verdicts
from tests.vault_adapter.formats.files import book, word
from vault_adapter.citations.locator import NOWHERE
from vault_adapter.citations.model import Quote, Reference
from vault_adapter.formats.registry import read_source
from vault_audit.citations.quotes.search import search_sources

WORDS = ["kiln", "holds", "never", "glaze", "fired", "clay", "above", "shelves", "slowly", "46", "120", "7"]
_HTML_HOLES = ["<math><menclose/></math>", "<mjx-container></mjx-container>", "<img src=a.png>", "&#xe123;"]
_HTML_UNSEEN = ["<span hidden>%s</span>", '<b style="visibility:hidden">%s</b>', "<!-- %s -->", "<s>%s</s>"]
FORMATS = {
    # How the file is built, how plain words are written, what cannot be rendered, and what is not shown.
    "tex": (
        str.encode,
        "%s",
        ["\\odd{}", "\\odd{3}", "$\\binom{1}{2}$", "\\ref{none}", "\\input{none}", "\\ifodd1 a\\fi{}"],
        ["\\iffalse %s\\fi{}", "%% %s\n{}", "\\phantom{%s}", "\\newcommand{\\x}{%s}", "\\odd{%s}"],
    ),
    "html": (str.encode, "%s", _HTML_HOLES, _HTML_UNSEEN),
    "epub": (book, "%s", _HTML_HOLES, _HTML_UNSEEN),
    "docx": (
        lambda runs: word(f"<w:p>{runs}</w:p>"),
        "{%s}",
        [
            "<w:r><w:object/></w:r>",
            '<w:fldSimple w:instr="EQ"/>',
            '{J|<w:rFonts w:ascii="Wingdings"/>}',
            "<w:new/>",
        ],
        ["{%s|<w:vanish/>}", "{%s|<w:dstrike/>}", "<w:del>{%s}</w:del>", '{%s|<w:rStyle w:val="Child"/>}'],
    ),
    "md": (str.encode, "%s", ["\ufffc"], ["<!-- %s -->", "%%%%%s%%%%"]),
}


def match(quote, suffix, markup):
    source = read_source(f"a.{suffix}", FORMATS[suffix][0](markup))
    reference = Reference(None, (0, 0), NOWHERE, 0)
    return search_sources(Quote(quote, (0, 0), (0, 0), (reference,)), [(reference, source)], literal=False)


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=60)
@given(st.permutations(WORDS), st.integers(2, 7), st.sampled_from(["", " "]), st.data())
def test_a_quote_over_a_hole_is_neither_passed_nor_accused(suffix, words, cut, space, data):
    _, plain, holes, _ = FORMATS[suffix]
    before, after = " ".join(words[:cut]) + space, space + " ".join(words[cut:9])
    markup = plain % before + data.draw(st.sampled_from(holes)) + plain % after
    filling = data.draw(
        st.sampled_from(["", "−", " not ", "5", " a long run of other words, and more of them "])
    )
    assert match(before + filling + after, suffix, markup).outcome == "unknown"


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=30)
@given(st.permutations(WORDS), st.data())
def test_what_is_not_shown_backs_nothing_and_what_is_shown_still_does(suffix, words, data):
    _, plain, _, unseen = FORMATS[suffix]
    shown, hidden = f"The {' so '.join(words[:6])} there", " ".join(words[6:])
    markup = plain % f"{shown}. " + data.draw(st.sampled_from(unseen)) % hidden
    assert not match(hidden, suffix, markup).is_verbatim
    assert match(shown, suffix, markup).outcome == "here"


PAPER = r"""\documentclass{%s}\begin{document}\section{Aims}
The change was \odd 12 points in all. The kiln holds 46 litres~\cite{reed} of glazed ware.
As Section~\ref{b} shows, the filter removed most of the lead.\section{B}\label{b}\end{document}"""


@pytest.mark.parametrize(
    ("document_class", "quote", "verdict"),
    [
        ("article", "12 points in all", "unchecked"),
        ("article", "The change was … 12 points in all", "unchecked"),
        ("article", r"The change was \odd 12 points in all", "unchecked"),
        ("article", "The kiln holds 46 litres of glazed ware", "supported"),
        ("article", "The kiln holds 46 litres (Reed, 2019) of glazed ware", "unchecked"),
        ("article", "The kiln holds 46 litres [12] of glazed ware", "unchecked"),
        ("article", "The kiln holds 64 litres of glazed ware", "unsupported"),
        ("article", "Nobody has ever measured the chimney", "unsupported"),
        ("article", "As Section 3 shows, the filter removed most of the lead", "unsupported"),
        ("IEEEtran", "As Section II shows, the filter removed most of the lead", "unchecked"),
        ("IEEEtran", "As Section 2 shows, the filter never removed most of the lead", "unsupported"),
    ],
)
def test_a_hole_excuses_only_the_quotes_that_meet_it(document_class, quote, verdict, wiki, audit):
    wiki.put("raw/a.tex", PAPER % document_class)
    wiki.page("p", f'So.[^1]\n\n[^1]: raw/a.tex — "{quote}"\n')
    assert verdicts(audit(wiki, "p")) == [verdict]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<p>The tabs follow.<div hidden><p>The kiln holds 46 litres.</div>"),
        (
            "a.html",
            '<p>Loading.<script>d={"a":"We found that the kiln holds 46 litres of ware in a load"}</script>',
        ),
        ("a.tex", r"A start. \boxedtext{The kiln holds 46 litres.}"),
        ("Readwise/a.md", "## Highlights\n- Kilns are hot.\n    - **Note:** The kiln holds 46 litres.\n"),
        (
            "a.txt",
            "Kilns (Reed)\n- Your Note on page 1 | Location 2\n\nThe kiln holds 46 litres.\n==========\n",
        ),
    ],
    ids=["hidden", "script", "macro", "readwise", "kindle"],
)
def test_text_that_may_not_be_shown_neither_backs_nor_accuses(name, content, wiki, audit):
    wiki.put(f"raw/{name}", content)
    notes = f'[^1]: raw/{name} — "the kiln holds 46 litres"\n[^2]: raw/{name}\n'
    wiki.page("p", f"So.[^1]\n\nThe kiln holds 46 litres.[^2]\n\n{notes}")
    page = audit(wiki, "p")
    assert verdicts(page) == ["unchecked", "unchecked"]
    assert {finding["severity"] for finding in page["findings"]} == {"info"}


@pytest.mark.parametrize(
    ("name", "content", "mended"),
    [
        ("a.tex", r"The kiln holds 46 litres~\cite{r} of ware.", "The kiln holds 46 litres of ware"),
        (
            "a.html",
            '<p>The kiln<a href="#fn1">1</a> holds 46 litres of ware.',
            "The kiln holds 46 litres of ware",
        ),
        ("a.csv", "a,b\nThe kiln holds,46 litres of ware\n", "The kiln holds, 46 litres of ware"),
    ],
)
def test_a_fix_puts_none_of_a_readers_marks_into_a_note(name, content, mended, wiki, audit):
    wiki.put(f"raw/{name}", content)
    wiki.page("p", f'So.[^1]\n\n[^1]: raw/{name} — "The kiln holds 64 litres of ware"\n')
    (altered,) = (finding for finding in audit(wiki, "p")["findings"] if finding["code"] == "quote-altered")
    assert [edit["text"] for edit in altered["fixes"][0]["edits"]] == [mended]
