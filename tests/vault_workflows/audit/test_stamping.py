import json
import os
import sys
from contextlib import closing

import pytest

from tests.conftest import PUMP, Folder, citing, codes, reviewer
from tests.running import until
from vault_adapter.markdown.parse import parse_page
from vault_adapter.markdown.stamps import read_stamp, without_stamps
from vault_workflows.audit.pipeline import audit_page
from vault_workflows.audit.second_opinion import review_if_due
from vault_workflows.audit.stamping import NotNowError, recount_stamp

PAGE = "wiki/pages/p.md"
PARTS = "".join(f"\n## Part {number}\n" for number in range(8))


@pytest.fixture(autouse=True)
def agreeing_reviewer(configure):
    configure(f"judge = 'none'\n[watch]\nstamp_after = 0\n{reviewer()}")


def stamp_of(vault):
    return read_stamp(vault.open().read_page(PAGE))


def by_daemon(vault, step=review_if_due):
    with closing(vault.workspace()) as ws:
        step(ws, audit_page(ws, PAGE))
    return stamp_of(vault)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (citing(), ("clean", 0, 0)),
        (citing().replace("pump.md", "gone.md"), ("clean", 0, 1)),
        ("The pump is very quiet at night.^[raw/pump.md]\n", ("clean", 0, 1)),
        ("The pump moves 77 litres a minute.^[raw/pump.md]\n", ("clean", 1)),
        ("---\ncontradiction-check: failed\n---\n" + citing(), ("disputed", 1, 0)),
    ],
)
def test_a_stamp_is_a_bare_clean_only_if_all_was_checked(text, wanted, pump):
    pump.page("p", text)
    stamp = by_daemon(pump)
    assert (stamp.status, stamp.open, stamp.unchecked)[: len(wanted)] == wanted


def test_the_baseline_hides_nothing_from_a_stamp(pump, cli):
    pump.page("p", citing(41))
    cli("baseline", "--yes", "--vault", pump.root)
    assert by_daemon(pump).open == 1


@pytest.mark.parametrize("how", ["strong", "sweep", "daemon"])
@pytest.mark.parametrize(("source", "counts"), [(PUMP.replace("40", "99"), (1, 0)), (None, (0, 1))])
def test_a_stamp_follows_a_source_that_changes_under_it(how, source, counts, pump, cli, audit):
    pump.page("p", citing())
    audit(pump, "p", "--strong")
    pump.put("raw/pump.md", source) if source else (pump.root / "raw/pump.md").unlink()
    assert "stamp-outdated" in codes(audit(pump, "p"))
    if how == "daemon":
        by_daemon(pump, recount_stamp)
    else:
        cli(*(["sweep"] if how == "sweep" else ["audit", "--strong", "p"]), "--vault", pump.root)
    assert (stamp_of(pump).open, stamp_of(pump).unchecked) == counts
    assert "stamp-outdated" not in codes(audit(pump, "p"))


def test_a_stamp_that_merely_counted_otherwise_is_not_rewritten(pump):
    pump.page("p", "The pump is very quiet at night.^[raw/pump.md]\n")
    by_daemon(pump)
    text = pump.page("p", pump.read(PAGE).replace("  unchecked: 1\n", "")).read_text()
    by_daemon(pump)
    assert pump.read(PAGE) == text


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS does not say who has a file open")
def test_a_page_that_a_program_is_writing_waits(pump):
    with pump.page("p", "").open("w") as stream:
        print(citing(), file=stream, flush=True)
        with pytest.raises(NotNowError):
            by_daemon(pump)
    assert by_daemon(pump).status == "clean"


def test_a_hard_linked_page_is_left_alone(pump, cli):
    os.link(pump.put("raw/copy.md", citing(lines="L5")), pump.root / PAGE)
    cli("fix", "p", "--safe", "--vault", pump.root)
    assert (by_daemon(pump), pump.read("raw/copy.md")) == (None, citing(lines="L5"))


@pytest.mark.parametrize("matter", ['{"title": "P"}', '{\n  "title": "P",\n  "tags": ["a"]\n}'])
def test_json_frontmatter_takes_a_stamp_and_stays_json(matter, pump):
    text = pump.page("p", f"---\n{matter}\n---\n{citing()}").read_text()
    first = by_daemon(pump)
    pump.page("p", pump.read(PAGE) + PARTS)
    assert by_daemon(pump).digest != first.digest
    page = parse_page(PAGE, pump.read(PAGE))
    assert (json.loads(page.frontmatter.yaml)["title"], without_stamps(page)) == ("P", text + PARTS)


@pytest.fixture
def clone(pump, tmp_path):
    pump.page("p", f"---\ntitle: P\n---\n{citing()}{PARTS}")
    pump.commit_all()
    pump.git("clone", "-q", ".", str(tmp_path / "a clone"))
    return Folder(tmp_path / "a clone")


def commit_edit(vault, old, new, stamped=True):
    vault.page("p", vault.read(PAGE).replace(old, new))
    assert not stamped or by_daemon(vault)
    vault.git("commit", "-qam", new)


def test_what_came_by_clone_pull_or_checkout_is_not_stamped_and_an_edit_is(pump, clone):
    assert by_daemon(clone) is None
    commit_edit(pump, "Part 1", "Part one", stamped=False)
    clone.git("pull", "-q")
    assert by_daemon(clone) is None
    clone.git("checkout", "HEAD~", "--", PAGE)
    assert by_daemon(clone) is None
    commit_edit(clone, "Part 2", "Part two", stamped=False)
    clone.git("checkout", "-q", "HEAD~")
    clone.git("checkout", "-q", "main")
    assert by_daemon(clone) is None
    # This edit was committed before its quiet time was over.
    assert by_daemon(pump).status == "clean"


def test_a_source_that_changes_by_a_pull_leaves_the_stamp_alone_and_one_changed_here_does_not(pump, clone):
    commit_edit(pump, "Part 1", "Part one")
    pump.put("raw/pump.md", PUMP.replace("40", "99"))
    pump.git("commit", "-qam", "source")
    clone.git("pull", "-q")
    assert (by_daemon(clone, recount_stamp).open, clone.git("status", "--porcelain")) == (0, "")
    clone.put("raw/pump.md", PUMP.replace("40", "98"))
    assert by_daemon(clone, recount_stamp).open == 1


def test_a_running_daemon_corrects_a_stamp_when_its_source_changes(pump, watch):
    watch(pump).ready()
    pump.page("p", citing())
    until(lambda: "digest" in pump.read(PAGE))
    pump.put("raw/pump.md", PUMP.replace("40", "99"))
    until(lambda: "  open: 1\n" in pump.read(PAGE))


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_the_merge_driver_merges_the_text_and_drops_stamps_that_no_longer_fit(how, pump, clone, cli):
    assert cli("setup", "git", "--vault", clone.root).code == 0
    commit_edit(pump, "Part 1", "Part one")
    commit_edit(clone, "Part 6", "Part six")
    clone.git("pull", "-q", how)
    text = f"---\ntitle: P\n---\n{citing()}{PARTS}"
    assert clone.read(PAGE) == text.replace("Part 1", "Part one").replace("Part 6", "Part six")


def test_the_merge_driver_keeps_a_stamp_that_fits_the_merged_text(pump, clone, cli, audit):
    cli("setup", "git", "--vault", clone.root)
    commit_edit(pump, "Part 1", "Part one")
    audit(clone, "p", "--strong")
    clone.git("commit", "-qam", "stamp")
    clone.git("pull", "-q", "--no-rebase")
    assert clone.read(PAGE) == pump.read(PAGE)


@pytest.mark.parametrize("uninstalled", [False, True])
def test_a_real_conflict_stays_one_even_if_citewatch_is_gone(uninstalled, pump, clone, cli):
    cli("setup", "git", "--vault", clone.root)
    if uninstalled:
        line = clone.git("config", "merge.citewatch.driver").strip()
        clone.git("config", "merge.citewatch.driver", line.replace("citewatch.merge_driver", "absent"))
    commit_edit(pump, "Part 1", "Part one")
    commit_edit(clone, "Part 1", "Part I")
    with pytest.raises(Exception, match="exit status 1"):
        clone.git("pull", "-q", "--no-rebase")
    assert "<<<<<<< ours\n## Part I\n=======\n## Part one\n>>>>>>> theirs\n" in clone.read(PAGE)
    assert clone.read(PAGE).count("<<<<<<<") == 1 + uninstalled


def conflict(pump, clone, stamped):
    """Both sides change one line in different ways, and each changes another that the other leaves."""
    commit_edit(pump, "Part 1\n\n## Part 2\n\n## Part 3", "Part one\n\n## Part 2\n\n## Part three", stamped)
    commit_edit(clone, "Part 1", "Part I", stamped)
    commit_edit(clone, "Part 7", "Part VII", stamped)
    clone.git("fetch", "-q")


def body(vault):
    page = vault.open().read_page(PAGE)
    assert not page.frontmatter.error and page.text.count("digest:") <= 1
    return without_stamps(page)


@pytest.mark.parametrize(
    ("command", "stamped", "winner"),
    [
        ("merge -X theirs origin/main", False, "one"),
        ("merge -Xours origin/main", True, "I"),
        ("merge -m -Xours --strategy-option=theirs origin/main", True, "one"),
        ("pull --no-rebase --strategy-option theirs", True, "one"),
        ("pull --rebase -X theirs", True, "I"),
        ("cherry-pick -X theirs origin/main", True, "one"),
        ("-c branch.main.mergeOptions=-Xtheirs merge origin/main", True, "one"),
    ],
)
def test_the_merge_driver_takes_the_side_that_git_was_told_to(command, stamped, winner, pump, clone, cli):
    cli("setup", "git", "--vault", clone.root)
    conflict(pump, clone, stamped)
    clone.git(*command.split())
    parts = PARTS.replace("1", winner).replace("3", "three").replace("7", "VII")
    assert body(clone) == f"---\ntitle: P\n---\n{citing()}{parts}"


def test_the_merge_driver_keeps_the_options_of_a_rebase_that_is_continued(pump, clone, cli):
    cli("setup", "git", "--vault", clone.root)
    conflict(pump, clone, stamped=False)
    clone.git("-c", "sequence.editor=sed -i.bak '1s/^/break\\n/'", "rebase", "-i", "-Xtheirs", "origin/main")
    clone.git("rebase", "--continue")
    assert "Part I\n" in body(clone)


def test_the_merge_driver_ignores_spaces_when_git_was_told_to(pump, clone, cli):
    cli("setup", "git", "--vault", clone.root)
    commit_edit(pump, "Part 1", "Part   1")
    commit_edit(clone, "Part 1", "Part I")
    clone.git("pull", "-q", "--no-rebase", "-Xignore-space-change")
    assert "Part I\n" in body(clone)


@pytest.mark.parametrize(
    ("file", "rule", "wanted"),
    [
        (".gitattributes", "merge=union", "## Part I\n## Part one\n"),
        (".git/info/attributes", "merge=union", "## Part I\n## Part one\n"),
        ("wiki/.gitattributes", "merge=take", "## Part one\n\n## Part 2"),
    ],
)
def test_a_merge_attribute_holds_whenever_it_was_given(file, rule, wanted, pump, clone, cli):
    if file.startswith(".git/"):
        clone.put(file, f"*.md {rule}\n")
    cli("setup", "git", "--vault", clone.root)
    if not file.startswith(".git/"):
        clone.put(file, f"*.md {rule}\n")
    clone.git("config", "merge.take.driver", "test -e %P && cp %B %A")
    conflict(pump, clone, stamped=not file.startswith(".git/"))
    clone.git("merge", "origin/main")
    assert wanted in body(clone)


def test_setup_git_covers_only_the_vault_is_idempotent_and_can_be_removed(folder, cli):
    root = folder.put("my [wiki]/a page.md", "").parent
    folder.put("my [wiki]/log.md", "")
    folder.put(".gitattributes", "log.md merge=union\n")
    folder.commit_all()
    files = [folder.put(".git/info/attributes", "*.png binary\n"), folder.root / ".git/config"]

    def setup(*flags):
        assert cli("setup", "git", "--vault", root, *flags).code == 0
        return [file.read_text() for file in files]

    before = setup("--print")
    assert "citewatch" not in "".join(before)
    assert setup() == setup()
    found = folder.git("check-attr", "merge", "my [wiki]/a page.md", "my [wiki]/log.md", "beside.md")
    assert [line.rpartition(" ")[2] for line in found.splitlines()] == [
        "citewatch",
        "citewatch",
        "unspecified",
    ]
    assert (folder.git("status", "--porcelain"), setup("--remove")) == ("", before)
