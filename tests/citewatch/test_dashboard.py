import re

import pytest
from playwright.sync_api import expect

from tests.citewatch.browser import browsing
from tests.conftest import NO_MODEL, citing

HOSTILE = "</script><img src=x onerror=\"document.title='owned'\">"


@pytest.fixture
def browse(cli, tmp_path):
    with browsing() as page:

        def open_for(vault):
            assert (
                cli("dashboard", "--no-open", "--output", tmp_path / "d.html", "--vault", vault.root).code
                == 0
            )
            page.goto((tmp_path / "d.html").as_uri())
            return page

        yield open_for


def test_markup_in_titles_quotes_and_file_names_stays_text(pump, cli, browse):
    name = HOSTILE.replace("/", "")
    pump.page(
        name,
        f"---\nverified_at: 2026-01-01\nverified_by: {HOSTILE}\n---\n# {HOSTILE}\n\n"
        + citing(f"41 {HOSTILE.replace(chr(34), '')}"),
    )
    cli("facts", pump.root / f"wiki/pages/{name}.md", "--judge", "none")
    page = browse(pump)
    for tab in ("Findings", "Pages", "Confidence", "Facts"):
        page.get_by_role("tab", name=tab).click()
        assert "<img src=x onerror=" in page.inner_text("main")
        assert page.locator("img").count() == 0
    assert page.title() == "vault · citewatch"


def test_findings_can_be_searched_and_filtered_by_keyboard_and_link_into_obsidian(example, browse):
    page = browse(example)
    assert "raw/notes/clay-notes.txt" in page.inner_text("main")
    for key in ("Tab", "Tab", "ArrowRight", "/"):
        page.keyboard.press(key)
    page.keyboard.type("litres")
    assert page.locator("article").count() == 2
    page.get_by_label("severity").select_option("error")
    sides = page.locator("article figure").all_inner_texts()
    assert ["64 litres" in sides[0], "46 litres" in sides[1], len(sides)] == [True, True, 2]
    assert page.locator("article a").first.get_attribute("href").startswith("obsidian://open?path=%2F")


def test_each_link_leads_to_what_it_stands_beside(example, browse):
    page = browse(example)
    assert not re.search(r"`|\[-|\{\+|\b1 pages", page.inner_text("body"))
    expect(page.locator("tr", has_text="No judge was asked")).to_contain_text("Choose a judge")
    tasks = page.locator("article", has=page.get_by_role("link", name="evidence"))
    assert tasks.count() == page.locator("article").count() > 5
    for number in range(tasks.count()):
        message = tasks.nth(number).locator("p").nth(1).text_content()
        tasks.nth(number).get_by_role("link", name="evidence").click()
        expect(page.locator(":target")).to_contain_text(message)
        page.go_back()

    page.get_by_role("link", name="raw/notes/clay-notes.txt").click()
    expect(page.locator("article").first).to_contain_text("source-missing")
    page.go_back()
    page.get_by_role("link", name="broken-link").click()
    expect(page.locator("article").first).to_contain_text("broken-link")
    page.go_back()
    page.get_by_role("link", name="with errors").click()
    expect(page.get_by_label("result")).to_have_value("error")
    row = page.locator("tbody tr").first
    path = row.get_by_role("link").first.inner_text()
    assert row.get_by_role("link").first.get_attribute("href").endswith(path.replace("/", "%2F"))
    row.get_by_role("link", name="findings").click()
    expect(page.get_by_role("status")).to_contain_text(f"in {path}")
    assert all(f"{path}:" in text for text in page.locator("article").all_inner_texts())
    page.get_by_role("link", name="all pages").click()

    page.get_by_role("searchbox").fill("litres")
    page.get_by_role("link", name="evidence").first.click()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("litres")
    expect(page.locator("article")).to_have_count(2)


def test_what_a_baseline_accepted_can_still_be_seen(example, cli, browse):
    assert cli("baseline", "--yes", "--judge", "none", "--vault", example.root).code == 0
    page = browse(example)
    expect(page.locator("table", has_text="Citations")).to_contain_text("raw/notes/clay-notes.txt")
    colour = "element => getComputedStyle(element).color"
    assert len({page.locator(f".legend .{kind}").evaluate(colour) for kind in ("accepted", "unchecked")}) == 2
    page.get_by_role("tab", name="Findings").click()
    page.get_by_label("standing").select_option("accepted")
    page.get_by_role("link", name="evidence").first.click()
    expect(page.locator(":target")).to_contain_text("Accepted in the baseline")


def test_the_theme_is_kept_and_no_tab_is_wider_than_a_phone(example, browse):
    page = browse(example)
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_role("button", name="Light or dark").click()
    page.reload()
    assert page.evaluate(background) != light
    page.set_viewport_size({"width": 360, "height": 700})
    for tab in page.get_by_role("tab").all():
        tab.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_older_dashboard_keeps_its_own_views(pump, cli, tmp_path):
    for name, litres in (("old", 41), ("new", 42), ("new", 43)):
        pump.page("p", citing(litres))
        cli("dashboard", "--no-open", "--output", tmp_path / f"{name}.html", "--vault", pump.root)
    for name, litres in (("old", 41), ("new", 43)):
        (view,) = (tmp_path / f"{name}-evidence").iterdir()
        assert f"{name}-evidence/{view.name}" in (tmp_path / f"{name}.html").read_text("utf-8")
        assert f"<mark>{litres}</mark>" in view.read_text("utf-8")


def test_a_judges_finding_outlasts_an_edit_elsewhere_and_is_not_paid_for_again(
    pump, cli, program, configure, tmp_path
):
    configure('judge = "command"\n' + NO_MODEL + program.settings)
    program.answer("contradicted")
    claim = "The seal lasts for ever.^[raw/pump.md]\n"
    pump.page("p", f"# Seals\n\n{claim}\n## Later\n")
    assert "claim-unsupported" in cli("audit", "p", "--vault", pump.root).out
    paid = len(program.requests)
    pump.page("p", f"# Seals\n\n{claim}\n## Afterwards\n")
    cli("dashboard", "--no-open", "--output", tmp_path / "d.html", "--vault", pump.root)
    assert '"code":"claim-unsupported"' in (tmp_path / "d.html").read_text("utf-8")
    assert len(program.requests) == paid


def test_a_missing_folder_is_named(pump, cli, tmp_path):
    done = cli("dashboard", "--output", tmp_path / "nowhere/d.html", "--vault", pump.root)
    assert done.code == 2 and f"no folder at {tmp_path / 'nowhere'}" in done.err


def test_a_file_that_is_not_a_dashboard_is_not_overwritten(example, cli):
    note = example.root / "wiki/pages/kiln.md"
    assert cli("dashboard", "--output", note, "--vault", example.root).code == 2
    assert note.read_text().startswith("---")
