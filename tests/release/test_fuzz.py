"""No text makes a parser or an audit raise. CITEWATCH_FUZZ=50000 makes a long run of it."""

import os
from itertools import pairwise

import hypothesis
from hypothesis import given, settings
from hypothesis import strategies as st

from link_styles.rules import load_style
from vault_adapter.citations.footnote_grammar import read_footnote
from vault_adapter.markdown import frontmatter
from vault_adapter.markdown.edits import apply_edits
from vault_adapter.markdown.parse import parse_page
from vault_audit.core.document.clashes import gist_of
from vault_audit.core.document.document import Document
from vault_audit.facts.document import read_document
from vault_workflows.audit.pipeline import audit_snapshot
from vault_workflows.deep.documents import open_case
from vault_workflows.reports.page import render_page_report

FOOTNOTE = [
    *(
        "raw/pump.md",
        "raw/glaze-survey.pdf",
        "[[wedging-talk]]",
        "[[kiln-manual]]",
        "https://",
        "`",
        "[[",
        "]]",
        "#",
        "|",
    ),
    *(
        "L",
        "3",
        "0",
        "-",
        "99999999999999999999",
        ",",
        "p.",
        "pp.",
        "iii",
        "§",
        "[",
        "]",
        ":",
        "00:42",
        "~",
        "line ",
    ),
    *(
        '"',
        "“",
        "”",
        "«",
        "'",
        "\\",
        " — ",
        "…",
        "...",
        "[synthesis]",
        "(",
        ")",
        " ",
        " ",
        "\n  ",
        "²",
        "٣",
        "½",
        "万",
    ),
    *(
        "The pump moves 40 litres",
        "It must not",
        "run dry",
        "1,000.5",
        "%",
        "$",
        "million",
        "twenty",
        ".",
        ";",
    ),
]
YAML = [
    *("a", "b", "review", "sources", ": ", ":", "\n", "\n", "  ", "- ", "\t", "\r"),
    *"[]{}\"'#&*!|>?,%@`",
]
PROSE = [
    *(
        "[^1]",
        "^[",
        "\n",
        "\n\n",
        "# ",
        "- ",
        "> ",
        "|",
        "|-|",
        "$$",
        "```",
        "%%",
        "<!--",
        "*",
        "Total",
        " of ",
        "/",
    ),
    *(
        "2020",
        " in ",
        "May ",
        "31 ",
        " years",
        " to ",
        "N = ",
        "p < 0.05",
        " + ",
        " = ",
        " and ",
        "from ",
        "0 ",
    ),
]
RULES = ["## Emit\n", "## Parse\n", "```\n", "`", "slug", "\n", " ", *"()[]{}\\+*?|^$.a1<>P=!:"]

fuzzed = settings(max_examples=int(os.environ.get("CITEWATCH_FUZZ", "250")))


def made_of(pieces):
    return st.lists(st.sampled_from(pieces), max_size=25).map("".join)


@fuzzed
@given(made_of(FOOTNOTE), st.booleans())
def test_footnotes_and_locators(body, inline):
    reading = read_footnote(body, None, inline)
    assert all(body[slice(*quote.at)] == quote.text for quote in (reading.quotes if reading else ()))


@fuzzed
@given(made_of(YAML))
@hypothesis.example("\ra: ")
def test_the_keys_of_any_frontmatter_have_spans_within_it(yaml):
    matter = frontmatter.read_frontmatter(f"---\na: {yaml}\n---\n")
    spans = sorted(filter(None, map(matter.key_span, matter.data)))
    assert all(matter.start <= start < end <= matter.end for start, end in spans)
    assert all(one[1] <= other[0] for one, other in pairwise(spans))


@fuzzed
@given(made_of(RULES), made_of(RULES))
def test_link_rules(emit, pattern):
    style, _ = load_style("own", f"## Emit\n{emit}\n## Parse\n```\n{pattern}\n```\n")
    assert "kiln" in style.emit("kiln")
    assert all(0 <= link.start <= link.end <= 12 for link in style.parse("a1 [[a]] (a)"))


def test_whole_pages_and_their_fixes(example):
    example.put("raw/pump.md", "# Pump\n\nThe pump moves 40 litres a minute.\nIt must not run dry.\n")
    ws = example.workspace()

    @fuzzed
    @given(
        made_of(YAML),
        made_of(PROSE + FOOTNOTE),
        st.sampled_from(FOOTNOTE[:4]),
        made_of(FOOTNOTE),
        made_of(FOOTNOTE),
    )
    def check(yaml, prose, target, place, quote):
        text = f'---\n{yaml}\n---\n{prose}[^1]\n\n[^1]: {target} {place} — "{quote}"\n'
        result = audit_snapshot(ws, parse_page("wiki/pages/p.md", text))
        assert render_page_report(result, ws.vault).startswith("## Summary")
        for finding in result.findings:
            assert 1 <= finding.line <= text.count("\n")
            for fix in finding.fixes:
                apply_edits(text, fix.edits)
        assert all(
            one.finding.line
            for one in open_case(ws, read_document("p.md", "p.md", text.encode()), web=False).faults
        )
        gist_of(Document.sentence_of(prose))

    check()
