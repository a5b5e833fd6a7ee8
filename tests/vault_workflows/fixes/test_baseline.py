import json

import pytest

from tests.conftest import PUMP, citing, codes
from tests.terminal import converse
from vault_workflows.audit.staleness import out_of_date

FILE = ".citewatch-baseline.jsonl"
PROSE = "\n## What the studio asks about the pump each winter?\n\nWho drains the hose and oils the shaft?\n"
OTHER = "## Which clay suits a raku firing best?\n\nHow long should it dry by the north window, and why?\n"


@pytest.fixture
def command(pump, cli, configure):
    configure('judge = "none"')
    pump.page("p", citing(41) + PROSE)
    return lambda *words: cli(*words, "--vault", pump.root)


@pytest.fixture
def shown(command):
    """Audit without writing, and give each page's codes."""

    def invoke():
        pages = command("audit", "--all", "--no-write", "--format", "json").json["pages"]
        return {page["path"].rpartition("/")[2][:-3]: codes(page) for page in pages if page["findings"]}

    return invoke


def rename(vault, old, new, added=""):
    vault.page(new, vault.read(f"wiki/pages/{old}.md") + added)
    (vault.root / f"wiki/pages/{old}.md").unlink()


def test_it_says_how_many_and_writes_only_on_a_yes(pump, command):
    for flags in ([], ["--yes", "--no-write"]):
        assert "accepts 1 finding on 1 page: 1 error" in command("baseline", *flags).out
        assert FILE not in pump.snapshot()
    converse(["baseline", "--vault", pump.root], {r"Go ahead\? ": "y"})
    before = pump.snapshot()
    assert "up to date" in command("baseline", "--yes").out
    assert (FILE in before, pump.snapshot()) == (True, before)


def test_only_new_findings_show_and_fail_and_the_old_stay_counted(
    pump, command, shown, monkeypatch, tmp_path
):
    command("audit", "p")
    command("baseline", "--yes")
    assert "1 finding accepted" in pump.report("p")
    assert out_of_date(pump.workspace()).affected == []
    monkeypatch.setenv("CITEWATCH_HOME", str(tmp_path / "ci"))
    done = command("audit", "--all", "--no-write", "--judge", "none", "--fail-on", "info", "--format", "json")
    assert (done.code, done.json["pages"][0]["result"], done.json["pages"][0]["accepted"]) == (
        0,
        "accepted",
        1,
    )
    assert "quote-altered" in command("baseline", "--list").out
    assert command("verify", "p", "--checks", "grounding", "--accept-unchecked", "--judge", "none").code == 1
    pump.page("p", "\n\n" + citing(42) + PROSE)
    assert command("audit", "--all", "--judge", "none").code == 1


def test_a_stored_result_still_follows_its_source_after_a_baseline(pump, command):
    command("baseline", "--yes")
    pump.put("raw/pump.md", PUMP.replace("40", "39"))
    assert out_of_date(pump.workspace()).affected == ["wiki/pages/p.md"]


def test_one_more_of_the_very_same_finding_is_new(pump, command, shown):
    command("baseline", "--yes")
    pump.page("p", citing(41) + "\n" + citing(41).replace("^1", "^2") + PROSE)
    assert shown() == {"p": ["quote-altered"]}
    command("baseline", "--yes")
    assert shown() == {}


def test_prune_drops_what_was_mended_and_accepts_nothing_and_remove_shows_all(pump, command, shown):
    pump.page("q", citing(42))
    command("baseline", "--yes")
    pump.page("q", citing(43))
    assert command("baseline", "--prune", "--yes", "--format", "json").json["dropped"] == 1
    assert ("q.md" in pump.read(FILE), list(shown())) == (False, ["q"])
    command("baseline", "--remove", "--yes")
    assert (FILE in pump.snapshot(), list(shown())) == (False, ["p", "q"])


def test_prune_keeps_what_a_judge_found_in_a_clone_where_none_has_read_the_page(
    pump, program, cli, home, monkeypatch
):
    def baseline(*words):
        return cli("baseline", *words, "--yes", "--vault", pump.root, "--format", "json").json

    pump.page("p", "The seal is durable.^[raw/pump.md]\n")
    program.answer("contradicted")
    assert baseline("--judge", "command")["accepted"] == 1
    monkeypatch.setenv("CITEWATCH_HOME", str(home / "another clone"))
    assert (baseline("--prune")["dropped"], "claim-unsupported" in pump.read(FILE)) == (0, True)
    assert baseline("--prune", "--judge", "none")["dropped"] == 1


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: ("\ufeff" + text.replace("\n", "\r\n\r\n")).encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: f"<<<<<<< ours\n{text}=======\n{text}>>>>>>> theirs\n[1]\n".encode(),
        lambda text: "\n".join(reversed(text.splitlines())).encode(),
    ],
)
def test_the_file_reads_the_same_however_it_is_saved(saved, pump, command, shown):
    command("baseline", "--yes")
    pump.put(FILE, saved(pump.read(FILE)))
    assert shown() == {}


def test_a_damaged_line_is_named_and_accepts_nothing(pump, command):
    command("baseline", "--yes")
    pump.put(FILE, "<<<<<<< ours\n" + pump.read(FILE).rstrip("}\n") + ",}\n")
    done = command("audit", "--all")
    assert (done.code, f"Line 5 of {FILE} is not a JSON object. " in done.err) == (1, True)
    assert f"Line 5 of {FILE}" in command("doctor").out


def test_a_newer_format_is_refused(pump, command):
    pump.put(FILE, '{"format": 99}\n')
    assert (command("baseline", "--yes").code, pump.read(FILE)) == (2, '{"format": 99}\n')


def test_two_branches_that_accept_findings_on_neighbouring_pages_merge_without_a_driver(pump, command, shown):
    pump.page("q", citing(41) + OTHER)
    command("baseline", "--yes")
    pump.commit_all()
    for branch, slug in (("one", "p"), ("two", "q")):
        pump.git("checkout", "-qb", branch, "main")
        pump.page(slug, pump.read(f"wiki/pages/{slug}.md") + "\n[[nowhere]]\n")
        command("baseline", "--yes")
        pump.git("commit", "-qam", branch)
    pump.git("merge", "-q", "--no-edit", "one")
    assert shown() == {}


@pytest.fixture(params=["baseline", "dismissal"])
def silenced(request, command):
    words = (
        ["baseline", "--yes"]
        if request.param == "baseline"
        else ["dismiss", "p", "quote-altered", "--reason", "."]
    )
    assert command(*words).code == 0


def test_both_follow_a_page_that_is_renamed_moved_and_edited(silenced, pump, shown):
    rename(pump, "p", "old/pump notes", "\nWho wrote this?\n")
    assert shown() == {}
    pump.page("p", OTHER)
    assert shown() == {}


def test_neither_covers_a_copy_or_another_page_with_the_same_finding(silenced, pump, command, shown):
    pump.page("copy", citing(41) + PROSE)
    pump.page("other", OTHER + "\n" + citing(41).replace("The pump moves 40 litres a minute.", "Why?"))
    assert list(shown()) == ["copy", "other"]
    command("sweep")
    (pump.root / "wiki/pages/p.md").unlink()
    assert "wiki/pages/copy.md" in out_of_date(pump.workspace()).affected
    assert list(shown()) == ["other"]


def test_a_dismissal_from_the_first_release_follows_a_rename_and_can_be_taken_back(pump, command, shown):
    command("dismiss", "p", "quote-altered", "--reason", ".")
    entry = json.loads(pump.read(".citewatch-dismissed.jsonl"))
    del entry["fingerprint"]
    pump.put(".citewatch-dismissed.jsonl", json.dumps(entry) + "\n")
    rename(pump, "p", "q")
    assert shown() == {}
    command("dismiss", "q", "quote-altered", "--undo")
    assert shown() == {"q": ["quote-altered"]}


@pytest.mark.model
def test_what_the_local_judge_found_is_accepted_though_its_result_has_gone_stale(pump, cli):
    pump.page("p", "Running the pump dry does it no harm.^[raw/pump.md]\n")
    audit = ("audit", "--all", "--fail-on", "warning", "--vault", pump.root)
    assert cli(*audit, "--judge", "none").code == 0
    assert cli(*audit).code == 1
    pump.put(".citewatch.toml", 'disable = ["no-range"]')
    cli("fix", "--all", "--safe", "--vault", pump.root)
    assert cli(*audit).code == 1
    pump.put(".citewatch.toml", 'disable = ["no-locator"]')
    cli("baseline", "--yes", "--vault", pump.root)
    assert cli(*audit).code == 0
