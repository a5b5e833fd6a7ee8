import asyncio
import os

from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from tests.conftest import COMMAND
from tests.vault_audit.gates.test_gates import GOOD, TEXT_SEARCH


def test_a_real_client_is_refused_a_mark_until_the_page_is_mended(pump, configure, tmp_path):
    configure(TEXT_SEARCH + '[confidence]\ntrusted_authors = ["owner"]')
    pump.page("p", GOOD.replace("40", "41"))
    (tmp_path / "secret.md").write_text("Outside the vault.")
    server = StdioServerParameters(
        command=COMMAND[0], args=["mcp", "--vault", str(pump.root)], env=dict(os.environ)
    )

    async def talk():
        async with Client(server, client_info=Implementation(name="assistant", version="1")) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            assert (await call("audit_page", slug="p"))["findings"][0]["code"] == "quote-altered"
            assert (await call("verify_pages", slugs=["p"], checks=["maths"]))["pages"][0]["passed"]
            assert not (await call("mark_page_verified", slugs=["p"]))["pages"][0]["marked"]

            footnote = '[^4]: raw/pump.md §Pump L3 — "The pump moves 40 litres a minute"'
            assert (await call("check_citation", footnote=footnote, claim="It is strong."))[
                "verdict"
            ] == "supported"
            pump.page("p", GOOD)
            assert "trusted author" in await call("mark_page_verified", slugs=["p"], verifier="Owner")
            assert (await call("mark_page_verified", slugs=["p"]))["pages"][0]["marked"]
            confidence = (await call("get_page_for_agent", slug="p"))["confidence"]
            assert (confidence["tier"], confidence["verified_by"]) == ("provisional", "assistant")
            assert (await call("assemble_bundle", query="pump moves litres"))["results"][0][
                "confidence"
            ] == "provisional"

            assert "Extra inputs" in await call("verify_pages", slugs=["p"], check=["maths"])
            for slug in ("../secret.md", str(tmp_path / "secret.md")):
                assert "has no page called" in await call("get_page_for_agent", slug=slug)

    asyncio.run(talk())
