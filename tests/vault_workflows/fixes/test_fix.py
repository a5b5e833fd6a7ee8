import click
import pytest

from tests.conftest import PUMP, citing, codes, verdicts
from tests.scripted_judge import judging
from tests.terminal import converse
from tests.vault_audit.judges.large.test_claude import synthesis
from vault_adapter.writing.safe_write import PageChangedError
from vault_audit.judges.protocols import Support
from vault_workflows.audit.recording import refresh
from vault_workflows.fixes.queue import ReviewQueue
from vault_workflows.fixes.session import FixRun

APPLY = r"Apply\? .*\[q\]uit: "
NO_REPAIR = r"No repair\. .*\[q\]uit: "
PAGE = "wiki/pages/p.md"


def fix(vault, answers, *words, judge="none"):
    return converse(
        ["fix", *(words or ["--all"]), "--vault", vault.root, "--judge", judge],
        {NO_REPAIR: "n", "was the last.*: ": "q"} | answers,
    )


def pages_of(vault):
    return {
        path: data for path, data in vault.snapshot().items() if "audit-" not in path and "log.md" not in path
    }


def test_fix_clears_the_example_vaults_mechanical_faults_and_undo_restores_every_byte(example, cli):
    # Its one URL is left out, so that no answer here could reach the web.
    example.page("clay", example.read("wiki/pages/clay.md").replace("https://example.org/", "raw/"))
    before = pages_of(example)
    shown = fix(example, {APPLY: "y"})
    pages = cli(
        "audit", "--all", "--vault", example.root, "--judge", "none", "--no-write", "--format", "json"
    ).json["pages"]
    assert sorted(code for page in pages for code in codes(page)) == [
        *("broken-link", "figure-not-in-source", "footnote-undefined", "footnote-unused", "source-missing")
    ]
    assert "holds 46 litres" in example.read("wiki/pages/kiln.md")
    assert '[^8]: [[kiln-manual]] §1 The kiln L7 — "The walls are made' in example.read("wiki/pages/kiln.md")
    assert "-[^3]: [[kiln-manual]] §2 L23" in click.unstyle(shown)
    assert "Fixed: 1 quote-altered" in example.read("wiki/log.md")
    assert cli("undo", "--vault", example.root).code == 0
    assert pages_of(example) == before


@pytest.mark.parametrize(
    ("answers", "mended"),
    [
        (["y", "n", "y"], "ac"),
        (["n", "a"], "bc"),
        (["y", "q"], "a"),
        (["s"], ""),
        (["?", "", "no", "yes", "no"], "b"),
        (["y", "y", "u", "n", "y"], "ac"),
        (["n", "u", "u", "y", "s", "u", "q"], "a"),
    ],
)
def test_the_prompts(answers, mended, pump):
    for slug in "abc":
        pump.page(slug, citing(41))
    fix(pump, {APPLY: answers})
    assert "".join(slug for slug in "abc" if pump.read(f"wiki/pages/{slug}.md") == citing()) == mended


def test_another_repair_tags_the_footnote_as_a_synthesis(pump, audit):
    pump.page("p", citing().replace("moves 40", "easily moves 40"))
    fix(pump, {APPLY: ["o", "o", "y"]})
    assert audit(pump, "p")["citations"][0]["kind"] == "synthesis"


def test_safe_applies_only_safe_fixes_and_a_second_run_changes_nothing(pump, cli):
    pump.page("p", citing(lines="L5").replace("\n", "\r\n"))
    pump.page("q", citing(41))
    cli("fix", "--all", "--safe", "--vault", pump.root)
    after = pump.snapshot()
    assert (pump.read(PAGE), pump.read("wiki/pages/q.md")) == (citing().replace("\n", "\r\n"), citing(41))
    assert "Fixed 0 findings" in cli("fix", "--all", "--safe", "--vault", pump.root).out
    assert pump.snapshot() == after


def test_a_range_for_a_quote_stitched_from_far_apart_is_not_safe(pump, audit):
    pump.put("raw/far.md", "The pump is cheap.\n" + "Filler.\n" * 30 + "It lasts for ever.\n")
    pump.page("p", 'So.[^1]\n\n[^1]: raw/far.md §1 L1 — "The pump is cheap … lasts for ever"\n')
    edit = {
        "range": {"start": {"line": 3, "column": 21}, "end": {"line": 3, "column": 23}},
        "text": "L1, L32",
    }
    assert audit(pump, "p")["findings"][0]["fixes"] == [
        {"title": "Cite L1, L32", "safe": False, "edits": [edit]}
    ]


@pytest.mark.parametrize("flags", [[], ["--diff"], ["--diff", "--safe"]])
def test_with_no_terminal_or_with_diff_nothing_is_written(flags, pump, cli):
    pump.page("p", citing(lines="L5"))
    before = pump.snapshot()
    assert (
        "+[^1]: raw/pump.md §Pump L3"
        in cli("fix", "p", *flags, "--vault", pump.root, "--judge", "none", input="y\n").out
    )
    assert pump.snapshot() == before


def test_a_page_that_changed_since_the_diff_is_not_written(pump):
    pump.page("p", citing(41))
    run = FixRun(pump.workspace())
    run.read([PAGE], judged=False, advance=print)
    queue = ReviewQueue(run)
    item, page = queue.next()
    repairs = queue.repairs(item, page)
    pump.page("p", "Typed. " + citing(41))
    with pytest.raises(PageChangedError):
        queue.apply(item, repairs[0])
    assert pump.read(PAGE) == "Typed. " + citing(41)


def test_undo_leaves_a_page_that_has_changed_since(pump, cli):
    pump.page("p", citing(lines="L5"))
    cli("fix", "p", "--safe", "--vault", pump.root)
    pump.page("p", citing() + "Mine.\n")
    assert (cli("undo", "--vault", pump.root).code, pump.read(PAGE)) == (1, citing() + "Mine.\n")
    assert "nothing to undo" in cli("undo", "--vault", pump.root).out


@pytest.mark.parametrize(
    ("claim", "offered"),
    [
        ("The seal lasts for 900 hours.", True),
        ("The seal lasts for 200 hours.", False),
        ("The seal never lasts for 900 hours.", False),
    ],
)
def test_only_a_footnote_that_backs_its_claim_is_offered(claim, offered, pump, cli):
    pump.page("p", f"---\nsources: [raw/pump.md]\n---\n{claim}")
    shown = cli("fix", "p", "--diff", "--vault", pump.root, "--judge", "none").out
    assert ('+[^1]: raw/pump.md §Pump L5 — "The seal lasts for 900 hours."' in shown) == offered


def test_claude_offers_a_tighter_description(pump, claude):
    claude.respond = judging("partial", unsupported_words=["how long"], corrected="900 hours of life")
    pump.page("p", synthesis("The seal is durable."))
    fix(pump, {APPLY: ["y", "n"]}, "p", judge="claude")
    assert "[synthesis] — 900 hours of life" in pump.read(PAGE)


def test_a_url_is_fetched_into_assets_on_a_yes_and_undo_removes_it(pump, web, audit, cli, configure):
    configure("[web]\nallow_private = true")
    web.serve("/pump", f"<html><p>{PUMP}</p></html>")
    pump.page("p", citing().replace("raw/pump.md §Pump L3", f"{web.url}/pump#top"))
    fix(pump, {APPLY: "y"})
    assert verdicts(audit(pump, "p")) == ["supported"]
    cli("undo", "--vault", pump.root)
    assert verdicts(audit(pump, "p")) == ["source-missing"]


def test_a_source_that_many_citations_lack_is_offered_once(pump, cli):
    for slug in "ab":
        pump.page(slug, citing().replace("raw/pump.md", "https://maker.example/pump"))
    assert cli("fix", "--all", "--diff", "--vault", pump.root).out.count("Download") == 1


@pytest.mark.parametrize(
    "line", ["- URL: https://maker.example/pump", "**Source:** https://maker.example/pump"]
)
def test_the_url_of_a_source_page_is_offered_for_download(line, pump, cli):
    pump.page("manual", f"---\ntype: source\n---\n{line}\n")
    pump.page("p", citing().replace("raw/pump.md", "[[manual]]"))
    assert "Download https://maker.example/pump" in cli("fix", "--all", "--diff", "--vault", pump.root).out


def test_a_name_with_a_comma_in_a_list_is_no_missing_source(pump, audit):
    pump.put("raw/Pumps are loud, So We Built One.md", PUMP)
    pump.page("p", "---\nsources: [Pumps are loud, So We Built One.md]\n---\nThe pump is strong.\n")
    assert "source-missing" not in codes(audit(pump, "p"))


def test_a_schema_with_no_citations_section_is_offered_one(wiki):
    wiki.put("SCHEMA.md", "# Schema")
    fix(wiki, {APPLY: "y"})
    assert wiki.read("SCHEMA.md").startswith("# Schema\n\n## Citations\n")


def test_a_dismissal_survives_a_rebuilt_store_and_lapses_with_its_claim_or_source(
    pump, cli, audit, monkeypatch, tmp_path
):
    pump.page("p", citing(41))
    finding = audit(pump, "p")["findings"][0]["id"]
    assert cli("dismiss", finding, "--vault", pump.root).code == 2
    assert cli("dismiss", finding, "--reason", "A misprint.", "--vault", pump.root).code == 0
    assert "1 finding dismissed" in pump.report("p")
    monkeypatch.setenv("CITEWATCH_HOME", str(tmp_path / "new"))
    pump.page("p", "\n\n" + citing(41))
    assert codes(audit(pump, "p")) == []
    pump.page("p", citing(42))
    assert codes(audit(pump, "p")) == ["quote-altered"]
    pump.page("p", citing(41))
    pump.put("raw/pump.md", PUMP + "More.\n")
    assert codes(audit(pump, "p")) == ["quote-altered"]
    assert "lapsed" in cli("dismiss", "--list", "--vault", pump.root).out


def test_a_dismissal_by_code_or_at_the_prompt_can_be_taken_back(pump, cli, audit):
    pump.page("p", citing(41))
    fix(pump, {APPLY: "d", "Why.*: ": "Known."})
    assert codes(audit(pump, "p")) == []
    cli("dismiss", "p", "quote-altered", "--undo", "--vault", pump.root)
    assert codes(audit(pump, "p")) == ["quote-altered"]


def test_the_queue_begins_with_what_is_false_and_a_dismissal_is_taken_back_in_it(pump, audit):
    pump.page("a", "[[absent]]\n")
    pump.page("p", citing(41))
    shown = fix(pump, {APPLY: ["d", "q"], "Why.*: ": "Known.", NO_REPAIR: "u"})
    assert shown.index("quote-altered") < shown.index("broken-link") < shown.rindex("quote-altered")
    assert codes(audit(pump, "p")) == ["quote-altered"]


class Doubter:
    """Stands in for the local judge."""

    def support(self, questions):
        return [Support("partial", "It does not seem to say this.", "local") for _ in questions]


def test_the_large_model_is_asked_about_one_claim_and_only_on_its_key(pump, program):
    pump.page("p", "The seal is durable.^[raw/pump.md]\n\nThe pump is strong.^[raw/pump.md]\n")
    refresh(pump.workspace("local"), PAGE, judged=True, judge=Doubter())
    answers = {NO_REPAIR: ["l", "q"], "was the last.*: ": "q"}
    shown = converse(["fix", "--all", "--ask", "command", "--vault", pump.root], answers)
    (request,) = map(str, program.requests)
    assert ("durable" in request, "is strong" in request) == (True, False)
    assert "the claim is supported" in shown and "supported" in pump.read(".citewatch-dismissed.jsonl")


@pytest.fixture
def misspelt(pump):
    pump.put("raw/Pump makers' handbook 2.md", PUMP)
    pump.page("a", '---\nsources: ["Pump maker\'s handbok 2.md"]\n---\nThe pump is strong.\n')
    pump.page("b", "It is strong.^[Pump maker's handbok 2.md] It is red.^[Pump maker's handbok 2.md]\n")
    pump.page("c", "It is strong.^[Pump makers' handbook 3.md]\n")
    return pump


def test_a_misspelt_source_is_mended_on_all_pages_in_one_step(misspelt, audit):
    before = pages_of(misspelt)
    assert "on all 2 pages" in fix(misspelt, {APPLY: ["y", "q"], NO_REPAIR: "u"})
    assert pages_of(misspelt) == before
    fix(misspelt, {APPLY: ["y"]})
    assert ["source-missing" in codes(audit(misspelt, slug)) for slug in "abc"] == [False, False, True]


@pytest.mark.parametrize(
    ("written", "file", "is_offered"),
    [
        ("the-studio-pump-hand-book.md", "the-studio-pump-handbook.txt", True),
        ("the-studio-pump-handbook.md.md", "the-studio-pump-handbook-0b666631.md", True),
        ("the-studio-pump-handbook-part-a.md", "the-studio-pump-handbook-part-b.md", False),
        ("how-to-open-the-studio-pump-in-winter.md", "how-to-seal-the-studio-pump-in-winter.md", False),
    ],
)
def test_a_near_name_is_offered_unless_it_is_another_work(written, file, is_offered, pump, audit):
    pump.put(f"raw/{file}", PUMP)
    pump.page("p", f"It is strong.^[raw/{written}]\n")
    (finding,) = audit(pump, "p")["findings"]
    assert [fix["title"] for fix in finding["fixes"]] == [f"Cite raw/{file}"] * is_offered


def test_no_page_is_mended_if_one_of_them_has_changed(misspelt):
    run = FixRun(misspelt.workspace())
    run.read(["wiki/pages/a.md"], judged=False, advance=print)
    queue = ReviewQueue(run)
    item, page = queue.next()
    repair = queue.repairs(item, page)[0]
    misspelt.page("b", "Typed.")
    before = pages_of(misspelt)
    with pytest.raises(PageChangedError):
        queue.apply(item, repair)
    assert pages_of(misspelt) == before


def test_a_misspelt_file_is_mended_in_the_source_page_that_names_it(pump, audit):
    pump.page("pump-manual", "**Source:** raw/manuals/pump.txt\n\nThe pump is strong.\n")
    pump.page("p", citing().replace("raw/pump.md", "[[pump-manual]]"))
    (pump.root / "raw/pump.md").rename(pump.root / "raw/pumps.txt")
    fix(pump, {APPLY: ["y"]}, "p")
    assert verdicts(audit(pump, "p")) == ["supported"]


def test_codes_and_folders_can_be_turned_off(pump, cli):
    pump.page("p", citing(41))
    pump.page("drafts/q", citing(lines="L5"))
    pump.put(".citewatch.toml", 'disable = ["quote-altered"]\nexclude = ["wiki/pages/drafts"]')
    assert cli("audit", "--all", "--vault", pump.root, "--judge", "none").code == 0
