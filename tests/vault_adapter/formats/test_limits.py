"""No file makes a reader fail, or take long. CITEWATCH_FUZZ=50000 makes a long run of the fuzzing."""

import json
import os
import random
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.conftest import PROJECT, posix_only
from tests.vault_adapter.formats.files import book, shape, slides, word, workbook
from tests.vault_adapter.formats.test_shown import NOTEBOOK, NUMBERS, SHOWN
from vault_adapter.errors import UnreadableError
from vault_adapter.formats.office.number_formats import shown_number
from vault_adapter.formats.registry import read_source

RUNS = int(os.environ.get("CITEWATCH_FUZZ", 150))
CELL = '<sheetData><row r="4"><c r="B4" s="1"><v>0.5</v></c><c t="s"><v>0</v></c></row></sheetData>'
READERS = {
    "tex": (str.encode, SHOWN["latex"]),
    "html": (str.encode, SHOWN["html"]),
    "epub": (lambda markup: book(markup, markup), SHOWN["html"]),
    "docx": (word, SHOWN["word"]),
    "xlsx": (lambda markup: workbook({'name="a"': markup}, ["b"]), [CELL]),
    "pptx": (slides, [shape("a", "title"), "<grpSp><tbl><tr><tc><p><br/></p></tc></tr></tbl></grpSp>"]),
    "csv": (str.encode, SHOWN["csv"]),
    "md": (str.encode, SHOWN["markdown"]),
    "ipynb": (str.encode, [json.dumps(NOTEBOOK, indent=1)]),
}
COSTLY = [
    *(("tex", one * 5000) for one in ("\\cite[p. 3 and\n", "\\textbf{", "{", "\\iftrue ", "$a^{", "\\verb|")),
    ("tex", "\\def\\a#1{\\a{#1#1}}\\a x"),
    ("tex", "\\def\\a{\\emph{\\a\\a}}\\a"),
    ("tex", "\\def\\a{xxxxxxxx}" + "\\edef\\a{\\a\\a\\a\\a}" * 40),
    ("tex", "\\begin{tabular}{l}" * 10_000),
    *(
        ("html", one * 5000)
        for one in ("<div class=a>", "<a ", "<!--", "<table><tr><td>", "<sup>a", "<math>")
    ),
    ("html", "<table><tr>" + "<td colspan=999 rowspan=9999>a" * 2000 + "<tr><td>b" * 2000),
    ("docx", "<w:p/>" * 300_000),
    ("docx", "<w:sdt>" * 5000 + "</w:sdt>" * 5000),
    ("xlsx", "<cols>" + '<col min="1" max="99999999" hidden="1"/>' * 2000 + "</cols>"),
    *(("md", one * 50_000) for one in ("<!-- ", "$1 ", "\\(", "```\n")),
    ("csv", '"a,' * 50_000),
    ("ipynb", "[" * 50_000),
]


def mutated(draw, samples):
    """Join some samples, and then drop, repeat and move some of their pieces."""
    text = "".join(draw.choices(list(samples), k=draw.randint(1, 3)))
    pieces = re.findall(r"(?s)\\[A-Za-z]+|<[^<>]*>|\w+|.", text)
    for _ in range(draw.randint(0, 4)):
        start = draw.randrange(len(pieces))
        some = pieces[start : start + draw.randint(1, 4)]
        at = draw.randrange(len(pieces))
        pieces[at : at + draw.randint(0, 2)] = some * draw.choice([1, 1, 2, 30])
    return "".join(pieces)


def read(suffix, markup):
    with suppress(UnreadableError):
        source = read_source(f"a.{suffix}", READERS[suffix][0](markup))
        assert all(0 < mark.line <= source.line_count for mark in source.line_marks[:-1]), markup


def fuzz():
    draw = random.Random(1)
    for _ in range(RUNS):
        for suffix, (_, samples) in READERS.items():
            read(suffix, mutated(draw, samples))
        shown_number(draw.choice(list(NUMBERS)).split()[0], mutated(draw, NUMBERS))


def read_costly():
    for suffix, markup in COSTLY:
        read(suffix, markup)


@posix_only("it needs limits on a process")
@pytest.mark.parametrize(("job", "seconds"), [("fuzz", 30 + RUNS // 10), ("read_costly", 60)])
def test_readers_end_under_a_cap_on_time_and_memory(job, seconds):
    script = (
        f"import resource; from tests.vault_adapter.formats.test_limits import {job};"
        f"resource.setrlimit(resource.RLIMIT_CPU, ({seconds}, {seconds}));"
        + "resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20));" * (sys.platform == "linux")
        + f"{job}()"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def test_a_small_file_of_very_many_elements_is_refused():
    with pytest.raises(UnreadableError, match="too many elements"):
        read_source("a.docx", word("<w:p/>" * 300_000))
