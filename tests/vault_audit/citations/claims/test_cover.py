"""Which sentences are claims, and which citations cover them."""

import pytest

from vault_adapter.markdown.parse import parse_page
from vault_audit.citations.cited import real_citations
from vault_audit.citations.claims.find import find_claims


@pytest.fixture
def covered(folder):
    """Each claim, with the initials of the files that cover it."""

    def find(text):
        page = parse_page("p.md", text)
        citations = real_citations(page, folder.view())
        found = find_claims(page, citations)
        names = [citation.reading.references[0].target.value[0] for citation in citations]
        return [(one.sentence.statement, "".join(names[at] for at in one.citations)) for one in found.claims]

    return find


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "claims"),
    [
        (
            "It is old. It is red.^[a.md] It is tall. It leans. ^[b.md] It is shut.",
            [
                ("It is old.", "a"),
                ("It is red.", "a"),
                ("It is tall.", "b"),
                ("It leans.", "b"),
                ("It is shut.", ""),
            ],
        ),
        ("It is old.\n\nIt is red.^[a.md]", [("It is old.", ""), ("It is red.", "a")]),
        (
            "It is old. It is red^[a.md] and tall.^[b.md]",
            [("It is old.", "ab"), ("It is red and tall.", "ab")],
        ),
        ("It is old.^[a.md] dbt runs it.^[b.md]", [("It is old.", "a"), ("dbt runs it.", "b")]),
        ("It is old. It is red.\n^[a.md]", [("It is old.", "a"), ("It is red.", "a")]),
        ("It is old.\n\n^[a.md]\n\nIt is red.", [("It is old.", "a"), ("It is red.", "")]),
        ("It is old.\n\n```\ncode\n```\n\n^[a.md]", [("It is old.", "a")]),
        (
            "It sells:^[a.md]\n\n- Oats\n- Rye\n  - in sacks\n\nIt is red.",
            [("Oats", "a"), ("Rye", "a"), ("in sacks", "a"), ("It is red.", "")],
        ),
        ("It sells the following.^[a.md]\n\n- Oats", [("It sells the following.", "a"), ("Oats", "a")]),
        ("It is red.^[a.md]\n\n- It is old.", [("It is red.", "a"), ("It is old.", "")]),
        ("- It sells:^[a.md]\n  - Oats\n- It is old.", [("Oats", "a"), ("It is old.", "")]),
        ("It sells:^[a.md]\n\n- Oats^[b.md]", [("Oats", "ba")]),
        ("- It is old.\n- It is red.\n^[a.md]", [("It is old.", "a"), ("It is red.", "a")]),
        ("- It is old.\n- It is red.^[a.md]", [("It is old.", ""), ("It is red.", "a")]),
        ("- It is old.\n- It is red.\n\nSource: ^[a.md]", [("It is old.", "a"), ("It is red.", "a")]),
        ("| Part | Age |\n|---|---|\n| Wheel | 90 |\n^[a.md]", [("Part: Wheel; Age: 90", "a")]),
        (
            "| Part | Age^[a.md] |\n|---|---|\n| [[Wheel\\|The wheel]] | 90 |",
            [("Part: The wheel; Age: 90", "a")],
        ),
        ("|A|B|\n|-|-|\n|x|1^[a.md]|\n|y|2|", [("A: x; B: 1", "a"), ("A: y; B: 2", "")]),
        ("## Age^[a.md]\n\nIt is old.\n\n## Use\n\nIt is shut.", [("It is old.", "a"), ("It is shut.", "")]),
        ("> [!note] Age\n> It is old.^[a.md]", [("It is old.", "a")]),
        (
            "Dr. Holt of Holt Ltd. Mills built it, e.g. No. 4.^[a.md]",
            [("Dr. Holt of Holt Ltd. Mills built it, e.g. No. 4.", "a")],
        ),
        (
            "Sie kam am 3. Mai, z. B. nach Bonn. Er blieb.^[a.md]",
            [("Sie kam am 3. Mai, z. B. nach Bonn.", "a"), ("Er blieb.", "a")],
        ),
        ("It runs `a. B` daily. It stops.^[a.md]", [("It runs a. B daily.", "a"), ("It stops.", "a")]),
        (
            "磨坊很旧。它是红色的！^[a.md]它关门了。",
            [("磨坊很旧。", "a"), ("它是红色的！", "a"), ("它关门了。", "")],
        ),
        ("彼は「古い。」と言った。赤い。^[a.md]", [("彼は「古い。」と言った。", "a"), ("赤い。", "a")]),
        ("It has 12 rooms:^[a.md]", [("It has 12 rooms:", "a")]),
    ],
)
def test_what_a_marker_covers(text, claims, newline, covered):
    assert covered(text.replace("\n", newline)) == claims


@pytest.mark.parametrize(
    "text",
    [
        "# The mill is old",
        "For example:^[a.md]",
        "Is it old?",
        "See [[Mills]] for more.^[a.md]",
        "For details, refer to the manual.^[a.md]",
        "This page describes the mill.",
        "This page covers the wheels that work.",
        "See the 1907 survey, 3.2, and error 403.",
        "- [[Mills]] – all about old mills\n- [Oats](oats.md)",
        "- [ ] Ask who built the mill",
        "```\nIt is old.\n```",
        "**Source:** raw/a.md\n**Date ingested:** 2024-05-01",
        "**How the mill works**",
        "# Mill\n\n## See also\n\n- The old mills of the fens\n- Holt, J. (1907). Old mills.",
        "> [!question]\n> It may be older than that.",
        "![[mill.png]]",
        "Used by [[Mills]] and [[Oats]].",
        "Here:\n\n---\ntitle: The old mill\ntags:\n  - mill\nconfidence: 0.95\n---\n",
    ],
)
def test_what_is_no_claim(text, covered):
    assert covered(text) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "The following table shows that the mill lost money.",
        "This page explains that the wheel is oak.",
        "See the chart for the 40% fall in output.",
        "See the ledger for the $450 that the wheel cost.",
        "See the ledger for the ₹450 that the wheel cost.",
        "This page covers the 2 million sacks of the last century.",
        "For the 1,240 sacks of that year, see the ledger.",
        "Click-through doubled after the change.",
        "See-through panels cover the wheel.",
    ],
)
def test_a_sentence_that_opens_as_a_pointer_does_may_still_assert_something(sentence, covered):
    assert covered(f"{sentence}^[a.md]") == [(sentence, "a")]
