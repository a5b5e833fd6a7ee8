import pytest

from tests.conftest import PUMP, SCHEMA, Folder, citing
from tests.terminal import converse


@pytest.fixture
def repository(tmp_path, cli):
    """A wiki in a subfolder of a repository, with one fix made."""
    top, vault = Folder(tmp_path / "top"), Folder(tmp_path / "top/notes")
    vault.put("SCHEMA.md", SCHEMA)
    vault.put("raw/pump.md", PUMP)
    vault.page("p", citing(lines="L5"))
    top.put("code.txt", "one\n")
    top.commit_all()
    cli("fix", "p", "--safe", "--vault", vault.root)
    cli("audit", "p", "--judge", "none", "--vault", vault.root)
    return top, vault


def test_only_citewatchs_files_are_committed_and_staged_work_stays(repository, cli):
    top, vault = repository
    top.put("code.txt", "two\n")
    top.git("add", "code.txt")
    vault.page("mine", "My own.\n")
    assert "Nothing was committed" in cli("commit", "--vault", vault.root).out
    converse(["commit", "--vault", vault.root], {r"Commit\? ": "y"})
    assert top.git("show", "--name-only", "--format=").split() == [
        "notes/.gitignore",
        "notes/wiki/pages/p.md",
    ]
    assert top.git("log", "-1", "--format=%s|%(trailers)").split("|")[0].startswith("fix: ")
    assert top.git("log", "-1", "--format=%(trailers)").strip() == "Wiki-Op: audit"
    assert top.git("status", "--short").splitlines() == ["M  code.txt", "?? notes/wiki/pages/mine.md"]
    assert "nothing to commit" in cli("commit", "--yes", "--vault", vault.root).out


def test_a_page_that_also_holds_the_owners_edits_is_pointed_out(repository, cli):
    _, vault = repository
    assert "your own" not in cli("commit", "--vault", vault.root).out
    vault.page("p", citing() + "\nMine.\n")
    assert "p.md also holds your own uncommitted edits" in cli("commit", "--vault", vault.root).out


def test_a_hook_that_fails_leaves_everything_as_it_was(repository, cli):
    top, vault = repository
    top.put(".git/hooks/pre-commit", "#!/bin/sh\necho 'not today'\nexit 1\n").chmod(0o755)
    before = top.git("status", "--short")
    done = cli("commit", "--yes", "--run-hooks", "--vault", vault.root)
    assert (done.code, "not today" in done.err, top.git("status", "--short")) == (2, True, before)


def test_stamps_alone_are_a_chore(repository, cli, configure):
    top, vault = repository
    cli("commit", "--yes", "--vault", vault.root)
    configure("[review]\ncommand = ['echo', '[]']")
    cli("audit", "p", "--reviewer", "command", "--judge", "none", "--vault", vault.root)
    cli("commit", "--yes", "--vault", vault.root)
    assert top.git("log", "-1", "--format=%s") == "chore: stamp 1 page\n"


@pytest.mark.parametrize(
    ("usual", "subject"),
    [("Add a page", "Mend audit"), ("[wiki] more", "[wiki] mend"), ("docs(wiki): more", "fix(wiki): mend")],
)
def test_the_subject_follows_the_repositorys_convention(usual, subject, repository, cli):
    top, vault = repository
    for _ in range(6):
        top.git("commit", "--allow-empty", "-qm", usual)
    cli("commit", "--yes", "--vault", vault.root)
    assert top.git("log", "-1", "--format=%s").startswith(subject)


def test_outside_git_it_says_where_fixes_are_recorded(wiki, cli):
    assert "log.md" in cli("commit", "--vault", wiki.root).err
