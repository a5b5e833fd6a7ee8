"""A page has one vault, however it is reached, and a summary never stands for the source that it names."""

import asyncio
import contextlib
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client

import citewatch
from citewatch.lsp.vaults import Vaults
from citewatch.mcp_server import make_server
from tests.conftest import SCHEMA, Folder, codes
from vault_adapter.citations.target import Target
from vault_adapter.vault.discovery import files_by_vault, find_root, project_root

TRUE, FALSE = (f"The mill grinds {sacks} sacks in a good week.\n" for sacks in (260, 620))
PAGE = "wiki/concepts/milling.md"
NAMINGS = [
    "# Mill report\n\nSource: raw/mill.md\n\n",
    "# Mill report\n\n**Source:** `raw/mill.md`\n\n",
    "---\nsources: [mill.md]\n---\n",
    "---\ntype: source\nsource_file: raw/mill.md\n---\n",
    "---\ntype: summary\nsource: https://example.org/mill\n---\n",
]


def mill(root, naming=NAMINGS[0], raw=True, obsidian=("wiki",)):
    vault = Folder(root)
    if raw:
        vault.put("raw/mill.md", TRUE)
    vault.put("wiki/sources/mill.md", naming + FALSE)
    vault.put(PAGE, f"---\nsources: [mill]\n---\n# Milling\n\n{FALSE}")
    for folder in obsidian:
        (root / folder / ".obsidian").mkdir(exist_ok=True)
    return vault


@settings(max_examples=40)
@given(
    obsidian=st.sets(st.sampled_from([".", "wiki"])),
    schema=st.sampled_from([None, "SCHEMA.md", "wiki/SCHEMA.md"]),
    start=st.sampled_from([".", "raw", "wiki", "wiki/sources", "wiki/concepts"]),
)
def test_every_way_to_a_page_leads_to_one_vault(obsidian, schema, start):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve() / "mill"
        vault = mill(root, obsidian=obsidian)
        if schema:
            vault.put(schema, SCHEMA)
            vault.page("other", "Text.\n")
        with contextlib.chdir(root / start):
            found = {find_root(), project_root(None)}
        found |= {find_root(page=str(root / PAGE)), find_root(root), find_root(root / "wiki")}
        assert found | set(files_by_vault([str(root / PAGE)])) == {root}


@settings(max_examples=80)
@given(
    naming=st.sampled_from(NAMINGS),
    raw=st.booleans(),
    opened=st.sampled_from(["..", ".", "wiki"]),
    target=st.sampled_from(
        [("page", "mill"), ("page", "sources/mill"), ("path", "sources/mill.md"), ("path", "mill.md")]
    ),
)
def test_a_summary_that_names_its_source_is_never_the_source(naming, raw, opened, target):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve() / "mill"
        mill(root, naming, raw)
        vault = Folder((root / opened).resolve())
        found = vault.view().locate(Target(*target), (root / PAGE).relative_to(vault.root).as_posix())
        assert {(vault.root / path).resolve() for path in found.paths} <= {root / "raw/mill.md"}
        if raw and opened != "wiki" and "raw/" in naming:
            assert found.paths or "could be any of" in found.note


def test_a_copy_in_sources_that_gives_its_origin_is_still_a_source(folder):
    folder.put("sources/mill.md", f"---\nsource: https://example.org/mill\n---\n{TRUE}")
    folder.put("sources/scan.md", f"---\nsource: scan.pdf\n---\n{TRUE}")
    folder.put(PAGE, "Text.\n")
    for name in ("sources/mill.md", "sources/scan.md"):
        assert folder.view().locate(Target("path", name), PAGE).paths == (name,)


def test_the_api_the_hook_and_the_servers_check_against_raw(folder, cli):
    wiki = mill(folder.root).root / "wiki"
    assert "figure-not-in-source" in codes(citewatch.audit_page(wiki, "milling", judge="none"))

    event = {"hook_event_name": "PostToolUse", "cwd": str(wiki), "tool_input": {"file_path": PAGE[5:]}}
    assert "figure-not-in-source" in cli("hook", "--vault", wiki, input=json.dumps(event)).out

    location = Vaults(find_root(wiki), "none").locate((folder.root / PAGE).as_uri())
    assert (location.live.ws.vault.root, location.path) == (folder.root, PAGE)

    assert "figure-not-in-source" in asyncio.run(audit_over_mcp(wiki))


async def audit_over_mcp(given):
    async with Client(make_server(given, "none")) as client:
        return (await client.call_tool("audit_page", {"slug": "milling"})).content[0].text


def test_the_mcp_server_starts_anywhere_and_serves_only_the_projects_vault(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    mill(tmp_path / "wikis/private", obsidian=["."])
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    assert "No vault was found" in asyncio.run(audit_over_mcp(None))
    mill(tmp_path / "project/docs/notes")
    assert "figure-not-in-source" in asyncio.run(audit_over_mcp(None))


def test_obsidians_settings_in_wiki_apply_and_the_plugin_goes_there(folder, cli):
    mill(folder.root).put("wiki/.obsidian/app.json", '{"userIgnoreFilters": ["concepts/"]}')
    assert folder.open().pages() == ["wiki/sources/mill.md"]
    cli("setup", "obsidian", "--vault", folder.root)
    assert (folder.root / "wiki/.obsidian/plugins/citewatch/main.js").exists()


@pytest.mark.parametrize("file", [".citewatch.toml", ".citewatch-baseline.jsonl", "raw/own.md"])
def test_a_wiki_with_its_own_settings_baseline_or_sources_is_a_vault_by_itself(folder, file):
    mill(folder.root).put(f"wiki/{file}", "")
    assert find_root(page=str(folder.root / PAGE)) == folder.root / "wiki"
