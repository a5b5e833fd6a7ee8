import re

import pytest
from markdown_it import MarkdownIt

from citewatch.doctor import Check
from tests.conftest import citing
from vault_workflows.reports.escape import escape


@pytest.fixture
def command(pump, cli, configure):
    configure('judge = "none"')
    return lambda *words: cli(*words, "--vault", pump.root)


def test_the_summary_and_the_terminal_begin_with_what_is_most_worth_doing(pump, command):
    for number in range(12):
        pump.page(f"lost-{number}", citing().replace("pump.md", "lost.md"))
        pump.page(f"link-{number}", f"[[absent {number}]]\n")
    pump.page("false", citing(41))
    shown, report = command("audit", "--all").out, pump.report("vault")
    assert shown.startswith("Most worth doing (2 things to do)")
    assert (shown.count("broken-link"), "broken-link (warning): 12 on 12 pages." in shown) == (2, True)
    assert re.findall(r"^## .*", report, re.M)[0] == "## Most Worth Doing"
    tasks = re.findall(r"^\d+\. .*", report, re.M)
    assert (len(tasks), "[[false]]" in tasks[0], "12 findings on 12 pages" in tasks[1]) == (2, True, True)
    assert "`raw/pump.md` L3 says: The pump moves 40" in report
    assert shown.count("quote-altered [") == 1


def test_pages_with_nothing_to_check_are_counted_apart_from_clean_ones(pump, command):
    pump.page("checked", citing())
    pump.page("empty", "# Title\n")
    counts = "1 clean, 1 with nothing to check"
    assert counts in command("audit", "--all").out
    assert counts in pump.report("vault")
    assert counts in command("status").out


@pytest.mark.parametrize("blocked", [".gitignore", "wiki/log.md"])
def test_findings_are_shown_even_if_a_housekeeping_file_cannot_be_written(blocked, pump, command):
    pump.page("p", citing(41))
    pump.put(blocked, "x\n").chmod(0o444)
    for words in (["p"], ["--all"]):
        done = command("audit", *words)
        assert (done.code, "quote-altered" in done.out, done.err.count("read-only")) == (1, True, 1)


def test_findings_are_shown_even_if_their_report_cannot_be_written(folder, cli):
    folder.put("audits", "A file stands where the reports would go.")
    folder.put("p.md", "So.[^1]\n")
    done = cli("audit", "p", "--judge", "none", "--vault", folder.root)
    assert ("footnote-undefined" in done.out, "could not be written" in done.err) == (True, True)


@pytest.mark.parametrize(
    "address", ["http://a.invalid/", "WWW.a.invalid/", "(ftp://a.invalid/x_y", "http://a/" + "b" * 3000]
)
@pytest.mark.parametrize("markup", ["`<img src=x>`", "<img src=x>", "`![[secret]]`"])
def test_an_address_cannot_swallow_what_guards_the_markup_after_it(address, markup):
    escaped = escape(f"See {address}{markup} now")
    # This is how far a bare address reaches in GitHub's Markdown and in Obsidian.
    assert not re.search(r"(?:(?<!\\)://|www\.)[^\s<]*[\\`]", escaped, re.I)
    assert "<img" not in MarkdownIt().render(escaped)


@pytest.fixture
def sourced(pump):
    """A page that names its source once, with a false figure and a claim that only a judge could check."""
    claims = "The pump moves 77 litres a minute.\n\nThe pump is very quiet at night.\n"
    pump.page("p", f"---\nsources: [raw/pump.md]\n---\n{claims}")
    pump.put(".citewatch.toml", "require_citations = false")


def test_coverage_shows_wherever_results_do(sourced, pump, command):
    coverage = "f 2 claims, 1 flagged, 1 unchecked"
    outputs = [command("audit", "p").out, command("audit", "--all").out, command("status").out]
    assert [coverage in text for text in (*outputs, pump.report("p"), pump.report("vault"))] == [True] * 5
    assert command("status", "--format", "json").json["coverage"]["flagged"] == 1
    assert "Line 6: The pump is very quiet at night." in pump.report("p").partition("## Not Checked")[2]


def test_status_counts_a_page_that_was_audited_after_the_summary(sourced, pump, command):
    command("audit", "--all")
    pump.page("p", pump.read("wiki/pages/p.md").replace("77", "40"))
    before = command("status", "--format", "json").json["coverage"]
    command("audit", "p")
    after = command("status", "--format", "json").json["coverage"]
    assert (before["flagged"], after["flagged"], after["supported"]) == (1, 0, before["supported"] + 1)


def test_a_claim_that_nobody_checked_fails_grounding_until_it_is_vouched_for(sourced, pump, command):
    pump.page("p", pump.read("wiki/pages/p.md").replace("The pump moves 77 litres a minute.", ""))
    flags = ["p", "--checks", "grounding", "--format", "json"]
    (finding,) = command("verify", *flags).json["pages"][0]["findings"]
    assert (finding["code"], finding["severity"], finding["range"]["end"]) == (
        "citation-unconfirmed",
        "error",
        {"line": 6, "column": 33},
    )
    assert command("verify", *flags, "--accept-unchecked").code == 0


def test_what_looks_like_a_citation_and_was_not_read_is_counted_and_shown(pump, command, monkeypatch):
    monkeypatch.setattr("citewatch.doctor._model", lambda _: Check("model", "ok", "It is not loaded here."))
    pump.page("p", "The pump moves 40 litres a minute \\cite{maker}. It is quiet \\cite{owner}.\n")
    words = "2 things look like citations and were not read, such as "
    assert words + "\\cite{maker}" in command("doctor").out
    assert words in command("audit", "--all").out
    assert words in pump.report("vault")
