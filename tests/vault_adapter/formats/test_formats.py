"""Each format, read as its reader sees it, and refused clearly where it cannot be."""

import io
import zipfile

import pytest

from tests.documents import docx, epub, pdf, zipped
from vault_adapter.formats.registry import read_source
from vault_adapter.sources import cache

OK, OFF = "supported", ("partial", "unsupported")
BOOK = "# Chapter One\n# The fen\nThe deck carries 340 walkers.\n# Chapter Two\nThe pier was not replaced.\n"
PAPER = r"""\documentclass{article}
\newcommand{\method}{FenNet}
\begin{document}
\section{Results}\label{s}
Yield rose by 12\% in the \emph{shaded} plots~\cite{reed} % and fell by half
of M\"uller's farm.\footnote{It lies by the river.} \method{} found it.
\section{Limits}
The error is $0.42 \pm 0.03$ in ``all'' runs.
\end{document}
"""
ZOOM = "WEBVTT\n\n00:05 --> 00:09\n{} We should move the launch\n\n00:09 --> 00:12\n{} to the spring.\n"


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def drawn(*pages):
    """A PDF with these content streams."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for page in pages:
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
        fonts = "/Resources<</Font<</F 3 0 R>>>>"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{fonts}/Contents {len(objects)} 0 R>>"
        )
    kids = " ".join(f"{number} 0 R" for number in range(5, len(objects) + 1, 2))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF\n".encode()


def at(x, y, words, size=11):
    return f"BT /F {size} Tf {x} {y} Td ({words}) Tj ET\n"


def with_raised(before, top, after):
    return drawn(f"BT /F 11 Tf 72 700 Td ({before}) Tj /F 7 Tf 4 Ts ({top}) Tj /F 11 Tf 0 Ts ({after}) Tj ET")


def rows(*columns, drop=0):
    lines = enumerate(zip(*(cells for _, cells in columns), strict=True))
    return "".join(
        at(x, 700 - 14 * row - drop * side, cell)
        for row, cells in lines
        for side, ((x, _), cell) in enumerate(zip(columns, cells, strict=True))
    )


LEFT = [
    "The young trees were staked in",
    "autumn and left unpruned until",
    "their third summer, when the",
    "low branches came off.",
]
RIGHT = [
    "Frost damage was worst on the",
    "lower terraces, where cold air",
    "pooled on still nights and the",
    "sun came up late.",
]
STAKED = "trees were staked in autumn and left unpruned"
NOTE = at(72, 134, LEFT[0]) + at(72, 70, "1 The stakes were of chestnut, cut on the estate.", 8)
SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID ff> EI Q\n" + at(
    72, 20, "County archive", 7
)

QUOTES = {
    "exponent": ("a.pdf", with_raised("It holds 10", "6", " cells."), "", "It holds 10⁶ cells", OK),
    "joined exponent": ("a.pdf", with_raised("It holds 10", "6", " cells."), "", "It holds 106 cells", OFF),
    "negative exponent": ("a.pdf", with_raised("It is 10", "-3", " wide."), "", "It is 10⁻³ wide", OK),
    "note marks": (
        "a.pdf",
        with_raised("It shut in 1962", "3,4", " for good."),
        "",
        "shut in 1962 for good",
        OK,
    ),
    "columns": ("a.pdf", drawn(rows((72, LEFT), (320, RIGHT))), "p.1", STAKED, OK),
    "uneven columns": (
        "a.pdf",
        drawn(rows((72, LEFT), (320, RIGHT), drop=6)),
        "",
        "worst on the lower terraces",
        OK,
    ),
    "three columns": ("a.pdf", drawn(rows((30, RIGHT), (220, LEFT), (410, RIGHT))), "", STAKED, OK),
    "a table keeps its rows": (
        "a.pdf",
        drawn(rows((72, ["Oak", "Ash", "Elm", "Yew"]), (320, ["12 trees", "7 trees", "9 trees", "4 trees"]))),
        "",
        "Ash 7 trees",
        OK,
    ),
    "line numbers": ("a.pdf", drawn(rows((36, [41, 42, 43, 44]), (72, LEFT))), "p.1", STAKED, OK),
    "line numbers on the right": ("a.pdf", drawn(rows((72, LEFT), (560, [8, 9, 10, 11]))), "", STAKED, OK),
    "over a footnote": ("a.pdf", drawn(NOTE, at(72, 700, LEFT[1])), "pp.1-2", STAKED, OK),
    "over a stamp": (
        "a.pdf",
        drawn(at(72, 134, LEFT[0]) + "BT /F 18 Tf 0 1 -1 0 30 300 Tm (Archive) Tj ET", at(72, 700, LEFT[1])),
        "pp.1-2",
        STAKED,
        OK,
    ),
    "over a glyph with no name": (
        "a.pdf",
        drawn(at(72, 700, r"It fell by \001 12 points")),
        "",
        "fell by 12 points",
        "unchecked",
    ),
    "over a figure": (
        "a.pdf",
        pdf(f"{LEFT[0]}\fHeight\nFigure 1: Trees.\n{LEFT[1]}"),
        "",
        STAKED,
        "unchecked",
    ),
    "over other lines": ("a.pdf", pdf(f"{LEFT[0]}\nspring, never in\n{LEFT[1]}"), "", STAKED, OFF),
    "in a footnote": ("a.pdf", drawn(NOTE, at(72, 700, LEFT[1])), "p.1", "The stakes were of chestnut", OK),
    "a stamped scan": ("a.pdf", drawn(SCAN, SCAN), "", STAKED, "unchecked"),
    "one scanned page": ("a.pdf", drawn(rows((72, RIGHT)), SCAN), "p.2", STAKED, "unchecked"),
    "beside a scanned page": ("a.pdf", drawn(rows((72, RIGHT)), SCAN), "p.1", STAKED, "unsupported"),
    "EPUB": ("a.epub", epub(BOOK), "ch. 1", "The deck carries 340 walkers", OK),
    "EPUB, altered": ("a.epub", epub(BOOK), "", "The deck carries 430 walkers", "unsupported"),
    "Word": ("a.docx", docx(BOOK), "", "The pier was not replaced", OK),
    "LaTeX": (
        "a.tex",
        PAPER,
        "L5-6",
        "rose by 12% in the shaded plots of Müller's farm. FenNet found it",
        OK,
    ),
    "LaTeX as written": ("a.tex", PAPER, "L5", r"rose by 12\% in the \emph{shaded} plots", OK),
    "LaTeX maths": ("a.tex", PAPER, "§2 L8", r"The error is $0.42 \pm 0.03$ in", OK),
    "a LaTeX comment": ("a.tex", PAPER, "", "and fell by half", OFF),
    "JSON": ("a.json", r'{"a": "Caf\u00e9 \ud83d\ude00 is\nopen late"}', "L1", "Café 😀 is open late", OK),
    "JSON as written": ("a.json", r'{"a": "Caf\u00e9 is\nopen"}', "L1", r"Caf\u00e9 is\nopen", OK),
    "ruby": ("a.html", "<ruby>灯台<rp>(<rt>とうだい<rp>)</ruby>は岬の先にある", "", "灯台は岬の先にある", OK),
    "HTML exponent": ("a.html", "<p>It holds 10<sup>6</sup> cells", "", "It holds 10⁶ cells", OK),
    "HTML note mark": ("a.html", "Hedges slow wind<sup><a>12</a></sup> in May", "", "slow wind in May", OK),
    "struck out": ("a.html", "<del><p>Dogs may run loose.</p></del> No.", "", "Dogs may run loose", OFF),
    "GBK": ("a.txt", "这座水库主要用于灌溉下游的农田。".encode("gbk"), "", "这座水库主要用于灌溉", OK),
    "one speaker": (
        "a.vtt",
        ZOOM.format("Mara Quill:", "Mara Quill:"),
        "",
        "move the launch to the spring",
        OK,
    ),
    "two speakers": ("a.vtt", ZOOM.format("Mara:", "Tom:"), "", "move the launch to the spring", OFF),
    "one voice": ("a.vtt", ZOOM.format("<v Mara>", "<v Mara>"), "", "move the launch to the spring", OK),
    "two voices": ("a.vtt", ZOOM.format("<v Mara>", "<v Tom>"), "", "move the launch to the spring", OFF),
    "a transcript": (
        "a.txt",
        "Mara  0:05\nWe move the launch\n\nMara  0:09\nto the spring\n",
        "",
        "launch to the spring",
        OK,
    ),
}


def cite(wiki, audit, name, content, rest):
    wiki.put(f"raw/{name}", content)
    wiki.page("p", f"So.[^1]\n\n[^1]: raw/{name} {rest}\n")
    page = audit(wiki, "p")
    return page["citations"][0], [finding for finding in page["findings"] if finding["severity"] != "info"]


@pytest.mark.parametrize("name", QUOTES)
def test_a_quote_is_checked_against_what_a_reader_sees(name, wiki, audit):
    file, content, place, quote, verdicts = QUOTES[name]
    citation, _ = cite(wiki, audit, file, content, f'{place} — "{quote}"')
    assert citation["verdict"] in ((verdicts,) if isinstance(verdicts, str) else verdicts), citation["note"]


@pytest.mark.parametrize(
    ("name", "content", "rest", "codes"),
    [
        ("a.epub", epub(BOOK), 'chapter 1 — "The deck carries 340 walkers"', []),
        ("a.epub", epub(BOOK), 'ch. 2 — "The deck carries 340 walkers"', ["locator-off"]),
        ("a.epub", epub(BOOK), '§"The fen" — "The pier was not replaced"', ["locator-off"]),
        ("a.epub", epub(BOOK), "ch. 9", ["range-outside-source"]),
        ("a.epub", epub(BOOK), "p.90 L400", []),
        ("a.tex", PAPER, '§Limits — "Yield rose by 12%"', ["locator-off"]),
        ("a.md", "One\n===\n\nA pier stood.\n\nTwo\n===\n", '§Two — "A pier stood"', ["locator-off"]),
        ("a.pdf", pdf("A.\fB."), "p.3", ["range-outside-source"]),
        ("a.pdf", pdf("Fen Studies 4, 117\fB."), "p.118", []),
    ],
    ids=range(9),
)
def test_a_locator_is_checked_against_the_places_that_the_source_has(name, content, rest, codes, wiki, audit):
    assert [finding["code"] for finding in cite(wiki, audit, name, content, rest)[1]] == codes


def _deflated(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def _with_drm():
    parts = parts_of(epub(BOOK))
    chapter = next(name for name in parts if name.endswith(".xhtml"))
    return zipped(parts | {"META-INF/encryption.xml": f'<a><CipherReference URI="{chapter}"/></a>'})


@pytest.mark.parametrize(
    ("name", "make", "said"),
    [
        ("a.epub", lambda: epub(BOOK)[:-40], "damaged"),
        ("a.docx", lambda: zipped({"a.txt": ""}), "damaged"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        ("a.epub", _with_drm, "encrypted"),
        (
            "a.docx",
            lambda: _deflated(parts_of(docx(BOOK)) | {"word/document.xml": " " * 9_000_000}),
            "expand",
        ),
        ("a.pdf", lambda: b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
    ],
)
def test_a_file_whose_text_cannot_be_had_is_unchecked_with_the_reason(name, make, said, wiki, audit):
    citation, alarms = cite(wiki, audit, name, make(), '— "The deck carries 340 walkers"')
    assert (citation["verdict"], alarms) == ("unchecked", []) and said in citation["note"]


def test_a_pdfs_table_keeps_its_cells_apart():
    table = rows(
        (72, ["Site", "Marlow", "Denny"]), (200, ["Walkers", "340", ""]), (260, ["Cyclists", "125", "480"])
    )
    text = read_source("a.pdf", drawn(at(72, 714, "Counts in May") + table)).text
    assert (
        text == "Counts in May\n| Site | Walkers | Cyclists |\n| Marlow | 340 | 125 |\n| Denny |  | 480 |\n"
    )


def test_latex_keeps_the_files_lines():
    source = read_source("a.tex", PAPER.encode())
    assert source.line_count == PAPER.count("\n") and source.lines(7, 7).strip() == "Limits"


def test_a_book_is_extracted_once_until_it_changes_or_the_cache_is_damaged(wiki, monkeypatch):
    wiki.put("raw/a.pdf", drawn(NOTE))
    calls = []
    monkeypatch.setattr(cache, "read_source", lambda *given: calls.append(1) or read_source(*given))
    first, second = (wiki.workspace().sources.read("raw/a.pdf") for _ in range(2))
    assert len(calls) == 1 and vars(first) == vars(second) == vars(read_source("raw/a.pdf", drawn(NOTE)))
    next(wiki.workspace().state_dir.rglob("*.msgpack")).write_bytes(b"\x93\x01")
    assert wiki.workspace().sources.read("raw/a.pdf").text == first.text
    wiki.put("raw/a.pdf", pdf("Other words."))
    assert wiki.workspace().sources.read("raw/a.pdf").text == "Other words.\n"


def test_a_paper_is_typeset_once_for_each_text_of_the_files_that_it_includes(wiki, monkeypatch):
    calls = []
    monkeypatch.setattr(cache, "read_source", lambda *given: calls.append(1) or read_source(*given))
    for folder, words, typeset in [("a", "Red", 1), ("a", "Red", 1), ("a", "Blue", 2), ("b", "Green", 3)]:
        wiki.put(f"raw/{folder}/main.tex", "It is\n\\input{part}")
        wiki.put(f"raw/{folder}/part.tex", words)
        source = wiki.workspace().sources.read(f"raw/{folder}/main.tex")
        assert (source.text.split(), len(calls)) == (["It", "is", words], typeset)
        assert source.line_of(source.text.index(words)) == 2
