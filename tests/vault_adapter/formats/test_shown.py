"""What each reader makes of its markup, and where in the file it says that the words are."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from tests.conftest import verdicts
from tests.vault_adapter.formats.files import book, shape, slides, word, workbook
from vault_adapter.formats.office.number_formats import shown_number
from vault_adapter.formats.registry import read_source

SHOWN = tomllib.loads(Path(__file__).with_name("shown.toml").read_text(encoding="utf-8"))
NUMBERS = SHOWN.pop("numbers")
SUFFIXES = {"latex": "tex", "html": "html", "word": "docx", "csv": "csv", "markdown": "md"}
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": ["# Counts\n", "We counted twice."]},
        {
            "cell_type": "code",
            "outputs": [
                {"text": ["\x1b[1mmean 84.3\x1b[0m\n"]},
                {"data": {"image/png": "AAAA1234", "text/plain": ["<Figure size 640x480>"]}},
                {"data": {"text/html": ["<table><tr><td>Marlow</td>\n", "<td>340</td></tr></table>"]}},
            ],
            "source": ["# no heading\n", "print(mean)"],
        },
    ]
}
SALES = workbook(
    {
        'name="Sales"': '<cols><col min="4" max="4" hidden="1"/></cols><sheetData>'
        '<row r="1"><c r="B1" t="s"><v>0</v></c></row>'
        '<row r="3"><c r="B3" t="s"><v>1</v></c><c r="C3" t="s"><v>2</v></c>'
        '<c r="XFD3" t="s"><v>3</v></c></row>'
        '<row r="4"><c r="B4" t="inlineStr"><is><t>Marlow</t></is></c><c r="C4" s="2"><v>4213.4</v></c>'
        '<c r="D4"><v>777</v></c><c r="XFD4" s="1"><v>0.12345</v></c></row>'
        '<row r="5" hidden="1"><c r="B5"><v>888</v></c></row>'
        '<row r="6"><c r="B6" t="str"><v>Denny</v></c><c r="C6"><f>C4*2</f></c></row></sheetData>',
        'name="Old" state="hidden"': "<sheetData><row><c><v>999</v></c></row></sheetData>",
    },
    ["In thousands of dollars", "Site", "Revenue", "Growth"],
)
DECK = slides(
    shape("The ferry is slow in winter") + shape("Ferries", "title") + shape("1", "sldNum"),
    shape("The ferry will be sold soon"),
    shape("The bridge carries 340 walkers"),
    hidden=[1],
)


def text_of(name, data):
    return re.sub(" *\n *", "\n", re.sub(" +", " ", read_source(name, data).text)).strip()


@pytest.mark.parametrize(
    ("kind", "markup", "shown"), [(kind, *case) for kind, cases in SHOWN.items() for case in cases.items()]
)
def test_markup_shows_its_text(kind, markup, shown):
    data = word(markup) if kind == "word" else markup.encode()
    assert text_of(f"a.{SUFFIXES[kind]}", data) == shown


@pytest.mark.parametrize(("cell", "shown"), NUMBERS.items())
def test_a_cell_shows_its_number(cell, shown):
    assert shown_number(*cell.split(" ", 1)) == shown


def test_a_book_follows_its_stylesheet():
    data = book(
        '<p>In 1946<span class="n">3</span> it <i class="x">never </i>shut.',
        ".n{vertical-align:super}.x{display:none}",
    )
    assert text_of("a.epub", data) == "In 1946³ it shut."


def test_a_spreadsheet_is_the_tables_that_it_shows():
    assert text_of("a.xlsx", SALES).split("\n") == [
        "Sales",
        "",
        "In thousands of dollars",
        "| Site | Revenue | Growth |",
        "| Marlow | 4,213 | 12.3% |",
        "| Denny | ￼ | |",
    ]
    assert re.findall(r"\d+", read_source("a.xlsx", SALES).unseen) == ["777", "888", "999"]


def test_a_notebook_is_its_cells_and_what_they_printed():
    source = read_source("a.ipynb", json.dumps(NOTEBOOK, indent=1).encode())
    assert (
        source.text
        == "Counts\n\nWe counted twice.\n\n# no heading\nprint(mean)\n\nmean 84.3\n\n| Marlow | 340 |\n"
    )
    assert [section.title for section in source.sections] == ["Counts"]


@pytest.mark.parametrize(
    ("name", "markup"),
    [
        ("a.ipynb", json.dumps(NOTEBOOK, indent=1)),
        (
            "a.html",
            "<p>twice <span class=sidenote>\nmean</span>\n<table><tr>\n<td>Marlow\n<td>340</table>\n\n",
        ),
        (
            "a.tex",
            "\\def\\a{x\n\ny}twice\\footnote{\nmean} % c\n"
            "\\begin{tabular}{ll}\nMarlow &\n340\\end{tabular}\n",
        ),
        ("a.csv", 'twice,"a\nb"\n\nmean,1\nMarlow,340'),
    ],
    ids=["notebook", "html", "latex", "csv"],
)
def test_words_are_on_the_lines_of_the_file(name, markup):
    source, lines = read_source(name, markup.encode()), markup.splitlines()
    assert source.line_count == len(lines)
    for words in ("twice", "Marlow", "340"):
        line = source.line_of(source.text.index(words))
        assert words in lines[line - 1] and words in source.lines(line, line)
    assert "twice" not in source.lines(source.line_of(source.text.index("340")), len(lines))


@pytest.mark.parametrize(
    ("cited", "claim", "found"),
    [
        ("a.xlsx", "Marlow grew by 12.3%.", []),
        ("a.xlsx §Sales", "Marlow had revenue of $4,213 thousand.", []),
        ("a.xlsx", "Marlow grew by 21.3%.", ["figure-not-in-source"]),
        ('a.pptx slide 3 — "The bridge carries 340 walkers"', "It is busy.", []),
        ('a.pptx slides 1-2 — "The bridge carries 340 walkers"', "It is busy.", ["locator-wrong"]),
        ('a.pptx §Ferries — "The ferry is quick in winter"', "It is quick.", ["quote-edited"]),
        ('a.csv L2 — "Marlow,340,125"', "It is busy.", []),
        ('a.csv L2 — "Marlow 340 125"', "It is busy.", []),
        ('a.csv L2 — "Marlow,340,152"', "It is busy.", ["quote-altered"]),
    ],
)
def test_tables_and_slides_are_cited(cited, claim, found, wiki, audit):
    wiki.put("raw/a.xlsx", SALES)
    wiki.put("raw/a.pptx", DECK)
    wiki.put("raw/a.csv", "site,walkers,cyclists\nMarlow,340,125\n")
    wiki.page("p", f"{claim}[^1]\n\n[^1]: raw/{cited}\n")
    assert [one["code"] for one in audit(wiki, "p")["findings"] if one["severity"] != "info"] == found


def test_a_paper_is_read_again_when_a_file_that_it_includes_changes(wiki, audit):
    wiki.put("raw/paper/main.tex", "\\input{parts/one}")
    wiki.page("p", 'So.[^1]\n\n[^1]: raw/paper/main.tex — "The kiln holds 46 litres"\n')
    workspace = wiki.workspace()
    assert workspace.sources.read("raw/paper/main.tex").partial
    assert verdicts(audit(wiki, "p")) == ["unchecked"]
    for litres, verdict in (("46", "supported"), ("640", "unsupported")):
        wiki.put("raw/paper/parts/one.tex", f"The kiln holds {litres} litres.")
        assert litres in workspace.sources.read("raw/paper/main.tex").text
        assert verdicts(audit(wiki, "p")) == [verdict]


def test_a_paper_includes_nothing_hidden_or_outside_the_vault(wiki):
    outside = wiki.root.parent / "secret.tex"
    outside.write_text("private")
    wiki.put(".config/secret.tex", "private")
    names = ("../../secret", "../.config/secret", outside.as_posix())
    wiki.put("raw/a.tex", "".join(f"\\input{{{name}}}" for name in names))
    assert wiki.workspace().sources.read("raw/a.tex").text.strip() == "￼￼￼"


@pytest.mark.parametrize(
    ("top", "header"),
    [
        ("Place,Users,\nsite,walkers,cyclists", "| site | walkers | cyclists |"),
        (",2022,,2023,\nsite,May,June,May,June", "| site | 2022 May | 2022 June | 2023 May | 2023 June |"),
        (",walkers,cyclists\nEly,few,many", "|  | walkers | cyclists |"),
        ("site,walkers,\nEly,12,14", "| site | walkers |  |"),
    ],
)
def test_a_row_that_names_groups_of_columns_does_not_head_the_table(top, header):
    text = read_source("a.csv", f"{top}\nMarlow,340,125\n".encode()).text
    assert next(line for line in text.splitlines() if line.startswith("|")) == header
