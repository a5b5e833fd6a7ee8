"""Verdicts on claims, and the coverage that they add up to."""

import pytest

from tests.conftest import citing, codes, verdicts

MILL = "The Holt family built the mill in 1820.\nIt ground barley.\n"
MILL += "The council bought it, and it became a museum.\n"


@pytest.fixture
def mill(folder):
    folder.put("raw/mill.md", MILL)
    folder.put("wiki/index.md", "# Index\n")
    return folder


def marked(text, finding):
    start, end = finding["range"]["start"], finding["range"]["end"]
    assert start["line"] == end["line"] == finding["line"]
    return text.split("\n")[start["line"] - 1][start["column"] - 1 : end["column"] - 1]


def test_coverage_counts_every_claim(pump, audit):
    pump.page("p", "It is red. It moves 47 litres.^[raw/pump.md]\n\nIt was made in 1987.\n\n" + citing())
    page = audit(pump, "p")
    assert page["coverage"] == {
        **{"claims": 4, "supported": 1, "flagged": 1, "unchecked": 1, "uncited": 1},
        "reasons": {"no-judge": 1, "no-citation": 1},
    }
    assert verdicts(page) == ["partial", "supported"]


def test_a_quote_speaks_only_for_its_own_sentence(pump, audit):
    pump.page("p", citing())
    assert audit(pump, "p")["result"] == "clean"
    pump.page("p", "It never needs oil. " + citing())
    page = audit(pump, "p")
    assert (page["result"], verdicts(page), page["coverage"]["unchecked"]) == ("unchecked", ["supported"], 1)


def test_a_marker_on_no_claim_does_not_make_a_page_clean_or_keep_it_from_being_so(pump, audit):
    pump.page("p", "For example:^[raw/pump.md]\n")
    assert audit(pump, "p")["result"] == "unchecked"
    pump.page("p", "For example:^[raw/pump.md]\n\n" + citing())
    assert audit(pump, "p")["result"] == "clean"


@pytest.mark.model
def test_the_sentences_before_the_last_are_judged(mill, audit):
    text = "The mill was built by the Prussian army as a prison. It never ground barley. "
    text += "It became a museum after the council bought it.^[raw/mill.md]\n"
    mill.put("wiki/mill-notes.md", text)
    page = audit(mill, "mill-notes", judge="local")
    flagged = [finding["claim"] for finding in page["findings"] if finding["severity"] != "info"]
    assert flagged == ["The mill was built by the Prussian army as a prison.", "It never ground barley."]
    assert page["citations"][0]["verdict"] in ("partial", "unsupported")
    assert page["citations"][0]["support"] < 0.5


def test_a_figure_is_marked_and_corrected(mill, audit):
    text = "---\nsources: [raw/mill.md]\n---\nThe 🌾 Holts built the **mill in 1802**. It is old.\n"
    mill.put("wiki/p.md", text)
    (finding,) = audit(mill, "p")["findings"]
    assert (finding["severity"], marked(text, finding), finding["place"]) == ("warning", "1802", "L1")
    assert [(fix["safe"], fix["edits"]) for fix in finding["fixes"]] == [
        (False, [{"range": finding["range"], "text": "1820"}])
    ]


@pytest.mark.parametrize(
    ("sentence", "severity"),
    [
        ("The deck carries roughly 350 walkers.", None),
        ("The deck carries about 300 walkers.", None),
        ("The deck carries over 300 walkers.", None),
        ("The deck carries fewer than 400 walkers.", None),
        ("The deck carries roughly 530 walkers.", "warning"),
        ("The deck carries over 500 walkers.", "warning"),
        ("The deck carries up to 200 walkers.", "warning"),
        ("The deck was rebuilt around 1950.", "warning"),
        ("The deck carries 425 walkers and cyclists.", "info"),
        ("The deck carries 2,380 walkers a week.", "info"),
        ("On the deck, cyclists are 25% of walkers.", "info"),
        ("On the deck, cyclists are 35% of walkers.", "warning"),
        ("For example, a party of 55 can cross the deck.", "info"),
        ("The deck is 62 metres long.", "info"),
        ("The deck follows NIST SP 800-57 and (WSTG) 4.5.", None),
        ("```\nlimit = 55\n```\n\nThis lets 55 walkers cross.", "info"),
        ("Four such decks would carry 1,360 walkers.", "info"),
        ("## Example\n\nThe deck carries 55 walkers.", "info"),
        ("## Sample size\n\nThe deck carries 55 walkers.", "warning"),
        ('Odd requests come ("let 55 walkers cross at once").', "info"),
        ("The deck has the 22 faults listed below.", "info"),
        ("The deck carries 3 million walkers.", "warning"),
    ],
)
def test_a_figure_that_the_source_lacks(sentence, severity, mill, audit):
    mill.put(
        "raw/fen.md", "The deck carries 340 walkers and 85 cyclists a day. The deck was rebuilt in 1987.\n"
    )
    mill.put("raw/size.md", "It is 62 metres long.\n")
    mill.put("wiki/p.md", f"{sentence} It is busy.^[raw/fen.md]\n\nIt is long.^[raw/size.md]\n")
    found = [one for one in audit(mill, "p")["findings"] if one["code"] != "name-not-in-source"]
    assert [finding["severity"] for finding in found] == ([severity] if severity else [])


def test_a_figure_may_be_in_the_source_that_is_missing(mill, audit):
    mill.put("wiki/p.md", "---\nsources: [raw/mill.md, raw/gone.md]\n---\nIt had 45 workers.\n")
    page = audit(mill, "p")
    assert (codes(page), page["coverage"]["unchecked"]) == (["source-missing"], 1)


@pytest.mark.parametrize(
    ("slug", "head", "rules", "uncited"),
    [
        ("p", "---\nsources: [raw/pump.md]\n---\n", "Cite every claim.", True),
        ("p", "---\nsources: [raw/pump.md]\n---\n", "List them in the frontmatter.", False),
        ("pump", "---\nsources: [pump]\n---\n# Pump\n\n**Source:** raw/pump.md\n\n", "Use footnotes.", False),
        ("p", "", "List them in the frontmatter.", True),
    ],
)
def test_a_page_s_own_sources_stand_for_footnotes_unless_the_schema_asks_for_those(
    slug, head, rules, uncited, pump, audit
):
    pump.put("SCHEMA.md", f"# Schema\n\n## Citations\n\n{rules}\n")
    pump.page(slug, f"{head}The seal lasts for 900 hours.\n")
    page = audit(pump, f"wiki/pages/{slug}.md")
    assert (codes(page), page["coverage"]["uncited"]) == (["uncited-claim"] * uncited, uncited)


def test_evidence_lists_each_claim_beside_its_passage(mill, cli):
    mill.put("raw/mill.md", "---\ntitle: It ground barley at the mill\n---\n" + MILL)
    mill.put("wiki/p.md", "The mill ground barley. The Holts built it in 1802.^[raw/mill.md]\n\nIt is red.\n")
    before = mill.snapshot()
    done = cli("evidence", "p", "--vault", mill.root, "--judge", "none", "--format", "json")
    listed = [
        (one["text"], one["status"], one["verdict"], one["evidence"] and one["evidence"]["place"])
        for one in done.json["claims"]
    ]
    assert listed == [
        ("The mill ground barley.", "unchecked", "unchecked", "L4-5"),
        ("The Holts built it in 1802.", "flagged", "partial", "L4"),
        ("It is red.", "uncited", "unchecked", None),
    ]
    text = cli("evidence", "p", "--vault", mill.root, "--judge", "none").out
    assert "It ground barley." in text
    assert "of 3 claims, 1 flagged, 1 unchecked, 1 uncited" in text
    assert (done.code, mill.snapshot()) == (0, before)


@pytest.mark.parametrize(
    ("said", "written", "is_flagged"),
    [
        ("$4.2M", "$4.2B", True),
        ("$4.2 million", "$4.2k", True),
        ("$4m", "$4B", True),
        ("$4.2 million", "$4.2M", False),
        ("4.2, in billions of dollars,", "$4.2B", False),
        ("40 m of cloth", "40m of cloth", False),
    ],
)
def test_a_figure_keeps_its_scale(said, written, is_flagged, wiki, audit):
    wiki.put("raw/sales.md", f"Sales were {said} last year.\n")
    wiki.page("p", f"Sales were {written} last year.^[raw/sales.md]\n")
    assert [finding["code"] for finding in audit(wiki, "p")["findings"]] == [
        "figure-not-in-source"
    ] * is_flagged


def test_a_chatbots_opening_and_its_list_of_references_are_no_claims(mill, cli):
    text = 'Here is the wiki page for "Mill".\n\nYes. It ground barley[1].\n\nCitations:\n[1] raw/mill.md\n'
    mill.put("wiki/p.md", text)
    done = cli("evidence", "p", "--vault", mill.root, "--judge", "none", "--format", "json")
    assert [claim["text"] for claim in done.json["claims"]] == ["It ground barley."]


@pytest.mark.parametrize(
    ("beside", "is_flagged"),
    [
        ("![A plan](https://a.invalid/plan-de41dd0b7dda40f9.png)", True),
        ("The build is 41d0b7dda40f.", True),
        ("![](data:image/svg+xml;base64,OS4yNVpNMTAgMy41Vj+41/SDEw)", True),
        ("Saved 2026-06-18T08:41:59.292Z", True),
        ("It is old.[41]", True),
        ("It is old.[\\[41\\]](https://a.invalid/wiki/Mill#cite_note-41)", True),
        ("It is old.[[41]](https://a.invalid/wiki/Mill#cite_note-41)", True),
        ("It is old.[^41]\n\n[^41]: The parish book.", True),
        ("It is old.<sup>41</sup>", True),
        ('<img src="a.png" width="41"> ![[plan.png|41]] ![A plan](https://a.invalid/i.png?w=41)', True),
        ('<svg viewBox="0 0 41 9"><path d="M10 41V13.5"/></svg>', True),
        ("It was ~~as many as 41~~ 30.", True),
        ("**Bob** (00:41): Yes. [12:41](https://a.invalid/watch?t=41s)", True),
        ("The id is 550e8400-e29b-41d4-a716-446655440000, at https://a.invalid/a%41b", True),
        ("They are split (59:41).", False),
        ("![It grinds 41 sacks](a.png)", False),
        ('<limit sacks="41"/>', False),
        ("It holds 41kg, or sacks=41.", False),
        ("The limits are [41] and [8].", False),
        ("See [the rule](https://a.invalid/rules#41-sacks).", False),
        ("![](data:image/png;base64,OS4y)41 sacks", False),
    ],
)
def test_digits_that_state_no_amount_back_no_figure(beside, is_flagged, wiki, audit):
    wiki.put("raw/mill.md", f"The mill grinds 30 sacks a day.\n\n{beside}\n")
    wiki.page("p", "The mill grinds 41 sacks a day.^[raw/mill.md]\n")
    assert ("figure-not-in-source" in codes(audit(wiki, "p"))) == is_flagged


def test_the_rest_of_a_linked_version_is_no_figure(wiki, audit):
    wiki.put("raw/mill.md", "The mill's controller needs Millware 3.12.\n")
    wiki.page("Millware 3", "# Millware 3\n")
    wiki.page("p", "The controller needs [[Millware 3]].12 or later.^[raw/mill.md]\n")
    assert audit(wiki, "p")["findings"] == []
