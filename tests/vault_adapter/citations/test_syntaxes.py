import tomllib
from pathlib import Path

import pytest

from vault_adapter.citations.edits import new_citation, pinned
from vault_adapter.citations.find import citations_of, not_claims
from vault_adapter.citations.locator import locators_in
from vault_adapter.citations.scan import Surroundings
from vault_adapter.citations.unread import unread_citations
from vault_adapter.formats.source import Place
from vault_adapter.markdown.edits import apply_edits
from vault_adapter.markdown.parse import parse_page

CASES = tomllib.loads(Path(__file__).with_name("syntaxes.toml").read_text(encoding="utf-8"))
UNREAD = CASES.pop("unread")
NAMES = {"URL": "https://e.org/fen", "ZOTERO": "zotero://open-pdf/library/items/A?page=2&annotation=B"}
KINDS = {"fen": "source-folder", "clip": "source", "fen.pdf": "file", "Walks": "note", "@Ann": "note"}
VAULT = Surroundings(
    link_kind=lambda target: KINDS.get(target.rpartition("/")[2].removesuffix(".md"), "missing"),
    has_key=lambda key: key in ("reed2019", "holt"),
)
LINES, PAGE = Place("L3-4", (3, 4)), Place("p.2", page=2)


def expanded(text):
    for name, address in NAMES.items():
        text = text.replace(name, address)
    return text


def read(text, vault=VAULT):
    page = parse_page("p.md", expanded(text))
    return page, citations_of(page, vault)


def described(page, citation):
    def named(reference):
        target, locator = reference.target, reference.locator
        name = "@" * (target.kind == "citekey") + target.value if target else "nothing"
        return " ".join(
            [name, *(f"L{n}" for n, _ in locator.lines[:1]), *(f"p{n}" for n in locator.pages[:1])]
        )

    for quote in citation.reading.quotes:
        written = page.text[slice(*citation.on_page(quote.at))]
        assert written.replace(">", " ") == quote.text
    return " ".join(
        [
            *(page.text[start:end] for start, end in citation.anchors),
            "->",
            "; ".join(map(named, citation.reading.references)),
            *(f'"{" ".join(quote.text.split())}"' for quote in citation.reading.quotes),
            *["in-text"] * citation.in_text,
            *["maybe"] * citation.reading.tentative,
        ]
    )


@pytest.mark.parametrize(("text", "expected"), [case for group in CASES.values() for case in group.items()])
def test_a_page_gives_its_citations_with_any_line_end(text, expected):
    for saved in (text, f"---\nà: é\n---\n{text}\n".replace("\n", "\r\n")):
        page, citations = read(saved)
        assert [described(page, citation) for citation in citations] == list(map(expanded, expected))


@pytest.mark.parametrize(("text", "expected"), UNREAD.items())
def test_look_alikes_that_were_not_read(text, expected):
    page, citations = read(text, Surroundings())
    assert [page.text[start:end] for start, end in unread_citations(page, citations)] == expected


def test_a_reference_list_and_a_carried_quote_are_no_claims():
    page, citations = read(
        "A [1].\n\n> [!PDF] [[fen.pdf#page=2]]\n> > a b\n>\n> Mine.\n\n[1] URL\n[2] B, 2019"
    )
    assert [page.text[start:end] for start, end in not_claims(page, citations)] == [
        "> [!PDF] [[fen.pdf#page=2]]\n> > a b",
        expanded("[1] URL"),
        "[2] B, 2019",
    ]


@pytest.mark.parametrize(
    ("text", "place", "expected"),
    [
        ("A.^[a.md, b.md]", LINES, "A.^[a.md:3-4, b.md]"),
        ("A.[^1]\n\n[^1]: [[fen]] §Deck", LINES, "A.[^1]\n\n[^1]: [[fen]] §Deck L3-4"),
        ("A (source: raw/a.pdf).", PAGE, "A (source: raw/a.pdf p.2)."),
        ("It is wide ([[fen]]).", LINES, "It is wide ([[fen]], L3-4)."),
        ("It is wide ([[fen.pdf|fen]]).", PAGE, "It is wide ([[fen.pdf#page=2|fen]])."),
        ("A [@holt; @reed2019].", PAGE, "A [@holt, p. 2; @reed2019]."),
        ("@holt found it.", LINES, "@holt [L3-4] found it."),
        ("A [1].\n\n[1] Fens. [[fen.pdf]]", PAGE, "A [1].\n\n[1] Fens. [[fen.pdf]] p.2"),
        ("A.^[https://example.org/a]", LINES, "A.^[https://example.org/a L3-4]"),
        ('A.[^1]\n\n[^1]: A. Reed, "Fens," Fen News, https://example.org/a (accessed 2020).', LINES, None),
        ('A [1].\n\n[1] A. Reed, "Fens and bridges," Fen News, https://example.org/a', LINES, None),
        ("As [[fen]] says, it is wide.", LINES, None),
        ("A.[^1] B.[^1]\n\n[^1]: raw/a.md", LINES, None),
        ("A.^[a.md:9]", LINES, None),
        ("A [1].\n\n[1]: raw/fen.md", LINES, None),
    ],
)
def test_a_place_is_added_in_the_citations_own_syntax(text, place, expected):
    page, (citation,) = read(text)
    edit = pinned(page, citation, citation.reading.references[0], place)
    assert (edit and apply_edits(text, [edit])) == expected
    if expected:
        locator = read(expected)[1][0].reading.references[0].locator
        assert (locator.lines, locator.pages) == ((((3, 4),), ()) if place.lines else ((), ("2",)))


def test_a_place_is_added_to_ibid_as_a_word():
    page, (_, ibid) = read("A.^[a.md] B.^[Ibid.]")
    edit = pinned(page, ibid, ibid.reading.references[0], LINES)
    assert apply_edits(page.text, [edit]) == "A.^[a.md] B.^[Ibid. L3-4]"


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("", "It is wide.[^1]\n\n[^1]: raw/fen.md L3-4\n"),
        (" B [@holt].\n", "It is wide.[^1] B [@holt].\n\n[^1]: raw/fen.md L3-4\n"),
        (" B. ^[a.md]", "It is wide. ^[raw/fen.md:3-4] B. ^[a.md]"),
        (" B (source: a.md).", "It is wide (source: raw/fen.md L3-4). B (source: a.md)."),
        (" B ([[fen]]).", "It is wide ([[raw/fen]], L3-4). B ([[fen]])."),
        (" B [1].\n\n- [1] a.md\n", "It is wide [2]. B [1].\n\n- [1] a.md\n- [2] raw/fen.md L3-4\n"),
    ],
)
def test_a_new_citation_is_written_as_the_page_cites(rest, expected):
    page, citations = read(f"It is wide.{rest}")
    assert apply_edits(page.text, new_citation(page, citations, 11, "raw/fen.md", LINES)) == expected
    new = min(read(expected)[1], key=lambda citation: citation.anchors)
    assert new.reading.references[0].locator.lines == ((3, 4),)


@pytest.mark.parametrize(
    ("written", "pages"),
    [
        ("pp. 1 and 3", [1, 3]),
        ("pp. 1, 3, and 5-6", [1, 3, 5, 6]),
        ("pp. 1, 3 & 5", [1, 3, 5]),
        ("p. 1 and p. 3", [1, 3]),
        ("S. 1 und 3", [1, 3]),
        ("pages 2 to 4", [2, 3, 4]),
        ("p. 2 f.", [2, 3]),
        ("S. 2f.", [2, 3]),
        ("pp. 2ff", range(2, 33)),
        ("p. 2 et seq.", range(2, 33)),
        ("p. 4 and 20 people", [4]),
        ("p. 4 - 20 people", [4]),
        ("p. 4 for more", [4]),
        ("p. 4 and passim", []),
    ],
)
def test_the_pages_that_a_locator_names(written, pages):
    named = [page for place in locators_in(written, 0, len(written)) for page in place.locator.pages]
    assert named == list(map(str, pages))


@pytest.mark.parametrize(
    ("text", "prose"),
    [
        ("A.\n\n\\[\nx = 120 \\\\[2pt]\n- y\n\\]\n\nB.", "A. B."),
        ("A.\n\\[ E = 12 m \\]\nB.", "A. B."),
        ("A.\n\n\\begin{align*}\nx &= 120\n\\end{align*}\n\nB.", "A. B."),
        ("\\[1\\] A.\n\n\\[to do\\]", "\\[1\\] A. \\[to do\\]"),
    ],
)
def test_display_maths_in_tex_brackets_is_no_prose(text, prose):
    assert " ".join(parse_page("p.md", text).prose.split()) == prose
