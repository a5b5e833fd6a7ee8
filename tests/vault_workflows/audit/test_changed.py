"""`audit --changed` and `--files` check every page whose result a change may have altered."""

import pytest

from tests.conftest import PUMP, SCHEMA, Folder, citing

URL = "https://example.org/pump"
BIB = "@article{reed, title={Pumps}, file={raw/pump.md}}\n"
CLIPPING = f"---\nsource: {URL}\ntags: [clippings]\n---\n{PUMP}"
QUOTE = 'The manual says that "the pump moves 40 litres a minute"'


@pytest.fixture
def vault(tmp_path, configure):
    """A wiki in a folder of a repository, with a page for each way to a source."""
    top, vault = Folder(tmp_path / "top"), Folder(tmp_path / "top/notes")
    configure(f"judge = 'none'\nsource_roots = [{str(top.root / 'docs')!r}]".replace("\\\\", "/"))
    top.put("docs/outside.md", PUMP)
    top.put("code.py", "")
    for path, text in {
        "SCHEMA.md": SCHEMA,
        "raw/pump.md": PUMP,
        "raw/other.md": "Nothing of the kind.\n",
        "raw/clipped.md": CLIPPING,
        "refs.bib": BIB,
        ".obsidian/app.json": '{"userIgnoreFilters": ["wiki/pages/hidden"]}',
        "wiki/pages/hidden.md": citing(41),
        "wiki/pages/by-key.md": f"{QUOTE} [@reed].\n",
        "wiki/pages/by-url.md": f"{QUOTE} ([manual]({URL})).\n",
        "wiki/pages/manual.md": "# Manual\n\n**Source:** raw/pump.md\n",
        "wiki/pages/by-summary.md": citing().replace("raw/pump.md", "[[manual]]"),
        "wiki/pages/by-root.md": citing().replace("raw/pump.md", "../docs/outside.md"),
        "wiki/pages/alone.md": "# Alone\n",
    }.items():
        vault.put(path, text)
    top.commit_all()
    return vault


def audited(cli, vault, *flags):
    pages = cli("audit", "--vault", vault.root, "--no-write", "--format", "json", *flags).json["pages"]
    return {page["path"].removeprefix("wiki/pages/").removesuffix(".md") for page in pages}


EVERY = {"by-key", "by-url", "manual", "by-summary", "by-root", "alone"}


@pytest.mark.parametrize(
    ("path", "text", "touched"),
    [
        ("refs.bib", BIB.replace("pump.md", "other.md"), {"by-key"}),
        ("refs.bib", BIB.replace("reed", "rush"), {"by-key"}),
        ("refs.bib", None, {"by-key"}),
        ("raw/clipped.md", CLIPPING.replace(URL, f"{URL}-two"), {"by-url"}),
        ("raw/clipped.md", None, {"by-url"}),
        ("wiki/pages/manual.md", "# Manual\n\n**Source:** raw/other.md\n", {"manual", "by-summary"}),
        ("wiki/pages/manual.md", None, {"by-summary"}),
        ("../docs/outside.md", "Changed.\n", {"by-root"}),
        (".citewatch.toml", "require_citations = false\n", EVERY),
        ("SCHEMA.md", "# Schema\n", EVERY),
        (".obsidian/app.json", "{}", {"hidden"}),
        (".obsidian/app.json", '{"userIgnoreFilters": ["wiki/pages/hidden"], "spellcheck": true}', set()),
        ("refs.bib", BIB + "@book{more, title={More}}\n", set()),
        ("../code.py", "pass\n", set()),
    ],
)
def test_changed_finds_the_pages_that_rest_on_a_file(path, text, touched, vault, cli):
    if text is None:
        (vault.root / path).unlink()
    else:
        vault.put(path, text)
    assert audited(cli, vault, "--changed") == touched
    if not path.startswith(("../", ".obsidian")):
        assert audited(cli, vault, "--files", vault.root / path) >= touched


def test_a_staged_deletion_counts_though_pre_commit_does_not_name_it(vault, cli):
    vault.git("rm", "-q", "refs.bib")
    assert audited(cli, vault, "--files") == {"by-key"}


def test_a_finding_that_leaves_the_baseline_fails_again(vault, cli):
    vault.page("false", citing(41))
    cli("baseline", "--yes", "--vault", vault.root)
    vault.git("add", "-A")
    vault.git("commit", "-qm", "baseline")
    (vault.root / ".citewatch-baseline.jsonl").unlink()
    assert "false" in audited(cli, vault, "--changed")


def test_settings_that_the_repository_holds_bear_on_every_page(vault, cli, monkeypatch):
    monkeypatch.setenv("CITEWATCH_HOME", str(vault.root.parent / "ci"))
    vault.put("../ci/config.toml", "judge = 'none'\nquotes = 'literal'\n")
    assert audited(cli, vault, "--changed") == EVERY
