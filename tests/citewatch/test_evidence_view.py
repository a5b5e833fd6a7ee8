import pytest
from playwright.sync_api import expect

from citewatch.evidence.difference import compare_claim, compare_quote, matching
from tests.citewatch.browser import browsing
from tests.conftest import PUMP, citing

HOSTILE = "</script><img src=x onerror=document.title=1>"


def marked(sides):
    return [[piece for piece, is_marked in words if is_marked] for words in sides]


@pytest.mark.parametrize(
    ("quote", "passage", "marks"),
    [
        ("moves 41 litres a minute", "The pump moves 40 litres a minute.", [["41"], ["40"]]),
        ("It must run dry", "it must not run dry", [[], ["not"]]),
        ("can move water uphill", "So it cannot move water uphill at all.", [["can"], ["cannot"]]),
        ("the seal lasts 1,900", "The seal lasts 900 hours in all.", [["1,900"], ["900"]]),
        ("窑的容量是六十升", "窑的容量是四十升。", [["六"], ["四"]]),
        ("nothing alike here", "The pump moves 40 litres.", [[], []]),
    ],
)
def test_a_quotes_differences_are_marked_on_both_sides(quote, passage, marks):
    sides = compare_quote(quote, passage)
    assert marked(sides) == marks
    assert ["".join(piece for piece, _ in words) for words in sides] == [quote, passage]


@pytest.mark.parametrize(
    ("at_fault", "passage", "marks"),
    [
        ("95", "In 2019 the seal lasted 90 hours, at 3 bar.", [["95"], ["90"]]),
        ("95", "Of 12 valves, 7 failed.", [["95"], []]),
        ("By 1950 the seal lasted 95 hours.", "It lasted 90 hours.", [[], []]),
    ],
)
def test_a_claims_fault_is_marked_with_the_figure_that_stands_in_its_place(at_fault, passage, marks):
    assert marked(compare_claim("By 1950 the seal lasted 95 hours.", passage, at_fault)) == marks


@pytest.mark.parametrize(
    ("claim", "passage", "at_fault", "mended", "marks"),
    [
        ("窑的容量是64升。", "这座窑的容量是46升。", "64", "", [["64"], ["46"]]),
        ("ヒーター64本を使う。", "ヒーター46本を使う。", "64", "", [["64"], ["46"]]),
        ("용량은 64리터이다.", "용량은 46리터이다.", "64", "", [["64"], ["46"]]),
        (
            "It has twelve shelves.",
            "Of 20, it has eighteen.",
            "twelve",
            "eighteen",
            [["twelve"], ["eighteen"]],
        ),
    ],
)
def test_a_figure_is_marked_in_any_script_and_in_words(claim, passage, at_fault, mended, marks):
    assert marked(compare_claim(claim, passage, at_fault, mended)) == marks


@pytest.mark.parametrize(
    ("passage", "claim", "marks"),
    [
        ("Slow cooling of the pots reduced crazing.", "Cool the pots slowly.", ["Slow cooling", "pots"]),
        ("The lid does not leak.", "The lid does leak.", ["lid", "leak"]),
        ("这座窑的容量很大。", "容量不小", ["容量"]),
    ],
)
def test_the_words_that_a_passage_shares_with_its_claim_are_marked(passage, claim, marks):
    assert marked([matching(passage, claim)]) == [marks]


def test_the_dashboard_leads_to_a_page_beside_its_sources_where_all_text_stays_text(pump, cli, tmp_path):
    pump.put("raw/pump.md", PUMP.replace("900 hours", f"900 hours `{HOSTILE}`") + "Filler words.\n" * 3000)
    table = "| Part | Life |\n|---|---|\n| Seal | It lasts **950** hours.^[raw/pump.md] |\n\n"
    pump.page("p", f"# 🎉 `{HOSTILE}`\n\n![x](http://localhost/x.png) {HOSTILE}\n\n{table}{citing()}")
    done = cli("evidence", "p", "--format", "html", "--judge", "none", "--vault", pump.root)
    assert done.code == 0 and done.out.startswith("<!doctype html>") and done.out.count("Filler") < 100
    cli("dashboard", "--no-open", "--output", tmp_path / "d.html", "--vault", pump.root)

    with browsing() as page:
        page.goto((tmp_path / "d.html").as_uri())
        page.get_by_role("tab", name="Pages").click()
        page.get_by_role("link", name="evidence").click()
        expect(page.locator(":target mark")).to_have_text(["950", "900"])
        expect(page.locator("td .finding")).to_have_text("950")
        expect(page.locator("#sources .chosen")).to_contain_text(["The seal lasts for 900 hours"])
        page.keyboard.press("J")
        expect(page.locator(":target")).to_contain_text("Supported")
        assert "The pump moves 40 litres" in "".join(page.locator("#sources .chosen").all_inner_texts())
        assert HOSTILE in page.inner_text("article h1") and HOSTILE in page.inner_text("#sources")
        assert page.locator("img").count() == 0
        page.set_viewport_size({"width": 740, "height": 340})
        assert page.locator("aside").bounding_box()["height"] > 200


def evidence_file(cli, vault, *flags):
    return cli("evidence", "p", "--format", "html", "--judge", "none", "--vault", vault.root, *flags).out


@pytest.mark.parametrize("litres", [46, 64])
def test_the_file_holds_only_the_page_and_its_passages(wiki, cli, litres):
    wiki.put(
        "raw/m.md",
        "---\ndoor: SECRET\n---\nIt is [blue](https://x.test/SECRET). The kiln holds 46 litres of ware. "
        "%% SECRET %% It is round.\n<!-- SECRET -->\n\n[//]: # (SECRET)\n\nThe rent is private.\n",
    )
    wiki.page("p", f"---\nowner: SECRET\n---\nThe kiln holds {litres} litres.^[raw/m.md] %% SECRET %%\n")
    short, long = evidence_file(cli, wiki), evidence_file(cli, wiki, "--long-excerpts")
    for html in (short, long):
        assert "46 litres of ware" in html and "It is round." in html
        assert "SECRET" not in html and wiki.root.parent.name not in html
    assert ["The rent" in short, "The rent" in long] == [False, True]


@pytest.mark.parametrize(("lines", "shown"), [("L1-5", True), ("L1-3", False)])
def test_a_quote_that_is_not_found_shows_no_hidden_text_of_the_cited_lines(wiki, cli, lines, shown):
    wiki.put("raw/m.md", "---\ndoor: SECRET\n---\n<!-- SECRET -->\nThe kiln is round. The lid is red.\n")
    wiki.page("p", f'So.[^1]\n\n[^1]: raw/m.md {lines} — "nobody ever lifts that heavy lid alone"\n')
    html = evidence_file(cli, wiki)
    assert "Quote not found" in html and "SECRET" not in html
    assert ('data-place="L5">The lid is red.</mark>' in html) is shown


def test_the_page_reads_as_it_does_in_obsidian(pump, cli):
    pump.page(
        "p",
        "It moves ~~50~~ ==40== or 10<sup>3</sup>.\n\n3. Fill it.\n3. Run it.\n   - Watch.\n3. Stop.\n",
    )
    with browsing() as page:
        page.set_content(evidence_file(cli, pump))
        assert page.inner_text("article p") == "It moves 50 40 or 103."
        assert [page.inner_text(f".{style}") for style in ("struck", "highlight", "raised")] == [
            "50",
            "40",
            "3",
        ]
        bullets = [item.get_attribute("data-bullet") for item in page.locator(".item").all()]
        assert bullets == ["3.", "4.", "•", "5."]


def test_only_the_very_words_of_a_passage_are_marked_in_its_source(wiki, cli):
    wiki.put(
        "raw/trial.md",
        "# Trial\n\n## Harm\n\nIn the first trial the adults showed no harm at all. "
        "In the first trial the children showed no harm at all. They were seen weekly. It ended in May.\n",
    )
    wiki.put(
        "raw/talk.vtt",
        "WEBVTT\n\n01:00.000 --> 01:05.000\nWelcome, all.\n\n12:30.000 --> 12:35.000\nWe fired 40 pots.\n",
    )
    wiki.page(
        "p",
        "It was safe.[^1]\n\nWe fired 40 pots.^[raw/talk.vtt]\n\n"
        '[^1]: raw/trial.md L5 — "In the first trial the children showed some harm … It ended in May"\n',
    )
    with browsing() as page:
        page.set_content(evidence_file(cli, wiki))
        shown = [
            (mark.get_attribute("data-place"), mark.inner_text().strip("."))
            for mark in page.locator("#sources mark").all()
        ]
        assert [one for one in shown if one[1]] == [
            ("L5", "In the first trial the children showed no harm"),
            ("L5", "It ended in May"),
            ("[12:30]", "We fired 40 pots"),
        ]
        assert page.locator("figure h3").first.text_content() == "Harm"


def test_a_claim_that_nobody_has_judged_shows_what_it_quotes(pump, cli):
    pump.page("p", 'The seal is good.[^1]\n\n[^1]: raw/pump.md L4 — "It must not run dry"\n')
    (claim,) = cli("evidence", "p", "--format", "json", "--judge", "none", "--vault", pump.root).json[
        "claims"
    ]
    assert (claim["status"], claim["evidence"]["text"]) == ("unchecked", "It must not run dry")


def test_each_sentence_of_a_long_quote_shows_its_own_words(wiki, cli):
    said = ["The kiln cools slowly through the night.", "Nobody opens its lid before the morning."]
    wiki.put("raw/m.md", " ".join(said))
    wiki.page("p", f'> "{" ".join(said)}"^[raw/m.md]\n')
    claims = cli("evidence", "p", "--format", "json", "--judge", "none", "--vault", wiki.root).json["claims"]
    assert [(one["status"], one["evidence"]["text"]) for one in claims] == [
        ("supported", one) for one in said
    ]


def test_the_file_does_not_tell_the_way_to_a_source_outside_the_vault(wiki, cli, configure, tmp_path):
    library = tmp_path / "Private Papers"
    library.mkdir()
    (library / "m.md").write_text("The kiln holds 46 litres.\n")
    configure(f"source_roots = ['{library}']\n")
    wiki.page("p", "---\nsources: ['../Private Papers/m.md']\n---\nThe kiln holds 64 litres.\n")
    html = evidence_file(cli, wiki)
    assert "…/m.md" in html and "Private" not in html
