"""`citewatch fetch` on web pages: what is saved, what never is, and how hosts are treated."""

import json
import socket
import subprocess
import time
from itertools import pairwise

import pytest

from tests.conftest import COMMAND, codes, verdicts
from tests.documents import pdf
from tests.loopback_web import LoopbackWeb, answer

SENTENCE = "The deck carries 340 walkers a day."
PAGE = f"<html><title>Fen bridge</title><p>{SENTENCE}</p></html>"
LONG = "<p>The piers were set in the clay of the old river bed, where the ground is firm.</p>" * 50
CDX = "/wayback/cdx/search/cdx"


def copies(vault):
    return sorted(file.name for file in (vault.root / "assets").glob("*"))


def paths(server):
    return [path for path, _, _ in server.asked]


def captures(*stamps):
    return answer(200, [["urlkey", "timestamp"], *(["key", stamp] for stamp in stamps)])


def test_a_page_is_saved_with_its_record_and_is_not_asked_for_again(wiki, web, fetch, audit):
    web.serve("/bridge", answer(200, PAGE, etag='"7"'))
    url = web.serve("/old", answer(301, location="/bridge"))
    assert fetch(url)["outcome"] == "saved"
    [record] = (json.loads(file.read_text()) for file in (wiki.root / ".citewatch-fetched").iterdir())
    assert (record["url"], record["final_url"], record["version"]) == (url, f"{web.url}/bridge", '"7"')
    assert record["fetched"] == time.strftime("%Y-%m-%d")
    assert verdicts(audit(wiki, "p")) == ["supported"]
    assert fetch(f"{url}#deck") is None
    assert paths(web) == ["/robots.txt", "/old", "/bridge"]


def test_markdown_s_escapes_are_no_part_of_the_address(wiki, web, fetch, audit):
    web.serve("/Fen_(bridge)", PAGE)
    fetch(rf"[Fen]({web.url}/Fen\_\(bridge\))")
    assert verdicts(audit(wiki, "p")) == ["supported"]


def test_nothing_is_asked_without_a_yes(wiki, web, cli):
    wiki.page("p", f"The bridge is busy.[^1]\n\n[^1]: {web.serve('/bridge', PAGE)}\n")
    done = cli("fetch", "--all", "--vault", wiki.root)
    cli("audit", "p", "--judge", "none", "--vault", wiki.root)
    assert f"{web.url.removeprefix('http://')}: 1 source" in done.out
    assert "--yes" in done.err
    assert not web.asked


@pytest.mark.parametrize(
    "reply",
    [
        answer(200, '<html><body><div id="root"></div><script src="/app.js"></script></body></html>'),
        answer(200, "<html><nav><a href=/>Home of the Courier</a></nav><p>Loading</p><script></script>"),
        answer(200, "<html><p>You need to enable JavaScript to run this app.</p></html>"),
        answer(
            200, '<html><meta http-equiv="refresh" content="0; url=/x"><p>Taking you to the new place.</p>'
        ),
        answer(202, PAGE),
        answer(206, PAGE),
        answer(403, PAGE),
        answer(200, "<html><title>Just a moment...</title><p>This will take only a few short seconds.</p>"),
        answer(200, "<html><p>Please confirm that you are human by ticking the box below.</p></html>"),
        answer(
            200, "<html><p>Tervetuloa takaisin, hyvä lukija.</p><form><input type=password></form></html>"
        ),
        answer(200, f"<html><title>Sign in | The Courier</title>{LONG[:900]}</html>"),
        answer(200, "<html><h1>Fen bridge</h1><p>Subscribe to continue reading this story.</p></html>"),
        answer(200, f"<html><h1>Sign in</h1><form><input type=password></form>{LONG * 3}</html>"),
        answer(302, location="/account/login?next=/bridge"),
        answer(200, b"\x89PNG", content_type="image/png"),
        answer(200, b"%PDF-1.7 cut"),
        answer(200, "", content_type="text/plain"),
        answer(200, ""),
    ],
    ids=lambda reply: f"{reply[0]} {reply[1][6:40]}",
)
def test_what_stands_in_a_page_s_place_is_never_saved_or_gone_round(wiki, web, fetch, audit, reply):
    web.serve("/account/login", f"<html>{LONG}</html>")
    record = fetch(web.serve("/bridge", reply))
    assert record["outcome"] in ("closed", "unreadable", "no-answer")
    assert not copies(wiki)
    assert CDX not in paths(web)
    assert codes(audit(wiki, "p")).count("quote-not-found") == 0


def test_an_article_about_walls_is_no_wall(web, fetch):
    page = f"<html><title>Login</title><p>Are you a robot? Enable JavaScript.</p>{LONG}<input type=password>"
    record = fetch(web.serve("/bridge", page))
    assert (record["outcome"], record["partial"]) == ("saved", False)


@pytest.mark.parametrize(
    ("opening", "partial"),
    [
        ("<h1>Tervetuloa takaisin</h1><form><input type=password></form>", True),
        ("<h1>Fen bridge</h1><p>It is busy.</p><p>Subscribe to continue reading.</p>", True),
        ("<form><input type=password></form><h1>Fen bridge</h1>", False),
        ("<header><h1>The Courier</h1><input type=password></header>", False),
        (f"<h1>Fen bridge</h1>{LONG * 2}<p>Subscribe to continue reading.</p>", False),
        (f"<h1>Walls</h1>{LONG[:81]}Many papers ask you to subscribe to continue, and {LONG[3:90]}", False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wordy_wall_accuses_nothing_and_a_site_s_login_box_is_no_wall(
    wiki, web, fetch, audit, opening, partial
):
    assert fetch(web.serve("/bridge", f"<html>{opening}{LONG * 3}</html>"))["partial"] == partial
    assert ("quote-not-found" in codes(audit(wiki, "p"))) != partial


@pytest.mark.parametrize(
    "mark", ["<p>Already a subscriber?</p>", '<meta name="citation_title" content="Fen bridge">']
)
def test_a_teaser_or_an_abstract_accuses_nothing_and_yields_to_a_whole_copy(wiki, web, fetch, audit, mark):
    assert fetch(web.serve("/bridge", f"<html>{LONG[:900]}{mark}</html>"))["partial"]
    assert verdicts(audit(wiki, "p")) == ["unchecked"]
    wiki.put("raw/clipped.md", f"---\nsource: {web.url}/bridge\n---\n{SENTENCE}\n")
    assert verdicts(audit(wiki, "p")) == ["supported"]


def test_the_page_of_a_paper_leads_to_its_pdf(wiki, web, fetch, audit):
    web.serve("/paper.pdf", answer(200, pdf(SENTENCE), content_type="application/octet-stream"))
    fetch(web.serve("/paper", f'<html><meta name="citation_pdf_url" content="/paper.pdf">{LONG[:300]}'))
    assert verdicts(audit(wiki, "p")) == ["supported"]


def test_a_charset_that_only_the_header_gives_is_kept(wiki, web, fetch, audit):
    words = "Kładkę przechodzi dziennie około 340 pieszych, głównie w środę"
    body = f"<html><p>{words}.</p></html>".encode("iso-8859-2")
    fetch(web.serve("/most", answer(200, body, content_type="text/html; charset=ISO-8859-2")), words)
    assert verdicts(audit(wiki, "p")) == ["supported"]


def test_a_cookie_lasts_for_one_fetch_and_the_caller_is_named(web, fetch, configure):
    configure(f'{web.config}contact = "me@example.org"')
    url = web.serve("/bridge", answer(302, location="/bridge", set_cookie="seen=1; Path=/"), PAGE)
    fetch(url)
    fetch(web.serve("/other", PAGE))
    assert [headers["cookie"] for _, _, headers in web.asked] == [None, None, "seen=1", None, None]
    assert all(
        "citewatch/0." in h["user-agent"] and "me@example.org" in h["user-agent"] for *_, h in web.asked
    )


@pytest.mark.parametrize(
    ("robots", "outcome"),
    [
        (answer(200, "User-agent: *\nDisallow: /*dge"), "closed"),
        (answer(200, "\ufeffUser-agent: citewatch\nDisallow: /\n\nUser-agent: *\nAllow: /"), "closed"),
        (answer(200, "User-agent: *\nDisallow: /\nAllow: /bridge"), "saved"),
        (answer(403), "saved"),
        (answer(500), "no-answer"),
    ],
)
def test_robots_txt_is_obeyed(web, fetch, robots, outcome):
    web.serve("/robots.txt", robots)
    assert fetch(web.serve("/bridge", PAGE))["outcome"] == outcome
    assert ("/bridge" in paths(web)) == (outcome == "saved")


def test_a_redirect_meets_the_robots_txt_of_its_own_host(web, fetch):
    other = LoopbackWeb()
    other.serve("/robots.txt", "User-agent: *\nDisallow: /")
    record = fetch(web.serve("/bridge", answer(302, location=other.serve("/bridge", PAGE))))
    other.close()
    assert (record["outcome"], paths(other)) == ("closed", ["/robots.txt"])


def test_crawl_delay_and_retry_after_are_waited_for(web, fetch, waits):
    web.serve("/robots.txt", "User-agent: *\nCrawl-delay: 4")
    assert fetch(web.serve("/bridge", answer(429, retry_after=9), PAGE))["outcome"] == "saved"
    assert [round(wait) for wait in waits] == [4, 9]


@pytest.mark.parametrize("asked", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_host_that_asks_for_a_long_wait_is_left_alone_by_the_next_run_too(web, fetch, asked):
    url = web.serve("/bridge", answer(503, retry_after=asked), PAGE)
    assert [fetch(url)["outcome"] for _ in range(2)] == ["no-answer"] * 2
    assert paths(web).count("/bridge") == 1


def test_the_limits_on_size_and_private_addresses_hold(web, fetch, configure):
    url = web.serve("/bridge", f"<html>{LONG * 50}</html>")
    configure(f"{web.config}max_mb = 0.1")
    assert "max_mb" in fetch(url)["note"]
    web.asked.clear()
    configure(web.config.replace("allow_private = true", ""))
    assert "allow_private" in fetch(url)["note"]
    assert not web.asked


@pytest.mark.parametrize(
    "gone", [answer(404), answer(410), answer(302, location="/"), "<html><h1>Page not found</h1></html>"]
)
def test_what_is_gone_comes_from_the_archive_near_the_page_s_date(wiki, web, fetch, audit, gone):
    web.serve("/", f"<html>{LONG}</html>")
    url = web.serve("/bridge", gone)
    web.serve(CDX, captures("20150101000000", "20210201000000", "20210302000000", "20250101000000"))
    web.serve(f"/wayback/web/20210302000000id_/{url}", "<html><title>Log in</title></html>")
    web.serve(f"/wayback/web/20210201000000id_/{url}", PAGE)
    record = fetch(url, before="---\ncreated: 2021-03-04\n---\n")
    assert (record["archived"], record["changed"]) == (True, "2021-02-01")
    assert verdicts(audit(wiki, "p")) == ["supported"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (answer(200, []), "has no copy"),
        (answer(200, ""), "has no copy"),
        (answer(403, "AdministrativeAccessControlException: Blocked Site Error"), "may not show"),
        (answer(429), "HTTP 429"),
        (answer(200, "<html>"), "could not be read"),
    ],
)
def test_a_link_stays_dead_when_the_archive_cannot_help(web, fetch, reply, words):
    web.serve(CDX, reply)
    record = fetch(f"{web.url}/bridge")
    assert record["outcome"] == "gone"
    assert words in record["note"]
    assert paths(web).count(CDX) == 1


@pytest.mark.parametrize(
    ("host", "asked"), [("closed.example", True), ("wiki.corp", False), ("me:pw@a.example", False)]
)
def test_a_site_that_has_closed_is_looked_for_in_the_archive_and_a_private_one_is_not(
    web, fetch, monkeypatch, host, asked
):
    loopback = socket.getaddrinfo

    def look_up(name, *rest, **options):
        if name != "127.0.0.1":
            raise socket.gaierror
        return loopback(name, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    web.serve(CDX, captures("20210201000000"))
    web.serve(f"/wayback/web/20210201000000id_/http://{host}/bridge", PAGE)
    assert fetch(f"http://{host}/bridge")["outcome"] == ("saved" if asked else "no-answer")
    assert bool(web.asked) == asked


def test_the_archive_can_be_turned_off(web, fetch, configure):
    configure(f"{web.config}archive = false")
    assert fetch(f"{web.url}/bridge")["outcome"] == "gone"
    assert CDX not in paths(web)


def test_fix_keeps_neither_a_wall_nor_a_page_that_has_none_of_its_quotes(wiki, web):
    from vault_adapter.errors import CitewatchError
    from vault_workflows.fixes.repairs import Repair, carry_out

    for reply, words in [(answer(202), "HTTP 202"), (f"<html>{LONG}</html>", 'It begins "The piers')]:
        url = web.serve("/bridge", reply)
        wiki.page("p", f'It is busy.[^1]\n\n[^1]: {url} — "{SENTENCE}"\n')
        ws = wiki.workspace()
        with pytest.raises(CitewatchError, match=words):
            carry_out(ws, Repair("Download", ws.vault.read_page("wiki/pages/p.md"), url=url), "run")
    assert not copies(wiki)


def test_a_killed_run_leaves_whole_copies_and_the_next_goes_on_at_the_host_s_pace(wiki, web, run, configure):
    configure(web.config.replace("pace = 0", "pace = 0.2"))

    def half(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 9999\r\n\r\n" + PAGE.encode())
        web.closing.wait()

    urls = [web.serve("/1", PAGE), web.serve("/2", half, PAGE), web.serve("/3", PAGE)]
    wiki.page("p", "".join(f"It is busy.[^{n}]\n\n[^{n}]: {url}\n\n" for n, url in enumerate(urls)))
    arguments = ["fetch", "--all", "--yes", "--vault", str(wiki.root)]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not ("/2" in paths(web) and any(wiki.root.glob("assets/*.html"))):
            time.sleep(0.05)
        process.kill()
    assert "Got 2 of 2" in run(*arguments).out
    assert [(wiki.root / "assets" / name).read_text() for name in copies(wiki)] == [PAGE] * 3
    assert paths(web).count("/1") == 1
    assert min(later - earlier for earlier, later in pairwise(web.times)) >= 0.2


def test_one_report_in_any_folder_is_audited_and_its_folder_is_left_alone(folder, web, cli):
    url = web.serve("/bridge", PAGE)
    report = folder.put(
        "report.md",
        f"# Fens\n\nThe deck carries 430 walkers a day.[1]\n\n## Sources\n\n[1] Fen bridge, {url}\n",
    )
    before = folder.snapshot()
    done = cli("audit", report, "--fetch", "--open", "--judge", "none", "--format", "json")
    assert [code[:7] for code in codes(done.json["pages"][0])] == ["figure-"]
    assert url in done.json["pages"][0]["findings"][0]["message"]
    assert "340 walkers" in open(done.err.rpartition("sources: ")[2].strip(), encoding="utf-8").read()  # noqa: SIM115, PTH123
    assert "340 walkers" in cli("evidence", report, "--judge", "none").out
    assert folder.snapshot() == before
    assert paths(web).count("/bridge") == 1
