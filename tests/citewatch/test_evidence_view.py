import pytest
from playwright.sync_api import expect

from citewatch.evidence.difference import compare_claim, compare_quote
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
        "%% SECRET %% It is round.\n<!-- SECRET -->\n\nThe rent is private.\n",
    )
    wiki.page("p", f"---\nowner: SECRET\n---\nThe kiln holds {litres} litres.^[raw/m.md] %% SECRET %%\n")
    short, long = evidence_file(cli, wiki), evidence_file(cli, wiki, "--long-excerpts")
    for html in (short, long):
        assert "46 litres of ware" in html and "It is round." in html
        assert "SECRET" not in html and wiki.root.parent.name not in html
    assert ["The rent" in short, "The rent" in long] == [False, True]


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
