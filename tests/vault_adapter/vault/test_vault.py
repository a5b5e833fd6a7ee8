import json
import os
import unicodedata

import pytest

from tests.conftest import posix_only
from vault_adapter.errors import CitewatchError, UnreadableError
from vault_adapter.files.disk_cache import DiskCache
from vault_adapter.vault import page_names
from vault_adapter.vault.discovery import find_root


def put_all(folder, *paths):
    for path in paths:
        folder.put(path, "Text.\n")


@pytest.mark.parametrize(
    ("files", "target", "expected"),
    [
        (["x.md", "a/x.md"], "x", "x.md"),
        (["a/x.md", "b/x.md"], "x", "a/x.md"),
        (["b/c/x.md", "d/x.md"], "x", "d/x.md"),
        (["b/c/x.md", "d/x.md"], "c/x", "b/c/x.md"),
        (["b/Kiln.md"], "kILN", "b/Kiln.md"),
        ([unicodedata.normalize("NFD", "b/Café.md")], "Café", unicodedata.normalize("NFD", "b/Café.md")),
        (["b/TPM 2.0.md"], "TPM 2.0", "b/TPM 2.0.md"),
        (["b/plan.png"], "plan.png", "b/plan.png"),
        (["wiki/pages/x.md"], "pages/x.md", "wiki/pages/x.md"),
        (["b/x.md"], "../b/x.md", "b/x.md"),
        (["b/x.md"], "/b/x.md", "b/x.md"),
        (["b/x.md"], "./x.md", None),
        (["b/ax.md"], "x", None),
    ],
)
def test_links_resolve_as_in_obsidian(folder, files, target, expected):
    put_all(folder, *files)
    assert folder.open().resolve_link(target, "a/from.md") == expected


def test_only_pages_are_pages(wiki):
    pages = ["wiki/overview.md", "wiki/pages/audit-trail.md", "wiki/pages/index.md", "wiki/pages/kiln.md"]
    put_all(
        wiki, *pages, "raw/a.md", "assets/b.md", "wiki/index.md", "wiki/log.md", "README.md", ".trash/x.md"
    )
    put_all(
        wiki, "Templates/t.md", "Forms/f.md", "Archive/old.md", "wiki/pages/x-draft.md", "wiki/private/p.md"
    )
    put_all(
        wiki, "wiki/pages/audit-kiln-2026-01-02.md", "wiki/pages/lint-2026-01-02.md", "config/link-style.md"
    )
    put_all(wiki, "wiki/pages/p.sync-conflict-20260101-1.md", "wiki/pages/p (Conflicted copy phone 2026).md")
    wiki.put(".obsidian/app.json", json.dumps({"userIgnoreFilters": ["Archive/", "/-draft\\.md$/"]}))
    wiki.put(".obsidian/templates.json", json.dumps({"folder": "Forms"}))
    wiki.put(".citewatch.toml", 'exclude = ["private"]\n')
    vault = wiki.open()
    assert vault.pages() == pages
    assert sum("conflict copies" in warning for warning in vault.warnings) == 1


def test_a_dated_page_about_an_audit_that_cites_sources_is_a_page(wiki):
    wiki.page("audit-of-accounts-2024-03-01", "A.[^1]\n\n[^1]: raw/a.md\n")
    assert wiki.open().pages() == ["wiki/pages/audit-of-accounts-2024-03-01.md"]


@pytest.mark.parametrize(
    ("files", "layout", "is_wiki", "reports", "log"),
    [
        (["SCHEMA.md", "wiki/pages/a.md"], "convention", True, "wiki/pages", "wiki/log.md"),
        (["schema.md", "Wiki/Pages/a.md"], "convention", True, "Wiki/Pages", "Wiki/log.md"),
        (["SCHEMA.md", "pages/a.md"], "convention", True, "pages", "log.md"),
        (["SCHEMA.md", "a.md"], "plain", False, "audits", "log.md"),
        (["concepts/a.md", "references/r.md"], "other", False, "audits", "log.md"),
        (["wiki/entities/a.md", "raw/r.md"], "other", False, "audits", "wiki/log.md"),
        (["Notes/a.md", "References/r.md"], "plain", False, "audits", "log.md"),
    ],
)
def test_layouts(folder, files, layout, is_wiki, reports, log):
    put_all(folder, *files)
    vault = folder.open()
    assert (vault.layout, vault.is_wiki, vault.reports_dir, vault.log_path) == (layout, is_wiki, reports, log)


def test_citations_are_wanted_only_where_the_vault_cites(folder):
    put_all(folder, "concepts/a.md", "sources/r.md")
    assert not folder.open().wants_citations
    folder.put("concepts/b.md", "A claim. ^[r.md]\n")
    assert folder.open().wants_citations


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_schema_is_read_in_any_encoding(wiki, encoding):
    schema = (
        "# Café\r\n- **link_style:** Markdown \r\n## Citations\r\nCite.\r\n```\r\n## x\r\n```\r\n## Log\r\n"
    )
    wiki.put("SCHEMA.md", schema.encode(encoding))
    vault = wiki.open()
    assert vault.link_style.name == "markdown"
    assert vault.citation_rules == "## Citations\nCite.\n```\n## x\n```"


@pytest.mark.parametrize("line", ['judge = "claude"', 'reports = "../elsewhere"', 'sources = ["/etc"]'])
def test_a_vault_cannot_set_what_only_its_owner_may(wiki, line):
    wiki.put(".citewatch.toml", line)
    with pytest.raises(CitewatchError, match=r"\.citewatch\.toml"):
        wiki.open()


@posix_only("needs symbolic links and a named pipe")
def test_links_out_of_the_vault_loops_and_pipes_are_refused_without_hanging(wiki, tmp_path):
    (tmp_path / "private.md").write_text("Private.")
    (wiki.root / "wiki/pages/out.md").symlink_to(tmp_path / "private.md")
    (wiki.root / "wiki/pages/loop").symlink_to(wiki.root)
    (wiki.root / "wiki/pages/self.md").symlink_to("self.md")
    os.mkfifo(wiki.root / "wiki/pages/pipe.md")
    vault = wiki.open()
    assert vault.pages() == ["wiki/pages/out.md", "wiki/pages/pipe.md"]
    for path, cause in zip(vault.pages(), ["outside the vault", "not a regular file"], strict=True):
        with pytest.raises(UnreadableError, match=cause):
            vault.read_page(path)


def test_a_page_is_found_by_slug_name_or_path(wiki):
    file = wiki.page("kiln", "")
    vault = wiki.open()
    names = ["kiln", "Kiln.md", "wiki/pages/kiln.md", "pages/kiln", str(file)]
    assert {vault.find_page(name) for name in names} == {"wiki/pages/kiln.md"}
    with pytest.raises(CitewatchError, match="Did you mean kiln"):
        vault.find_page("klin")


def test_a_name_that_two_pages_share_is_not_guessed(folder):
    put_all(folder, "a/x.md", "b/x.md")
    with pytest.raises(CitewatchError, match=r"a/x\.md, b/x\.md"):
        folder.open().find_page("x")


def test_the_root_is_found_upward_and_then_in_the_wikis_folder(wiki, tmp_path, monkeypatch):
    file = wiki.page("kiln", "")
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert find_root(page=str(file)) == wiki.root
    with pytest.raises(CitewatchError, match="--vault"):
        find_root()
    (tmp_path / "wikis/one/.obsidian").mkdir(parents=True)
    assert find_root() == tmp_path / "wikis/one"
    monkeypatch.chdir(file.parent)
    assert find_root() == wiki.root


def test_the_processes_of_one_audit_read_the_pages_names_once(wiki, tmp_path, monkeypatch):
    def called(name):
        vault = wiki.open()
        vault.files.freeze()
        return page_names.pages_called(vault, name, DiskCache(tmp_path / "names"))

    wiki.page("kiln", "# The Big Oven\n")
    assert called("the big oven") == ["wiki/pages/kiln.md"]
    with monkeypatch.context() as patch:
        patch.delattr(page_names, "read_text")
        assert called("the big oven") == ["wiki/pages/kiln.md"]
    wiki.page("kiln", "# The Furnace\n")
    assert (called("the big oven"), called("the furnace")) == ([], ["wiki/pages/kiln.md"])
