"""From a target to its file: source pages, URLs, citation keys and Zotero."""

import hashlib
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from tests.documents import pdf
from vault_adapter.citations.target import Target
from vault_adapter.markdown.parse import parse_page
from vault_adapter.sources.library import bibliographies
from vault_adapter.sources.library.bib_entries import attached_files
from vault_adapter.sources.source_page import declared_sources
from vault_workflows.audit.staleness import dependents

CASES = tomllib.loads(Path(__file__).with_name("targets.toml").read_text(encoding="utf-8"))["case"]
SURVEY = "The deck carries 340 walkers a day.\n"
QUOTING = 'It is busy.[^1]\n\n[^1]: {} — "The deck carries 340 walkers a day"\n'


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_where_a_target_leads(case, folder):
    for path in case["files"]:
        folder.put(path, case["files"][path] if isinstance(case["files"], dict) else "")
    kind = next(kind for kind in ("page", "url", "citekey", "work") if kind in case)
    found = folder.view().locate(Target(kind, case[kind]), "wiki/p.md")
    assert list(found.paths) == case.get("paths", []), found.note
    assert found.paths or (found.problem, found.nearest) == (case["problem"], case.get("nearest", ""))


@pytest.mark.parametrize(
    ("field", "paths"),
    [
        ("papers/a.pdf", ["papers/a.pdf"]),
        ("/a/Tides: a primer.pdf", ["/a/Tides: a primer.pdf"]),
        ("Text:Tides: a primer.pdf:PDF", ["Tides: a primer.pdf"]),
        ("/home/a/x.pdf;/home/a/y.html", ["/home/a/x.pdf", "/home/a/y.html"]),
        (
            "Full Text PDF:files/1/a.pdf:application/pdf;Snapshot:b.html:text/html",
            ["files/1/a.pdf", "b.html"],
        ),
        (":papers/a.pdf:PDF", ["papers/a.pdf"]),
        (r":papers/a.pdf:PDF:https\://example.org/a.pdf", ["papers/a.pdf"]),
        (r"PDF:C\:\\Users\\a\\x\; y.pdf:application/pdf", ["C:/Users/a/x; y.pdf"]),
        (r"C:\Users\a\x.pdf", ["C:/Users/a/x.pdf"]),
        (r":C$\backslash$:/Users/a/x{\_}M{\"{u}}ller.pdf:pdf", ["C:/Users/a/x_Müller.pdf"]),
        ("file:///home/a/x%20y.pdf", ["/home/a/x y.pdf"]),
        ("file:///C:/a/x.pdf", ["C:/a/x.pdf"]),
    ],
)
def test_a_file_field_in_each_programs_spelling(field, paths):
    assert attached_files(field) == paths


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            '---\nsources: [raw/a b.md, "c, d.pdf", [[E]], f-g]\n---\n',
            ["raw/a b.md", "c, d.pdf", "[[E]]", "f-g"],
        ),
        (
            "---\r\nsources:\r\n  [\r\n    a.md,\r\n  ]\r\nx: b.md\r\n---\r\nSource: https://a.org\r\n",
            ["a.md"],
        ),
        ("---\nsources:\n- path: a.md\n  title: b.md\n- https://a.org # c\n---\n", ["a.md", "https://a.org"]),
        ("---\nsources: [{title: b.md, path: a.md}, {file: c.md}]\n---\n", ["a.md", "c.md"]),
        ("---\nsources: a-b, c-d\n---\n", ["a-b", "c-d"]),
        ("---\nsources: []\nsource:\nurl: https://a.org\n---\n", []),
        ("# T\n\nSource: Fen survey.pdf\n", ["Fen survey.pdf"]),
        ("# T\n\n**Source:** https://a.org — local copy: `raw/a.pdf`\n", ["`raw/a.pdf`"]),
        ("# T\n\n## A\n\nText.\n\n**Source:** https://a.org\n\n## B\n\nMore.\n", []),
        ("# T\n\n```\nSource: raw/a.md\n```\n", []),
        ("# T\n\nText.\n\n## Sources\n\n- [[a]], on walls\n", ["[[a]]"]),
    ],
)
def test_a_pages_own_sources_and_where_they_are_written(text, names):
    assert [text[slice(*one.span)] for one in declared_sources(parse_page("p.md", text))] == names


def test_an_unknown_key_gets_the_nearest_as_a_fix(folder, audit):
    folder.put("refs.bib", "@book{reed2019, title={A}}")
    folder.put("p.md", "It was rebuilt [@reed2091, p. 2].\n")
    (finding,) = audit(folder, "p")["findings"]
    assert (finding["code"], finding["fixes"][0]["edits"][0]["text"]) == ("citekey-unknown", "reed2019")
    assert (finding["range"]["start"]["column"], finding["range"]["end"]["column"]) == (18, 26)


def test_a_bibliography_is_parsed_once_for_all_pages_and_processes(folder, monkeypatch):
    folder.put("refs.bib", "@book{reed, title={A {T}itle}}")
    parsed, parse = [], bibliographies.parse_bibliography
    monkeypatch.setattr(
        bibliographies, "parse_bibliography", lambda *given: parsed.append(1) or parse(*given)
    )
    assert [folder.workspace().sources.citekeys()["reed"].title for _ in range(2)] == ["A Title"] * 2
    assert len(parsed) == 1
    folder.put("refs.bib", "@book{other, title={B}}")
    assert list(folder.workspace().sources.citekeys()) == ["other"]


def test_a_page_cannot_name_a_bibliography_outside_the_vault_and_the_user_can(folder, configure, audit):
    outside = folder.put("../outside.bib", "@book{reed, title={A}}")
    folder.put("p.md", "---\nbibliography: ../outside.bib\n---\nIt was rebuilt [@reed].\n")
    assert "leads outside the vault" in audit(folder, "p")["findings"][0]["message"]
    configure(f"bibliography = ['{outside.resolve()}']")
    assert [one["verdict"] for one in audit(folder, "p")["citations"]] == ["unchecked"]


def test_doctor_gives_the_line_that_opens_zoteros_storage(
    folder, cli, audit, configure, monkeypatch, tmp_path
):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    folder.put("../Zotero/storage/AAAA1111/a.txt", SURVEY)
    folder.put("p.md", f"“{SURVEY[:-2]}” ([pdf](zotero://open-pdf/library/items/AAAA1111))\n")
    assert audit(folder, "p")["citations"][0]["verdict"] == "unchecked"
    checks = cli("doctor", "--vault", folder.root, "--format", "json").json["checks"]
    configure(next(check["remedy"] for check in checks if check["name"] == "zotero").split("`")[1])
    assert audit(folder, "p")["citations"][0]["verdict"] == "supported"


def test_a_clipping_that_arrives_empty_and_is_then_filled_reaudits_its_citers(folder, audit):
    for number in range(310):
        folder.put(f"other/{number}.txt", "")
    folder.put("p.md", QUOTING.format("https://example.org/fen"))
    folder.put("Inbox/fen.md", "")
    assert audit(folder, "p")["citations"][0]["verdict"] == "source-missing"
    ws = folder.workspace()
    assert dependents(ws, ["other/1.txt"]) == set()
    folder.put("Inbox/fen.md", f"---\nsource: https://example.org/fen\ntags: [clippings]\n---\n{SURVEY}")
    assert dependents(ws, ["Inbox/fen.md"]) == {"p.md"}
    assert ws.vault.pages() == ["p.md"]


@pytest.mark.parametrize("key", ["sha256", "source_sha256"])
def test_a_recorded_hash_is_checked_across_line_ends(key, wiki, audit):
    wiki.page("p", f"---\nsource: raw/a.md\n{key}: {hashlib.sha256(SURVEY.encode()).hexdigest()}\n---\n")
    wiki.put("raw/a.md", SURVEY.replace("\n", "\r\n"))
    assert audit(wiki, "p")["findings"] == []
    wiki.put("raw/a.md", SURVEY.replace("340", "430"))
    assert [(f["code"], f["line"]) for f in audit(wiki, "p")["findings"]] == [("source-changed", 3)]


def test_a_linked_key_needs_no_note_and_may_be_spelled_with_other_accents(folder, audit):
    folder.put("refs.bib", "@book{mu\u0308ller, title={A}}")
    folder.put("p.md", "It was rebuilt [[@müller]].\n")
    page = audit(folder, "p")
    assert (page["findings"], page["citations"][0]["verdict"]) == ([], "unchecked")


def test_in_a_plain_vault_only_a_file_that_is_gone_is_a_missing_source(folder, audit):
    folder.put("p.md", '---\nsources: ["[[A friend]]", "[[fen.pdf]]", Wikipedia]\n---\nIt is old.\n')
    assert [f["source"] for f in audit(folder, "p")["findings"] if f["code"] == "source-missing"] == [
        "fen.pdf"
    ]


def test_a_page_s_own_references_are_a_bibliography(folder, audit):
    folder.put("reed2019.pdf", pdf(SURVEY))
    listed = "---\nreferences:\n- id: reed2019\n  title: Fens\n- id: holt2020\n---\n"
    folder.put("p.md", f'{listed}"The deck carries 340 walkers a day" [@reed2019]. It sways [@holt2020].\n')
    page = audit(folder, "p")
    assert ([one["verdict"] for one in page["citations"]], page["findings"]) == (
        ["supported", "unchecked"],
        [],
    )


def test_a_link_to_a_zotero_item_is_followed_while_zotero_holds_its_database(
    folder, audit, configure, tmp_path
):
    data = tmp_path / "Zotero"
    for key, text in (("FILE2345", SURVEY), ("BINNED23", "The deck is closed.")):
        (data / "storage" / key).mkdir(parents=True)
        (data / "storage" / key / "fens.txt").write_text(text)
    with closing(sqlite3.connect(data / "zotero.sqlite")) as zotero:
        zotero.executescript(
            """PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
            CREATE TABLE items (itemID, key); CREATE TABLE deletedItems (itemID);
            CREATE TABLE itemAttachments (itemID, parentItemID, path);
            INSERT INTO items VALUES (1, 'ITEM2345'), (2, 'BINNED23'), (3, 'FILE2345');
            INSERT INTO itemAttachments VALUES (2, 1, 'storage:fens.txt'), (3, 1, 'storage:fens.txt');
            INSERT INTO deletedItems VALUES (2);"""
        )
        folder.put("p.md", QUOTING.format("[Reed](zotero://select/library/items/ITEM2345)"))
        assert audit(folder, "p")["citations"][0]["verdict"] == "unchecked"
        configure(f"source_roots = ['{data}']")
        [citation] = audit(folder, "p")["citations"]
    assert (citation["verdict"], citation["source"]) == ("supported", "../Zotero/storage/FILE2345/fens.txt")
