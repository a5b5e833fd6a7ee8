"""Names, letter case and held files, as Windows and macOS have them."""

import json
import os
import tempfile
import threading
from pathlib import Path

import pytest

from tests.conftest import ON_WINDOWS, PUMP, UNDER_WINE, citing, codes, reviewer, verdicts
from vault_adapter.markdown.edits import Edit
from vault_adapter.platform import long_path, open_to_read
from vault_adapter.writing import safe_write
from vault_workflows.state.paths import vault_id

windows_only = pytest.mark.skipif(not ON_WINDOWS, reason="only Windows does this")
PAGE = "wiki/pages/p.md"


@pytest.fixture
def ignoring_case(pump):
    if not (pump.root / "RAW").exists():
        pytest.skip("this disk tells letter case apart")
    return pump


def test_a_vault_typed_in_another_case_is_the_same_vault(ignoring_case, cli):
    root = ignoring_case.root
    shown = cli("status", "--vault", root.with_name("VAULT"), "--format", "json").json["vault"]
    assert vault_id(Path(shown)) == vault_id(root)


def test_a_rename_that_changes_only_the_case_leaves_no_ghost(ignoring_case):
    page = ignoring_case.page("p", "Text.\n")
    vault = ignoring_case.open()
    page.rename(page.with_name("q.md")).rename(page.with_name("P.md"))  # Wine ignores it in one step.
    for path in (PAGE, "wiki/pages/P.md"):
        vault.files.update(path)
    assert vault.pages() == ["wiki/pages/P.md"]


@pytest.mark.parametrize("path", ["wiki/pages/aux.md", "wiki/pages/" + "a long folder name/" * 15 + "p.md"])
def test_a_reserved_name_or_a_long_path_is_audited_reported_and_stamped(path, pump, cli, configure):
    configure(reviewer())
    file = Path(long_path(str(pump.root / path)))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(citing(41).encode())
    done = cli("audit", file.stem, "--strong", "--vault", pump.root, "--judge", "none", "--format", "json")
    (page,) = done.json["pages"]
    assert (page["path"], codes(page)) == (path, ["quote-altered"])
    assert Path(long_path(str(pump.root / page["report"]))).is_file()
    if UNDER_WINE and len(path) > 260:
        pytest.skip("Wine cannot resolve so long a path, which the writer must")
    assert file.read_bytes().startswith(b"---\nreview:") and file.read_bytes().endswith(citing(41).encode())


def test_a_backslash_in_a_citation_is_a_slash_in_the_result(pump, audit):
    pump.page("sub/p", citing(41).replace("raw/pump", "raw\\pump"))
    page = audit(pump, str(pump.root / "wiki/pages/sub/p.md"))
    assert (page["path"], page["citations"][0]["source"]) == ("wiki/pages/sub/p.md", "raw/pump.md")


@pytest.mark.parametrize("cited", ["^[Q:\\My Papers\\a.md]", "[^1]\n\n[^1]: Q:\\Papers\\a.md L3"])
def test_a_drive_letter_is_part_of_the_name(cited, wiki, audit):
    wiki.page("p", f"It is so.{cited}\n")
    assert audit(wiki, "p")["findings"][0]["source"].startswith("Q:")


def test_a_finding_has_the_same_id_on_every_system(pump, audit):
    pump.page("sub/p", citing(41).replace("\n", os.linesep))
    assert [finding["id"] for finding in audit(pump, "p")["findings"]] == ["f746d1b8"]


@pytest.mark.parametrize("encoding", ["cp1252", "cp437"])
def test_output_survives_a_console_that_is_not_utf_8_and_json_loses_nothing(encoding, pump, run):
    pump.page("ポンプ é", citing(41))
    options = {"env": {**os.environ, "PYTHONIOENCODING": encoding}, "encoding": encoding}
    arguments = ("audit", "--all", "--vault", pump.root, "--judge", "none")
    text = run(*arguments, **options)
    assert (text.code, "1 error" in text.out) == (1, True)
    assert json.loads(run(*arguments, "--format", "json", **options).out)["pages"][0]["path"].endswith(
        "ポンプ é.md"
    )


@windows_only
def test_a_junction_that_leads_out_of_the_vault_is_not_followed(wiki, tmp_path, audit):
    import _winapi

    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/pump.md").write_bytes(PUMP.encode())
    try:
        _winapi.CreateJunction(str(tmp_path / "outside"), str(wiki.root / "raw/out"))
    except OSError:
        pytest.skip("junctions cannot be made here, as under Wine")
    wiki.page("p", citing().replace("raw/", "raw/out/"))
    assert verdicts(audit(wiki, "p")) == ["source-missing"]


@windows_only
def test_a_source_on_another_drive_is_read_only_under_a_source_root(wiki, audit, configure):
    drives = (Path(f"{letter}:/") for letter in "CDZ" if letter != wiki.root.drive[0])
    if not (
        base := next(
            (each for drive in drives for each in (drive / "tmp", drive / "a") if each.is_dir()), None
        )
    ):
        pytest.skip("needs a scratch folder on a second drive")
    with tempfile.TemporaryDirectory(dir=base) as papers:
        Path(papers, "pump.md").write_bytes(PUMP.encode())
        wiki.page("p", citing().replace("raw/", f"{papers}\\"))
        assert verdicts(audit(wiki, "p")) == ["source-missing"]
        configure(f"source_roots = ['{papers}']")
        assert verdicts(audit(wiki, "p")) == ["supported"]


@windows_only
def test_nobody_else_can_write_a_page_while_it_is_being_written(wiki, monkeypatch):
    file, write, refused = wiki.page("p", "Text.\n"), safe_write.write_at, []

    def write_while_an_editor_saves(*arguments):
        with pytest.raises(PermissionError) as error:
            file.write_bytes(b"Saved.\n")
        refused.append(error)
        write(*arguments)

    monkeypatch.setattr(safe_write, "write_at", write_while_an_editor_saves)
    ws = wiki.workspace()
    ws.writer.edit(ws.vault.read_page(PAGE), [Edit(0, 0, "More. ")])
    assert (len(refused), wiki.read(PAGE)) == (2, "More. Text.\n")


@windows_only
def test_a_report_that_is_held_is_waited_for_briefly_and_then_left_as_it_was(wiki):
    def report(text):
        return f"---\ngenerator: citewatch\n---\n{text}\n"

    writer = wiki.workspace().writer
    writer.replace_owned("r.md", report("first"))
    with (wiki.root / "r.md").open("rb") as scanner:
        with pytest.raises(safe_write.FileInUseError, match=r"Another program has r\.md open"):
            writer.replace_owned("r.md", report("second"))
        assert wiki.snapshot().keys() == {"SCHEMA.md", "r.md"} and wiki.read("r.md") == report("first")
        threading.Timer(0.1, scanner.close).start()
        writer.replace_owned("r.md", report("third"))
    assert wiki.read("r.md") == report("third")


def test_a_page_that_is_being_read_can_still_be_saved_and_deleted(wiki):
    file = wiki.page("p", "One\r\n\x1aTwo\n")
    descriptor = open_to_read(file)
    try:
        assert os.read(descriptor, 99) == b"One\r\n\x1aTwo\n"
        file.write_bytes(b"Saved.\n")
        file.unlink()
    finally:
        os.close(descriptor)
