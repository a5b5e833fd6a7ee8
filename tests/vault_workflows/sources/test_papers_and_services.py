"""`citewatch fetch` on papers, Wikipedia and GitHub, with each service's errors and empty replies."""

import pytest

from tests.conftest import verdicts
from tests.documents import pdf
from tests.loopback_web import answer

SENTENCE = "The deck carries 340 walkers a day."
DOI = "https://doi.org/10.5555/fen.1"
CROSSREF = "/crossref/works/10.5555/fen.1"
OPENALEX = "/openalex/works/doi:10.5555/fen.1"
UNPAYWALL = "/unpaywall/10.5555/fen.1"
SEARCH = "/europepmc/search"
WORK = {"DOI": "10.5555/fen.1", "title": ["Footfall on fenland bridges"], "author": [{"family": "Reed"}]}
JATS = (
    "<article><front><article-meta><title-group><article-title>Footfall</article-title></title-group>"
    "</article-meta></front><body><sec><title>Results</title><p>The <italic>deck</italic> carries 340\n"
    "walkers a day.</p><p>It bears 10<sup>6</sup> a year.</p></sec></body></article>"
)


def hits(*found):
    return {"resultList": {"result": list(found)}}


def feed(identifier="", comment=""):
    entry = (
        f"<entry><id>http://arxiv.org/{identifier}</id><title>Footfall</title><summary>We count.</summary>"
        f'<updated>2021-02-03T00:00:00Z</updated><comment xmlns="http://arxiv.org/schemas/atom">{comment}'
        "</comment></entry>"
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{entry if identifier else ""}</feed>'


def paths(server):
    return [path for path, _, _ in server.asked]


@pytest.fixture
def paper(web):
    """A DOI that exists, and whose text nobody has."""
    web.serve(CROSSREF, {"message": WORK})
    web.serve(OPENALEX, {"best_oa_location": None, "locations": []})
    web.serve(SEARCH, hits())
    return web.serve("/fen.pdf", answer(200, pdf(SENTENCE)))


def test_a_doi_s_open_copy_is_found_through_openalex(wiki, web, fetch, audit, paper):
    web.serve(
        OPENALEX, {"best_oa_location": {"pdf_url": paper, "version": "publishedVersion", "license": "cc-by"}}
    )
    record = fetch("doi:10.5555/FEN.1")
    assert (record["final_url"], record["licence"], record["manuscript"]) == (paper, "cc-by", False)
    assert verdicts(audit(wiki, "p")) == ["supported"]


def test_with_a_contact_unpaywall_is_asked_and_a_walled_copy_is_passed_over(web, fetch, paper, configure):
    configure(f'{web.config}contact = "me@example.org"')
    walled = {"url_for_pdf": None, "url": web.serve("/shop", answer(403)), "version": "publishedVersion"}
    web.serve(
        UNPAYWALL,
        {"best_oa_location": walled, "oa_locations": [{"url": paper, "version": "acceptedVersion"}]},
    )
    record = fetch(DOI)
    assert (record["version"], record["manuscript"]) == ("acceptedVersion", True)
    assert OPENALEX not in paths(web)


def test_openalex_stands_in_when_unpaywall_refuses_the_address(web, fetch, paper, configure):
    configure(f'{web.config}contact = "me@example.org"')
    web.serve(UNPAYWALL, answer(422, {"error": True}))
    web.serve(OPENALEX, {"best_oa_location": {"pdf_url": paper}})
    assert fetch(DOI)["outcome"] == "saved"


def test_a_closed_paper_s_publisher_is_not_asked(web, fetch, paper):
    assert fetch(DOI)["outcome"] == "closed"
    assert paths(web) == [CROSSREF, OPENALEX, SEARCH]


def test_an_abstract_is_a_partial_source_until_the_whole_text_can_be_had(wiki, web, fetch, audit, paper):
    web.serve(
        CROSSREF, {"message": WORK | {"abstract": "<jats:p>We count walkers on <b>two</b> decks.</jats:p>"}}
    )
    web.serve(OPENALEX, answer(500), {"best_oa_location": {"pdf_url": paper}})
    assert fetch(DOI)["partial"]
    assert verdicts(audit(wiki, "p")) == ["unchecked"]
    wiki.page("q", f'They counted.[^1]\n\n[^1]: {DOI} — "We count walkers on two decks"\n')
    assert verdicts(audit(wiki, "q")) == ["supported"]
    assert not fetch(DOI)["partial"]
    assert verdicts(audit(wiki, "p")) == ["supported"]


@pytest.mark.parametrize("service", [CROSSREF, OPENALEX, SEARCH])
@pytest.mark.parametrize("reply", [answer(500), answer(429), answer(200, ""), answer(200, [])])
def test_a_service_that_fails_says_nothing_of_the_work(web, fetch, paper, service, reply):
    web.serve(service, reply)
    assert fetch(DOI)["outcome"] == "no-answer"


def test_only_doi_org_can_say_that_a_doi_does_not_exist(web, fetch):
    assert fetch(DOI)["outcome"] == "no-such-work"
    web.serve("/doi/10.5555/fen.2", answer(502))
    assert fetch("https://doi.org/10.5555/fen.2")["outcome"] == "no-answer"


def test_a_source_page_whose_file_was_never_committed_is_fetched_by_its_doi(wiki, web, fetch, audit, paper):
    web.serve(OPENALEX, {"best_oa_location": {"pdf_url": paper}})
    wiki.page("fens", "---\nsource: raw/fens.pdf\ndoi: 10.5555/fen.1\n---\n")
    fetch("[[fens]]")
    assert verdicts(audit(wiki, "p")) == ["supported"]


def test_a_key_s_doi_is_fetched(wiki, web, cli, audit, paper, waits):
    web.serve(OPENALEX, {"best_oa_location": {"pdf_url": paper}})
    wiki.put("refs.bib", "@article{reed2019, title={Footfall on Fenland Bridges}, doi={10.5555/fen.1}}")
    wiki.page("p", 'Reed writes that "the deck carries 340 walkers a day" [@reed2019].\n')
    cli("fetch", "--all", "--yes", "--vault", wiki.root)
    assert verdicts(audit(wiki, "p")) == ["supported"]


@pytest.mark.parametrize(
    "url", ["https://pubmed.ncbi.nlm.nih.gov/123/", "https://pmc.ncbi.nlm.nih.gov/articles/PMC77/", DOI]
)
def test_an_open_article_comes_from_europe_pmc(wiki, web, fetch, audit, paper, url):
    web.serve("/pubmed/esummary.fcgi", {"result": {"123": {"title": "Footfall"}}})
    web.serve(SEARCH, hits({"pmcid": "PMC77"}))
    web.serve("/europepmc/PMC77/fullTextXML", JATS)
    assert fetch(url)["version"] == "PMC77"
    assert verdicts(audit(wiki, "p")) == ["supported"]
    wiki.page("p", f'It is busy.[^1]\n\n[^1]: {url} — "It bears 106 a year"\n')
    assert verdicts(audit(wiki, "p")) != ["supported"]


def test_an_article_that_europe_pmc_lacks_comes_from_the_open_data(web, fetch):
    web.serve(SEARCH, hits())
    web.serve("/pmc/", "<Key>PMC77.1/PMC77.1.xml</Key><Key>PMC77.2/PMC77.2.xml</Key>")
    assert fetch("https://europepmc.org/articles/PMC78")["outcome"] == "closed"
    web.serve("/pmc/PMC77.2/PMC77.2.xml", JATS)
    assert fetch("https://europepmc.org/articles/PMC77")["outcome"] == "saved"


@pytest.mark.parametrize("identifier", ["2101.00001", "hep-th/9901001"])
def test_arxiv_gives_the_cited_version_at_its_pace(wiki, web, fetch, audit, waits, identifier):
    web.serve("/arxiv/query", feed(f"abs/{identifier}v3"), feed(f"abs/{identifier}v1"))
    web.serve(f"/arxiv/pdf/{identifier}v3", answer(200, pdf("The deck carries 410 walkers a day.")))
    web.serve(f"/arxiv/pdf/{identifier}v1", answer(200, pdf(SENTENCE)))
    assert fetch(f"https://arxiv.org/abs/{identifier}")["version"] == "v3"
    assert fetch(f"https://arxiv.org/pdf/{identifier}v1.pdf")["version"] == "v1"
    assert verdicts(audit(wiki, "p")) == ["supported"]
    assert fetch(f"https://arxiv.org/abs/{identifier}v1") is None
    assert [round(wait) for wait in waits] == [3, 3]


@pytest.mark.parametrize("reply", [feed(), feed("api/errors#incorrect_id_format")])
def test_an_empty_list_from_arxiv_is_believed_only_if_the_file_is_absent_too(web, fetch, reply):
    web.serve("/arxiv/query", reply)
    assert fetch("https://arxiv.org/abs/2101.00001")["outcome"] == "no-such-work"
    web.serve("/arxiv/pdf/2101.00001", answer(200, pdf(SENTENCE)))
    assert fetch("https://arxiv.org/abs/2101.00001")["outcome"] == "saved"


def test_a_withdrawn_paper_is_said_to_be(web, fetch):
    web.serve("/arxiv/query", feed("abs/2101.00001v2", "This paper has been withdrawn"))
    record = fetch("https://arxiv.org/abs/2101.00001")
    assert record["partial"]
    assert "withdrawn" in record["retraction"]


@pytest.mark.parametrize(
    ("url", "changes"),
    [
        ("https://en.wikipedia.org/w/index.php?title=Fen&oldid=42", False),
        ("https://en.wikipedia.org/wiki/Special:PermanentLink/42", False),
        ("https://de.m.wikipedia.org/wiki/Fen/Br%C3%BCcke#Deck", True),
    ],
)
def test_wikipedia_is_fetched_at_a_revision(wiki, web, fetch, audit, url, changes):
    html = f"<html><p>{SENTENCE}</p></html>"
    web.serve("/wikipedia/w/rest.php/v1/revision/42/html", answer(429, retry_after=1), html)
    web.serve("/wikipedia/w/rest.php/v1/page/Fen/Brücke/with_html", {"html": html, "latest": {"id": 42}})
    record = fetch(url)
    assert (record["version"], record["changes"]) == ("revision 42", changes)
    assert verdicts(audit(wiki, "p")) == ["supported"]
    assert fetch("https://en.wikipedia.org/wiki/Nothing")["outcome"] == "gone"


def test_a_github_permalink_keeps_its_line_numbers(wiki, web, fetch, audit):
    commit = "a" * 40
    web.serve(f"/github/fen/deck/{commit}/src/deck.py", answer(200, f"import os\n\n# {SENTENCE}\n"))
    assert not fetch(f"https://github.com/fen/deck/blob/{commit}/src/deck.py#L3")["changes"]
    page = audit(wiki, "p")
    assert (verdicts(page), page["findings"]) == (["supported"], [])
    assert fetch("https://github.com/fen/private/blob/main/a.py")["outcome"] == "closed"


def test_a_cited_capture_is_fetched_without_the_archive_s_toolbar(web, fetch):
    web.serve("/wayback/web/20200101000000id_/http://fen.example/a", f"<html><p>{SENTENCE}</p></html>")
    assert not fetch("https://web.archive.org/web/20200101000000/http://fen.example/a")["changes"]


def test_a_video_is_not_asked_for(web, fetch):
    assert fetch("https://youtu.be/abcdefghijk") is None
