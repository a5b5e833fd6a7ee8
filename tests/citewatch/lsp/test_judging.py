"""The judge's findings reach the editor from a helper process."""

import asyncio
import time

import psutil
import pytest

from tests.citewatch.lsp.editor import Buffer, editing, until
from tests.conftest import NO_MODEL, posix_only
from tests.running import has_ended, kill_first_caller
from tests.scripted_judge import judging
from vault_audit.judges.local.models import cache_dir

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


async def test_a_judge_with_no_model_is_reported(pump, configure):
    configure(NO_MODEL)
    async with editing("--judge", "local") as client:
        (problem,) = await Buffer(client, pump.page("p", CLAIM), CLAIM).diagnostics("None")
        assert "absent/model" in problem.message


@pytest.mark.model
@posix_only("it makes a symbolic link")
async def test_the_local_judge_is_tried_again_once_its_model_has_come(pump, cli, tmp_path):
    page_file, cache = pump.page("p", CLAIM), tmp_path / "models"
    cli("audit", "p", "--judge", "local", "--no-write", "--vault", pump.root)
    cache.mkdir()
    async with editing("--judge", "local", HF_HUB_CACHE=str(cache), HF_HUB_OFFLINE="1") as client:
        page = Buffer(client, page_file, CLAIM.replace("for ever", "for 900 hours of use"))
        (problem,) = await page.diagnostics("None")
        assert "could not be downloaded" in problem.message
        cache.rename(tmp_path / "empty")
        cache.symlink_to(cache_dir())
        await until(lambda: "could not be downloaded" not in str(page.published[-1]))
        assert "downloaded" not in await page.hover("900 hours")
