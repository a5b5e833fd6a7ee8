"""One server, with no judge, serves every test's vault."""

import ast
import json
from concurrent.futures import Future
from pathlib import Path

import pyromark
import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from citewatch.lsp.vaults import BUFFER_LIMIT
from tests.citewatch.lsp.editor import Buffer, editing, until
from tests.conftest import PUMP, citing

pytestmark = pytest.mark.asyncio(loop_scope="module")
FIGURE = "The seal lasts for 950 hours.^[raw/pump.md]\n"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def client(tmp_path_factory):
    async with editing("--judge", "none", CITEWATCH_HOME=str(tmp_path_factory.mktemp("home"))) as client:
        yield client


@pytest.fixture
def write(client, pump):
    """Open a page that has never been saved."""
    return lambda text, name="p": Buffer(client, pump.root / f"wiki/pages/{name}.md", text)


async def test_a_wrong_figure_is_underlined_and_mended_and_nothing_is_written(write, pump):
    before, page = pump.snapshot(), write(FIGURE)
    (found,) = await page.diagnostics("figure-not-in-source")
    assert (page.words(found.range), found.severity) == ("950", types.DiagnosticSeverity.Warning)
    (source,) = found.related_information
    assert (Path(to_fs_path(source.location.uri)), source.location.range.start.line) == (
        pump.root / "raw/pump.md",
        4,
    )
    assert "lasts for **900** hours" in await page.hover("950")
    page.apply((await page.actions("950"))[0])
    assert page.text == FIGURE.replace("950", "900")
    await page.diagnostics(None)
    assert pump.snapshot() == before


@pytest.mark.parametrize(
    ("lead", "newline"),
    [
        ("# 👩‍🔬\n\n🎉 ", "\n"),
        ("# A\n\n", "\r\n"),
        ("# a\fb\u2028c\x85\n\n", "\n"),
        ("\ufeff", "\n"),
        ("\ud83c ", "\n"),
    ],
    ids=["emoji", "crlf", "form feed", "byte order mark", "half a character"],
)
async def test_positions_are_the_editors(lead, newline, write, client):
    assert client.greeting.capabilities.position_encoding == "utf-16"
    page = write(text := (lead + FIGURE).replace("\n", newline))
    (found,) = await page.diagnostics("figure-not-in-source")
    assert page.words(found.range) == "950"
    assert "Figure not in source" in await page.hover("950")
    page.apply((await page.actions("950"))[0])
    assert page.text == text.replace("950", "900")


async def test_hover_shows_the_passage_of_any_claim_or_citation_and_who_decided(write):
    page = write("The seal is made to last.^[raw/pump.md]\n\n# Nothing\n\n" + citing())
    for words in ("pump moves", "[^1]", "§Pump"):
        shown = await page.hover(words)
        assert shown.startswith("**Supported** (checked by code)")
        assert "raw/pump.md L3" in shown and "The **pump moves 40 litres a minute**" in shown
    unjudged = await page.hover("made to last")
    assert unjudged.startswith("**Not checked**") and "The **seal lasts** for 900 hours" in unjudged
    assert await page.hover("Nothing") is None


async def test_a_sources_text_stays_text_in_a_hover(write, pump):
    pump.put(
        "raw/odd.txt",
        "The seal lasts 900 hours \x1b[2J <script>x</script> `a` www.example.org http://example.org\n",
    )
    shown = await write("The seal lasts 950 hours.^[raw/odd.txt]\n").hover("950")
    html = pyromark.html(shown)
    assert "<strong>900</strong>" in html and "&lt;script&gt;" in html
    assert not any(markup in html for markup in ("<script", "<code", "<a ", "\x1b"))


async def test_definition_opens_the_source_at_the_passage(write, pump):
    (place,) = await write(citing()).definition("pump moves")
    assert Path(to_fs_path(place.uri)) == pump.root / "raw/pump.md"
    assert (str(place.range.start), str(place.range.end)) == ("2:0", "2:34")


async def test_fix_all_makes_only_the_safe_fixes(write):
    page = write(FIGURE + "\n" + citing(lines="L5"))
    await page.diagnostics("figure-not-in-source", "quote-moved")
    (action,) = await page.actions("950", only=["source.fixAll"])
    assert action.kind == "source.fixAll.citewatch"
    page.apply(action)
    assert page.text == FIGURE + "\n" + citing()


async def test_dismissing_writes_the_vaults_list_and_clears_the_underline(write, client, pump):
    page = write(FIGURE)
    (found,) = await page.diagnostics()
    dismissing = types.ExecuteCommandParams("citewatch.dismiss", [page.uri, found.data["id"]])
    await client.workspace_execute_command_async(dismissing)
    await page.diagnostics(None)
    assert json.loads(pump.read(".citewatch-dismissed.jsonl"))["code"] == "figure-not-in-source"
    with pytest.raises(JsonRpcException, match="no longer on the page"):
        await client.workspace_execute_command_async(dismissing)


async def test_a_changed_or_new_source_and_new_conventions_update_the_open_pages(write, pump):
    page, other = write(FIGURE), write("The valve opens slowly.^[raw/valve.md]\n", "other")
    await page.diagnostics("figure-not-in-source")
    await other.diagnostics("source-missing")
    pump.put("raw/pump.md", PUMP.replace("900", "950"))
    pump.put("raw/valve.md", "The valve opens slowly.\n")
    await page.diagnostics(None)
    await other.diagnostics(None)
    pump.put(".citewatch.toml", "no_such_key = 1")
    (problem,) = await page.diagnostics("None")
    assert "no_such_key" in problem.message
    pump.put(".citewatch.toml", "")
    await page.diagnostics(None)


async def test_versions_are_published_in_order_and_closing_clears_them(write, client):
    page = write(FIGURE)
    for hours in range(901, 931):
        page.change(FIGURE.replace("950", str(hours)))
    (found,) = await page.diagnostics("figure-not-in-source")
    assert "930" in found.message
    versions = [one.version for one in page.published]
    assert versions == sorted(versions) and len(versions) < 30
    client.text_document_did_close(types.DidCloseTextDocumentParams(page.id))
    await until(lambda: not page.published[-1].diagnostics)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("[^1]: raw/pu", ["raw/pump.md"]),
        ("It runs.^[", ["raw/pump.md"]),
        ("It runs (source: PUMP", ["raw/pump.md"]),
        ("It runs [see @ree", ["reed2019"]),
        ("It runs [@seals", ["reed2019"]),
        ("A pu", []),
        ("Write to me@ree", []),
        ('[^1]: raw/pump.md — "pu', []),
    ],
)
async def test_completion_offers_sources_and_keys_inside_a_citation(typed, offered, write, client, pump):
    pump.put("references.bib", "@book{reed2019, title={Seals and pumps}, author={Reed}, year={2019}}")
    page = write(f"---\nbibliography: references.bib\n---\n{typed}\n\nEnd")
    end = types.Position(3, len(typed))
    found = await client.text_document_completion_async(types.CompletionParams(page.id, end))
    assert [
        item.text_edit.new_text for item in found.items if item.kind != 17 or item.label[-3:] == ".md"
    ] == offered


async def test_what_is_no_page_gets_silence(write, client, pump, tmp_path):
    quiet = [Buffer(client, file, FIGURE) for file in (tmp_path / "loose.md", pump.root / "raw/pump.md")]
    await write(FIGURE).diagnostics("figure-not-in-source")
    for buffer in quiet:
        assert (await buffer.hover("950"), buffer.published) == (None, [])


async def test_an_oversized_page_gets_an_error_and_the_server_goes_on(write):
    page = write("word " * (BUFFER_LIMIT // 4))
    (found,) = await page.diagnostics()
    assert "Split it" in found.message
    page.change(FIGURE)
    await page.diagnostics("figure-not-in-source")


async def test_a_malformed_message_gets_an_error_and_the_server_goes_on(write, client):
    client.protocol.writer.write(b"Content-Length: 9\r\n\r\n{not json")
    await until(lambda: client.messages)
    waiting = client.protocol._request_futures["odd"] = Future()
    client.protocol._send_data(
        {"jsonrpc": "2.0", "id": "odd", "method": "textDocument/hover", "params": {"position": 3}}
    )
    await until(waiting.done)
    assert waiting.exception().code == -32602
    await write(FIGURE).diagnostics("figure-not-in-source")


async def test_a_dismissal_is_listed_and_restored_and_a_sentence_can_be_marked_as_mine(write, client):
    async def take(words, title):
        (action,) = [one for one in await page.actions(words) if one.title.startswith(title)]
        if isinstance(action, types.CodeAction):
            page.apply(action)
            return
        # This client takes an action that has a command for a bare command, whose name is then the JSON.
        sent = ast.literal_eval(action.command)
        command = types.ExecuteCommandParams(sent["command"], sent["arguments"])
        await client.workspace_execute_command_async(command)

    page = write("# Seals\n\n" + FIGURE)
    await take("950", "Dismiss")
    await page.diagnostics(None)
    assert "(dismissed)" in await page.hover("950")
    await take("# Seals", "Restore the dismissed figure-not-in-source on line 3")
    await page.diagnostics("figure-not-in-source")
    await take("950", "Mark the sentence as mine")
    assert "<!-- mine -->" in page.text
