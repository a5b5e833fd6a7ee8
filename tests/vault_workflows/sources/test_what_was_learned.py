"""What an audit and `citewatch sources` make of fetching."""

import pytest

from tests.conftest import codes
from tests.loopback_web import answer

PAGE = "<html><p>The deck carries 340 walkers a day.</p></html>"
FALSE = "The deck carries 430 walkers a day"
WORK = {"DOI": "10.5555/fen.1", "title": ["Footfall on fenland bridges"], "author": [{"family": "Müller"}]}


def faults(page):
    return [(one["code"], one["severity"]) for one in page["findings"] if one["severity"] != "info"]


@pytest.fixture
def report(folder, web, cli, waits):
    """Audit a report with one reference, after fetching it."""
    web.serve("/openalex/works/doi:10.5555/fen.1", {})
    web.serve("/europepmc/search", {"resultList": {"result": []}})

    def run(entry, claim="The bridge is busy all day."):
        file = folder.put("report.md", f"{claim}[1]\n\n## References\n\n[1] {entry}\n")
        return cli("audit", file, "--fetch", "--judge", "none", "--format", "json").json["pages"][0]

    return run


@pytest.mark.parametrize(
    ("before", "modified", "severity"),
    [
        ("", "", "warning"),
        ("---\ncreated: 2021-03-04\n---\n", "", "warning"),
        ("---\ncreated: 2021-03-04\n---\n", "Fri, 01 Jan 2021 00:00:00 GMT", "error"),
        ("---\ncreated: 2999-01-01\n---\n", "", "error"),
    ],
)
def test_a_mismatch_with_a_newer_copy_is_a_warning_that_says_so(
    wiki, web, fetch, audit, before, modified, severity
):
    fetch(web.serve("/bridge", answer(200, PAGE, last_modified=modified)), FALSE, before)
    page = audit(wiki, "p")
    assert faults(page) == [("quote-altered", severity)]
    assert ("may have changed" in str(page["findings"])) == (severity == "warning")


def test_a_mismatch_with_a_numbered_revision_is_an_error(wiki, web, fetch, audit):
    web.serve("/wikipedia/w/rest.php/v1/revision/42/html", PAGE)
    fetch("https://en.wikipedia.org/w/index.php?oldid=42", FALSE)
    assert faults(audit(wiki, "p")) == [("quote-altered", "error")]


def test_an_invented_doi_is_an_error_and_a_silent_service_is_nothing(web, report):
    web.serve("/crossref/works/10.5555/fen.2", answer(503))
    assert faults(report("Reed, A. (2019). Fens. https://doi.org/10.5555/fen.1")) == [
        ("reference-not-found", "error")
    ]
    assert codes(report("Reed, A. (2019). Fens. https://doi.org/10.5555/fen.2")) == []


@pytest.mark.parametrize(
    ("entry", "found"),
    [
        ("Reed, A. (2019). Deep networks for protein folding. Nature.", ["reference-mismatch"]),
        ("Muller, J. J. Am. Civil Eng. Society Transactions 2019, 141, 12.", []),
        ("Footfall on Fenland Bridges - ResearchGate, accessed January 3, 2026,", []),
        ("www.example.org, accessed January 3, 2026,", []),
    ],
)
def test_a_doi_of_another_work_is_reported(web, report, entry, found):
    web.serve("/crossref/works/10.5555/fen.1", {"message": WORK})
    assert codes(report(f"{entry} https://doi.org/10.5555/fen.1")) == found


def test_a_retraction_is_reported_unless_the_page_says_so(web, report):
    notice = {"updated-by": [{"type": "retraction", "DOI": "10.5555/notice"}]}
    web.serve("/crossref/works/10.5555/fen.1", {"message": WORK | notice})
    assert codes(report("https://doi.org/10.5555/fen.1")) == ["source-retracted"]
    assert codes(report("https://doi.org/10.5555/fen.1", "A paper, since retracted, called it busy.")) == []


def test_a_dead_link_is_one_finding_until_it_is_back(wiki, web, fetch, audit):
    web.serve("/wayback/cdx/search/cdx", answer(200, []))
    url = web.serve("/bridge", answer(404), PAGE)
    fetch(url)
    assert faults(audit(wiki, "p")) == [("link-dead", "warning")]
    fetch(url)
    assert faults(audit(wiki, "p")) == []


def test_sources_lists_what_claims_wait_for_and_accounts_for_each(pump, web, cli, waits):
    open_page, closed = web.serve("/bridge", PAGE), web.serve("/shop", answer(403))
    pump.page(
        "p",
        "The deck is made of oak. The deck is four metres wide.[^a]\n\nThe shop sells maps.[^b]\n\n"
        f"The pump is strong.[^c]\n\nThe kiln is hot.[^d]\n\n[^a]: {open_page}\n[^b]: {closed}\n"
        "[^c]: raw/pump.md\n[^d]: raw/kiln.md\n",
    )
    before = pump.snapshot()
    listed = cli("sources", "--vault", pump.root, "--format", "json").json
    assert [(one["name"], one["state"], one["waiting"]) for one in listed["sources"]] == [
        (open_page, "missing", 2),
        (closed, "missing", 1),
        ("raw/kiln.md", "missing", 1),
        ("raw/pump.md", "at-hand", 0),
    ]
    assert sum(one["claims"] for one in listed["unchecked"]) == listed["coverage"]["unchecked"] == 5
    assert (pump.snapshot(), web.asked) == (before, [])
    for command in (["audit", "--all", "--judge", "none"], ["doctor"]):
        assert "3 unchecked: It cites a URL that has no copy." in cli(*command, "--vault", pump.root).out

    cli("fetch", "--all", "--yes", "--vault", pump.root)
    said = cli("sources", "--missing", "--vault", pump.root).out
    assert "HTTP 403. Save it by hand as assets/" in said
    assert "1: It cites a URL that gave no copy." in said
    assert open_page not in said
    assert "raw/pump.md" not in said
