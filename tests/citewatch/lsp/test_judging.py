"""The judge's findings reach the editor from a helper process."""

import asyncio
import time

import psutil
import pytest

from tests.citewatch.lsp.editor import Buffer, editing, until
from tests.conftest import NO_MODEL
from tests.running import has_ended, kill_first_caller
from tests.scripted_judge import judging

pytestmark = pytest.mark.asyncio
CLAIM = "The seal lasts for ever.^[raw/pump.md]\n"


async def test_a_paid_judge_is_asked_once_an_edit_is_saved_and_never_for_a_key(pump, claude, configure):
    configure("judge = 'claude'\n[watch]\npaid_after = 0\n" + NO_MODEL)
    claude.respond = judging("unsupported")
    async with editing() as client:
        page = Buffer(client, pump.page("p", "The seal.\n"), "The seal.\n")
        for typed in range(20, len(CLAIM) + 1):
            page.change(CLAIM[:typed])
        # The first is from code. The next comes once the helper has found no answer in the store.
        await until(lambda: sum(one.version == page.version for one in page.published) > 1)
        assert "has not read this yet" in await page.hover("for ever")
        assert claude.calls == []

        pump.page("p", CLAIM)
        await page.diagnostics("claim-unsupported")
        assert "judged by claude" in await page.hover("for ever")

        client.published.clear()
        await Buffer(client, pump.root / "wiki/pages/p.md", CLAIM).diagnostics("claim-unsupported")
        assert len(claude.calls) == 1


async def test_a_helper_that_dies_while_judging_is_reported_and_replaced(pump, claude, configure):
    configure("judge = 'claude'\n[watch]\npaid_after = 0\n" + NO_MODEL)
    claude.respond = judging("unsupported")
    async with editing() as client:
        kill_first_caller(claude, client._server.pid, "citewatch.lsp.helper_main")
        page = Buffer(client, pump.page("p", CLAIM), "The seal.\n")
        page.change(CLAIM)
        await until(lambda: "helper process ended early" in str(page.published))
        assert (await page.hover("for ever")).startswith("**Not checked**")

        pump.page("p", edited := CLAIM.replace("for ever", "for all time"))
        page.change(edited)
        await page.diagnostics("claim-unsupported")


@pytest.mark.model
async def test_the_local_judges_verdict_arrives_and_stands_until_what_it_rests_on_changes(pump):
    async def judged():
        deadline = time.monotonic() + 600
        while "judged by the local model" not in (shown := await page.hover("900 hours")):
            assert "has not read this yet" in shown, shown
            assert time.monotonic() < deadline
            await asyncio.sleep(0.2)
        return shown

    claim = "A seal is good for 900 hours.^[raw/pump.md]\n"
    async with editing("--judge", "local") as client:
        page = Buffer(client, pump.root / "wiki/pages/p.md", claim)
        assert "has not read this yet" in await page.hover("900 hours"), "code does not wait for the model"
        assert "900 hours**" in await judged()

        page.change(claim + "\n## More\n")
        assert (await page.hover("900 hours")).startswith("**Likely supported**")
        page.change(claim.replace("good", "never good"))
        assert (await page.hover("900 hours")).startswith("**Not checked**")
        helpers = psutil.Process(client._server.pid).children(recursive=True)
        assert helpers
    await until(lambda: all(has_ended(one.pid) for one in helpers), patience=30)
