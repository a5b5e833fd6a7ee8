from datetime import date, datetime

import pytest

from tests.conftest import citing, codes
from vault_workflows.audit.on_request import audit_named


def test_a_report_has_its_sections_in_order_and_says_what_the_source_says(example, audit):
    kiln = example.read("wiki/pages/kiln.md")
    example.page("kiln", kiln.replace("a circuit of its own", "a dedicated circuit") + "\nSee [[Nowhere]].\n")
    audit(example, "kiln")
    report = example.report("kiln")
    titles = [line for line in report.splitlines() if line.startswith("## ")]
    assert titles == [
        *("## Summary", "## 🆘 Uncited Claims", "## ❌ Unsupported", "## ⚠️ Partial"),
        *("## Other Findings", "## Not Checked", "## ✅ Supported"),
    ]
    assert "tags: [audit, maintenance]\nsources: []" in report
    assert "L5 says 46, not 64" in report


def test_an_unchanged_result_keeps_its_file_and_a_new_one_replaces_it(pump):
    def audit_on(day):
        return audit_named(pump.workspace(now=lambda: datetime(2026, 1, day)), "wiki/pages/p.md")[1]

    pump.page("p", citing())
    assert audit_on(1) == audit_on(2) == "wiki/pages/audit-p-2026-01-01.md"
    pump.page("p", citing(41))
    audit_on(3)
    assert pump.reports() == ["audit-p-2026-01-03.md"]


def test_a_report_by_someone_else_is_never_touched(pump, audit):
    theirs = pump.put(f"wiki/pages/audit-p-{date.today()}.md", "---\ntags: [audit]\n---\nMine.\n")
    pump.page("p", citing())
    assert audit(pump, "p")["report"] != f"wiki/pages/{theirs.name}"
    assert theirs.read_text().endswith("Mine.\n")


def test_pages_of_one_name_get_distinct_reports(pump, audit):
    for folder in "ab":
        pump.page(f"{folder}/p", citing())
    assert audit(pump, "a/p")["report"] != audit(pump, "b/p")["report"]


def test_the_whole_vault_gets_one_summary_and_one_log_entry(example, cli):
    assert cli("audit", "--all", "--vault", example.root, "--judge", "none").code == 1
    assert example.reports() == [f"audit-vault-{date.today()}.md"]
    assert example.read("wiki/log.md").count("] audit |") == 1
    assert example.report("vault").index("[[kiln]]") < example.report("vault").index("[[clay]]")


def test_no_write_leaves_the_vault_untouched(example, cli):
    before = example.snapshot()
    cli("audit", "kiln", "--vault", example.root, "--judge", "none", "--no-write")
    assert example.snapshot() == before


def test_a_gitignore_with_no_final_newline_is_not_joined(pump, audit):
    pump.put(".gitignore", "*.tmp")
    pump.page("p", citing())
    audit(pump, "p")
    audit(pump, "p")
    assert pump.read(".gitignore") == "*.tmp\nwiki/pages/audit-*.md\n"


def test_a_real_page_named_like_a_report_is_audited_and_stays_in_git(pump, audit):
    pump.page("audit-trail", citing())
    assert audit(pump, "audit-trail")["citations"]
    pump.commit_all()
    assert [path for path in pump.git("ls-files").split() if "audit-" in path] == [
        "wiki/pages/audit-trail.md"
    ]


def test_the_log_entry_has_the_conventions_form_and_a_git_wiki_gets_none(pump, audit):
    pump.page("p", citing(41))
    audit(pump, "p")
    log = pump.read("wiki/log.md")
    assert log.endswith(
        f"## [{date.today()}] audit | [[p]] — 0 supported, 1 unsupported, 0 partial, 0 uncited\n"
        f"Report: audit-p-{date.today()}.md (local-only)\nFixed: none\n"
    )
    pump.commit_all()
    pump.page("p", citing())
    audit(pump, "p")
    assert pump.read("wiki/log.md") == log


def test_a_pages_text_makes_no_links_or_markup_in_its_report(pump, audit):
    pump.page("p", 'So.[^1] [[ghost]]\n\n[^1]: [[phantom]] — "<img src=x> ![[secret]] #tag and some words"\n')
    audit(pump, "p")
    report = pump.open().read_page(f"wiki/pages/audit-p-{date.today()}.md")
    assert [link.target for link in report.links] == ["p"]


def test_links_are_written_in_the_vaults_own_style(pump, audit):
    pump.put("SCHEMA.md", "- **link_style:** markdown\n")
    pump.page("p", citing())
    audit(pump, "p")
    assert "[[p](pages/p.md)]" in pump.report("p")


def test_one_bad_page_does_not_stop_the_rest(pump, cli):
    pump.page("binary", b"\x00\x01\x02\x00\xff\x00\x00" * 50)
    pump.page("good", citing())
    binary, good = cli("audit", "--all", "--vault", pump.root, "--judge", "none", "--format", "json").json[
        "pages"
    ]
    assert (codes(binary), good["result"]) == (["page-unreadable"], "clean")


@pytest.mark.parametrize(
    ("settings", "arguments", "remedy"),
    [
        ("", ["kilm"], "Did you mean kiln?"),
        ("", [], "Give pages, or --all"),
        ("", ["kiln", "--vault", "nowhere"], "citewatch init"),
        ('jugde = "none"', ["kiln"], "Did you mean `judge`?"),
        ("[watch]\ndebounce = -1", ["kiln"], "a number, 0 or more"),
    ],
)
def test_what_cannot_run_exits_2_with_a_remedy(settings, arguments, remedy, example, cli, configure):
    configure(settings)
    done = cli("audit", "--vault", example.root, *arguments)
    assert (done.code, done.out) == (2, "")
    assert remedy in done.err


def test_changed_audits_edited_pages_and_those_whose_source_changed(pump, cli):
    def changed(*flags):
        return cli("audit", "--vault", pump.root, "--judge", "none", "--format", "json", *flags, "--changed")

    pump.page("cites", citing())
    pump.page("other", "Nothing.\n")
    pump.commit_all()
    assert changed().json["pages"] == []
    pump.page("new", "The dam was built in 1931.\n")
    assert (changed().code, changed("--fail-on", "warning").code) == (0, 1)
    pump.put("raw/pump.md", "Gone.\n")
    assert [page["path"] for page in changed().json["pages"]] == ["wiki/pages/cites.md", "wiki/pages/new.md"]
